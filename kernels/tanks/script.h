// The scripted tank, which steers straight at its enemy and ignores pillars.
#pragma once

#include "../portable/random.h"
#include "world.h"

namespace {

constexpr float STAND_OFF_SLACK = 3 * UNIT;
constexpr float SCRIPT_GUN_RANGE = 35 * UNIT;

// The fixed opponent that champions are measured against.
INLINE Script yardstick() {
    return {spread(0.12f), spread(11 * UNIT)};
}

INLINE Script draw_sparring_partner(Word stream) {
    const Real tolerance = draw(stream, {0.05f, 0.6f});
    const Real stand_off = draw(stream, {6 * UNIT, 20 * UNIT});
    return {tolerance, stand_off};
}

INLINE Actions follow(Script script, Bearing enemy) {
    // Beyond 0.6 radians the script turns fully and holds its fire, so only small angles need be
    // exact, and any large angle with the right sign serves for an enemy behind.
    const Real behind = select(enemy.sine < 0.0f, -2.0f, 2.0f);
    const Real angle = select(enemy.cosine < 0.0f, behind, small_arcsine(enemy.sine));
    const Real excess = enemy.distance - script.stand_off;
    const Real backing = select(excess < -STAND_OFF_SLACK, -0.5f, 0.0f);
    const Mask fires = (magnitude(angle) < script.tolerance) & (enemy.distance < SCRIPT_GUN_RANGE);
    return {clamped(angle + angle, 1.0f), select(excess > STAND_OFF_SLACK, 1.0f, backing),
            select(fires, 1.0f, -1.0f)};
}

} // namespace
