// Elementary functions built from exactly rounded operations, for a float or a Real alike.
// A card's own approximations are not specified bit for bit, so a CPU could not repeat them.
#pragma once

#include "lanes.h"

namespace {

// 1.5 * 2^23. Floats around it are one apart, so adding it to a number below 2^22 in size rounds
// that to the nearest integer and leaves the integer, in two's complement, in the low bits.
constexpr float ROUNDER = 12582912.0f;
constexpr u32 ROUNDER_BITS = 0x4b400000u;

// In two's complement, for a value below 2^22 in size. Ties go to the even neighbour.
template <class Value>
INLINE auto nearest_integer(Value value) {
    return bits_of(value + ROUNDER) - ROUNDER_BITS;
}

// Keeps a square away from zero without changing any that matters.
constexpr float TINY = 1e-20f;

// A float's bits, read as an integer, are nearly its logarithm. Negating or halving them, with the
// right offset, gives a first guess at a reciprocal or a root.
constexpr u32 RECIPROCAL_GUESS = 0x7ef311c0u;
constexpr u32 INVERSE_ROOT_GUESS = 0x5f375a86u;
constexpr u32 ROOT_GUESS = 0x1fbb4f2eu;

// Within 1.3e-4 of 1 / value, relatively, for a value that is not zero.
template <class Value>
INLINE Value reciprocal(Value value) {
    const Value guess = from_bits(RECIPROCAL_GUESS - bits_of(value));
    const Value error = fused(-value, guess, 1.0f);
    return fused(guess, fused(error, error, error), guess);
}

// Within 0.26% of 1 / (4 value); zero gives a huge finite number. Starting Newton's step from half
// the usual guess brings the quarter for nothing.
template <class Value>
INLINE Value rough_quarter_reciprocal(Value value) {
    constexpr u32 ONE_EXPONENT = 1u << 23;
    const Value half_guess = from_bits((RECIPROCAL_GUESS - ONE_EXPONENT) - bits_of(value));
    return half_guess * fused(-value, half_guess, 1.0f);
}

// Within 1.1e-4 of 1 / sqrt(value), relatively, for a value above zero.
template <class Value>
INLINE Value inverse_root(Value value) {
    const Value guess = from_bits(INVERSE_ROOT_GUESS - (bits_of(value) >> 1));
    const Value error = fused(-(value * guess), guess, 1.0f);
    return fused(guess * error, fused(error, 0.375f, 0.5f), guess);
}

// Within 3.5% of the root, in one instruction. For a value from -1 to -0 the sign bit shifts into
// the exponent, which gives a huge finite number.
template <class Value>
INLINE Value rough_root(Value value) {
    return from_bits((bits_of(value) >> 1) + ROOT_GUESS);
}

// Within 3e-4 of tanh, for any finite value: a minimax rational function, held level past 4.8.
template <class Value>
INLINE Value hyperbolic_tangent(Value value) {
    const Value held = clamped(value, 4.8f);
    const Value square = held * held;
    const Value numerator = fused(fused(square, 0.052552273f, 7.9755341f), square, 77.884687f);
    const Value denominator = fused(square + 33.905615f, square, 77.896504f);
    return (held * numerator) * reciprocal(denominator);
}

// Within 3e-6 of asin for a sine up to 0.57 in size, and still rising beyond.
template <class Value>
INLINE Value small_arcsine(Value sine) {
    const Value square = sine * sine;
    const Value series = fused(fused(square, 0.07526244f, 0.06774972f), square, 0.16715434f);
    return fused(sine * square, series, sine);
}

// Within 3e-7 of cos(2 pi turns).
template <class Value>
INLINE Value cosine_of_turns(Value turns) {
    constexpr float FULL_TURN = 6.2831853f;
    const Value whole_turns = (turns + ROUNDER) - ROUNDER;
    const Value angle = (0.25f - magnitude(turns - whole_turns)) * FULL_TURN;
    const Value square = angle * angle;
    Value series = fused(square, -1.0f / 39916800, 1.0f / 362880);
    series = fused(series, square, -1.0f / 5040);
    series = fused(series, square, 1.0f / 120);
    series = fused(series, square, -1.0f / 6);
    return fused(angle * square, series, angle);
}

// Within 3e-7 of the natural logarithm, relatively, for a normal value above zero.
template <class Value>
INLINE Value logarithm(Value value) {
    constexpr u32 ROOT_HALF_BITS = 0x3f3504f3u;
    constexpr u32 ONE_BITS = 0x3f800000u;
    constexpr u32 FRACTION_BITS = 0x007fffffu;
    constexpr float LOG_TWO = 0.69314718f;
    // value = mantissa * 2^exponent, with the mantissa within a factor sqrt(2) of one.
    const auto shifted = bits_of(value) + (ONE_BITS - ROOT_HALF_BITS);
    const Value exponent = to_real((shifted >> 23) - 127u);
    const Value mantissa = from_bits((shifted & FRACTION_BITS) + ROOT_HALF_BITS);
    const Value ratio = quotient(mantissa - 1.0f, mantissa + 1.0f);
    const Value square = ratio * ratio;
    Value series = fused(square, 2.0f / 9, 2.0f / 7);
    series = fused(series, square, 2.0f / 5);
    series = fused(series, square, 2.0f / 3);
    series = fused(series, square, 2.0f);
    return fused(exponent, LOG_TWO, series * ratio);
}

} // namespace
