# shellcheck shell=sh
# Probes each device of this node. out/devices lists them; the one on line N leaves its words in
# out/N.txt, its record in out/N.json and, if it passed, out/N.passed.
# The controller defines `devices` and `probe` above this text.

cd "$(dirname "$0")" || exit
rm -rf try out
mkdir try || exit
devices >try/devices || exit
line=0
while read -r device; do
    line=$((line + 1))
    if probe --device "$device" --record "try/$line.json" </dev/null >"try/$line.txt" 2>&1; then
        : >"try/$line.passed"
    fi
done <try/devices
mv try out
