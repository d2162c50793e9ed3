# shellcheck shell=bash
# Reads the node's cards and picks their toolkit, as src/machine and src/compat do for the program.

# How long nvidia-smi may take. On a wedged driver it never answers.
nvidia_smi_seconds=5

# Sets `cards` (ascending, empty for the CPU) and `cards_source`: the user's word, or else the
# driver's, or else the PCI bus's.
read_cards() {
  cards=()
  if [[ ${CRUCIBLE_SM:-} == *[![:space:],]* ]]; then
    cards_source="CRUCIBLE_SM"
    read_named_cards
  elif read_driver_cards; then
    cards_source="nvidia-smi"
  else
    cards_source="the PCI bus"
    read_pci_cards
  fi
  if ((${#cards[@]} > 1)); then
    mapfile -t cards < <(printf '%s\n' "${cards[@]}" | sort -nu)
  fi
}

read_named_cards() {
  local words word
  IFS=$', \t\r\n' read -r -d '' -a words <<<"${CRUCIBLE_SM,,}" || true
  [[ ${words[*]} != cpu ]] || return 0
  for word in "${words[@]}"; do
    [[ -n $word ]] || continue
    [[ $word =~ ^(sm_?|compute_)?([1-9][0-9]?)\.?([0-9])$ ]] ||
      fail "CRUCIBLE_SM holds \"$word\", which is no capability: write it like 61, 61,89 or cpu"
    cards+=("${BASH_REMATCH[2]}${BASH_REMATCH[3]}")
  done
}

# Fails unless every line is a capability: nvidia-smi prints its errors on stdout too.
read_driver_cards() {
  local answer="" line found=() search=$PATH folder
  # The PATH of an ssh command often lacks these.
  for folder in /usr/bin /usr/lib/wsl/lib /usr/local/nvidia/bin /run/current-system/sw/bin; do
    search+=:$node_root$folder
  done
  read -r -d '' -t $((nvidia_smi_seconds + 1)) answer < <(
    PATH=$search exec timeout -s KILL "$nvidia_smi_seconds" \
      nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null </dev/null
  ) || true
  while read -r line; do
    [[ $line =~ ^([1-9][0-9]?)\.([0-9])[[:space:]]*$ ]] || return 1
    found+=("${BASH_REMATCH[1]}${BASH_REMATCH[2]}")
  done <<<"$answer"
  cards=("${found[@]}")
}

read_pci_cards() {
  local slot vendor class device card
  for slot in "$node_root"/sys/bus/pci/devices/*; do
    read -r vendor 2>/dev/null <"$slot/vendor" && [[ $vendor == 0x10de ]] || continue
    # VGA and 3D controllers: a card's sound and USB functions have NVIDIA's ids too.
    read -r class <"$slot/class" && [[ $class == 0x030[02]* ]] || continue
    # A card that is passed through belongs to a virtual machine.
    case $(readlink "$slot/driver") in */vfio-pci | */pci-stub) continue ;; esac
    read -r device <"$slot/device"
    if card=$(card_of_device "$device"); then
      cards+=("$card")
    else
      note "card 10de:${device#0x} is not in the table, so it is left out: name its capability with CRUCIBLE_SM"
    fi
  done
}

card_of_device() {
  local range first last card
  for range in "${cfg_pci_ranges[@]}"; do
    read -r first last card <<<"$range"
    if ((first <= $1 && $1 <= last)); then
      printf '%s' "$card"
      return
    fi
  done
  return 1
}

# "sm_61, sm_89"
card_names() {
  local names
  printf -v names 'sm_%s, ' "${cards[@]}"
  printf '%s' "${names%, }"
}

# Sets `toolkit_version` and `toolkit_reason` for `cards`: the newest toolkit that serves them all.
# With `true`, one whose PTX every supported driver loads comes first.
choose_toolkit() {
  local needs_ptx=$1 card row served fitting=() passed_over=""
  for card in "${cards[@]}"; do
    among "$card" "${cfg_known_cards[@]}" || fail "${cfg_unknown_capability//'{sm}'/$card}"
  done

  for row in "${cfg_toolkits[@]}"; do
    read -r -a served <<<"$row"
    for card in "${cards[@]}"; do
      among "$card" "${served[@]:1}" && continue
      ((${#fitting[@]})) || passed_over="CUDA ${served[0]} cannot build for sm_$card"
      continue 2
    done
    fitting+=("${served[0]}")
  done
  ((${#fitting[@]})) || fail "${cfg_no_pinned_toolkit//'{sms}'/$(card_names)}"

  toolkit_version=${fitting[0]}
  toolkit_reason=${passed_over:-the newest toolkit}
  if $needs_ptx; then
    for row in "${fitting[@]}"; do
      among "$row" "${cfg_ptx_toolkits[@]}" || continue
      toolkit_version=$row
      toolkit_reason="drivers load its PTX"
      break
    done
  fi
}

# What was chosen, and why.
describe_choice() {
  printf 'CUDA %s (%s) for %s (from %s)' "$toolkit_version" "$toolkit_reason" "$(card_names)" "$cards_source"
}
