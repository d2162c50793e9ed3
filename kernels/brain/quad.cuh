// Both brains on a card's ordinary cores: f32 on every card, and int8 before sm_80.
#pragma once

#include "card.cuh"
#include "floats.h"

namespace {

// Shared memory serves a chunk to two lanes at the price of one if their numbers differ only in
// bit 0, or only in bit 1. The first kind are made members of one quad, which read the same inputs,
// and the second the same member of two quads, which read the same weights.
INLINE u32 own_seat() {
    return (lane_index() & 1) | (lane_index() >> 1 & 2);
}

INLINE u32 own_table() {
    return (lane_index() >> 1 & 1) | (lane_index() >> 2 & 6);
}

struct FloatSums {
    static constexpr u32 VALUES_PER_WORD = 1;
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

    static INLINE void pack(const Real (&inputs)[SENSES], u32 (&words)[SENSES]) {
        UNROLLED for (u32 input = 0; input < SENSES; ++input) {
            words[input] = bits_of(inputs[input]);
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

    static INLINE void pack(const Word (&inputs)[SENSES], u32 (&words)[SENSES / LEVELS_PER_WORD]) {
        pack_senses(inputs, words);
    }

    INLINE Real output(u32 sum, Scale scale) const {
        return Bytes::output(activation(tanh, sum, scale));
    }

    INLINE u32 word(const u32* sums, const Scale* scales) const {
        return packed_bytes(
            activation(tanh, sums[0], scales[0]), activation(tanh, sums[1], scales[1]),
            activation(tanh, sums[2], scales[2]), activation(tanh, sums[3], scales[3]));
    }

    TanhTable<i8> tanh;
};

// A layer as `SHARERS` lanes read it: each takes an equal run of its units. This kind is copied to
// shared memory, with the lanes' chunks side by side so that they fall in different banks.
template <class Sums, u32 INPUTS, u32 UNITS, u32 SHARERS, bool COPIED>
class QuadLayer {
  public:
    static constexpr u32 CHUNKS = INPUTS / Sums::VALUES_PER_WORD / CHUNK_WORDS;
    static constexpr u32 RUN = UNITS / SHARERS;

    template <class Layer>
    INLINE void load(const Layer& layer) {
        for (u32 index = lane_index(); index < UNITS * CHUNKS; index += LANES) {
            const u32 unit = index / CHUNKS;
            weights[index % CHUNKS][unit % RUN][unit / RUN] =
                reinterpret_cast<const Chunk*>(layer.weights)[index];
        }
        for (u32 unit = lane_index(); unit < UNITS; unit += LANES) {
            runs[unit / RUN].trims[unit % RUN] = Sums::trims(layer)[unit];
        }
    }

    INLINE Chunk weight(u32 sharer, u32 unit, u32 chunk) const {
        return weights[chunk][unit][sharer];
    }

    INLINE typename Sums::Trim trim(u32 sharer, u32 unit) const {
        return runs[sharer].trims[unit];
    }

  private:
    Chunk weights[CHUNKS][RUN][SHARERS];
    struct alignas(16) {
        typename Sums::Trim trims[RUN];
        Chunk padding;
    } runs[SHARERS];
};

// This kind is read where it lies, through the cache, for nets too large for shared memory.
template <class Sums, u32 INPUTS, u32 UNITS, u32 SHARERS>
class QuadLayer<Sums, INPUTS, UNITS, SHARERS, false> {
  public:
    static constexpr u32 CHUNKS = INPUTS / CHUNK_WORDS;
    static constexpr u32 RUN = UNITS / SHARERS;

    INLINE void load(const FloatLayer<INPUTS, UNITS>& stored) {
        if (lane_index() == 0) {
            layer = &stored;
        }
    }

    INLINE Chunk weight(u32 sharer, u32 unit, u32 chunk) const {
        const auto* row = reinterpret_cast<const uint4*>(layer->weights[sharer * RUN]);
        const uint4 words = __ldg(row + unit * CHUNKS + chunk);
        return {{words.x, words.y, words.z, words.w}};
    }

    INLINE float trim(u32 sharer, u32 unit) const {
        return __ldg(layer->biases + sharer * RUN + unit);
    }

  private:
    const FloatLayer<INPUTS, UNITS>* layer;
};

template <class Sums, u32 HIDDEN, bool COPIED>
class QuadBrain {
  public:
    template <class Net>
    INLINE void load(u32 side, const Net& net) {
        arithmetic.load();
        nets[side].first.load(net.first);
        nets[side].second.load(net.second);
        nets[side].third.load(net.third);
    }

    template <class Input>
    INLINE void think(u32 side, const Input (&inputs)[SENSES], Real (&outputs)[OUTPUTS]) {
        u32 words[SENSES / Sums::VALUES_PER_WORD];
        Sums::pack(inputs, words);
        exchange.post(own_seat(), own_table(), words);
        apply_hidden(nets[side].first);
        apply_hidden(nets[side].second);

        // There are too few outputs to share out, so each lane takes its own duel's.
        u32 sums[1][OUTPUTS];
        add_up(nets[side].third, 0, own_seat(), sums);
        UNROLLED for (u32 output = 0; output < OUTPUTS; ++output) {
            outputs[output] = arithmetic.output(sums[0][output], nets[side].third.trim(0, output));
        }
    }

  private:
    template <class Layer, u32 DUELS>
    INLINE void add_up(const Layer& layer, u32 sharer, u32 first_duel,
                       u32 (&sums)[DUELS][Layer::RUN]) {
        UNROLLED for (u32 unit = 0; unit < Layer::RUN; ++unit) {
            UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                sums[duel][unit] = Sums::start(layer.trim(sharer, unit));
            }
        }
#pragma unroll 2
        for (u32 chunk = 0; chunk < Layer::CHUNKS; ++chunk) {
            Chunk inputs[DUELS];
            UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                inputs[duel] = exchange.at(chunk, first_duel + duel, own_table());
            }
            UNROLLED for (u32 unit = 0; unit < Layer::RUN; ++unit) {
                const Chunk weights = layer.weight(sharer, unit, chunk);
                UNROLLED for (u32 word = 0; word < CHUNK_WORDS; ++word) {
                    UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                        sums[duel][unit] = Sums::add(sums[duel][unit], weights.word[word],
                                                     inputs[duel].word[word]);
                    }
                }
            }
        }
    }

