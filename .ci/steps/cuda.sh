#!/usr/bin/env bash
# Builds for Pascal and Ada with their real toolkits, and sees the guard refuse a wrong pair.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_cuda

# build CARD NVCC VERSION: builds, and asks the program what it was built with.
build() {
  CRUCIBLE_SM=$1 NVCC=$2 cargo build --locked
  target/debug/crucible version | grep -F "$3"
}

if complaint=$(CRUCIBLE_SM=61 NVCC=$nvcc_13 cargo build --locked 2>&1); then
  echo "CUDA 13.4 was not refused for sm_61" >&2
  exit 1
fi
grep -F 'crucible: CUDA 13 cannot build for sm_61: keep CUDA 12 on this card' <<<"$complaint"

build 61 "$nvcc_12" 12.9.86
build 89 "$nvcc_13" 13.4.92
