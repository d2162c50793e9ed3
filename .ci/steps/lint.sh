#!/usr/bin/env bash
# Lints the Rust, the shell and the workflow. Any warning fails.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_linters

cargo check --locked
cargo clippy --locked --all-targets -- --deny warnings
{
  tracked '*.sh' '*.bash' '*.bats'
  git grep -l -E '^#!.*\b(ba)?sh$' -- ':!*.md' ':!*.nix' ':!*.rs'
} | sort -u | xargs shellcheck --external-sources
actionlint
