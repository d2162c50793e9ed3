// A duel's arena and starting places, drawn from its key in the original's order.
#pragma once

#include "../portable/random.h"
#include "world.h"

namespace {

constexpr u32 PLACEMENT_TRIES = 16;

// A range of coordinates, given in the game's units from the arena's corner.
INLINE constexpr Range span(float low, float high) {
    return {low * UNIT - HALF_SIDE, high * UNIT - HALF_SIDE};
}

INLINE Vector draw_point(Word& stream, Range across, Range along) {
    const Real x = draw(stream, across);
    const Real y = draw(stream, along);
    return {x, y};
}

INLINE Pillar draw_pillar(Word& stream) {
    const Vector centre = draw_point(stream, span(14, 50), span(6, 58));
    const Real radius = draw(stream, {1.5f * UNIT, 3.5f * UNIT});
    const Real radius_squared = radius * radius;
    const Real half_power = (dot(centre, centre) - radius_squared) * 0.5f;
    const Real clearance = radius + TANK_RADIUS;
    return {centre, radius_squared, clearance * clearance, half_power};
}

INLINE Mask crowds_a_pillar(const Duel& duel, Vector position) {
    Mask crowds = {};
    UNROLLED for (const Pillar& pillar : duel.pillars) {
        // A tank starts with room for another: (r + 2 t)^2 = 2 (r + t)^2 - r^2 + 2 t^2.
        const Real room_squared = fused(pillar.clearance_squared + TANK_RADIUS * TANK_RADIUS, 2.0f,
                                        -pillar.radius_squared);
        crowds = crowds | (length_squared(position - pillar.centre) < room_squared);
    }
    return crowds;
}

INLINE Tank draw_tank(const Duel& duel, Word& stream, Range across) {
    struct Placement {
        Vector position;
        Word stream;
    };
    Placement placement = {{}, stream};
    Mask searching = !Mask{};
    ROLLED for (u32 tries = 0; tries < PLACEMENT_TRIES; ++tries) {
        where(searching, placement, [&](Placement& next) {
            next.position = draw_point(next.stream, across, span(4, 60));
        });
        searching = crowds_a_pillar(duel, placement.position);
        if (!needed(searching)) {
            break;
        }
    }
    stream = placement.stream;

    // The original draws from -3.14159 to 3.14159, which is a hair under half a turn each way.
    constexpr float HEADING_TURNS = 0.49999958f;
    const Real turns = draw(stream, {-HEADING_TURNS, HEADING_TURNS});
    Tank tank = {};
    tank.position = placement.position;
    tank.heading = {cosine_of_turns(turns), cosine_of_turns(turns - 0.25f)};
    tank.health = spread(FULL_HEALTH);
    return tank;
}

STAGE void spawn(Duel& duel, Word key) {
    Word stream = key;
    UNROLLED for (Pillar& pillar : duel.pillars) {
        pillar = draw_pillar(stream);
    }
    duel.tanks[LEARNER] = draw_tank(duel, stream, span(3, 14));
    duel.tanks[OPPONENT] = draw_tank(duel, stream, span(50, 61));
    duel.aim = Real{};
    duel.steps = Real{};
}

} // namespace
