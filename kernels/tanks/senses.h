// A tank's 32 senses.
//
// The twelve rays lie on six lines through the tank, 30 degrees apart: ray k points along line k
// and ray k + 6 back along it. Distances are compared by their bits, as unsigned integers. That
// orders positive floats correctly and puts every negative one last, so a hit behind the ray, and
// a miss, which comes out hugely negative, both lose a minimum with no test of their own.
#pragma once

#include "world.h"

namespace {

constexpr u32 LINES = RAYS / 2;
constexpr u32 QUARTER_TURN = LINES / 2;

// The place of each sense among a net's inputs. Ray r has the two from 2 r.
enum Sense : u32 {
    OWN_SPEED = 2 * RAYS,
    OWN_HEALTH,
    GUN_LOADED,
    ENEMY_HEALTH,
    ENEMY_SINE,
    ENEMY_COSINE,
    SHELL_DANGER,
    ALWAYS_ONE,
    SENSES,
};

// About what a sense reads in a trained tank's duels. The int8 brain rounds its weights so as to be
// exact at these values.
INLINE constexpr float typical_sense(u32 sense) {
    switch (sense) {
    case OWN_HEALTH:
    case ENEMY_HEALTH:
        return 0.75f;
    case GUN_LOADED:
        return 0.1f;
    case ENEMY_COSINE:
        return 0.9f;
    case ALWAYS_ONE:
        return 1.0f;
    default:
        return sense < OWN_SPEED && sense % 2 == 0 ? 0.45f : 0.0f;
    }
}

// A vector's components along the six lines.
struct Components {
    Real along[LINES];
};

// Three directions 30 degrees apart satisfy first + third = sqrt(3) second. So the components on
// the first two lines give all the others, at one operation each.
INLINE Components components(Real first, Real second) {
    constexpr float ROOT_THREE = 1.7320508f;
    Components lines = {{first, second}};
    UNROLLED for (u32 line = 2; line < LINES; ++line) {
        lines.along[line] = fused(lines.along[line - 1], ROOT_THREE, -lines.along[line - 2]);
    }
    return lines;
}

// The first two lines, as a tank lays them.
struct Frame {
    Vector direction[2];
    // Where the arena's centre lies along each.
    Real centre[2];
};

INLINE Frame frame_of(const Tank& tank) {
    constexpr float COSINE_30 = 0.8660254f;
    const Vector ahead = tank.heading;
    const Vector turned = {fused(ahead.x, COSINE_30, ahead.y * -0.5f),
                           fused(ahead.y, COSINE_30, ahead.x * 0.5f)};
    return {{ahead, turned}, {-dot(tank.position, ahead), -dot(tank.position, turned)}};
}

// The bits of a distance along each ray.
struct Distances {
    Word ray[RAYS];
};

// No farther than a tank can see.
template <class Precision>
INLINE Distances distances_to_edge(const Tank& tank, const Frame& frame) {
    // A line's x component is the y component of the line a quarter turn on, so six reciprocals
    // serve both axes of all twelve rays.
    const Components x_parts = components(frame.direction[0].x, frame.direction[1].x);
    Real stretch[LINES];
    UNROLLED for (u32 line = 0; line < LINES; ++line) {
        stretch[line] = Precision::quarter_reciprocal(x_parts.along[line]);
    }
    static_assert(HALF_SIDE == 0.25f, "stretch is HALF_SIDE over a component");
    const Real x = tank.position.x * (1 / HALF_SIDE);
    const Real y = tank.position.y * (1 / HALF_SIDE);
    Distances edge;
    UNROLLED for (u32 line = 0; line < LINES; ++line) {
        const Real for_x = stretch[line];
        const Real for_y =
            line < QUARTER_TURN ? -stretch[line + QUARTER_TURN] : stretch[line - QUARTER_TURN];
        const Word range = bits_of(spread(SIGHT_RANGE));
        edge.ray[line] = least(range, bits_of(fused(-x, for_x, magnitude(for_x))),
                               bits_of(fused(-y, for_y, magnitude(for_y))));
        edge.ray[line + LINES] = least(range, bits_of(fused(x, for_x, magnitude(for_x))),
                                       bits_of(fused(y, for_y, magnitude(for_y))));
    }
    return edge;
}

// From inside the circle both ends of each line come out negative: a miss, as the rules want.
template <class Precision>
INLINE Distances distances_to_circle(const Frame& frame, Vector centre, Real radius_squared) {
    const auto component = [&](u32 line) {
        const Vector direction = frame.direction[line];
        return fused(centre.x, direction.x, fused(centre.y, direction.y, frame.centre[line]));
    };
    const Components lines = components(component(0), component(1));
    Distances circle;
    UNROLLED for (u32 line = 0; line < LINES; ++line) {
        const Real aside = lines.along[(line + QUARTER_TURN) % LINES];
        const Real half_chord = Precision::root_or_huge(fused(-aside, aside, radius_squared));
        circle.ray[line] = bits_of(lines.along[line] - half_chord);
        circle.ray[line + LINES] = bits_of(-lines.along[line] - half_chord);
    }
    return circle;
}

// Precision is the brain's: it says how finely to measure, and how to write senses for the
// net. It takes them two at a time, which lets it pack a ray's two in a single operation.
template <class Precision>
STAGE void sense(const Duel& duel, u32 side, typename Precision::Pair (&pairs)[SENSES / 2]) {
    const Tank tank = tank_on(duel, side);
    const Tank enemy = tank_on(duel, SIDES - 1 - side);
    const Frame frame = frame_of(tank);

    Distances solid = distances_to_edge<Precision>(tank, frame);
    const auto distances_to = [&](const Pillar& pillar) {
        return distances_to_circle<Precision>(frame, pillar.centre, pillar.radius_squared);
    };
    UNROLLED for (u32 pillar = 0; pillar < PILLARS; pillar += 2) {
        const Distances first = distances_to(duel.pillars[pillar]);
        const Distances second = distances_to(duel.pillars[pillar + 1]);
        UNROLLED for (u32 ray = 0; ray < RAYS; ++ray) {
            solid.ray[ray] = least(solid.ray[ray], first.ray[ray], second.ray[ray]);
        }
    }
    const Distances foe =
        distances_to_circle<Precision>(frame, enemy.position, spread(TANK_RADIUS * TANK_RADIUS));

    UNROLLED for (u32 ray = 0; ray < RAYS; ++ray) {
        const Real nearest = from_bits(least(solid.ray[ray], foe.ray[ray]));
        const auto nearness = Precision::input(nearest, -1 / SIGHT_RANGE, 1.0f);
        pairs[ray] = Precision::repeated_if(foe.ray[ray] < solid.ray[ray], nearness);
    }

    const Bearing bearing = bearing_of_enemy(duel, side);
    const Real shell_squared = length_squared(enemy.shell.position - tank.position);
    const Real shell_distance = shell_squared * inverse_root(shell_squared);
    const Real danger = saturated(fused(shell_distance, -1 / DANGER_RANGE, 1.0f));
    const auto zero = Precision::constant(0.0f);
    const auto one = Precision::constant(1.0f);
    pairs[OWN_SPEED / 2] = Precision::pair(Precision::input(tank.speed),
                                           Precision::input(tank.health, 1 / FULL_HEALTH));
    pairs[GUN_LOADED / 2] = Precision::pair(select(tank.reload <= 0.0f, one, zero),
                                            Precision::input(enemy.health, 1 / FULL_HEALTH));
    pairs[ENEMY_SINE / 2] =
        Precision::pair(Precision::input(bearing.sine), Precision::input(bearing.cosine));
    pairs[SHELL_DANGER / 2] =
        Precision::pair(select(enemy.shell.life > 0.0f, Precision::input(danger), zero), one);
}

} // namespace
