# shellcheck shell=bash
# The entry of the default package: picks the package for the node's cards, and becomes it.

source "${BASH_SOURCE%/*}/common.sh"
source "${BASH_SOURCE%/*}/fetch.sh"
source "${BASH_SOURCE%/*}/cards.sh"

# A diagnosis must work on a node whose cards nothing builds for, and without a download.
cards=()
among "${1:-}" "${cfg_diagnostics[@]}" || read_cards

choice="no CUDA, for the CPU"
if ((${#cards[@]})); then
  choose_toolkit false
  choice=$(describe_choice)
fi

# The flake's copy in the store has no git history, so it is told which commit it is.
request="package { cards = [ ${cards[*]} ]; source = builtins.fromJSON ''$cfg_source''; }"
root=$(root_for package "$cfg_flake" "$cfg_flake_dir" "$request")
[[ -e $root ]] || note "building with $choice"
package=$(fetch "$root" "$request") || fail "the build failed: Nix's message above says why"

PATH=$node_path
exec "$package/bin/$cfg_name" "$@"
