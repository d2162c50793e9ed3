#!/usr/bin/env bats
# The Makefile, run from an island's folder with a cargo that only shows what it was asked.

load node

# toolkit VERSION
toolkit() {
  write_program "$node/bin/nvcc" <<<"echo 'Cuda compilation tools, release $1, V$1.1'"
}

make_on_node() {
  write_program "$node/home/.cargo/bin/cargo" <<'END'
[[ ! -e $HOME/broken ]] || exit 101
mkdir -p "${*: -1}/release"
echo "cards=${CRUCIBLE_SM-unset} nvcc=${NVCC-unset} hidden=$CRUCIBLE_HIDDEN" >"${*: -1}/release/crucible"
END
  env -i -C "$node/tmp" "HOME=$node/home" "PATH=$node/bin:/usr/bin:/bin" make -s -f "$repository/Makefile" "$@"
}

@test "make leaves ./crucible for the first card, and clean removes it" {
  nvidia_smi 0 8.9 6.1
  toolkit 13.4
  make_on_node "NVCC=$node/bin/nvcc"
  is "$(<"$node/tmp/crucible")" "cards=89 nvcc=$node/bin/nvcc hidden="
  make_on_node "NVCC=$node/bin/nvcc" CAP=120 H=48
  is "$(<"$node/tmp/crucible")" "cards=120 nvcc=$node/bin/nvcc hidden=48"
  make_on_node clean
  [ ! -e "$node/tmp/crucible" ]
}

@test "make which prints the fleet's line, with sm_61 for a card that is not known" {
  nvidia_smi 9 "NVIDIA-SMI has failed"
  toolkit 12.9
  run -0 make_on_node which "NVCC=$node/bin/nvcc"
  is "$output" "card sm_61, CUDA 12 ($node/bin/nvcc), H=32, MINB=2"
  run -0 make_on_node which NVCC=/none CAP=89 H=48
  is "$output" "card sm_89, CUDA ? (/none), H=48, MINB=2"
}

@test "CUDA 13 is refused for Pascal in the fleet's words" {
  toolkit 13.4
  run -2 --separate-stderr make_on_node "NVCC=$node/bin/nvcc" CAP=61
  is "${stderr_lines[0]}" "crucible: CUDA 13 cannot build for sm_61: keep CUDA 12 on this card"
}

@test "the later games' variables are refused, whatever their value" {
  for setting in HYBRID=1 WORLD=1 FOREST=0 NAV=1 R_ACCEL=4.0f; do
    run -2 --separate-stderr make_on_node "$setting"
    is "${stderr_lines[0]}" "crucible: ${setting%=*} belongs to a later game that this crucible does not play: unset it"
  done
  run -2 make_on_node H=40
  run -2 make_on_node ARCH=-arch=sm_61
  [ ! -e "$node/tmp/crucible" ]
}

@test "a failed build fails, and leaves no older program to be run" {
  make_on_node CAP=cpu
  touch "$node/home/broken"
  run -2 make_on_node CAP=cpu
  [ ! -e "$node/tmp/crucible" ]
}
