#!/usr/bin/env bash
# Runs the tests that are ignored because they need an outside program, or are slow.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages chromium munge openssh-client openssh-server parallel procps rsync slurm-client slurmctld slurmd

cargo test --locked --test cli -- --ignored --test-threads 1 report::browser
cargo test --locked --test cli -- --ignored --test-threads 2 fleet::
cargo test --locked --bin crucible -- --ignored real_apt
cargo test --locked --test cli -- --ignored train::
cargo test --locked --test cli -- --ignored record::probe::planted_kernel_faults
