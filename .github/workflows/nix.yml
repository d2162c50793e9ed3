# The flake against the real nixpkgs. `.ci/run` holds the checks that need none.
name: nix

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nix-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31
      - name: Evaluate every output on every system
        run: nix flake check --all-systems --no-build --no-update-lock-file
      - name: Run the checks
        run: nix flake check --print-build-logs --keep-going
      - name: Probe the CPU
        run: nix run .#probe

  card:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { sm: "61", toolkit: "12.9" }
          - { sm: "89", toolkit: "13.4" }
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      CRUCIBLE_SM: ${{ matrix.sm }}
      TOOLKIT: ${{ matrix.toolkit }}
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31
      - name: Build the package
        run: nix build --print-build-logs ".#crucible-sm$CRUCIBLE_SM"
      - name: See that `nix run` chooses that package
        run: diff <(result/bin/crucible version --json) <(nix run . -- version --json)
      - name: Build in the shell
        run: |
          nix develop --command nvcc --version | grep -F "release $TOOLKIT"
          nix develop --command cargo build --locked
      - name: Build the template
        run: nix build --no-write-lock-file --override-input crucible . "./nix/template#squares-sm$CRUCIBLE_SM"

  drivers:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31
      - name: Fetch each pinned driver through nixGL
        run: |
          drivers=.#legacyPackages.x86_64-linux.onDemand.driver
          for version in $(nix eval --raw "$drivers" --apply 'set: toString (builtins.attrNames set)'); do
            nix build "$drivers.\"$version\""
            path=$("result/bin/nixGLNvidia-$version" printenv LD_LIBRARY_PATH)
            ls "${path##*:}/libcuda.so" "${path##*:}/libcuda.so.1"
          done
