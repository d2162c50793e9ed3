#!/usr/bin/env bash
# Checks the formatting of the Rust, the kernels and the Nix.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages clang-format-14
need_nixfmt

for manifest in $(tracked '*Cargo.toml'); do
  cargo fmt --check --manifest-path "$manifest"
done
tracked 'kernels/*' '*.cu' | xargs clang-format-14 --dry-run --Werror
tracked '*.nix' | xargs nixfmt --check
