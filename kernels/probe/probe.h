// The probe's kernels. Each struct of arguments has its twin in src/work/probe/kernels.rs.
#pragma once

#include "net.h"
#include "tile.h"

namespace {
namespace probe {

// Two vectors of `size` floats, or two square matrices of `size` rows.
struct Pair {
    const float* left;
    const float* right;
    float* result;
    u32 size;
};

// An item is an element.
INLINE void add(const Pair& pair, u32 index) {
    pair.result[index] = pair.left[index] + pair.right[index];
}

// An item is a tile of the product.
INLINE void multiply(const Pair& pair, u32 tile) {
    const auto store = [&](u64 row, u64 column, float sum) {
        pair.result[row * pair.size + column] = sum;
    };
    const Extent extent = {pair.size, pair.size, pair.size};
    multiply_tile(tile, extent, Matrix{pair.left, pair.size}, Matrix{pair.right, pair.size}, store);
}

} // namespace probe
} // namespace
