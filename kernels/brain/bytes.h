// The int8 brain's arithmetic, and the rounding of a net into bytes.
//
// Senses and activations are levels from -127 to 127, and each unit's weights are scaled to that
// range too. A unit's sum is then an exact integer, whatever hardware adds it up in whatever order.
#pragma once

#include "net.h"

namespace {

constexpr float LEVELS = 127;

// tanh is read from a table, whose ends are where it first rounds to 127 levels.
constexpr u32 TANH_LAST = 510;
constexpr float TANH_REACH = 3.15f;

template <class Entry>
struct alignas(16) TanhTable {
    Entry levels[TANH_LAST + 2];
};

// Worked out by the compiler. No entry is near enough to a tie for its rounding to matter.
template <class Entry>
INLINE constexpr TanhTable<Entry> tanh_table() {
    TanhTable<Entry> table = {};
    for (u32 index = 0; index <= TANH_LAST; ++index) {
        const double value = (2.0 * index / TANH_LAST - 1) * TANH_REACH;
        // Lambert's continued fraction.
        double fraction = 41;
        for (i32 odd = 39; odd > 0; odd -= 2) {
            fraction = odd + value * value / fraction;
        }
        const double level = LEVELS * value / fraction;
        table.levels[index] = static_cast<Entry>(level < 0 ? level - 0.5 : level + 0.5);
    }
    return table;
}

// Every sum starts at ROUNDER_BITS and changes by less than 2^22, so its bits are already those of
// the float ROUNDER + sum. One fused operation then takes it to a place in the table.
struct alignas(8) Scale {
    float gain;
    float offset;
};

// From 0 at the table's start to 1 at its end.
INLINE Real table_place(Word sum, Scale scale) {
    return saturated(fused(from_bits(sum), scale.gain, scale.offset));
}

template <u32 INPUTS, u32 UNITS>
struct alignas(16) ByteLayer {
    i8 weights[UNITS][INPUTS];
    Scale scales[UNITS];
};

template <u32 HIDDEN>
struct ByteNet {
    ByteLayer<SENSES, HIDDEN> first;
    ByteLayer<HIDDEN, HIDDEN> second;
    ByteLayer<HIDDEN, OUTPUTS> third;
};

struct Bytes {
    // An input's level is its word's low byte, and a pair's levels are the low two.
    using Pair = Word;

    template <u32 HIDDEN>
    using Net = ByteNet<HIDDEN>;

    static INLINE Word input(Real value, float scale = 1.0f, float offset = 0.0f) {
        return bits_of(fused(value, scale * LEVELS, ROUNDER + offset * LEVELS));
    }

    static INLINE Word constant(float value) {
        return spread(static_cast<u32>(value * LEVELS));
    }

    static INLINE Pair pair(Word first, Word second) {
        return low_bytes(first, second);
    }

    // For an input that is not negative, whose second byte is therefore zero already.
    static INLINE Pair repeated_if(Mask again, Word input) {
        return select(again, input * 0x101u, input);
    }

    // Out by at most a third of a level.
    static INLINE Real quarter_reciprocal(Real value) {
        return rough_quarter_reciprocal(value);
    }

    // Out by at most 0.12 of the game's units, which is under half a level.
    static INLINE Real root_or_huge(Real value) {
        return rough_root(value);
    }

    static INLINE Real output(Word level) {
        return to_real(level) * (1 / LEVELS);
    }
};

// Rounds one unit. In the first layer, each weight's rounding error times its sense's typical value
// goes into the bias; without that, a net bred in f32 loses several points of its win rate.
template <bool FIRST, u32 INPUTS, u32 UNITS>
INLINE void round_unit(const FloatLayer<INPUTS, UNITS>& from, ByteLayer<INPUTS, UNITS>& to,
                       u32 unit) {
    struct alignas(16) FloatRow {
        float at[INPUTS];
    };
    struct alignas(16) ByteRow {
        i8 at[INPUTS];
    };
    FloatRow weights = *reinterpret_cast<const FloatRow*>(from.weights[unit]);
    float bias = from.biases[unit];
    if (FIRST) {
        bias += weights.at[ALWAYS_ONE];
        weights.at[ALWAYS_ONE] = 0;
    }

    u32 largest_bits = bits_of(1e-9f);
    UNROLLED for (const float weight : weights.at) {
        largest_bits = greatest(largest_bits, bits_of(magnitude(weight)));
    }
    const float levels_per_weight = quotient(LEVELS, from_bits(largest_bits));
    const float weight_per_level = from_bits(largest_bits) * (1 / LEVELS);

    ByteRow levels;
    UNROLLED for (u32 input = 0; input < INPUTS; ++input) {
        const float rounded = fused(weights.at[input], levels_per_weight, ROUNDER);
        levels.at[input] = static_cast<i8>(bits_of(rounded));
        if (FIRST) {
            const float error = fused(ROUNDER - rounded, weight_per_level, weights.at[input]);
            bias = fused(error, typical_sense(input), bias);
        }
    }
    *reinterpret_cast<ByteRow*>(to.weights[unit]) = levels;

    constexpr float PLACE_PER_SUM = 0.5f / TANH_REACH;
    const float gain = weight_per_level * (PLACE_PER_SUM / LEVELS);
    to.scales[unit] = {gain, fused(-ROUNDER, gain, fused(bias, PLACE_PER_SUM, 0.5f))};
}

struct RoundArguments {
    const void* floats;
    void* bytes;
};

// An item is one unit of one net.
template <u32 HIDDEN>
INLINE void round_nets(const RoundArguments& arguments, u32 item) {
    constexpr u32 UNITS = 2 * HIDDEN + OUTPUTS;
    const auto& from = static_cast<const FloatNet<HIDDEN>*>(arguments.floats)[item / UNITS];
    auto& to = static_cast<ByteNet<HIDDEN>*>(arguments.bytes)[item / UNITS];
    const u32 unit = item % UNITS;
    if (unit < HIDDEN) {
        round_unit<true>(from.first, to.first, unit);
    } else if (unit < 2 * HIDDEN) {
        round_unit<false>(from.second, to.second, unit - HIDDEN);
    } else {
        round_unit<false>(from.third, to.third, unit - 2 * HIDDEN);
    }
}

} // namespace
