// The code behind every kernel of list.h.
#pragma once

#include "evolve/breed.h"
#include "evolve/play.h"
#include "evolve/rank.h"
#include "probe/probe.h"

#ifndef __CUDACC__
#include "evolve/trace.h"
#endif
