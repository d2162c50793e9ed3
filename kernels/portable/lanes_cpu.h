// Lanes on a CPU: a team is one vector, of eight lanes with AVX2 and four otherwise.
// lanes_card.cuh describes each operation; here, most also come in a form for a single value.
#pragma once

#define INLINE inline __attribute__((always_inline))
#define STAGE __attribute__((noinline))
#define TABLE constexpr
#define TEAM_LOCAL
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

// This source is compiled once for each instruction set. Internal linkage keeps the linker from
// handing one build's copy of a function to the other.
namespace {

#ifdef __AVX2__
constexpr u32 LANES = 8;
#else
constexpr u32 LANES = 4;
#endif

using Real = float __attribute__((vector_size(4 * LANES)));
using Word = u32 __attribute__((vector_size(4 * LANES)));
using Mask = i32 __attribute__((vector_size(4 * LANES)));

template <class To, class From>
INLINE To reinterpreted(const From& value) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

INLINE Word lane_index() {
    Word index = {};
    UNROLLED for (u32 lane = 0; lane < LANES; ++lane) {
        index[lane] = lane;
    }
    return index;
}

INLINE Real spread(float value) {
    // Subtracting zero changes no float, whereas adding it would turn -0 into +0.
    return value - Real{};
}

INLINE Word spread(u32 value) {
    return value + Word{};
}

INLINE Real spread(Real value) {
    return value;
}

INLINE Word spread(Word value) {
    return value;
}

INLINE u32 bits_of(float value) {
    return reinterpreted<u32>(value);
}

INLINE Word bits_of(Real value) {
    return reinterpreted<Word>(value);
}

INLINE float from_bits(u32 bits) {
    return reinterpreted<float>(bits);
}

INLINE Real from_bits(Word bits) {
    return reinterpreted<Real>(bits);
}

INLINE float to_real(u32 whole) {
    return static_cast<float>(static_cast<i32>(whole));
}

INLINE Real to_real(Word whole) {
    return __builtin_convertvector(reinterpreted<Mask>(whole), Real);
}

INLINE float fused(float left, float right, float addend) {
    return __builtin_fmaf(left, right, addend);
}

#if defined(__AVX2__)
INLINE Real fused_lanes(Real left, Real right, Real addend) {
    return _mm256_fmadd_ps(left, right, addend);
}
#elif defined(__aarch64__)
INLINE Real fused_lanes(Real left, Real right, Real addend) {
    return vfmaq_f32(addend, left, right);
}
#else
// Without the instruction, the C library's fmaf rounds the same way, slowly.
STAGE Real fused_lanes(Real left, Real right, Real addend) {
    for (u32 lane = 0; lane < LANES; ++lane) {
        addend[lane] = fused(left[lane], right[lane], addend[lane]);
    }
    return addend;
}
#endif

template <class Left, class Right, class Addend>
INLINE Real fused(Left left, Right right, Addend addend) {
    return fused_lanes(spread(left), spread(right), spread(addend));
}

template <class Value>
INLINE Value quotient(Value dividend, Value divisor) {
    return dividend / divisor;
}

INLINE float square_root(float value) {
    return __builtin_sqrtf(value);
}

INLINE Real square_root(Real value) {
    UNROLLED for (u32 lane = 0; lane < LANES; ++lane) {
        value[lane] = square_root(value[lane]);
    }
    return value;
}

template <class Value>
INLINE Value magnitude(Value value) {
    return from_bits(bits_of(value) & 0x7fffffffu);
}

template <class Value>
INLINE Value select(bool condition, Value chosen, Value otherwise) {
    return condition ? chosen : otherwise;
}

template <class Chosen, class Otherwise>
INLINE auto select(Mask condition, Chosen chosen, Otherwise otherwise) {
    return condition ? spread(chosen) : spread(otherwise);
}

template <class Value>
INLINE Value clamped(Value value, float limit) {
    const Value raised = select(value > -limit, value, -limit);
    return select(raised < limit, raised, limit);
}

template <class Value>
INLINE Value saturated(Value value) {
    const Value raised = select(value > 0.0f, value, 0.0f);
    return select(raised < 1.0f, raised, 1.0f);
}

template <class Value>
INLINE Value least(Value left, Value right) {
    return left < right ? left : right;
}

template <class Value>
INLINE Value greatest(Value left, Value right) {
    return left > right ? left : right;
}

INLINE Word least(Word first, Word second, Word third) {
    return least(least(first, second), third);
}

INLINE Word greatest(Word first, Word second, Word third) {
    return greatest(greatest(first, second), third);
}

INLINE Word low_bytes(Word first, Word second) {
    return (first & 0xffu) | (second << 8);
}

INLINE u32 team_vote(Mask lanes) {
#ifdef __AVX2__
    return _mm256_movemask_ps(reinterpreted<Real>(lanes));
#else
    u32 votes = 0;
    UNROLLED for (u32 lane = 0; lane < LANES; ++lane) {
        votes |= lanes[lane] & (1u << lane);
    }
    return votes;
#endif
}

INLINE u32 vote_count(u32 votes) {
    return __builtin_popcount(votes);
}

INLINE Word votes_below(u32 votes) {
    Word counts = {};
    for (u32 lane = 0; lane < LANES; ++lane) {
        counts[lane] = vote_count(votes & ((1u << lane) - 1));
    }
    return counts;
}

INLINE bool needed(Mask lanes) {
    return team_vote(lanes) != 0;
}

// The change is made in every lane of a copy, and the given lanes are then taken from the copy.
// So the target must consist of Reals and Words alone.
template <class Target, class Change>
INLINE void where(Mask lanes, Target& target, Change change) {
    if (!needed(lanes)) {
        return;
    }
    struct Fields {
        Word field[sizeof(Target) / sizeof(Word)];
    };
    Fields merged = reinterpreted<Fields>(target);
    change(target);
    const Fields changed = reinterpreted<Fields>(target);
    UNROLLED for (u32 index = 0; index < sizeof(Target) / sizeof(Word); ++index) {
        merged.field[index] = select(lanes, changed.field[index], merged.field[index]);
    }
    target = reinterpreted<Target>(merged);
}

INLINE Real load_lanes(const float* values) {
    Real value;
    __builtin_memcpy(&value, values, sizeof value);
    return value;
}

INLINE void store_lanes(float* values, Real value) {
    __builtin_memcpy(values, &value, sizeof value);
}

class TeamSum {
  public:
    INLINE void clear() {
        sum = 0;
    }

    INLINE void add(Mask lanes, Word addend) {
        for (u32 lane = 0; lane < LANES; ++lane) {
            sum += lanes[lane] & addend[lane];
        }
    }

    INLINE void add_to(u64& total) const {
        __atomic_fetch_add(&total, sum, __ATOMIC_RELAXED);
    }

  private:
    u32 sum;
};

} // namespace
