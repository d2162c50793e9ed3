# shellcheck shell=bash
# A fake node for each test, and the flake's three scripts as nix/lib writes them, to run on it.

bats_require_minimum_version 1.5.0
set -o pipefail

repository=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)

# nix_value EXPRESSION: its value as JSON, with nix/lib at hand as `lib`.
nix_value() {
  nix-instantiate --eval --strict --json --expr "let lib = /. + \"$repository/nix/lib\"; in $1"
}

# write_program FILE: makes a bash program of stdin.
write_program() {
  mkdir -p "${1%/*}"
  { echo "#!$BASH" && cat; } >"$1"
  chmod +x "$1"
}

# write_script NAME ENTRY SETTINGS
write_script() {
  nix_value "import (lib + \"/script-text.nix\") {
    entry = \"$2\";
    scripts = \"$repository/nix/scripts\";
    settings = {
      name = \"crucible\";
      system = \"x86_64-linux\";
      diagnostics = [ \"doctor\" ];
      tools = \"$BATS_FILE_TMPDIR/tools\";
      path_first = \"/pinned\";
      path_last = \"/fallback\";
      flake = \"/the/flake\";
      flake_dir = \"\";
      drivers = builtins.attrNames (fromTOML (builtins.readFile (lib + \"/../drivers.toml\"))).x86_64-linux;
      drivers_key = \"key\";
    } // { $3 };
  }" | jq -r . | write_program "$BATS_FILE_TMPDIR/$1"
}

setup_file() {
  # Only these, so that the real machine's nvidia-smi and nix are out of reach.
  local tool shell='shell = "default"; detect = true; cards = [ ]; toolkit = ""; ptx = false;'
  mkdir "$BATS_FILE_TMPDIR/tools"
  for tool in cp find ln mkdir mktemp mv printenv readlink realpath rm sha256sum sleep sort timeout touch; do
    ln -s "$(command -v "$tool")" "$BATS_FILE_TMPDIR/tools/"
  done

  # The program shows its arguments and its environment.
  write_program "$BATS_FILE_TMPDIR/program" <<'END'
printf 'argument=%s\n' "$@"
export -p
END
  local package="executable = \"$BATS_FILE_TMPDIR/program\"; build = \"/build.json\";"
  write_script wrapper wrapper "$package cards = [ 61 ];"
  write_script cpu-wrapper wrapper "$package cards = [ ];"
  write_script launcher launcher 'source = builtins.toJSON { commit = "c0ffee"; dirty = true; };'
  write_script hook shell-hook "$shell"
  write_script ptx-hook shell-hook "$shell } // { shell = \"burn\"; ptx = true;"
  write_script sm61-hook shell-hook "$shell } // { detect = false; cards = [ 61 ]; toolkit = \"/cuda-12.9\";"
}

setup() {
  node=$BATS_TEST_TMPDIR/node
  mkdir -p "$node"/{bin,home,store,tmp}
  touch "$node/asked"
  write_program "$node/bin/nix" <"$BATS_TEST_DIRNAME/fake-nix.bash"
}

# on_node [NAME=VALUE]... SCRIPT [ARGUMENT]...: runs it with the node's environment and no other.
on_node() {
  local variables=()
  while [[ $1 == *=* ]]; do
    variables+=("$1")
    shift
  done
  env -i "CRUCIBLE_NODE_ROOT=$node" "HOME=$node/home" "PATH=$node/bin" "TMPDIR=$node/tmp" \
    "${variables[@]}" "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

# value_of NAME: what the exports in `output` give that variable.
value_of() {
  # shellcheck disable=SC2016,SC2154 # The inner shell expands these, and `run` sets `output`.
  env -i "$BASH" -c 'unset PATH; eval "$1"; printf %s "${!2-unset}"' - "$output" "$1"
}

# What the scripts have had Nix build, a line each.
asked() {
  cat "$node/asked"
}

# is ACTUAL EXPECTED
is() {
  [[ $1 == "$2" ]] || {
    printf 'expected: %s\n     got: %s\n' "$2" "$1"
    return 1
  }
}

# pci_device ID [CLASS [VENDOR]]
pci_device() {
  local slot=$node/sys/bus/pci/devices/$1
  mkdir -p "$slot"
  echo "0x$1" >"$slot/device"
  echo "0x${2:-030000}" >"$slot/class"
  echo "0x${3:-10de}" >"$slot/vendor"
}

# nvidia_smi STATUS LINE...
nvidia_smi() {
  write_program "$node/bin/nvidia-smi" <<<"printf '%s\n' $(printf '%q ' "${@:2}"); exit $1"
}

kernel_module() {
  mkdir -p "$node/sys/module/nvidia"
  echo "$1" >"$node/sys/module/nvidia/version"
}

# library PATH [ELF-CLASS]: class 2 is 64 bits.
library() {
  mkdir -p "$node${1%/*}"
  printf '\x7fELF%b' "\\x0${2:-2}" >"$node$1"
}

# driver_libraries FOLDER VERSION [ELF-CLASS]: a driver as a distribution installs it, beside a libc.
driver_libraries() {
  local name
  rm -f "$node$1"/lib{cuda,nvidia-}*
  for name in libcuda libnvidia-ptxjitcompiler; do
    library "$1/$name.so.$2" "${3:-2}"
    ln -s "$name.so.$2" "$node$1/$name.so.1"
  done
  library "$1/libc.so.6"
}

# ubuntu_node DEVICE CAPABILITY DRIVER: a working node.
ubuntu_node() {
  pci_device "$1"
  nvidia_smi 0 "$2"
  kernel_module "$3"
  driver_libraries /usr/lib/x86_64-linux-gnu "$3"
}

pascal_node() {
  ubuntu_node 1b06 6.1 580.178.04
}

ada_node() {
  ubuntu_node 2805 8.9 595.91.07
}
