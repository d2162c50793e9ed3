#!/usr/bin/env bats
# How a package reaches libcuda, on fake nodes.

load node

ubuntu=/usr/lib/x86_64-linux-gnu

# linked_to FILE: the run in `output` has only a private folder on its path, with this libcuda.
linked_to() {
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" host
  links=$(value_of LD_LIBRARY_PATH)
  is "${links%/*}" "$node/home/.cache/crucible/driver"
  is "$(realpath "$links"/libcuda.so{,.1} | uniq)" "$node$1"
  [ ! -e "$links/libc.so.6" ]
}

@test "a pinned driver comes through nixGL, fetched once" {
  pascal_node
  on_node wrapper
  run -0 --separate-stderr on_node wrapper "a b"
  is "$stderr" ""
  is "${lines[0]}" "argument=a b"
  is "$(asked)" 'driver."580.178.04"'
  is "$(value_of CRUCIBLE_DRIVER_ROUTE) $(value_of CRUCIBLE_NIX_BUILD)" "nixgl /build.json"
  is "$(value_of LD_LIBRARY_PATH)" "$(echo "$node"/store/*/nvidia)"
  is "$(value_of PATH)" "/pinned:$node/bin:/fallback"
}

@test "a driver that cannot be fetched gives way to the node's own, and is tried again a day later" {
  ada_node
  touch "$node/offline"
  on_node wrapper
  run -0 --separate-stderr on_node wrapper
  linked_to "$ubuntu/libcuda.so.595.91.07"
  is "$(asked)" 'driver."595.91.07"'

  rm "$node/offline"
  touch -d '25 hours ago' "$node"/home/.cache/crucible/roots/*.failed
  run -0 --separate-stderr on_node wrapper
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" nixgl
}

@test "help, a diagnosis and the CPU build download nothing, but use a driver that is there" {
  pascal_node
  for command in "wrapper --help" "wrapper doctor" "cpu-wrapper probe"; do
    run -0 --separate-stderr on_node "${command% *}" "${command#* }"
    linked_to "$ubuntu/libcuda.so.580.178.04"
  done
  is "$(asked)" ""
  on_node wrapper
  run -0 --separate-stderr on_node cpu-wrapper doctor
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" nixgl
}

@test "an upgrade never strands a node: nixGL serves until the reboot, and the new libraries after it" {
  pascal_node
  driver_libraries "$ubuntu" 580.190.01
  run -0 --separate-stderr on_node wrapper
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" nixgl

  kernel_module 580.190.01
  run -0 --separate-stderr on_node wrapper
  linked_to "$ubuntu/libcuda.so.580.190.01"

  ubuntu_node 1b06 6.1 580.200.02
  run -0 --separate-stderr on_node wrapper
  linked_to "$ubuntu/libcuda.so.580.200.02"
  is "$(cd "$links" && echo *)" "libcuda.so libcuda.so.1 libnvidia-ptxjitcompiler.so.1 libnvidia-ptxjitcompiler.so.580.200.02"
}

@test "the loaded module's own libcuda wins over a newer one" {
  kernel_module 570.10
  driver_libraries /usr/local/nvidia/lib64 575.20
  library "$ubuntu/libcuda.so.570.10"
  run -0 --separate-stderr on_node wrapper
  linked_to "$ubuntu/libcuda.so.570.10"
}

@test "Ubuntu, Arch, NixOS and containers" {
  for folder in "$ubuntu" /usr/lib /run/opengl-driver/lib /usr/local/nvidia/lib64; do
    driver_libraries "$folder" 570.10
    run -0 --separate-stderr on_node wrapper
    linked_to "$folder/libcuda.so.570.10"
    rm -r "${node:?}$folder"
  done
}

@test "Debian's libraries are gathered from both of their folders" {
  driver_libraries "$ubuntu/nvidia/current" 550.163.01
  ln -s nvidia/current/libcuda.so.1 "$node$ubuntu/"
  library "$ubuntu/libnvidia-gpucomp.so.550.163.01"
  for module in "" 550.163.01; do
    kernel_module "$module"
    run -0 --separate-stderr on_node wrapper
    linked_to "$ubuntu/nvidia/current/libcuda.so.550.163.01"
    ls "$links"/libnvidia-{gpucomp.so.550.163.01,ptxjitcompiler.so.1}
  done
}

@test "Fedora's 32-bit driver is never taken" {
  driver_libraries /usr/lib 570.10 1
  run -0 --separate-stderr on_node wrapper
  is "$(value_of LD_LIBRARY_PATH)" unset
  driver_libraries /usr/lib64 570.10
  run -0 --separate-stderr on_node wrapper
  linked_to /usr/lib64/libcuda.so.570.10
}

@test "WSL2's libcuda wins over a Linux driver installed by mistake" {
  driver_libraries "$ubuntu" 570.10
  library /usr/lib/wsl/lib/libcuda.so.1
  library /usr/lib/wsl/lib/libdxcore.so
  run -0 --separate-stderr on_node wrapper
  linked_to /usr/lib/wsl/lib/libcuda.so.1
  [ -e "$links/libdxcore.so" ]
}

@test "a stub, a compat copy or an empty file is no driver" {
  library /usr/local/cuda/lib64/stubs/libcuda.so
  driver_libraries /usr/local/cuda/compat 615.71.09
  library /usr/lib64/libcuda.so.1
  mkdir -p "$node$ubuntu"
  ln -s "$node/usr/local/cuda/lib64/stubs/libcuda.so" "$node$ubuntu/libcuda.so.1"
  touch "$node$ubuntu/libcuda.so.470.57.02"
  run -0 --separate-stderr on_node CRUCIBLE_DRIVER_ROUTE=nixgl wrapper
  is "$(value_of LD_LIBRARY_PATH) $(value_of CRUCIBLE_DRIVER_ROUTE)" "unset unset"
}

@test "the driver comes before a stub on the user's path, and no stub is linked" {
  driver_libraries "$ubuntu" 570.10
  library /cuda/stubs/libnvidia-ml.so
  ln -s "$node/cuda/stubs/libnvidia-ml.so" "$node$ubuntu/"
  run -0 --separate-stderr on_node LD_LIBRARY_PATH=/cuda/stubs wrapper
  path=$(value_of LD_LIBRARY_PATH)
  is "${path#*:}" /cuda/stubs
  [ -e "${path%:*}/libcuda.so" ]
  [ ! -e "${path%:*}/libnvidia-ml.so" ]

  run -0 --separate-stderr on_node "LD_LIBRARY_PATH=$path" wrapper
  is "$(value_of LD_LIBRARY_PATH)" "$path"
}

@test "CRUCIBLE_DRIVER forces a route" {
  pascal_node
  run -0 --separate-stderr on_node CRUCIBLE_DRIVER=host wrapper
  linked_to "$ubuntu/libcuda.so.580.178.04"
  is "$(asked)" ""
  run -0 --separate-stderr on_node CRUCIBLE_DRIVER=nixGL cpu-wrapper
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" nixgl
}

@test "a forced route that cannot be taken is an error, never the other route" {
  run -1 on_node CRUCIBLE_DRIVER=host wrapper
  is "$output" "crucible: CRUCIBLE_DRIVER=host, but this node has no libcuda: install NVIDIA's driver, or unset CRUCIBLE_DRIVER"
  run -1 on_node CRUCIBLE_DRIVER=nixgl wrapper
  is "$output" "crucible: CRUCIBLE_DRIVER=nixgl needs a loaded NVIDIA kernel module, and there is none: unset it"
  run -1 on_node CRUCIBLE_DRIVER=auto wrapper
  is "$output" "crucible: CRUCIBLE_DRIVER=auto is not a route: use nixgl or host"

  ubuntu_node 1b06 6.1 570.10
  run -1 on_node CRUCIBLE_DRIVER=nixgl wrapper
  is "$output" "crucible: CRUCIBLE_DRIVER=nixgl, but driver 570.10 is not pinned: add it to nix/drivers.toml, or unset CRUCIBLE_DRIVER"

  pascal_node
  touch "$node/offline"
  run -1 on_node CRUCIBLE_DRIVER=nixgl wrapper
  is "${lines[-1]}" "crucible: CRUCIBLE_DRIVER=nixgl, but driver 580.178.04 could not be fetched: unset it to use the node's own libraries"
}

@test "a home with a space serves, and one that cannot gives way to the temporary folder" {
  driver_libraries "$ubuntu" 570.10
  run -0 --separate-stderr on_node "HOME=$node/my home" wrapper
  [[ $(value_of LD_LIBRARY_PATH) == "$node/my home/"* ]]
  for home in "" "$node/asked" "$node/a:b"; do
    run -0 --separate-stderr on_node "HOME=$home" wrapper
    [[ $(value_of LD_LIBRARY_PATH) == "$node/tmp/crucible-$UID/"* ]]
  done
}

@test "starts at the same moment share one whole folder" {
  driver_libraries "$ubuntu" 570.10
  starts=()
  for _ in 1 2 3 4 5 6; do
    on_node CRUCIBLE_DRIVER=host wrapper &
    starts+=($!)
  done
  for start in "${starts[@]}"; do
    wait "$start"
  done
  is "$(find "$node/home/.cache/crucible/driver" -mindepth 1 | wc -l)" 5
}
