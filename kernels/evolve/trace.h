// Records one duel on the CPU, step by step, for replays and for checking the rules against a
// model. Lengths come out in the game's own units, from the arena's corner.
#pragma once

#include "../brain/brain.h"

namespace {

struct TankRecord {
    float position[2];
    float heading[2];
    float speed;
    float health;
    float reload;
    float shell_position[2];
    float shell_direction[2];
    float shell_life;
    float senses[SENSES];
    float actions[OUTPUTS];
};

struct DuelRecord {
    float side;
    float tank_radius;
    float sight_range;
    float step_seconds;
    float pillars[PILLARS][3];
    float score;
    u32 frames;
};

struct TraceArguments {
    // The learner's, then the opponent's.
    const void* nets;
    DuelRecord* duel;
    // Room for `steps` + 1 frames: the state before each step, and after the last.
    TankRecord (*frames)[SIDES];
    u32 seed;
    u32 number;
    u32 steps;
    u32 against_yardstick;
};

inline float coordinate(Real value) {
    return (value[0] + HALF_SIDE) / UNIT;
}

inline void record_pair(Floats::Pair pair, float* senses) {
    senses[0] = pair.first[0];
    senses[1] = pair.second[0];
}

inline void record_pair(Bytes::Pair pair, float* senses) {
    senses[0] = Bytes::output(level_in(pair))[0];
    senses[1] = Bytes::output(level_in(pair >> 8))[0];
}

template <class Precision>
STAGE TankRecord record_tank(const Duel& duel, u32 side, Actions actions) {
    const Tank& tank = duel.tanks[side];
    TankRecord record = {
        {coordinate(tank.position.x), coordinate(tank.position.y)},
        {tank.heading.x[0], tank.heading.y[0]},
        tank.speed[0] * TOP_SPEED_PER_STEP / STEP_SECONDS / UNIT,
        tank.health[0],
        tank.reload[0],
        {coordinate(tank.shell.position.x), coordinate(tank.shell.position.y)},
        {tank.shell.direction.x[0], tank.shell.direction.y[0]},
        tank.shell.life[0],
        {},
        {actions.turn[0], actions.throttle[0], actions.trigger[0]},
    };
    typename Precision::Pair pairs[SENSES / 2];
    sense<Precision>(duel, side, pairs);
    for (u32 pair = 0; pair < SENSES / 2; ++pair) {
        record_pair(pairs[pair], record.senses + 2 * pair);
    }
    return record;
}

// Every lane plays the same duel: that number of a match's first group at generation 0.
template <class Precision, u32 HIDDEN>
void trace(const TraceArguments& arguments, u32) {
    const auto* nets = static_cast<const typename Precision::template Net<HIDDEN>*>(arguments.nets);
    Brain<Precision, HIDDEN> brain;
    brain.load(LEARNER, nets[LEARNER]);
    brain.load(OPPONENT, nets[OPPONENT]);
    Duel duel;
    spawn(duel, spread(mix(arguments.seed, 0u, 0u, arguments.number + 1)));

    DuelRecord& record = *arguments.duel;
    record = {2 * HALF_SIDE / UNIT, TANK_RADIUS / UNIT, SIGHT_RANGE / UNIT, STEP_SECONDS, {}, 0, 0};
    for (u32 index = 0; index < PILLARS; ++index) {
        const Pillar& pillar = duel.pillars[index];
        record.pillars[index][0] = coordinate(pillar.centre.x);
        record.pillars[index][1] = coordinate(pillar.centre.y);
        record.pillars[index][2] = square_root(pillar.radius_squared[0]) / UNIT;
    }

    const float step_limit = to_real(arguments.steps);
    while (true) {
        Actions actions[SIDES];
        decide(brain, duel, arguments.against_yardstick, yardstick(), actions);
        for (u32 side = 0; side < SIDES; ++side) {
            arguments.frames[record.frames][side] =
                record_tank<Precision>(duel, side, actions[side]);
        }
        ++record.frames;
        if (needed(is_over(duel, step_limit))) {
            break;
        }
        advance(duel, actions);
    }
    record.score = to_real(verdict(duel, step_limit).points[0] - SCORE_OFFSET) / SCORE_ONE;
}

} // namespace
