# shellcheck shell=sh
# Trains one segment on device $1, and leaves its files in out/.
# The controller defines `train` above this text.

cd "$(dirname "$0")" || exit
mkdir -p segments || exit
# A hung earlier try may still hold its files, so each try has a folder of its own.
try=$(mktemp -d segments/try.XXXXXX) || exit
(cd "$try" && train --device "$1") >"$try/console.txt" 2>&1
status=$?
if [ "$status" -ne 0 ]; then
    grep '^crucible: ' "$try/console.txt" >&2 ||
        echo "it ended with status $status: $(tail -n 1 "$try/console.txt")" >&2
    rm -rf "$try"
    exit "$status"
fi
# Training writes this twin of record.json unasked.
rm -f "$try/island.state.record.json"
# mktemp makes a private folder; give it the mode that the umask asks for.
chmod +rwx "$try"
rm -rf out
mv "$try" out
