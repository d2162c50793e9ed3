// Both brains on a card's ordinary cores: f32 on every card, and int8 before sm_80.
#pragma once

#include "sums.cuh"

namespace {

// Shared memory serves a chunk to two lanes at the price of one if their numbers differ only in
// bit 0, or only in bit 1. The first kind are made members of one quad, which read the same inputs,
// and the second the same member of two quads, which read the same weights.
INLINE u32 paired_member() {
    return (lane_index() & 1) | (lane_index() >> 1 & 2);
}

INLINE u32 paired_quad() {
    return (lane_index() >> 1 & 1) | (lane_index() >> 2 & 6);
}

// A layer in shared memory, as `SHARERS` lanes read it: each takes an equal run of its units. The
// lanes' chunks lie side by side, so that they fall in different banks.
template <class Sums, u32 INPUTS, u32 UNITS, u32 SHARERS>
class QuadLayer {
  public:
    static constexpr u32 CHUNKS = INPUTS / Sums::VALUES_PER_WORD / CHUNK_WORDS;
    static constexpr u32 RUN = UNITS / SHARERS;

    template <class Layer>
    INLINE void load(const Layer& layer) {
        const auto* source = reinterpret_cast<const uint4*>(layer.weights);
#pragma unroll 8
        for (u32 first = 0; first < UNITS * CHUNKS; first += LANES) {
            const u32 index = first + lane_index();
            const u32 unit = index / CHUNKS;
            if (UNITS * CHUNKS % LANES == 0 || unit < UNITS) {
                const uint4 words = __ldg(source + index);
                weights[index % CHUNKS][unit % RUN * SHARERS + unit / RUN] = {
                    {words.x, words.y, words.z, words.w}};
            }
        }
        UNROLLED for (u32 first = 0; first < UNITS; first += LANES) {
            const u32 unit = first + lane_index();
            if (unit < UNITS) {
                trims[unit % RUN / TRIMS_PER_CHUNK][unit / RUN][unit % RUN % TRIMS_PER_CHUNK] =
                    Sums::trims(layer)[unit];
            }
        }
    }

    INLINE Chunk weight(u32 sharer, u32 unit, u32 chunk) const {
        return weights[chunk][unit * SHARERS + sharer];
    }

    INLINE typename Sums::Trim trim(u32 sharer, u32 unit) const {
        return trims[unit / TRIMS_PER_CHUNK][sharer][unit % TRIMS_PER_CHUNK];
    }

  private:
    static constexpr u32 TRIMS_PER_CHUNK = sizeof(Chunk) / sizeof(typename Sums::Trim);
    // Spreads the stores of `load` over the banks, where a row is long enough for that to matter.
    static constexpr u32 PADDING = CHUNKS >= 8;

    Chunk weights[CHUNKS][UNITS + PADDING];
    typename Sums::Trim trims[(RUN + TRIMS_PER_CHUNK - 1) / TRIMS_PER_CHUNK][SHARERS]
                             [TRIMS_PER_CHUNK];
};

// Passes a warp's duels through layers, each of which replaces the values in the exchange.
template <class Sums, u32 HIDDEN>
class QuadPass {
  public:
    // Two copies of the brain's code, one for each side, would not fit the instruction cache.
    static constexpr bool ONE_COPY = true;

  protected:
    using First = QuadLayer<Sums, SENSES, HIDDEN, MEMBERS>;
    using Second = QuadLayer<Sums, HIDDEN, HIDDEN, MEMBERS>;
    // There are too few outputs to share out, so each lane takes its own duel's.
    using Third = QuadLayer<Sums, HIDDEN, OUTPUTS, 1>;

    template <class Pair>
    INLINE void begin(const Pair (&inputs)[SENSES / 2]) {
        u32 words[SENSES / Sums::VALUES_PER_WORD];
        Sums::pack(inputs, words);
        exchange.post(paired_member(), paired_quad(), words);
    }

    INLINE void finish(const Third& layer, Real (&outputs)[OUTPUTS]) {
        u32 sums[1][OUTPUTS];
        add_up(layer, 0, 0, paired_member(), sums);
        UNROLLED for (u32 output = 0; output < OUTPUTS; ++output) {
            outputs[output] = arithmetic.output(sums[0][output], layer.trim(0, output));
        }
    }

