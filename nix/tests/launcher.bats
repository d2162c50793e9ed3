#!/usr/bin/env bats
# `nix run`, on fake nodes.

load node

# request CARDS: what the launcher asks for, which includes the commit.
request() {
  echo "package { cards = [ $1 ]; source = builtins.fromJSON ''{\"commit\":\"c0ffee\",\"dirty\":true}''; }"
}

@test "it builds once for the node's card, and passes its arguments and PATH on untouched" {
  pascal_node
  run -0 --separate-stderr on_node launcher --out "a b" '*'
  is "${lines[*]:0:3}" "argument=--out argument=a b argument=*"
  is "${stderr_lines[0]}" "crucible: building with CUDA 12.9 (CUDA 13.4 cannot build for sm_61) for sm_61 (from nvidia-smi)"

  run -0 --separate-stderr on_node launcher
  is "$stderr" ""
  is "$(value_of PATH)" "$node/bin"
  is "$(asked)" "$(request 61)"
}

@test "Ada, mixed cards, no driver and no card each get their own build" {
  on_node launcher
  pci_device 1b06
  on_node launcher
  nvidia_smi 0 8.9
  on_node launcher
  nvidia_smi 0 8.9 6.1
  on_node launcher
  is "$(asked)" "$(request "" && request 61 && request 89 && request "61 89")"
}

@test "a card that nothing builds for is refused in a sentence, and can still be diagnosed" {
  pci_device 1004
  run -1 on_node launcher probe
  is "$output" "crucible: no pinned toolkit builds for sm_35 at once: name one card with CRUCIBLE_SM, or see \`crucible chart\`"
  on_node launcher doctor
  is "$(asked)" "$(request "")"
}

@test "a build that was collected is made again, and a link long unused is dropped" {
  on_node CRUCIBLE_SM=61 launcher
  touch -h -d '40 days ago' "$node"/home/.cache/crucible/roots/*
  on_node launcher
  rm -r "$node"/store/*
  on_node launcher
  is "$(asked)" "$(request 61 && request "" && request "")"
  is "$(find "$node/home/.cache/crucible/roots" -type l | wc -l)" 1
}

@test "Nix is found off the PATH, as over ssh, and its absence is named" {
  mkdir -p "$node/nix/var/nix/profiles/default"
  mv "$node/bin" "$node/nix/var/nix/profiles/default/"
  on_node launcher
  rm -r "${node:?}/nix"
  run -1 on_node CRUCIBLE_SM=61 launcher
  [[ $output == *"crucible: nix is not on PATH: add its folder"* ]]
}
