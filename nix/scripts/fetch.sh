# shellcheck shell=bash
# Builds one of the flake's `onDemand` outputs the first time that a node needs it. Each is kept by
# a link in the cache folder, which is a root for Nix's garbage collector and saves asking again.

# A link that is unused for this long is dropped, and Nix may then collect what it kept.
root_days=30

# root_for LABEL KEY...: prints the link that keeps what those keys describe.
root_for() {
  local cache
  cache=$(cache_folder) || return
  printf '%s' "$cache/roots/$1-$(digest "$cfg_system" "${@:2}")"
}

# fetch ROOT EXPRESSION: prints the store path of `onDemand.EXPRESSION`.
fetch() {
  local root=$1 expression=$2
  if [[ -e $root ]]; then
    touch -h "$root" 2>/dev/null || true
  else
    mkdir -p "${root%/*}" || return
    find "${root%/*}" -mindepth 1 -mtime "+$root_days" -delete 2>/dev/null || true
    build_on_demand "$root" "$expression" >&2 </dev/null || return
  fi
  readlink "$root"
}

build_on_demand() {
  local root=$1 expression=$2 hash url
  # With its hash the source counts as locked, so the evaluation is pure.
  hash=$(run_nix hash path "$cfg_flake") || return
  url="path:$cfg_flake?narHash=${hash//+/%2B}${cfg_flake_dir:+&dir=$cfg_flake_dir}"
  run_nix build --out-link "$root" --expr \
    "(builtins.getFlake \"$url\").legacyPackages.$cfg_system.onDemand.$expression"
}

# The node's own Nix, which its daemon and store expect. An ssh command often lacks it on PATH.
run_nix() (
  PATH=$PATH:${HOME:-}/.nix-profile/bin:$node_root/nix/var/nix/profiles/default/bin:$node_root/run/current-system/sw/bin
  command -v nix >/dev/null || fail "nix is not on PATH: add its folder"
  exec nix --extra-experimental-features 'nix-command flakes' "$@"
)
