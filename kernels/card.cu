// Makes each kernel of list.h an entry point for a card.
#include "portable/lanes.h"

// Must equal ITEM_BLOCK in src/device/card.rs.
constexpr u32 ITEM_BLOCK = 128;

#define ITEM_KERNEL(name, Arguments, function)                                                     \
    extern "C" __global__ void __launch_bounds__(ITEM_BLOCK)                                       \
        name(const Arguments arguments, u32 first, u32 end) {                                      \
        const u32 item = first + blockIdx.x * ITEM_BLOCK + threadIdx.x;                            \
        if (item < end) {                                                                          \
            function(arguments, item);                                                             \
        }                                                                                          \
    }

// A block is a single warp, so a team that finishes makes room for the next at once.
#define TEAM_KERNEL(name, Arguments, function, resident_teams)                                     \
    extern "C" __global__ void __launch_bounds__(LANES, resident_teams)                            \
        name(const Arguments arguments, u32 first, u32) {                                          \
        function(arguments, first + blockIdx.x);                                                   \
    }

#include "all.h"

#include "list.h"
