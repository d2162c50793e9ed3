# shellcheck shell=bash
# The entry of a development shell: prints the exports that give it nvcc and the driver.

source "${BASH_SOURCE%/*}/common.sh"
source "${BASH_SOURCE%/*}/fetch.sh"
source "${BASH_SOURCE%/*}/cards.sh"
source "${BASH_SOURCE%/*}/host-driver.sh"
source "${BASH_SOURCE%/*}/driver.sh"

if $cfg_detect; then
  read_cards
else
  cards=("${cfg_cards[@]}")
  cards_source="this shell"
fi

if ((${#cards[@]} == 0)); then
  # `cpu` keeps build.rs from the node's own nvcc, which may not compile against Nix's glibc.
  note "Rust alone, for the CPU (no card from $cards_source)"
  printf 'export CRUCIBLE_SM=cpu PATH=%q\n' "$(program_path)"
  exit
fi

choose_toolkit "$cfg_ptx"
toolkit_root=$cfg_toolkit
if [[ -z $toolkit_root ]]; then
  request="toolkit \"$cfg_shell\" \"$toolkit_version\""
  root=$(root_for "cuda-$toolkit_version" "$cfg_flake" "$cfg_flake_dir" "$request")
  toolkit_root=$(fetch "$root" "$request") ||
    fail "CUDA $toolkit_version could not be fetched: Nix's message above says why"
fi

if [[ -d $toolkit_root/lib ]]; then
  export LD_LIBRARY_PATH=$toolkit_root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
reach_driver true
note "$(describe_choice); $driver_summary"

printf 'export %q\n' \
  "CRUCIBLE_SM=$(IFS=, && echo "${cards[*]}")" \
  "NVCC=$toolkit_root/bin/nvcc" \
  "CUDA_HOME=$toolkit_root" \
  "CUDA_PATH=$toolkit_root" \
  "PATH=$toolkit_root/bin:$(program_path)" \
  ${LD_LIBRARY_PATH:+"LD_LIBRARY_PATH=$LD_LIBRARY_PATH"} \
  ${CRUCIBLE_DRIVER_ROUTE:+"CRUCIBLE_DRIVER_ROUTE=$CRUCIBLE_DRIVER_ROUTE"}