    // The sums of some units of a sharer's run, for some duels of the quad.
    template <class Layer, u32 DUELS, u32 UNITS>
    INLINE void add_up(const Layer& layer, u32 sharer, u32 first_unit, u32 first_duel,
                       u32 (&sums)[DUELS][UNITS]) {
        UNROLLED for (u32 unit = 0; unit < UNITS; ++unit) {
            UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                sums[duel][unit] = Sums::start(layer.trim(sharer, first_unit + unit));
            }
        }
        constexpr u32 CHUNKS_AT_ONCE = Sums::INPUTS_FIT_REGISTERS ? Layer::CHUNKS : 2;
#pragma unroll CHUNKS_AT_ONCE
        for (u32 chunk = 0; chunk < Layer::CHUNKS; ++chunk) {
            Chunk inputs[DUELS];
            UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                inputs[duel] = exchange.at(chunk, first_duel + duel, paired_quad());
            }
            UNROLLED for (u32 unit = 0; unit < UNITS; ++unit) {
                const Chunk weights = layer.weight(sharer, first_unit + unit, chunk);
                UNROLLED for (u32 word = 0; word < CHUNK_WORDS; ++word) {
                    UNROLLED for (u32 duel = 0; duel < DUELS; ++duel) {
                        sums[duel][unit] = Sums::add(sums[duel][unit], weights.word[word],
                                                     inputs[duel].word[word]);
                    }
                }
            }
        }
    }

    template <class Layer>
    INLINE void apply_hidden(const Layer& layer) {
        constexpr u32 PER_WORD = Sums::VALUES_PER_WORD;
        // Finishing a word at a time mixes table look-ups in among the products.
        constexpr u32 BATCH = Sums::INPUTS_FIT_REGISTERS ? PER_WORD : Layer::RUN;
        u32 words[MEMBERS][Layer::RUN / PER_WORD];
        UNROLLED for (u32 first = 0; first < Layer::RUN; first += BATCH) {
            u32 sums[MEMBERS][BATCH];
            add_up(layer, paired_member(), first, 0, sums);
            typename Sums::Trim trims[BATCH];
            UNROLLED for (u32 unit = 0; unit < BATCH; ++unit) {
                trims[unit] = layer.trim(paired_member(), first + unit);
            }
            UNROLLED for (u32 duel = 0; duel < MEMBERS; ++duel) {
                UNROLLED for (u32 unit = 0; unit < BATCH; unit += PER_WORD) {
                    words[duel][(first + unit) / PER_WORD] =
                        arithmetic.word(sums[duel] + unit, trims + unit);
                }
            }
        }
        replace_inputs(words);
    }

    template <u32 WORDS>
    INLINE void replace_inputs(const u32 (&words)[MEMBERS][WORDS]) {
        // The most words that can be stored at once without straddling two chunks.
        constexpr u32 PIECE_WORDS = WORDS % 4 == 0 ? 4 : WORDS % 2 == 0 ? 2 : 1;
        struct alignas(4 * PIECE_WORDS) Piece {
            u32 word[PIECE_WORDS];
        };
        __syncwarp();
        UNROLLED for (u32 first = 0; first < WORDS; first += PIECE_WORDS) {
            const u32 place = paired_member() * WORDS + first;
            UNROLLED for (u32 duel = 0; duel < MEMBERS; ++duel) {
                Piece piece;
                UNROLLED for (u32 word = 0; word < PIECE_WORDS; ++word) {
                    piece.word[word] = words[duel][first + word];
                }
                Chunk& chunk = exchange.at(place / CHUNK_WORDS, duel, paired_quad());
                *reinterpret_cast<Piece*>(chunk.word + place % CHUNK_WORDS) = piece;
            }
        }
        __syncwarp();
    }

    static_assert(HIDDEN >= SENSES, "the exchange is sized for a hidden layer");

    Sums arithmetic;
    Exchange<HIDDEN / Sums::VALUES_PER_WORD / CHUNK_WORDS> exchange;
};

// Keeps both nets in shared memory.
template <class Sums, u32 HIDDEN>
class QuadBrain : public QuadPass<Sums, HIDDEN> {
  public:
    template <class Net>
    INLINE void load(u32 side, const Net& net) {
        this->arithmetic.load();
        nets[side].first.load(net.first);
        nets[side].second.load(net.second);
        nets[side].third.load(net.third);
    }

    template <class Pair>
    INLINE void think(u32 side, const Pair (&inputs)[SENSES / 2], Real (&outputs)[OUTPUTS]) {
        this->begin(inputs);
        this->apply_hidden(nets[side].first);
        this->apply_hidden(nets[side].second);
        this->finish(nets[side].third, outputs);
    }

  private:
    using Pass = QuadPass<Sums, HIDDEN>;

    struct {
        typename Pass::First first;
        typename Pass::Second second;
        typename Pass::Third third;
    } nets[SIDES];
};

// Fetches each layer as it is needed, for nets that would crowd other warps out of shared memory.
template <u32 HIDDEN>
class StreamingBrain : public QuadPass<FloatSums, HIDDEN> {
  public:
    INLINE void load(u32 side, const FloatNet<HIDDEN>& net) {
        if (lane_index() == 0) {
            nets[side] = &net;
        }
        __syncwarp();
    }

    INLINE void think(u32 side, const Floats::Pair (&inputs)[SENSES / 2],
                      Real (&outputs)[OUTPUTS]) {
        const FloatNet<HIDDEN>& net = *nets[side];
        this->begin(inputs);
        first.load(net.first);
        third.load(net.third);
        __syncwarp();
        this->apply_hidden(first);
        second.load(net.second);
        __syncwarp();
        this->apply_hidden(second);
        this->finish(third, outputs);
    }

  private:
    using Pass = QuadPass<FloatSums, HIDDEN>;

    const FloatNet<HIDDEN>* nets[SIDES];
    union {
        typename Pass::First first;
        typename Pass::Second second;
    };
    typename Pass::Third third;
};

} // namespace
