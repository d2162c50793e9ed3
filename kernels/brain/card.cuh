// What the brains on a card have in common.
//
// A warp is eight quads of four lanes. A quad's members pool their four duels, and each works out a
// quarter of the units for all four. That way a weight is loaded once for four products.
#pragma once

#include "bytes.h"

namespace {

constexpr u32 MEMBERS = 4;
constexpr u32 QUADS = LANES / MEMBERS;
constexpr u32 LEVELS_PER_WORD = 4;
constexpr u32 CHUNK_WORDS = 4;

// The most that one instruction moves.
struct alignas(16) Chunk {
    u32 word[CHUNK_WORDS];
};

// Where the members of a quad leave values for each other: some chunks for each duel. The padding
// spreads the chunks that are touched together over all the banks of shared memory.
template <u32 CHUNKS>
struct Exchange {
    struct {
        Chunk duel[MEMBERS][QUADS + 2];
        Chunk padding;
    } chunks[CHUNKS];

    INLINE Chunk& at(u32 chunk, u32 member, u32 quad) {
        return chunks[chunk].duel[member][quad];
    }

    // Shows one duel's words to its quad. The whole warp must call this together.
    template <u32 WORDS>
    INLINE void post(u32 member, u32 quad, const u32 (&words)[WORDS]) {
        __syncwarp();
        UNROLLED for (u32 first = 0; first < WORDS; first += CHUNK_WORDS) {
            at(first / CHUNK_WORDS, member,
               quad) = {{words[first], words[first + 1], words[first + 2], words[first + 3]}};
        }
        __syncwarp();
    }
};

// The warp copies an object whose size is a whole number of chunks.
template <class Object>
INLINE void copy_together(Object& to, const Object& from) {
    static_assert(alignof(Object) >= alignof(Chunk));
    for (u32 chunk = lane_index(); chunk < sizeof(Object) / sizeof(Chunk); chunk += LANES) {
        reinterpret_cast<Chunk*>(&to)[chunk] = reinterpret_cast<const Chunk*>(&from)[chunk];
    }
}

// The low bytes of four words, the first lowest.
INLINE u32 packed_bytes(u32 first, u32 second, u32 third, u32 fourth) {
    return __byte_perm(__byte_perm(first, second, 0x40), __byte_perm(third, fourth, 0x40), 0x5410);
}

// The same for levels that fill their words, which newer cards pack two at a time.
INLINE u32 packed_levels(u32 first, u32 second, u32 third, u32 fourth) {
#if __CUDA_ARCH__ >= 800
    u32 word;
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(fourth), "r"(third));
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(second), "r"(first));
    return word;
#else
    return packed_bytes(first, second, third, fourth);
#endif
}

INLINE void pack_senses(const Word (&inputs)[SENSES], u32 (&words)[SENSES / LEVELS_PER_WORD]) {
    UNROLLED for (u32 first = 0; first < SENSES; first += LEVELS_PER_WORD) {
        words[first / LEVELS_PER_WORD] =
            packed_bytes(inputs[first], inputs[first + 1], inputs[first + 2], inputs[first + 3]);
    }
}

TABLE TanhTable<i8> TANH = tanh_table<i8>();

INLINE u32 activation(const TanhTable<i8>& tanh, u32 sum, Scale scale) {
    // The float whose bits are TANH_LAST is subnormal, and so is the product. Subnormals are whole
    // multiples of the smallest float, so its bits are the rounded index, as a CPU gets it by
    // adding ROUNDER. The instruction is spelled out so that no flag can flush it to zero.
    float index;
    asm("mul.rn.f32 %0, %1, %2;"
        : "=f"(index)
        : "f"(table_place(sum, scale)), "f"(from_bits(TANH_LAST)));
    return tanh.levels[bits_of(index)];
}

} // namespace
