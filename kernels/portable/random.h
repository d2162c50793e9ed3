// Random numbers that follow from a key, so that none is stored and no order of work matters.
// The hash, the mixing and the streams are the original's. A Key is a u32 or a Word.
#pragma once

#include "math.h"

namespace {

constexpr u32 GOLDEN_RATIO = 0x9e3779b9u;
constexpr float TO_UNIT_INTERVAL = 1.0f / (1 << 24);

template <class Key>
INLINE Key hash(Key key) {
    key = (key ^ (key >> 16)) * 0x7feb352du;
    key = (key ^ (key >> 15)) * 0x846ca68bu;
    return key ^ (key >> 16);
}

template <class First, class Second>
INLINE auto mix(First first, Second second) {
    return hash(first ^ (hash(second) + GOLDEN_RATIO + (first << 6) + (first >> 2)));
}

template <class First, class Second, class Third, class... Rest>
INLINE auto mix(First first, Second second, Third third, Rest... rest) {
    return mix(mix(first, second), third, rest...);
}

// Advances a stream, which starts as its key, and gives a number from 0 to just under 1.
template <class Key>
INLINE auto draw(Key& stream) {
    stream = hash(stream + GOLDEN_RATIO);
    return to_real(stream >> 8) * TO_UNIT_INTERVAL;
}

struct Range {
    float low;
    float high;
};

template <class Key>
INLINE auto draw(Key& stream, Range range) {
    return fused(draw(stream), range.high - range.low, range.low);
}

// A whole number below the count.
INLINE u32 draw_index(u32& stream, u32 count) {
    return least(static_cast<u32>(draw(stream) * to_real(count)), count - 1);
}

// A standard normal number, by the Box-Muller transform.
template <class Key>
INLINE auto gauss(Key key) {
    const auto above_zero = to_real((hash(key) >> 8) + 1u) * TO_UNIT_INTERVAL;
    const auto turns = to_real(hash(key ^ 0x68bc21ebu) >> 8) * TO_UNIT_INTERVAL;
    return square_root(logarithm(above_zero) * -2.0f) * cosine_of_turns(turns);
}

} // namespace
