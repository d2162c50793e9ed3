// One step of a duel, once both tanks have decided: driving, firing and the shells' flight.
#pragma once

#include "world.h"

namespace {

INLINE Vector turned(Vector heading, Real turn) {
    // The angle is at most a quarter of a radian, where these series are good to 4e-7.
    const Real angle = turn * TURN_PER_STEP;
    const Real square = angle * angle;
    const Real sine = fused(angle * square, fused(square, 1.0f / 120, -1.0f / 6), angle);
    // In place of the cosine's leading 1 stands a Newton step toward 1 / |heading|, so rounding
    // errors in the heading's length never build up.
    const Real restoring = fused(dot(heading, heading), -0.5f, 1.5f);
    const Real cosine = fused(square, fused(square, 1.0f / 24, -0.5f), restoring);
    return {fused(heading.x, cosine, -(heading.y * sine)),
            fused(heading.y, cosine, heading.x * sine)};
}

INLINE void drive(Tank& tank, Actions actions) {
    tank.heading = turned(tank.heading, actions.turn);
    // The trace of throttle stops a coasting speed short of the subnormals, where a CPU crawls.
    constexpr float IDLE = 1e-12f;
    const Real push = fused(actions.throttle, THROTTLE_RESPONSE, IDLE);
    tank.speed = fused(tank.speed, 1 - THROTTLE_RESPONSE, push);
    const Vector ahead = moved(tank.position, tank.heading, tank.speed * TOP_SPEED_PER_STEP);
    tank.position = {clamped(ahead.x, HALF_SIDE - TANK_RADIUS),
                     clamped(ahead.y, HALF_SIDE - TANK_RADIUS)};
}

INLINE void push_out(Tank& tank, const Pillar& pillar) {
    const Vector outward = tank.position - pillar.centre;
    const Real distance_squared = length_squared(outward);
    where(distance_squared < pillar.clearance_squared, tank, [&](Tank& blocked) {
        const Real stretch =
            pillar.clearance_squared * inverse_root(pillar.clearance_squared * distance_squared);
        blocked.position = moved(pillar.centre, outward, stretch);
        blocked.speed = blocked.speed * 0.5f;
    });
}

INLINE void work_gun(Tank& tank, Actions actions) {
    tank.reload = tank.reload - 1.0f;
    const Mask ready = (tank.reload <= 0.0f) & (tank.shell.life <= 0.0f);
    where((actions.trigger > 0.0f) & ready, tank, [](Tank& firing) {
        const Vector muzzle = moved(firing.position, firing.heading, MUZZLE_DISTANCE);
        firing.shell = {muzzle, firing.heading, spread(SHELL_STEPS)};
        firing.reload = spread(RELOAD_STEPS);
    });
}

// |point - centre|^2 < radius^2 is half_power - point . centre < -|point|^2 / 2, which takes two
// operations a pillar. The right side is negative, and a float below a negative one has the
// greater bits, so an unsigned maximum gathers all six tests.
INLINE Mask inside_a_pillar(const Duel& duel, Vector point) {
    const auto depth = [&](const Pillar& pillar) {
        const Real partial = fused(-point.y, pillar.centre.y, pillar.half_power);
        return bits_of(fused(-point.x, pillar.centre.x, partial));
    };
    Word deepest = {};
    UNROLLED for (u32 pillar = 0; pillar < PILLARS; pillar += 2) {
        deepest = greatest(deepest, depth(duel.pillars[pillar]), depth(duel.pillars[pillar + 1]));
    }
    return deepest > bits_of(dot(point, point) * -0.5f);
}

// A spent shell coasts on unseen, which costs less than stopping it.
INLINE void fly(const Duel& duel, Shell& shell, Tank& target) {
    Mask flying = shell.life > 0.0f;
    Mask struck = {};
    UNROLLED for (u32 hop = 0; hop < HOPS_PER_STEP; ++hop) {
        shell.position = moved(shell.position, shell.direction, SHELL_HOP);
        flying = flying & !inside_a_pillar(duel, shell.position);
        const Mask on_target =
            length_squared(shell.position - target.position) < TANK_RADIUS * TANK_RADIUS;
        struck = struck | (flying & on_target);
        flying = flying & !on_target;
    }
    // One test of the edge is enough: a shell outside is out of every tank's reach, and stays out.
    flying = flying & (magnitude(shell.position.x) <= HALF_SIDE);
    flying = flying & (magnitude(shell.position.y) <= HALF_SIDE);
    shell.life = select(flying, shell.life - 1.0f, 0.0f);
    target.health = select(struck, target.health - 1.0f, target.health);
}

INLINE void credit_aim(Duel& duel) {
    constexpr float WELL_AIMED_SINE = 0.1f;
    constexpr float ROUGH_AIM_CREDIT = 0.2f;
    const Bearing enemy = bearing_of_enemy(duel, LEARNER);
    const Real credit = select(magnitude(enemy.sine) < WELL_AIMED_SINE, 1.0f, ROUGH_AIM_CREDIT);
    duel.aim = fused(saturated(enemy.cosine), credit, duel.aim);
}

STAGE void advance(Duel& duel, const Actions (&actions)[SIDES]) {
    credit_aim(duel);
    UNROLLED for (u32 side = 0; side < SIDES; ++side) {
        drive(duel.tanks[side], actions[side]);
    }
    UNROLLED for (const Pillar& pillar : duel.pillars) {
        UNROLLED for (Tank& tank : duel.tanks) {
            push_out(tank, pillar);
        }
    }
    UNROLLED for (u32 side = 0; side < SIDES; ++side) {
        work_gun(duel.tanks[side], actions[side]);
    }
    fly(duel, duel.tanks[LEARNER].shell, duel.tanks[OPPONENT]);
    fly(duel, duel.tanks[OPPONENT].shell, duel.tanks[LEARNER]);
    duel.steps = duel.steps + 1.0f;
}

} // namespace
