// Both brains on a CPU: each lane is a duel, and each weight is spread over all of them.
#pragma once

#include "bytes.h"
#include "floats.h"

namespace {

// Units summed at once: enough to hide an addition's latency, few enough to stay in registers.
constexpr u32 units_at_once(u32 units) {
    return units % 8 == 0 ? 8 : units;
}

template <u32 HIDDEN>
class VectorFloatBrain {
  public:
    static constexpr bool ONE_COPY = false;
    void load(u32 side, const FloatNet<HIDDEN>& net) {
        nets[side] = &net;
    }

    STAGE void think(u32 side, const Floats::Pair (&pairs)[SENSES / 2], Real (&outputs)[OUTPUTS]) {
        Real inputs[SENSES];
        __builtin_memcpy(inputs, pairs, sizeof inputs);
        Real first[HIDDEN];
        Real second[HIDDEN];
        apply(nets[side]->first, inputs, first);
        apply(nets[side]->second, first, second);
        apply(nets[side]->third, second, outputs);
    }

  private:
    template <u32 INPUTS, u32 UNITS>
    static INLINE void apply(const FloatLayer<INPUTS, UNITS>& layer, const Real (&inputs)[INPUTS],
                             Real (&outputs)[UNITS]) {
        constexpr u32 BATCH = units_at_once(UNITS);
        ROLLED for (u32 base = 0; base < UNITS; base += BATCH) {
            const auto* rows = layer.weights + base;
            Real sums[BATCH];
            UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                sums[unit] = spread(layer.biases[base + unit]);
            }
            ROLLED for (u64 input = 0; input < INPUTS; ++input) {
                UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                    sums[unit] = fused(rows[unit][input], inputs[input], sums[unit]);
                }
            }
            UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                outputs[base + unit] = hyperbolic_tangent(sums[unit]);
            }
        }
    }

    const FloatNet<HIDDEN>* nets[SIDES];
};

// The low byte, read as signed.
INLINE Word level_in(Word word) {
    return reinterpreted<Word>(reinterpreted<Mask>(word << 24) >> 24);
}

TABLE TanhTable<i32> TANH = tanh_table<i32>();

// x86 multiplies pairs of 16-bit levels in one instruction; elsewhere a word holds one level.
#ifdef __SSE2__
constexpr u32 LEVELS_PER_WORD = 2;

template <class Level>
INLINE auto packed(const Level* levels) {
    return (levels[0] & 0xffffu) | (levels[1] << 16);
}

INLINE Word products(Word levels, u32 weights) {
#ifdef __AVX2__
    return reinterpreted<Word>(
        _mm256_madd_epi16(reinterpreted<__m256i>(levels), _mm256_set1_epi32(weights)));
#else
    return reinterpreted<Word>(
        _mm_madd_epi16(reinterpreted<__m128i>(levels), _mm_set1_epi32(weights)));
#endif
}
#else
constexpr u32 LEVELS_PER_WORD = 1;

template <class Level>
INLINE auto packed(const Level* levels) {
    return levels[0];
}

INLINE Word products(Word levels, u32 weights) {
    return levels * weights;
}
#endif

INLINE Word activation(Word sum, Scale scale) {
    const Real rounded = fused(table_place(sum, scale), float{TANH_LAST}, ROUNDER);
    const Word index = bits_of(rounded) - ROUNDER_BITS;
#ifdef __AVX2__
    return reinterpreted<Word>(
        _mm256_i32gather_epi32(TANH.levels, reinterpreted<__m256i>(index), sizeof(i32)));
#else
    Word levels = {};
    UNROLLED for (u32 lane = 0; lane < LANES; ++lane) {
        levels[lane] = TANH.levels[index[lane]];
    }
    return levels;
#endif
}

template <u32 INPUTS, u32 UNITS>
class VectorByteLayer {
  public:
    void load(const ByteLayer<INPUTS, UNITS>& layer) {
        for (u32 unit = 0; unit < UNITS; ++unit) {
            u32 levels[INPUTS];
            for (u32 input = 0; input < INPUTS; ++input) {
                levels[input] = layer.weights[unit][input];
            }
            for (u32 word = 0; word < WORDS; ++word) {
                weights[unit][word] = packed(levels + word * LEVELS_PER_WORD);
            }
            scales[unit] = layer.scales[unit];
        }
    }

    INLINE void apply(const Word (&inputs)[INPUTS], Word (&outputs)[UNITS]) const {
        constexpr u32 BATCH = units_at_once(UNITS);
        Word words[WORDS];
        for (u32 word = 0; word < WORDS; ++word) {
            words[word] = packed(inputs + word * LEVELS_PER_WORD);
        }
        ROLLED for (u32 base = 0; base < UNITS; base += BATCH) {
            const auto* rows = weights + base;
            Word sums[BATCH];
            UNROLLED for (Word& sum : sums) {
                sum = spread(ROUNDER_BITS);
            }
            ROLLED for (u64 word = 0; word < WORDS; ++word) {
                UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                    sums[unit] += products(words[word], rows[unit][word]);
                }
            }
            UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                outputs[base + unit] = activation(sums[unit], scales[base + unit]);
            }
        }
    }

  private:
    static constexpr u32 WORDS = INPUTS / LEVELS_PER_WORD;

    u32 weights[UNITS][WORDS];
    Scale scales[UNITS];
};

template <u32 HIDDEN>
class VectorByteBrain {
  public:
    static constexpr bool ONE_COPY = false;
    STAGE void load(u32 side, const ByteNet<HIDDEN>& net) {
        nets[side].first.load(net.first);
        nets[side].second.load(net.second);
        nets[side].third.load(net.third);
    }

    STAGE void think(u32 side, const Word (&pairs)[SENSES / 2], Real (&outputs)[OUTPUTS]) {
        Word inputs[SENSES];
        UNROLLED for (u32 pair = 0; pair < SENSES / 2; ++pair) {
            inputs[2 * pair] = level_in(pairs[pair]);
            inputs[2 * pair + 1] = level_in(pairs[pair] >> 8);
        }
        Word first[HIDDEN];
        Word second[HIDDEN];
        Word third[OUTPUTS];
        nets[side].first.apply(inputs, first);
        nets[side].second.apply(first, second);
        nets[side].third.apply(second, third);
        for (u32 output = 0; output < OUTPUTS; ++output) {
            outputs[output] = Bytes::output(third[output]);
        }
    }

  private:
    struct {
        VectorByteLayer<SENSES, HIDDEN> first;
        VectorByteLayer<HIDDEN, HIDDEN> second;
        VectorByteLayer<HIDDEN, OUTPUTS> third;
    } nets[SIDES];
};

} // namespace
