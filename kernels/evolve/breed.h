// Makes nets: the first population, each next one, and copies for the hall of fame.
// An item is one piece of one net. Noise lands on the padding too, which nothing reads.
#pragma once

#include "../portable/random.h"
#include "rank.h"

namespace {

constexpr float FIRST_WEIGHT_SIZE = 0.3f;
constexpr u32 PARENT_SALT = 0x5bd1e995u;
// Parents come from this fraction of the ranking.
constexpr u32 PARENT_DIVISOR = 4;
// Must equal NET_PIECES in src/engine/kernels.rs. More teams than nets keep a large card busy.
constexpr u32 NET_PIECES = 4;

template <class Action>
INLINE void for_each_run_of_weights(u32 item, u32 stride, Action action) {
    for (u32 first = item % NET_PIECES * LANES; first < stride; first += NET_PIECES * LANES) {
        action(first);
    }
}

struct SeedArguments {
    float* nets;
    u32 stride;
    u32 weights;
    u32 seed;
};

INLINE void seed(const SeedArguments& arguments, u32 item) {
    const u32 individual = item / NET_PIECES;
    float* net = arguments.nets + u64{individual} * arguments.stride;
    for_each_run_of_weights(item, arguments.stride, [&](u32 first) {
        const Word weight = lane_index() + (individual * arguments.weights + first);
        store_lanes(net + first, gauss(mix(arguments.seed, weight)) * FIRST_WEIGHT_SIZE);
    });
}

struct BreedArguments {
    const float* parents;
    const Standing* ranking;
    float* children;
    u32 stride;
    u32 population;
    u32 elite;
    u32 seed;
    u32 generation;
    float sigma;
    // The share of a parent's weight that a mutated child keeps.
    float retention;
};

INLINE void breed(const BreedArguments& arguments, u32 item) {
    const u32 child = item / NET_PIECES;
    const bool is_elite = child < arguments.elite;
    const u32 lot = hash(mix(arguments.seed ^ PARENT_SALT, arguments.generation, child));
    const u32 rank = is_elite ? child : lot % greatest(arguments.population / PARENT_DIVISOR, 1u);
    const float* from = arguments.parents + arguments.ranking[rank].individual * arguments.stride;
    float* to = arguments.children + u64{child} * arguments.stride;
    const u32 key = mix(arguments.seed, arguments.generation, child);
    for_each_run_of_weights(item, arguments.stride, [&](u32 first) {
        const Real weight = load_lanes(from + first);
        const Real noise = gauss(mix(key, lane_index() + first));
        const Real mutated = fused(noise, arguments.sigma, weight * arguments.retention);
        store_lanes(to + first, is_elite ? weight : mutated);
    });
}

struct CopyArguments {
    const float* from;
    float* to;
};

INLINE void copy(const CopyArguments& arguments, u32 weight) {
    arguments.to[weight] = arguments.from[weight];
}

} // namespace
