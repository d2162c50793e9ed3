// A matrix product, one small tile of it to a thread.
//
// Each sum belongs to one thread, which adds its terms in rising order. So neither the number of
// threads nor their timing can change a bit.
#pragma once

#include "../portable/lanes.h"

namespace {
namespace probe {

// Must equal TILE_ROWS and TILE_COLUMNS in src/work/probe/kernels.rs.
constexpr u32 TILE_ROWS = 4;
constexpr u32 TILE_COLUMNS = 8;

// A tile's row. Compilers do not see for themselves that it fits a CPU's vectors. Both forms round
// the product and then the sum, so a compiler that fuses the two on its own fails the probe.
#ifdef __CUDACC__
using Row = float[TILE_COLUMNS];

INLINE void add_multiple(Row& sums, float factor, const Row& row) {
    UNROLLED for (u32 column = 0; column < TILE_COLUMNS; ++column) {
        sums[column] += factor * row[column];
    }
}
#else
using Row = float __attribute__((vector_size(TILE_COLUMNS * sizeof(float))));

INLINE void add_multiple(Row& sums, float factor, const Row& row) {
    sums += factor * row;
}
#endif

INLINE u32 tile_count(u32 rows, u32 columns) {
    return (rows + TILE_ROWS - 1) / TILE_ROWS * (columns / TILE_COLUMNS);
}

struct Extent {
    u32 rows;
    // A multiple of TILE_COLUMNS.
    u32 columns;
    // Terms in each sum.
    u32 terms;
};

// Calls `store(row, column, sum)` for each element of tile number `tile`, where the sum is that of
// `left(row, term) * right(term, column)`.
template <class Left, class Right, class Store>
INLINE void multiply_tile(u32 tile, Extent extent, Left left, Right right, Store store) {
    const u32 tiles_across = extent.columns / TILE_COLUMNS;
    // Indices are 64 bits wide so that a compiler can tell that neighbours lie side by side.
    const u64 top = tile / tiles_across * TILE_ROWS;
    const u64 first_column = tile % tiles_across * TILE_COLUMNS;
    Row sums[TILE_ROWS] = {};
    for (u64 term = 0; term < extent.terms; ++term) {
        Row right_row = {};
        UNROLLED for (u32 column = 0; column < TILE_COLUMNS; ++column) {
            right_row[column] = right(term, first_column + column);
        }
        UNROLLED for (u32 row = 0; row < TILE_ROWS; ++row) {
            const float factor = top + row < extent.rows ? left(top + row, term) : 0.0f;
            add_multiple(sums[row], factor, right_row);
        }
    }
    UNROLLED for (u32 row = 0; row < TILE_ROWS; ++row) {
        if (top + row < extent.rows) {
            UNROLLED for (u32 column = 0; column < TILE_COLUMNS; ++column) {
                store(top + row, first_column + column, sums[row][column]);
            }
        }
    }
}

// Reads a matrix that is stored row by row.
struct Matrix {
    const float* values;
    u32 columns;

    INLINE float operator()(u64 row, u64 column) const {
        return values[row * columns + column];
    }
};

} // namespace probe
} // namespace
