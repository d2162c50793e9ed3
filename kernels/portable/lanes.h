// The vocabulary that lets one source run on a card and on a CPU, with the same bits.
//
// Code is written for a team of LANES lanes that move in step: a warp on a card, one vector on a
// CPU. A Real, a Word and a Mask hold one float, one unsigned integer and one truth for each lane.
// A plain float or u32 beside them is the same for the whole team.
//
// Results agree because every operation offered here is either an integer operation or one that
// IEEE 754 rounds in exactly one way. So: never call a library function such as tanhf, write each
// fused multiply-add out as `fused`, and let no NaN arise, since its bits differ between devices.
// The build forbids the compilers to fuse on their own.
#pragma once

#ifdef __FAST_MATH__
#error "fast math would change crucible's results; remove -ffast-math from CXXFLAGS"
#endif

#include <stdint.h>

#if defined(__SSE2__) && !defined(__CUDACC__)
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(__CUDACC__)
#include <arm_neon.h>
#endif

using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = long long;
using u64 = unsigned long long;

#ifdef __CUDACC__
#include "lanes_card.cuh"
#else
#include "lanes_cpu.h"
#endif
