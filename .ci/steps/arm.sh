#!/usr/bin/env bash
# Builds the whole program for aarch64, and has it verify, under emulation, runs made on x86_64.
# They are tiny: the probe, which passes too, takes minutes there.
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_packages g++-aarch64-linux-gnu qemu-user
# conda-forge has this standard library for Rust 1.94 and not for the pinned 1.95.
# The subshell keeps it off PATH.
(once rust-aarch64 from_conda --no-deps rust=1.94.0 rust-std-{x86_64,aarch64}-unknown-linux-gnu=1.94.0)

target=aarch64-unknown-linux-gnu
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
  RUSTC=$tools/rust-aarch64/bin/rustc \
  cargo build --locked --ignore-rust-version --target "$target" --target-dir target/arm
cargo build --locked

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for brain in int8 f32; do
  for kind in "32 shared" "48 solo" "64 shared"; do
    read -r hidden pairing <<<"$kind"
    target/debug/crucible --device cpu --brain "$brain" --hidden "$hidden" --pairing "$pairing" \
      --pop 4 --elite 1 --cap 2 --eps 10 --steps 90 --gens 2 --save "$folder/state" >/dev/null
    qemu-aarch64 -L /usr/aarch64-linux-gnu "target/arm/$target/debug/crucible" \
      verify --device cpu "$folder/state.record.json"
  done
done
