// The code behind every kernel of list.h.
#pragma once

#include "portable/random.h"
#include "probe/probe.h"
