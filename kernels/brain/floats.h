// The f32 brain's arithmetic. Each sum starts from its bias and takes its terms in rising order,
// fused, however a device shares out the work.
#pragma once

#include "net.h"

namespace {

struct Floats {
    struct Pair {
        Real first;
        Real second;
    };

    template <u32 HIDDEN>
    using Net = FloatNet<HIDDEN>;

    static INLINE Real input(Real value) {
        return value;
    }

    static INLINE Real input(Real value, float scale, float offset = 0.0f) {
        return fused(value, scale, offset);
    }

    static INLINE Real constant(float value) {
        return spread(value);
    }

    static INLINE Pair pair(Real first, Real second) {
        return {first, second};
    }

    // The input, then either itself again or zero.
    static INLINE Pair repeated_if(Mask again, Real input) {
        return {input, select(again, input, 0.0f)};
    }

    static INLINE Real quarter_reciprocal(Real value) {
        const Real rough = rough_quarter_reciprocal(value);
        return fused(rough, fused(value * -4.0f, rough, 1.0f), rough);
    }

    // The root, or a huge number if there is none.
    static INLINE Real root_or_huge(Real value) {
        return select(value > TINY, value * inverse_root(magnitude(value)), 1e9f);
    }
};

} // namespace
