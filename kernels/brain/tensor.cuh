// The int8 brain on tensor cores, from sm_80.
//
// A matrix instruction takes 16 duels as rows and 8 units as columns. It wants each member of a
// quad to hold one word in every four of the quad's duels, and it gives each member two columns.
// Units are dealt to columns so that two instructions give a member the four units of the very word
// that it must hold for the next layer. So only the senses ever cross between lanes.
#pragma once

#include "card.cuh"

namespace {

// A layer's values are cut into groups of 16, in which each member holds one word.
constexpr u32 GROUP = MEMBERS * LEVELS_PER_WORD;

// One member's words of the quad's four duels.
template <u32 GROUPS>
struct Operand {
    u32 word[GROUPS][MEMBERS];
};

// Sums for two duels of the quad, and for the member's two columns.
struct Sums {
    u32 duel[2][2];
};

INLINE Sums empty_sums() {
    return {{{ROUNDER_BITS, ROUNDER_BITS}, {ROUNDER_BITS, ROUNDER_BITS}}};
}

// Adds the products of duels `first_duel` and the next with the weights of eight columns.
template <u32 GROUPS>
INLINE void multiply(Sums& sums, const Operand<GROUPS>& inputs, u32 first_duel,
                     const u32 (&weights)[GROUPS]) {
    auto& [upper, lower] = sums.duel;
    UNROLLED for (u32 group = 0; group < GROUPS; group += 2) {
        const u32* near = inputs.word[group] + first_duel;
        if (group + 1 < GROUPS) {
            const u32* far = inputs.word[group + 1] + first_duel;
            asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
                : "r"(near[0]), "r"(near[1]), "r"(far[0]), "r"(far[1]), "r"(weights[group]),
                  "r"(weights[group + 1]));
        } else {
            asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32"
                "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
                : "r"(near[0]), "r"(near[1]), "r"(weights[group]));
        }
    }
}

// What one lane gives to the two instructions that make a word.
template <u32 GROUPS>
struct alignas(GROUPS % 2 == 0 ? 16 : 8) Fragment {
    u32 weights[2][GROUPS];
};

INLINE u32 own_member() {
    return lane_index() % MEMBERS;
}

// A lane supplies the weights of the column with its quad's number.
INLINE u32 own_quad() {
    return lane_index() / MEMBERS;
}

template <u32 INPUTS>
INLINE void gather_weights(const i8 (&row)[INPUTS], u32 (&words)[INPUTS / GROUP]) {
    UNROLLED for (u32 group = 0; group < INPUTS / GROUP; ++group) {
        words[group] = reinterpret_cast<const u32*>(row)[group * MEMBERS + own_member()];
    }
}

template <u32 INPUTS, u32 UNITS>
class TensorHiddenLayer {
  public:
    INLINE void load(const ByteLayer<INPUTS, UNITS>& layer) {
        const u32 column = own_quad();
        UNROLLED for (u32 group = 0; group < UNITS / GROUP; ++group) {
            const u32 unit = group * GROUP + column / 2 * LEVELS_PER_WORD + column % 2;
            Fragment<INPUTS / GROUP> fragment;
            gather_weights(layer.weights[unit], fragment.weights[0]);
            gather_weights(layer.weights[unit + 2], fragment.weights[1]);
            fragments[group][lane_index()] = fragment;
        }
        for (u32 unit = lane_index(); unit < UNITS; unit += LANES) {
            scales[unit / LEVELS_PER_WORD].unit[unit % LEVELS_PER_WORD] = layer.scales[unit];
        }
    }

    INLINE Operand<UNITS / GROUP> apply(const Operand<INPUTS / GROUP>& inputs,
                                        const TanhTable<i8>& tanh) const {
        Operand<UNITS / GROUP> outputs;
        UNROLLED for (u32 group = 0; group < UNITS / GROUP; ++group) {
            const Fragment<INPUTS / GROUP> fragment = fragments[group][lane_index()];
            const WordScales scale = scales[group * MEMBERS + own_member()];
            UNROLLED for (u32 first_duel = 0; first_duel < MEMBERS; first_duel += 2) {
                Sums low = empty_sums();
                Sums high = empty_sums();
                multiply(low, inputs, first_duel, fragment.weights[0]);
                multiply(high, inputs, first_duel, fragment.weights[1]);
                UNROLLED for (u32 duel = 0; duel < 2; ++duel) {
                    outputs.word[group][first_duel + duel] =
                        packed_levels(activation(tanh, low.duel[duel][0], scale.unit[0]),
                                      activation(tanh, low.duel[duel][1], scale.unit[1]),
                                      activation(tanh, high.duel[duel][0], scale.unit[2]),
                                      activation(tanh, high.duel[duel][1], scale.unit[3]));
                }
            }
        }
        return outputs;
    }

