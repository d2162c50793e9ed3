#!/usr/bin/env bash
# Prints the play kernels' registers and spills for Pascal and Ada, and fails if int8 spills.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_cuda

PATH=$PATH:$(dirname "$nvcc_12")
scripts/kernel-stats.sh "$nvcc_12" 61
scripts/kernel-stats.sh "$nvcc_13" 89
