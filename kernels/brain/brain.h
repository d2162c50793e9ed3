// Picks the fastest way that this device has to do each brain's arithmetic. A brain is the team's
// working memory for two nets: `load(side, net)` once, then `think(side, inputs, outputs)` a step.
// Its ONE_COPY asks for both sides to be run through the same code, in a loop.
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
template <u32 HIDDEN>
struct Brain<Floats, HIDDEN> : StreamingBrain<HIDDEN> {};
template <>
struct Brain<Floats, 32> : QuadBrain<FloatSums, 32> {};
#if __CUDA_ARCH__ >= 800
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : TensorBrain<HIDDEN> {};
#else
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : QuadBrain<ByteSums, HIDDEN> {};
#endif
#else
template <u32 HIDDEN>
struct Brain<Floats, HIDDEN> : VectorFloatBrain<HIDDEN> {};
template <u32 HIDDEN>
struct Brain<Bytes, HIDDEN> : VectorByteBrain<HIDDEN> {};
#endif

template <class Precision, u32 HIDDEN>
INLINE Actions net_actions(Brain<Precision, HIDDEN>& brain, const Duel& duel, u32 side) {
    typename Precision::Pair inputs[SENSES / 2];
    sense<Precision>(duel, side, inputs);
    Real outputs[OUTPUTS];
    brain.think(side, inputs, outputs);
    return actions_from(outputs);
}

// Both tanks decide. The opponent follows either the script or its net.
template <class Precision, u32 HIDDEN>
INLINE void decide(Brain<Precision, HIDDEN>& brain, const Duel& duel, bool scripted,
                   const Script& script, Actions (&actions)[SIDES]) {
    if constexpr (Brain<Precision, HIDDEN>::ONE_COPY) {
        Actions latest = scripted ? scripted_actions(duel, script) : Actions{};
        ROLLED for (u32 left = scripted ? 1 : SIDES; left > 0; --left) {
            actions[OPPONENT] = latest;
            latest = net_actions(brain, duel, left - 1);
        }
        actions[LEARNER] = latest;
    } else {
        actions[LEARNER] = net_actions(brain, duel, LEARNER);
        actions[OPPONENT] =
            scripted ? scripted_actions(duel, script) : net_actions(brain, duel, OPPONENT);
    }
}

} // namespace
