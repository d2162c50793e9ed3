// Makes each kernel of list.h an entry point for a card.
#include "portable/lanes.h"

// Must equal ITEM_BLOCK in src/device/card.rs.
constexpr u32 ITEM_BLOCK = 128;

// Only data-centre cards have the shared memory for 16 teams. Elsewhere fewer get more registers.
constexpr bool ROOMY_CARD = __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200);

#define ITEM_KERNEL(name, Arguments, function)                                                     \
    extern "C" __global__ void __launch_bounds__(ITEM_BLOCK)                                       \
        name(const Arguments arguments, u32 first, u32 end) {                                      \
        const u32 item = first + blockIdx.x * ITEM_BLOCK + threadIdx.x;                            \
        if (item < end) {                                                                          \
            function(arguments, item);                                                             \
        }                                                                                          \
    }

// A block is one warp. The card is filled with them once, and each then takes items from a queue.
// Leaving that to the card's own scheduler kept only 12 of 16 warps busy, as tasks are so uneven.
__device__ u32 queue_head;

// Each item is followed by exactly one call, so the last call winds the queue back to zero.
INLINE u32 take_from_queue(u32 items) {
    // A launch with a team for every item leaves the queue alone, and so may run beside another.
    if (items == gridDim.x) {
        return 0;
    }
    u32 place = 0;
    if (lane_index() == 0) {
        place = atomicInc(&queue_head, items - 1);
    }
    // The next item may reuse this one's shared memory.
    __syncwarp();
    return __shfl_sync(WHOLE_WARP, place, 0);
}

#define TEAM_KERNEL(name, Arguments, function, resident_teams)                                     \
    extern "C" __global__ void __launch_bounds__(LANES, resident_teams)                            \
        name(const Arguments arguments, u32 first, u32 end) {                                      \
        for (u32 item = first + blockIdx.x; item < end;                                            \
             item = first + gridDim.x + take_from_queue(end - first)) {                            \
            function(arguments, item);                                                             \
        }                                                                                          \
    }

#include "all.h"

#include "list.h"
