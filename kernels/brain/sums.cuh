// The two kinds of sum that quad.cuh adds up, behind the same names. Values travel as words: one
// float, or four levels. A unit's trim is what it has besides its weights: a bias, or a scale.
#pragma once

#include "card.cuh"
#include "floats.h"

namespace {

struct FloatSums {
    static constexpr u32 VALUES_PER_WORD = 1;
    // A duel's inputs are too many to hold, so all the units take them in one rolled loop.
    static constexpr bool INPUTS_FIT_REGISTERS = false;
    using Trim = float;

    static INLINE u32 start(float bias) {
        return bits_of(bias);
    }

    static INLINE u32 add(u32 sum, u32 weight, u32 input) {
        return bits_of(fused(from_bits(weight), from_bits(input), from_bits(sum)));
    }

    template <class Layer>
    static INLINE const float* trims(const Layer& layer) {
        return layer.biases;
    }

    INLINE void load() {}

    static INLINE void pack(const Floats::Pair (&pairs)[SENSES / 2], u32 (&words)[SENSES]) {
        UNROLLED for (u32 pair = 0; pair < SENSES / 2; ++pair) {
            words[2 * pair] = bits_of(pairs[pair].first);
            words[2 * pair + 1] = bits_of(pairs[pair].second);
        }
    }

    INLINE Real output(u32 sum, float) const {
        return hyperbolic_tangent(from_bits(sum));
    }

    INLINE u32 word(const u32* sums, const float* biases) const {
        return bits_of(output(sums[0], biases[0]));
    }
};

struct ByteSums {
    static constexpr u32 VALUES_PER_WORD = LEVELS_PER_WORD;
    static constexpr bool INPUTS_FIT_REGISTERS = true;
    using Trim = Scale;

    static INLINE u32 start(Scale) {
        return ROUNDER_BITS;
    }

    static INLINE u32 add(u32 sum, u32 weights, u32 inputs) {
#if __CUDA_ARCH__ >= 610
        return __dp4a(static_cast<i32>(weights), static_cast<i32>(inputs), static_cast<i32>(sum));
#else
        UNROLLED for (u32 shift = 0; shift < 32; shift += 8) {
            sum += static_cast<i8>(weights >> shift) * static_cast<i8>(inputs >> shift);
        }
        return sum;
#endif
    }

    template <class Layer>
    static INLINE const Scale* trims(const Layer& layer) {
        return layer.scales;
    }

    INLINE void load() {
        copy_together(tanh, TANH);
    }

    static INLINE void pack(const Word (&inputs)[SENSES / 2],
                            u32 (&words)[SENSES / LEVELS_PER_WORD]) {
        pack_senses(inputs, words);
    }

    INLINE Real output(u32 sum, Scale scale) const {
        return Bytes::output(activation(tanh, sum, scale));
    }

    INLINE u32 word(const u32* sums, const Scale* scales) const {
        return packed_levels(
            activation(tanh, sums[0], scales[0]), activation(tanh, sums[1], scales[1]),
            activation(tanh, sums[2], scales[2]), activation(tanh, sums[3], scales[3]));
    }

    TanhTable<i8> tanh;
};

} // namespace
