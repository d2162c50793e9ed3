// All that the brains and the evolution know of the game. Another game offers the same names:
//
//   a duel's life        Duel, spawn, advance, is_over, engagement, verdict
//   what a net is given  SENSES, ALWAYS_ONE, typical_sense, sense
//   what it answers      OUTPUTS, Actions, actions_from
//   scripted opponents   Script, yardstick, draw_sparring_partner, scripted_actions
//   the two sides        SIDES, LEARNER, OPPONENT
#pragma once

#include "script.h"
#include "senses.h"
#include "spawn.h"
#include "step.h"

namespace {

constexpr u32 OUTPUTS = 3;

// Scores are whole numbers of 65536ths, so that their sum does not depend on its order.
constexpr u32 SCORE_ONE = 1 << 16;
// Added to each duel's points to keep them unsigned.
constexpr u32 SCORE_OFFSET = 5 * SCORE_ONE;

INLINE Actions actions_from(const Real (&outputs)[OUTPUTS]) {
    return {outputs[0], outputs[1], outputs[2]};
}

INLINE Actions scripted_actions(const Duel& duel, Script script) {
    return follow(script, bearing_of_enemy(duel, OPPONENT));
}

INLINE Mask is_dead(const Duel& duel, u32 side) {
    return duel.tanks[side].health <= 0.0f;
}

INLINE Mask is_over(const Duel& duel, float step_limit) {
    return is_dead(duel, LEARNER) | is_dead(duel, OPPONENT) | (duel.steps >= step_limit);
}

// From 0 with the tanks far apart to 1 with them well within gun range.
INLINE Real engagement(const Duel& duel) {
    constexpr float NEAR = 30 * UNIT;
    constexpr float FAR = 65 * UNIT;
    const Real distance = bearing_of_enemy(duel, LEARNER).distance;
    return saturated(fused(distance, -1 / (FAR - NEAR), FAR / (FAR - NEAR)));
}

// How a finished duel went for the learner.
struct Verdict {
    Mask won;
    Mask lost;
    // Its score plus SCORE_OFFSET, counting a draw as 0.
    Word points;
    Word steps;
    // Almost any difference in the duel's course changes this.
    Word fingerprint;
};

INLINE Verdict verdict(const Duel& duel, float step_limit) {
    constexpr float VICTORY_SCORE = 2;
    constexpr float PERFECT_AIM_SCORE = 0.5f;
    const Tank& learner = duel.tanks[LEARNER];
    const Tank& opponent = duel.tanks[OPPONENT];
    const Mask won = is_dead(duel, OPPONENT) & !is_dead(duel, LEARNER);
    const Mask lost = is_dead(duel, LEARNER) & !is_dead(duel, OPPONENT);
    const Real ending = select(won, VICTORY_SCORE, select(lost, -VICTORY_SCORE, 0.0f));
    const Real damage = learner.health - opponent.health;
    const Real score = fused(duel.aim, PERFECT_AIM_SCORE * reciprocal(step_limit), damage + ending);
    const Word points = nearest_integer(score * float{SCORE_ONE}) + SCORE_OFFSET;
    const Word fingerprint = mix(bits_of(learner.position.x) + bits_of(opponent.position.y),
                                 bits_of(learner.heading.y) + bits_of(opponent.heading.x) + points);
    return {won, lost, points, nearest_integer(duel.steps), fingerprint};
}

} // namespace
