// Ranks the population by a merge sort, in which each item finds its own place.
#pragma once

#include "play.h"

namespace {

// Must equal MERGE_WAYS in src/engine/kernels.rs.
constexpr u32 MERGE_WAYS = 16;

struct alignas(16) Standing {
    // The sum of the individual's scores, in 65536ths.
    i64 score;
    u64 individual;
};

struct ScoreArguments {
    const Tally* tallies;
    Standing* standings;
    i64 draw_score;
    u64 duels;
};

INLINE void score(const ScoreArguments& arguments, u32 individual) {
    const Tally& tally = arguments.tallies[1 + individual];
    const i64 drawn = arguments.duels - tally.won - tally.lost;
    const i64 points = tally.points - arguments.duels * SCORE_OFFSET;
    arguments.standings[individual] = {points + drawn * arguments.draw_score, individual};
}

// Ties go to the lower number, so there is exactly one right order.
INLINE bool ranks_above(Standing left, Standing right) {
    return left.score != right.score ? left.score > right.score
                                     : left.individual < right.individual;
}

struct MergeArguments {
    // Sorted in runs of `run`, a power of two.
    const Standing* from;
    // Comes out sorted in runs MERGE_WAYS times as long.
    Standing* to;
    u32 count;
    u32 run;
};

INLINE void merge(const MergeArguments& arguments, u32 item) {
    const Standing own = arguments.from[item];
    const u32 base = item - item % (arguments.run * MERGE_WAYS);
    const auto is_above = [&](u32 index) {
        const Standing other = arguments.from[least(index, arguments.count - 1)];
        return index < arguments.count && ranks_above(other, own);
    };

    // The binary searches of all the runs go in step, so that their loads overlap.
    u32 above[MERGE_WAYS] = {};
    for (u32 stride = arguments.run / 2; stride > 0; stride /= 2) {
        UNROLLED for (u32 way = 0; way < MERGE_WAYS; ++way) {
            above[way] += is_above(base + way * arguments.run + above[way] + stride - 1) * stride;
        }
    }
    u32 place = base;
    UNROLLED for (u32 way = 0; way < MERGE_WAYS; ++way) {
        place += above[way] + is_above(base + way * arguments.run + above[way]);
    }
    arguments.to[place] = own;
}

} // namespace
