// Every kernel, once. card.cu and cpu.cpp each define the two macros and include this file.
//
// ITEM_KERNEL(name, Arguments, function): `function(arguments, item)` works on single values, and
// a thread runs it for each item.
// TEAM_KERNEL(name, Arguments, function, resident_teams): it works on lanes, and a team runs it
// for each item. A card budgets registers for that many teams on a multiprocessor.

#include "probe/list.h"
