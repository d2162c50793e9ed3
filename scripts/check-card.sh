#!/usr/bin/env bash
# Checks builds of crucible on this node's card: each must give the CPU's bytes.
#
#   scripts/check-card.sh [BUILD...]    default: target/release/crucible
#
# With compute-sanitizer on PATH it also checks memory and races; otherwise it says that it did not.
set -euo pipefail

(($#)) || set -- target/release/crucible
mapfile -t builds < <(realpath -e -- "$@")
((${#builds[@]} == $#)) || exit 2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

passed=0
failed=0
skipped=0

# check NAME COMMAND...
check() {
  local name=$1
  shift
  if "$@" >log 2>&1; then
    echo "ok      $name"
    passed=$((passed + 1))
  else
    echo "FAILED  $name"
    tail -n 15 log
    failed=$((failed + 1))
  fi
}

# Uneven sizes, so that teams are part full, lanes refill and the hall wraps round.
training=(--pop 37 --elite 3 --cap 3 --every 1 --eps 75 --steps 300 --yard 2 --exam-eps 150)
training+=(--lad 0.3 --ladder "old.bin,new.bin")

# results BUILD DEVICE NAME FLAG...: leaves the digests of a run's files, and its rows, in NAME.
results() {
  local build=$1 device=$2 name=$3
  shift 3
  "$build" --device "$device" "${training[@]}" "$@" \
    --save "$name.state" --export "$name.bin" --exam "$name.exam" --out "$name.tsv" || return
  for file in "$name".{state,bin,exam}; do sha256sum <"$file"; done >"$name"
  cut -f 1-3,7- "$name.tsv" >>"$name"
}

# Half on the card and half on the CPU must come to the same as well.
same_as_cpu() {
  local build=$1 reference=$2
  shift 2
  rm -f card.* halves.*
  results "$build" cuda card --gens 4 "$@" &&
    diff card "$reference" &&
    results "$build" cuda halves --gens 2 "$@" &&
    results "$build" cpu halves --gens 2 --load halves.state "$@" &&
    diff halves "$reference"
}

# Enough individuals that a large card's teams each take several tasks.
full_card_verifies() {
  "$1" --device cuda --pop 3000 --cap 4 --steps 120 --gens 2 --yard 1 --save full.state &&
    "$1" verify --device cpu full.state.record.json
}

sanitized() {
  local tool=$1 build=$2
  shift 2
  compute-sanitizer --tool "$tool" --error-exitcode 1 "$build" --device cuda "${training[@]}" \
    --pop 5 --eps 40 --steps 12 --gens 2 --yard 0 --exam-eps 40 --exam sanitized.exam "$@"
}

kinds=(
  "--brain int8 --hidden 32 --pairing shared"
  "--brain int8 --hidden 48 --pairing solo"
  "--brain int8 --hidden 64 --pairing shared"
  "--brain f32 --hidden 32 --pairing solo"
  "--brain f32 --hidden 48 --pairing shared"
  "--brain f32 --hidden 64 --pairing solo"
)

cpu=("${builds[0]}" --device cpu --pop 16 --cap 1 --gens 0)
"${cpu[@]}" --seed 2 --export old.bin >/dev/null
"${cpu[@]}" --seed 3 --export new.bin >/dev/null
check "the probe on the CPU" "${builds[0]}" probe --device cpu --record cpu.json
for index in "${!kinds[@]}"; do
  read -ra flags <<<"${kinds[index]}"
  results "${builds[0]}" cpu "cpu-$index" --gens 4 "${flags[@]}" >/dev/null
done

for build in "${builds[@]}"; do
  echo "== $build"
  "$build" version | grep -E '^(nvcc|card targets)  ' || true
  check "the probe, against the CPU's" "$build" probe --device cuda --against cpu.json
  for index in "${!kinds[@]}"; do
    read -ra flags <<<"${kinds[index]}"
    check "the CPU's bytes: ${kinds[index]}" same_as_cpu "$build" "cpu-$index" "${flags[@]}"
  done
  check "a full card's run verifies on the CPU" full_card_verifies "$build"

  if ! command -v compute-sanitizer >/dev/null; then
    echo "skipped memcheck and racecheck: compute-sanitizer is not on PATH"
    skipped=$((skipped + 2))
    continue
  fi
  # The exam is played in f32, so each of these runs both brains.
  for tool in memcheck racecheck; do
    for hidden in 32 48 64; do
      check "$tool, --hidden $hidden" sanitized "$tool" "$build" --hidden "$hidden"
    done
  done
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
