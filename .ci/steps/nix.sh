#!/usr/bin/env bash
# Checks the flake as far as that goes with no nixpkgs, and runs its scripts on fake machines.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages jq make
need_linters
need_nix

tracked '*.nix' | xargs nix-instantiate --parse >/dev/null
statix check --ignore 'target/**' .
tracked '*.nix' | xargs deadnix --fail

# The lock names every input of flake.nix, at the revision that flake.nix asks for.
nix flake metadata --offline --no-update-lock-file >/dev/null

bats nix/tests
