// A net as it is stored and bred: two hidden layers of tanh units, in 32-bit floats.
#pragma once

#include "../tanks/game.h"

namespace {

template <u32 INPUTS, u32 UNITS>
struct FloatLayer {
    float weights[UNITS][INPUTS];
    float biases[UNITS];
};

// The order is that of the files. Padding at the end lets a whole team load any part at once.
template <u32 HIDDEN>
struct alignas(16) FloatNet {
    static constexpr u32 WEIGHTS = HIDDEN * (SENSES + HIDDEN + OUTPUTS + 2) + OUTPUTS;
    static constexpr u32 WIDEST_TEAM = 32;

    FloatLayer<SENSES, HIDDEN> first;
    FloatLayer<HIDDEN, HIDDEN> second;
    FloatLayer<HIDDEN, OUTPUTS> third;
    float padding[WIDEST_TEAM - WEIGHTS % WIDEST_TEAM];
};

} // namespace
