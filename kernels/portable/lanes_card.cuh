// Lanes on a card: a team is a warp, and each thread holds its own lane.
#pragma once

#define INLINE __device__ __forceinline__
// A large piece of a step: inlined on a card, where its values must stay in registers.
#define STAGE __device__ __forceinline__
#define TABLE __device__ constexpr
#define TEAM_LOCAL __shared__
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

constexpr u32 LANES = 32;
constexpr u32 WHOLE_WARP = 0xffffffffu;

using Real = float;
using Word = u32;
using Mask = bool;

INLINE Word lane_index() {
    return threadIdx.x;
}

INLINE Real spread(float value) {
    return value;
}

INLINE Word spread(u32 value) {
    return value;
}

INLINE u32 bits_of(float value) {
    return __float_as_uint(value);
}

INLINE float from_bits(u32 bits) {
    return __uint_as_float(bits);
}

// The word is read as signed.
INLINE float to_real(u32 whole) {
    return static_cast<float>(static_cast<i32>(whole));
}

INLINE float fused(float left, float right, float addend) {
    return __fmaf_rn(left, right, addend);
}

INLINE float quotient(float dividend, float divisor) {
    return __fdiv_rn(dividend, divisor);
}

INLINE float square_root(float value) {
    return __fsqrt_rn(value);
}

INLINE float magnitude(float value) {
    return fabsf(value);
}

// Keeps the value within a limit, above zero, on either side of zero.
INLINE float clamped(float value, float limit) {
    return fminf(fmaxf(value, -limit), limit);
}

// Keeps the value within 0 to 1. The card does this for free, as part of the previous operation.
INLINE float saturated(float value) {
    return __saturatef(value);
}

INLINE u32 least(u32 left, u32 right) {
    return min(left, right);
}

INLINE u32 greatest(u32 left, u32 right) {
    return max(left, right);
}

// From sm_90 these two are one instruction each.
INLINE u32 least(u32 first, u32 second, u32 third) {
    return __vimin3_u32(first, second, third);
}

INLINE u32 greatest(u32 first, u32 second, u32 third) {
    return __vimax3_u32(first, second, third);
}

// The two words' low bytes, as the two lowest of the result.
INLINE u32 low_bytes(u32 first, u32 second) {
    return __byte_perm(first, second, 0x40);
}

template <class Value>
INLINE Value select(Mask condition, Value chosen, Value otherwise) {
    return condition ? chosen : otherwise;
}

// Whether work that only these lanes need has to be done. A thread answers for itself.
INLINE bool needed(Mask lanes) {
    return lanes;
}

// Applies a change to the target in the given lanes only.
template <class Target, class Change>
INLINE void where(Mask lanes, Target& target, Change change) {
    if (lanes) {
        change(target);
    }
}

INLINE Real load_lanes(const float* values) {
    return values[lane_index()];
}

INLINE void store_lanes(float* values, Real value) {
    values[lane_index()] = value;
}

// One bit for each lane. The whole team must call it together.
INLINE u32 team_vote(Mask lanes) {
    return __ballot_sync(WHOLE_WARP, lanes);
}

// For each lane, how many lower lanes voted.
INLINE Word votes_below(u32 votes) {
    return __popc(votes & ((1u << lane_index()) - 1));
}

INLINE u32 vote_count(u32 votes) {
    return __popc(votes);
}

// A sum, modulo 2^32, that a team keeps as a TEAM_LOCAL. Integer sums do not depend on their order,
// so neither the split into teams nor their timing can change a result.
class TeamSum {
  public:
    INLINE void clear() {
        if (lane_index() == 0) {
            sum = 0;
        }
        __syncwarp();
    }

    INLINE void add(Mask lanes, Word addend) {
        if (lanes) {
            atomicAdd(&sum, addend);
        }
    }

    // Adds it to a total that other teams add to as well.
    INLINE void add_to(u64& total) const {
        __syncwarp();
        if (lane_index() == 0) {
            atomicAdd(&total, u64{sum});
        }
    }

  private:
    u32 sum;
};