    // Replaces the layer's inputs in the exchange with its outputs.
    template <class Layer>
    INLINE void apply_hidden(const Layer& layer) {
        constexpr u32 RUN_WORDS = Layer::RUN / Sums::VALUES_PER_WORD;
        // The most words that can be stored at once without straddling two chunks.
        constexpr u32 PIECE_WORDS = RUN_WORDS % 4 == 0 ? 4 : RUN_WORDS % 2 == 0 ? 2 : 1;
        struct alignas(4 * PIECE_WORDS) Piece {
            u32 word[PIECE_WORDS];
        };

        u32 sums[MEMBERS][Layer::RUN];
        add_up(layer, own_seat(), 0, sums);
        typename Sums::Trim trims[Layer::RUN];
        UNROLLED for (u32 unit = 0; unit < Layer::RUN; ++unit) {
            trims[unit] = layer.trim(own_seat(), unit);
        }
        __syncwarp();
        UNROLLED for (u32 first = 0; first < RUN_WORDS; first += PIECE_WORDS) {
            Piece pieces[MEMBERS];
            UNROLLED for (u32 word = 0; word < PIECE_WORDS; ++word) {
                const u32 unit = (first + word) * Sums::VALUES_PER_WORD;
                UNROLLED for (u32 duel = 0; duel < MEMBERS; ++duel) {
                    pieces[duel].word[word] = arithmetic.word(sums[duel] + unit, trims + unit);
                }
            }
            const u32 place = own_seat() * RUN_WORDS + first;
            UNROLLED for (u32 duel = 0; duel < MEMBERS; ++duel) {
                Chunk& chunk = exchange.at(place / CHUNK_WORDS, duel, own_table());
                *reinterpret_cast<Piece*>(chunk.word + place % CHUNK_WORDS) = pieces[duel];
            }
        }
        __syncwarp();
    }

    static_assert(HIDDEN >= SENSES, "the exchange is sized for a hidden layer");

    Sums arithmetic;
    Exchange<HIDDEN / Sums::VALUES_PER_WORD / CHUNK_WORDS> exchange;
    struct {
        QuadLayer<Sums, SENSES, HIDDEN, MEMBERS, COPIED> first;
        QuadLayer<Sums, HIDDEN, HIDDEN, MEMBERS, COPIED> second;
        QuadLayer<Sums, HIDDEN, OUTPUTS, 1, COPIED> third;
    } nets[SIDES];
};

} // namespace
