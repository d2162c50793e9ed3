#!/usr/bin/env bats
# The hook of `nix develop`, on fake nodes.

load node

@test "Pascal gets CUDA 12.9 and its driver, and nothing else is fetched" {
  pascal_node
  run -0 --separate-stderr on_node hook
  is "${stderr_lines[-1]}" "crucible: CUDA 12.9 (CUDA 13.4 cannot build for sm_61) for sm_61 (from nvidia-smi); driver 580.178.04 through nixGL"
  is "$(asked)" $'toolkit "default" "12.9"\ndriver."580.178.04"'
  is "$(value_of CRUCIBLE_SM)" 61
  is "$(value_of CRUCIBLE_DRIVER_ROUTE)" nixgl
  is "$(value_of PATH)" "$(value_of CUDA_PATH)/bin:/pinned:$node/bin:/fallback"
  is "$(value_of NVCC)" "$(value_of CUDA_PATH)/bin/nvcc"
  [ -e "$(value_of LD_LIBRARY_PATH)/libcuda.so.1" ]
}

@test "Ada gets CUDA 13.4, and a second shell says one line and fetches nothing" {
  ada_node
  on_node hook
  run -0 --separate-stderr on_node hook
  is "$stderr" "crucible: CUDA 13.4 (the newest toolkit) for sm_89 (from nvidia-smi); driver 595.91.07 through nixGL"
  is "$(asked)" $'toolkit "default" "13.4"\ndriver."595.91.07"'
}

@test "mixed cards get the toolkit that serves them all" {
  nvidia_smi 0 8.9 6.1 6.1
  run -0 --separate-stderr on_node hook
  is "$(asked)" 'toolkit "default" "12.9"'
  is "$(value_of CRUCIBLE_SM)" 61,89
}

@test "with no driver the PCI bus names the cards, and only the cards" {
  pci_device 1b06
  pci_device 2330 030200
  pci_device 22bd 040300
  pci_device 2684 030000 8086
  pci_device 2805
  ln -s ../../drivers/vfio-pci "$node/sys/bus/pci/devices/2805/driver"
  run -0 --separate-stderr on_node hook
  is "${stderr_lines[-1]}" "crucible: CUDA 12.9 (CUDA 13.4 cannot build for sm_61) for sm_61, sm_90 (from the PCI bus); no driver found"
  is "$(value_of LD_LIBRARY_PATH)" unset
}

@test "an nvidia-smi that complains, cannot tell or hangs is passed over" {
  pci_device 2805
  for answer in "Failed to initialize NVML: Driver/library version mismatch" "[N/A]" ""; do
    nvidia_smi 18 "$answer"
    run -0 --separate-stderr on_node hook
    is "$(value_of CRUCIBLE_SM)" 89
  done
  write_program "$node/bin/nvidia-smi" <<<"exec sleep 600"
  run -0 --separate-stderr on_node hook
  is "$(value_of CRUCIBLE_SM)" 89
}

@test "no card gives Rust alone, and writes nothing" {
  run -0 --separate-stderr on_node hook
  is "$stderr" "crucible: Rust alone, for the CPU (no card from the PCI bus)"
  is "$(value_of CRUCIBLE_SM) $(value_of NVCC)" "cpu unset"
  is "$(asked)$(ls -A "$node/home")" ""
}

@test "a card that is newer than the table is named" {
  pci_device 3340
  run -0 --separate-stderr on_node hook
  is "${stderr_lines[0]}" "crucible: card 10de:3340 is not in the table, so it is left out: name its capability with CRUCIBLE_SM"
}

@test "CRUCIBLE_SM overrides the node, however it is written" {
  pascal_node
  for written in 75,120 "12.0 7.5" "SM_120, sm75," $',compute_75\t120\r'; do
    run -0 --separate-stderr on_node "CRUCIBLE_SM=$written" hook
    is "$(value_of CRUCIBLE_SM)" 75,120
  done
  run -0 --separate-stderr on_node "CRUCIBLE_SM= CPU" hook
  is "$(value_of CRUCIBLE_SM)" cpu
  run -0 --separate-stderr on_node CRUCIBLE_SM= hook
  is "$(value_of CRUCIBLE_SM)" 61
}

@test "a CRUCIBLE_SM that names no card is refused" {
  run -1 on_node CRUCIBLE_SM=61,pascal hook
  is "$output" 'crucible: CRUCIBLE_SM holds "pascal", which is no capability: write it like 61, 61,89 or cpu'
}

@test "a named shell ignores the node's card and fetches no toolkit" {
  nvidia_smi 0 8.9
  run -0 --separate-stderr on_node CRUCIBLE_SM=89 sm61-hook
  is "$(value_of CRUCIBLE_SM) $(value_of NVCC)" "61 /cuda-12.9/bin/nvcc"
  is "$(asked)" ""
}

@test "a shell that makes PTX gives Ada CUDA 12.9, with its libraries after the driver" {
  ada_node
  run -0 --separate-stderr on_node ptx-hook
  is "$(asked)" $'toolkit "burn" "12.9"\ndriver."595.91.07"'
  [[ $(value_of LD_LIBRARY_PATH) == */nvidia:"$(value_of CUDA_PATH)/lib" ]]
}

@test "WSL2 has its card from its own nvidia-smi" {
  nvidia_smi 0 8.9
  library /usr/lib/wsl/lib/libcuda.so.1
  mv "$node/bin/nvidia-smi" "$node/usr/lib/wsl/lib/"
  run -0 --separate-stderr on_node hook
  is "$(value_of CRUCIBLE_SM) $(value_of CRUCIBLE_DRIVER_ROUTE)" "89 host"
}

@test "a toolkit that cannot be fetched fails the shell" {
  pascal_node
  touch "$node/offline"
  run -1 --separate-stderr on_node hook
  is "$output" ""
  is "${stderr_lines[-1]}" "crucible: CUDA 12.9 could not be fetched: Nix's message above says why"
}