  private:
    struct alignas(16) WordScales {
        Scale unit[LEVELS_PER_WORD];
    };

    Fragment<INPUTS / GROUP> fragments[UNITS / GROUP][LANES];
    WordScales scales[UNITS / LEVELS_PER_WORD];
};

// Each member needs every output, of its own duel only. So the outputs' weights are repeated in all
// members' columns, and are zero in the columns of members whose duel an instruction does not take.
template <u32 INPUTS>
class TensorOutputLayer {
  public:
    INLINE void load(const ByteLayer<INPUTS, OUTPUTS>& layer) {
        if (own_quad() <= UNUSED) {
            Fragment<INPUTS / GROUP> fragment = {};
            UNROLLED for (u32 half = 0; half < 2; ++half) {
                const u32 output = 2 * half + own_quad();
                if (own_quad() != UNUSED && output < OUTPUTS) {
                    gather_weights(layer.weights[output], fragment.weights[half]);
                }
            }
            fragments[own_quad()][own_member()] = fragment;
        }
        if (lane_index() < OUTPUTS) {
            scales[lane_index()] = layer.scales[lane_index()];
        }
    }

    INLINE void apply(const Operand<INPUTS / GROUP>& inputs, const TanhTable<i8>& tanh,
                      Real (&outputs)[OUTPUTS]) const {
        const u32 column = own_quad();
        Sums sums[2] = {empty_sums(), empty_sums()};
        UNROLLED for (u32 pair = 0; pair < 2; ++pair) {
            const u32 row = column / MEMBERS == pair ? column % 2 : UNUSED;
            const Fragment<INPUTS / GROUP> fragment = fragments[row][own_member()];
            multiply(sums[0], inputs, 2 * pair, fragment.weights[0]);
            multiply(sums[1], inputs, 2 * pair, fragment.weights[1]);
        }
        UNROLLED for (u32 output = 0; output < OUTPUTS; ++output) {
            const auto& [upper, lower] = sums[output / 2].duel;
            const u32 sum = select(own_member() % 2 == 0, upper[output % 2], lower[output % 2]);
            outputs[output] = Bytes::output(activation(tanh, sum, scales[output]));
        }
    }

  private:
    static_assert(OUTPUTS <= 4, "two instructions give a member four columns");
    // Rows 0 and 1 are for even and odd columns, and this one is all zeros.
    static constexpr u32 UNUSED = 2;

    Fragment<INPUTS / GROUP> fragments[UNUSED + 1][MEMBERS];
    alignas(16) Scale scales[OUTPUTS];
};

template <u32 HIDDEN>
class TensorBrain {
  public:
    // Two copies of a wider brain's code would not fit the instruction cache.
    static constexpr bool ONE_COPY = HIDDEN > 32;
    INLINE void load(u32 side, const ByteNet<HIDDEN>& net) {
        copy_together(tanh, TANH);
        nets[side].first.load(net.first);
        nets[side].second.load(net.second);
        nets[side].third.load(net.third);
    }

    INLINE void think(u32 side, const Word (&inputs)[SENSES / 2], Real (&outputs)[OUTPUTS]) {
        const auto first = nets[side].first.apply(share(inputs), tanh);
        const auto second = nets[side].second.apply(first, tanh);
        nets[side].third.apply(second, tanh, outputs);
    }

  private:
    static_assert(SENSES == 2 * GROUP, "one matrix load fetches two groups of two duels");

    INLINE Operand<2> share(const Word (&inputs)[SENSES / 2]) {
        u32 words[SENSES / LEVELS_PER_WORD];
        pack_senses(inputs, words);
        exchange.post(own_member(), own_quad(), words);

        // Each run of eight lanes names the rows of one matrix: one group of one member's duels.
        const u32 matrix = lane_index() / QUADS;
        Operand<2> operand;
        UNROLLED for (u32 duel = 0; duel < MEMBERS; duel += 2) {
            const Chunk* row = &exchange.at(matrix / 2, duel + matrix % 2, lane_index() % QUADS);
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(operand.word[0][duel]), "=r"(operand.word[0][duel + 1]),
                           "=r"(operand.word[1][duel]), "=r"(operand.word[1][duel + 1])
                         : "r"(static_cast<u32>(__cvta_generic_to_shared(row)))
                         : "memory");
        }
        return operand;
    }

    TanhTable<i8> tanh;
    Exchange<2> exchange;
    struct {
        TensorHiddenLayer<SENSES, HIDDEN> first;
        TensorHiddenLayer<HIDDEN, HIDDEN> second;
        TensorOutputLayer<HIDDEN> third;
    } nets[SIDES];
};

} // namespace
