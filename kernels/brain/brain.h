// Picks the fastest way that this device has to do each brain's arithmetic. A brain is the team's
// working memory for two nets: `load(side, net)` once, then `think(side, inputs, outputs)` a step.
#pragma once

#ifdef __CUDACC__
#include "quad.cuh"
#if __CUDA_ARCH__ >= 800
#include "tensor.cuh"
#endif
#else
#include "vector.h"
#endif

namespace {

template <class Precision, u32 HIDDEN>
struct Brain;

#ifdef __CUDACC__
#ifndef COPY_MAX
#define COPY_MAX 32
#endif
template <u32 HIDDEN>
struct Brain<Floats, HIDDEN> : QuadBrain<FloatSums, HIDDEN, HIDDEN <= COPY_MAX> {};
#if __CUDA_ARCH__ >= 800
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : TensorBrain<HIDDEN> {};
#else
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : QuadBrain<ByteSums, HIDDEN, true> {};
#endif
#else
template <u32 HIDDEN>
struct Brain<Floats, HIDDEN> : VectorFloatBrain<HIDDEN> {};
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : VectorByteBrain<HIDDEN> {};
#endif

template <class Precision, u32 HIDDEN>
INLINE Actions decide(Brain<Precision, HIDDEN>& brain, const Duel& duel, u32 side) {
    typename Precision::Input inputs[SENSES];
    sense<Precision>(duel, side, inputs);
    Real outputs[OUTPUTS];
    brain.think(side, inputs, outputs);
    return actions_from(outputs);
}

} // namespace
