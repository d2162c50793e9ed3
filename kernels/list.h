// Every kernel, once. card.cu and cpu.cpp each define the two macros and include this file.
//
// ITEM_KERNEL(name, Arguments, function): `function(arguments, item)` works on single values, and
// a thread runs it for each item.
// TEAM_KERNEL(name, Arguments, function, resident_teams): it works on lanes, and a team runs it
// for each item. A card budgets registers for that many teams on a multiprocessor.

ITEM_KERNEL(round_32, RoundArguments, round_nets<32>)
ITEM_KERNEL(round_48, RoundArguments, round_nets<48>)
ITEM_KERNEL(round_64, RoundArguments, round_nets<64>)

TEAM_KERNEL(play_int8_32, PlayArguments, (play<Bytes, 32>), ROOMY_CARD ? 16 : 12)
TEAM_KERNEL(play_int8_48, PlayArguments, (play<Bytes, 48>), ROOMY_CARD ? 16 : 8)
TEAM_KERNEL(play_int8_64, PlayArguments, (play<Bytes, 64>), 8)
TEAM_KERNEL(play_f32_32, PlayArguments, (play<Floats, 32>), 8)
TEAM_KERNEL(play_f32_48, PlayArguments, (play<Floats, 48>), 8)
TEAM_KERNEL(play_f32_64, PlayArguments, (play<Floats, 64>), 8)

ITEM_KERNEL(score_individuals, ScoreArguments, score)
ITEM_KERNEL(merge_standings, MergeArguments, merge)
TEAM_KERNEL(seed_nets, SeedArguments, seed, 16)
TEAM_KERNEL(breed_nets, BreedArguments, breed, 16)
ITEM_KERNEL(copy_weights, CopyArguments, copy)

#ifndef __CUDACC__
TEAM_KERNEL(trace_int8_32, TraceArguments, (trace<Bytes, 32>), 1)
TEAM_KERNEL(trace_int8_48, TraceArguments, (trace<Bytes, 48>), 1)
TEAM_KERNEL(trace_int8_64, TraceArguments, (trace<Bytes, 64>), 1)
TEAM_KERNEL(trace_f32_32, TraceArguments, (trace<Floats, 32>), 1)
TEAM_KERNEL(trace_f32_48, TraceArguments, (trace<Floats, 48>), 1)
TEAM_KERNEL(trace_f32_64, TraceArguments, (trace<Floats, 64>), 1)
#endif

#include "probe/list.h"
