#!/usr/bin/env bash
# Measures learning on seeds 7 to 15, for docs/speed.md. It wants a card.
#
#   scripts/learning.sh BUILD [FLAG...]    the flags go to each run
#
# A row gives the generation and the seconds of the first yardstick reading of 90% or more. Then
# come the shares that the champion of generation 400 wins and loses against the yardstick, the
# original's seed 7 champion, and its own ancestor of generation 200.
set -euo pipefail

build=$(realpath -e -- "${1:?name a build of crucible}")
shift
sample=$(realpath "$(dirname "$0")/../tests/data/seed7-champion.bin")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# seconds NAME: the first figure of that name in the last run's record.
seconds() {
  grep -m 1 -oP "\"$1\": \\K[0-9.e-]+" state.record.json
}

printf 'seed\tfirst 90%%\tseconds\tyardstick\tsample\tancestor\n'
for seed in {7..15}; do
  rm -f ./*
  run=("$build" --pop 2048 --cap 128 --eps 128 --gens 200 --seed "$seed" "$@" --save state)
  "${run[@]}" --out gens.tsv --export half.bin >/dev/null
  # Rows hold only the time in play, so the rest is spread over them.
  first=$(awk -v all="$(seconds seconds)" -v play="$(seconds play_seconds)" '
    NR > 1 && !found { time += $4 * all / play }
    NR > 1 && !found && $8 >= 0.9 { found = sprintf("%d\t%.2f", $1 + 1, time) }
    END { print found ? found : "-\t-" }' gens.tsv)
  "${run[@]}" --load state --lad 0 --ladder "$sample,half.bin" --exam exam.tsv >/dev/null
  exam=$(awk 'NR > 1 && $1 !~ /@/ { printf "\t%.2f/%.2f", $2, $4 }' exam.tsv)
  printf '%s\t%s%s\n' "$seed" "$first" "$exam"
done
