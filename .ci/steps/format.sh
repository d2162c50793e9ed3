#!/usr/bin/env bash
# Checks the formatting of the Rust, the kernels, the Nix and the report's page.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages clang-format-14
need_nixfmt
need_npx

for manifest in $(tracked '*Cargo.toml'); do
  cargo fmt --check --manifest-path "$manifest"
done
tracked 'kernels/*' '*.cu' | xargs clang-format-14 --dry-run --Werror
tracked '*.nix' | xargs nixfmt --check
npx --yes prettier@3 --print-width 100 --check src/work/report/page
