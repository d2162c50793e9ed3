// A matrix product, one small tile of it to a thread.
//
// Each sum belongs to one thread, which adds its terms in rising order. So neither the number of
// threads nor their timing can change a bit.
#pragma once

#include "../portable/lanes.h"

namespace {
namespace probe {

// Must equal TILE_ROWS and TILE_COLUMNS in src/work/probe/kernels.rs. A row is one AVX2 vector.
constexpr u32 TILE_ROWS = 4;
constexpr u32 TILE_COLUMNS = 8;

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
    float sums[TILE_ROWS][TILE_COLUMNS] = {};
    for (u64 term = 0; term < extent.terms; ++term) {
        float right_row[TILE_COLUMNS];
        UNROLLED for (u32 column = 0; column < TILE_COLUMNS; ++column) {
            right_row[column] = right(term, first_column + column);
        }
        UNROLLED for (u32 row = 0; row < TILE_ROWS; ++row) {
            const float factor = top + row < extent.rows ? left(top + row, term) : 0.0f;
            for (u32 column = 0; column < TILE_COLUMNS; ++column) {
                // Rounded twice on purpose: a compiler that fuses on its own fails the probe.
                sums[row][column] += factor * right_row[column];
            }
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
