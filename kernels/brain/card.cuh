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

// The low halves of two words.
INLINE u32 low_halves(u32 first, u32 second) {
    return __byte_perm(first, second, 0x5410);
}

// Four levels as the bytes of a word, the first lowest. Newer cards pack two at a time.
INLINE u32 packed_levels(u32 first, u32 second, u32 third, u32 fourth) {
#if __CUDA_ARCH__ >= 800
    u32 word;
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(fourth), "r"(third));
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(second), "r"(first));
    return word;
#else
    return low_halves(low_bytes(first, second), low_bytes(third, fourth));
#endif
}

INLINE void pack_senses(const Word (&pairs)[SENSES / 2], u32 (&words)[SENSES / LEVELS_PER_WORD]) {
    UNROLLED for (u32 word = 0; word < SENSES / LEVELS_PER_WORD; ++word) {
        words[word] = low_halves(pairs[2 * word], pairs[2 * word + 1]);
    }
}

TABLE TanhTable<i8> TANH = tanh_table<i8>();

INLINE u32 activation(const TanhTable<i8>& tanh, u32 sum, Scale scale) {
    // Small integers, read as floats, are subnormal: whole multiples of the smallest float. So one
    // fused operation scales the place, rounds it and adds the table's address. The address is
    // even, so ties go the same way as on a CPU, which rounds by adding ROUNDER. The instruction is
    // spelled out so that no flag can flush subnormals to zero.
    const u32 table = __cvta_generic_to_shared(tanh.levels);
    float address;
    asm("fma.rn.f32 %0, %1, %2, %3;"
        : "=f"(address)
        : "f"(table_place(sum, scale)), "f"(from_bits(TANH_LAST)), "f"(from_bits(table)));
    return *static_cast<const i8*>(__cvta_shared_to_generic(bits_of(address)));
}

} // namespace
