// The plain game's measures, and the state of a duel.
#pragma once

#include "../portable/math.h"

namespace {

// Lengths are in 128ths of the game's unit, from the middle of the arena. A power of two loses no
// precision, and it keeps every squared distance below 1, which rough_root needs to tell a miss.
constexpr float UNIT = 1.0f / 128;
constexpr float HALF_SIDE = 32 * UNIT;
constexpr float STEP_SECONDS = 0.1f;

constexpr u32 PILLARS = 6;
constexpr u32 RAYS = 12;
constexpr u32 SIDES = 2;
constexpr u32 LEARNER = 0;
constexpr u32 OPPONENT = 1;

constexpr float TANK_RADIUS = 1 * UNIT;
constexpr float FULL_HEALTH = 3;
constexpr float TURN_PER_STEP = 2.5f * STEP_SECONDS;
constexpr float TOP_SPEED_PER_STEP = 6 * UNIT * STEP_SECONDS;
constexpr float THROTTLE_RESPONSE = 0.3f;

constexpr float MUZZLE_DISTANCE = 1.2f * UNIT;
constexpr float SHELL_HOP = 1.5f * UNIT;
constexpr u32 HOPS_PER_STEP = 2;
// The original counts 1.0 s and 1.2 s down in 32-bit floats, which comes to these whole steps.
constexpr float RELOAD_STEPS = 10;
constexpr float SHELL_STEPS = 12;

constexpr float SIGHT_RANGE = 40 * UNIT;
constexpr float DANGER_RANGE = 10 * UNIT;

struct Vector {
    Real x;
    Real y;
};

INLINE Vector operator-(Vector to, Vector from) {
    return {to.x - from.x, to.y - from.y};
}

INLINE Vector operator-(Vector vector) {
    return {-vector.x, -vector.y};
}

INLINE Real dot(Vector left, Vector right) {
    return fused(left.x, right.x, left.y * right.y);
}

// Positive if the second lies toward +y from the first.
INLINE Real cross(Vector left, Vector right) {
    return fused(left.x, right.y, -(left.y * right.x));
}

// Never quite zero, so that it has an inverse root.
INLINE Real length_squared(Vector vector) {
    return fused(vector.x, vector.x, fused(vector.y, vector.y, TINY));
}

template <class Distance>
INLINE Vector moved(Vector from, Vector direction, Distance distance) {
    return {fused(direction.x, distance, from.x), fused(direction.y, distance, from.y)};
}

struct Pillar {
    Vector centre;
    Real radius_squared;
    // The square of how near a tank's centre may come.
    Real clearance_squared;
    // (|centre|^2 - radius^2) / 2: the part of a test for being inside that never changes.
    Real half_power;
};

struct Shell {
    Vector position;
    Vector direction;
    // Steps left to fly. It is in flight while this is above zero.
    Real life;
};

// Counts are kept as floats, which hold them exactly and keep a card's integer units free.
struct Tank {
    Vector position;
    // A unit vector: keeping an angle would cost a sine and a cosine every step.
    Vector heading;
    // As a share of the top speed; negative in reverse.
    Real speed;
    Real health;
    // Steps until the gun is loaded; it counts on below zero.
    Real reload;
    Shell shell;
};

// What sets one scripted tank apart from another.
struct Script {
    // It fires when its enemy is within this angle of straight ahead.
    Real tolerance;
    // It keeps about this far from its enemy.
    Real stand_off;
};

struct Duel {
    Pillar pillars[PILLARS];
    Tank tanks[SIDES];
    // How well the learner has faced its opponent, summed over the steps.
    Real aim;
    Real steps;
};

// A copy and not a reference: on a card, indexing by a side that varies would move the duel from
// registers to memory.
INLINE Tank tank_on(const Duel& duel, u32 side) {
    Tank tank = duel.tanks[LEARNER];
    if (side != LEARNER) {
        tank = duel.tanks[OPPONENT];
    }
    return tank;
}

struct Actions {
    Real turn;
    Real throttle;
    // Fires when above zero.
    Real trigger;
};

// Where a tank's enemy is.
struct Bearing {
    Real sine;
    Real cosine;
    Real distance;
};

INLINE Bearing bearing_of_enemy(const Duel& duel, u32 side) {
    // Both sides start from the same difference, so the compiler finds the distance only once.
    const Vector apart = duel.tanks[OPPONENT].position - duel.tanks[LEARNER].position;
    const Real distance_squared = length_squared(apart);
    const Real inverse_distance = inverse_root(distance_squared);
    const Vector along = {apart.x * inverse_distance, apart.y * inverse_distance};
    const Vector direction = side == LEARNER ? along : -along;
    const Vector heading = tank_on(duel, side).heading;
    return {cross(heading, direction), dot(heading, direction),
            distance_squared * inverse_distance};
}

} // namespace
