#!/usr/bin/env bash
# Runs the README's test command.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages g++ git

cargo test --locked
