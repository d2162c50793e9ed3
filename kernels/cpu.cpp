// Makes each kernel of list.h a row of a table that src/device/cpu.rs reads.
// The build compiles this once for each instruction set, and names the table in KERNEL_TABLE.
#include "all.h"

struct KernelEntry {
    const char* name;
    u32 argument_bytes;
    bool by_teams;
    void (*run)(const void* arguments, u32 first, u32 end);
};

namespace {

template <class Arguments, void (*function)(const Arguments&, u32)>
void run_items(const void* arguments, u32 first, u32 end) {
    const Arguments copy = *static_cast<const Arguments*>(arguments);
    for (u32 item = first; item < end; ++item) {
        function(copy, item);
    }
}

} // namespace

#define ITEM_KERNEL(name, Arguments, function)                                                     \
    {#name, sizeof(Arguments), false, run_items<Arguments, function>},
#define TEAM_KERNEL(name, Arguments, function, resident_teams)                                     \
    {#name, sizeof(Arguments), true, run_items<Arguments, function>},

// Constant data: a processor that lacks this build's instructions runs none of its code.
extern "C" constexpr KernelEntry KERNEL_TABLE[] = {
#include "list.h"
    {nullptr, 0, false, nullptr},
};
