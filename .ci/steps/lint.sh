#!/usr/bin/env bash
# Lints the Rust, the shell, the workflow and the report's page. Any warning fails.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_linters
need_npx

cargo check --locked
cargo clippy --locked --all-targets -- --deny warnings
{
  tracked '*.sh' '*.bash' '*.bats'
  git grep -l -E '^#!.*\b(ba)?sh$' -- ':!*.md' ':!*.nix' ':!*.rs'
} | sort -u | xargs shellcheck --external-sources
actionlint
npx --yes --package typescript@5.9 tsc --project src/work/report/page/jsconfig.json
