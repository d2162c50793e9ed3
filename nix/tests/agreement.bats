#!/usr/bin/env bats
# Nix, the flake's scripts, build.rs, the program and the Makefile choose alike, for every card.

load node

# Sets `program` and `build_script`.
build_crate() {
  local artifacts
  artifacts=$(cd "$repository" && CRUCIBLE_SM=cpu cargo build --locked --message-format json |
    jq 'select(.reason == "compiler-artifact" and (.package_id | startswith("path")))')
  program=$(jq -r '.executable // empty' <<<"$artifacts")
  build_script=$(jq -r 'select(.target.kind == ["custom-build"]) | .filenames[0]' <<<"$artifacts")
}

# compiler FILE BANNER: one that only says what it is, and writes a blank output.
compiler() {
  write_program "$1" <<END
[[ \$1 != '-?' ]] || exit 1 # The cc crate asks this to tell Microsoft's compiler.
echo '$2'
while ((\$#)); do
  [[ \$1 != -o ]] || echo >"\$2"
  shift
done
END
}

# nix_choices TOOLKIT: "cards|toolkit|refusal" for each card in the table, one that is not, and some mixes.
nix_choices() {
  nix_value "with import (lib + \"/compat.nix\"); map (cards: choose { inherit cards; toolkit = $1; }) (
    map (capability: [ capability.sm ]) table.capability
    ++ [ [ 99 ] [ 89 61 ] [ 75 120 ] [ 50 121 ] [ 61 107 ] [ 35 120 ] ]
  )" | jq -r '.[] | "\(.cards | map(tostring) | join(","))|\(.toolkit // "")|\(.refusal // "")"' >"$node/choices"
  (($(wc -l <"$node/choices") > 30))
}

@test "each package has CUDA 12.9 below sm_75, and 13.4 from there" {
  # shellcheck disable=SC2016 # Nix expands these.
  run -0 nix_value 'with import (lib + "/compat.nix"); toString (map (sm: "${toString sm}:${(choose { cards = [ sm ]; }).toolkit}") cards)'
  is "$output" '"50:12.9 52:12.9 60:12.9 61:12.9 70:12.9 75:13.4 80:13.4 86:13.4 89:13.4 90:13.4 100:13.4 103:13.4 107:13.4 120:13.4"'
}

@test "the shell and the program pick Nix's toolkit, or refuse as Nix does" {
  build_crate
  nix_choices null
  while IFS='|' read -r cards toolkit refusal; do
    run --separate-stderr on_node "CRUCIBLE_SM=$cards" hook
    if [[ -n $refusal ]]; then
      is "$status $stderr" "1 crucible: $refusal"
    else
      [[ ${stderr_lines[-1]} == "crucible: CUDA $toolkit ("* ]]
    fi
    run --separate-stderr env "CRUCIBLE_SM=$cards" "$program" which --json
    is "$cards $(jq -r '.pinned_toolkit // ""' <<<"$output")" "$cards $toolkit"
  done <"$node/choices"
}

@test "build.rs, the program and the Makefile allow and refuse the pairs that Nix does" {
  build_crate
  compiler "$node/bin/c++" "c++ 1.0"
  for version in 12.4 12.9 13.4; do
    compiler "$node/bin/nvcc" "Cuda compilation tools, release $version, V$version.1"
    nix_choices "\"$version\""
    while IFS='|' read -r cards _ refusal; do
      pair=("CRUCIBLE_SM=$cards" "NVCC=$node/bin/nvcc")
      run --separate-stderr env "${pair[@]}" "$program" which --json
      is "$cards $(jq -r '.refusal // ""' <<<"$output")" "$cards $refusal"

      run --separate-stderr env -C "$repository" "${pair[@]}" "CXX=$node/bin/c++" "OUT_DIR=$node/tmp" \
        "CARGO_MANIFEST_DIR=$repository" CARGO_CFG_TARGET_ARCH=x86_64 OPT_LEVEL=0 PROFILE=debug RUSTC=rustc \
        {HOST,TARGET}=x86_64-unknown-linux-gnu "$build_script"
      if [[ -n $refusal ]]; then
        is "$status $stderr" "1 crucible: $refusal"
      else
        is "$status $stderr" "0 "
        grep -q "CRUCIBLE_BUILD_SM=$cards\$" <<<"$output"
      fi

      # The Makefile repeats the sentence for cards below sm_75, and leaves the others to build.rs.
      [[ $refusal == "CUDA 13 "*" sm_"??": keep CUDA 12 "* ]] || refusal=""
      run --separate-stderr make -s -C "$repository" guard "CAP=$cards" "${pair[1]}"
      is "${stderr_lines[0]:-}" "${refusal:+crucible: $refusal}"
    done <"$node/choices"
  done
}

@test "the shell and the program read the same card from both ends of each range of PCI ids" {
  build_crate
  run -0 nix_value 'builtins.concatMap (card: builtins.concatLists card.pci) (import (lib + "/compat.nix")).table.capability'
  for id in $(jq '.[]' <<<"$output"); do
    printf -v id %04x "$id"
    rm -rf "${node:?}/sys"
    pci_device "$id"
    sm=$("$program" chart --json "10de:$id" | jq '.matches[0].sm')
    run on_node hook
    [[ $output == *"for sm_$sm "* ]]
  done
}
