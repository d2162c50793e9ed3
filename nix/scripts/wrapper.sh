# shellcheck shell=bash
# The entry of a package: finds the driver, and becomes the program.

source "${BASH_SOURCE%/*}/common.sh"
source "${BASH_SOURCE%/*}/fetch.sh"
source "${BASH_SOURCE%/*}/host-driver.sh"
source "${BASH_SOURCE%/*}/driver.sh"

may_download=true
if ((${#cfg_cards[@]} == 0)) || among "${1:-}" -h --help -V --version "${cfg_diagnostics[@]}"; then
  may_download=false
fi
reach_driver "$may_download"

PATH=$(program_path)
export CRUCIBLE_NIX_BUILD=$cfg_build
exec "$cfg_executable" "$@"
