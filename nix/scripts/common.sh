# shellcheck shell=bash
# What every entry script starts with. The `cfg_` variables come from nix/lib/script-text.nix.

set -euo pipefail
shopt -s nullglob inherit_errexit
# Nix turns Ctrl-C into a plain failure, after which the program would still be started.
trap 'exit 130' INT

# The scripts use the flake's own coreutils, and the program gets the node's PATH back.
node_path=${PATH:-/usr/bin:/bin}
export PATH=$cfg_tools:$node_path

# A folder that stands for `/` when the node is read, so that tests can describe any machine.
node_root=${CRUCIBLE_NODE_ROOT:-}

note() {
  printf '%s: %s\n' "$cfg_name" "$*" >&2
}

fail() {
  note "$@"
  exit 1
}

# Whether the first argument is among the others.
among() {
  local wanted=$1 item
  shift
  for item; do
    [[ $item != "$wanted" ]] || return 0
  done
  return 1
}

# The node's PATH between the flake's pinned tools and its fallbacks.
program_path() {
  printf '%s' "${cfg_path_first:+$cfg_path_first:}$node_path${cfg_path_last:+:$cfg_path_last}"
}

# Prints a folder of the user's own that can be written, making it if need be.
cache_folder() {
  local base=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}} folder
  for folder in "${base:+$base/$cfg_name}" "${TMPDIR:-/tmp}/$cfg_name-$UID"; do
    # It goes on the library path, which has no way to quote these.
    [[ $folder == /* && $folder != *[:\;$]* ]] || continue
    [[ -d $folder ]] || (umask 077 && mkdir -p "$folder") 2>/dev/null || continue
    # Libraries are loaded from it, so it must not be something that another user left in /tmp.
    if [[ -O $folder && -w $folder && ($folder == "$base/$cfg_name" || ! -L $folder) ]]; then
      printf '%s' "$folder"
      return
    fi
  done
  fail "there is no cache folder to write to: set XDG_CACHE_HOME to one"
}

# A short digest of the arguments, to name what is cached.
digest() {
  local sum
  sum=$(printf '%s\0' "$@" | sha256sum)
  printf '%s' "${sum:0:16}"
}
