# shellcheck shell=bash
# Puts a libcuda that matches the loaded kernel module on the library path, by one of two routes.

# After a failed download, nixGL is left alone for this long.
retry_minutes=$((24 * 60))

# reach_driver MAY_DOWNLOAD: exports LD_LIBRARY_PATH and CRUCIBLE_DRIVER_ROUTE, and sets
# `driver_summary`. A node with no driver is no error, unless CRUCIBLE_DRIVER asks for a route.
reach_driver() {
  local may_download=$1 forced=${CRUCIBLE_DRIVER:-} module="" folder
  read -r module 2>/dev/null <"$node_root/sys/module/nvidia/version" || true
  unset CRUCIBLE_DRIVER_ROUTE
  driver_summary="no driver found"

  case ${forced,,} in
    "")
      if folder=$(nixgl_folder "$module" "$may_download" false); then
        use_driver nixgl "$folder" "driver $module through nixGL"
      elif folder=$(host_folder "$module"); then
        use_driver host "$folder" "the node's own driver libraries"
      fi
      ;;
    nixgl)
      [[ -n $module ]] ||
        fail "CRUCIBLE_DRIVER=nixgl needs a loaded NVIDIA kernel module, and there is none: unset it"
      among "$module" "${cfg_drivers[@]}" ||
        fail "CRUCIBLE_DRIVER=nixgl, but driver $module is not pinned: add it to nix/drivers.toml, or unset CRUCIBLE_DRIVER"
      folder=$(nixgl_folder "$module" true true) ||
        fail "CRUCIBLE_DRIVER=nixgl, but driver $module could not be fetched: unset it to use the node's own libraries"
      use_driver nixgl "$folder" "driver $module through nixGL"
      ;;
    host)
      folder=$(host_folder "$module") ||
        fail "CRUCIBLE_DRIVER=host, but this node has no libcuda: install NVIDIA's driver, or unset CRUCIBLE_DRIVER"
      use_driver host "$folder" "the node's own driver libraries"
      ;;
    *) fail "CRUCIBLE_DRIVER=$forced is not a route: use nixgl or host" ;;
  esac
}

use_driver() {
  export CRUCIBLE_DRIVER_ROUTE=$1
  # First, so that it wins over a stub that the user's own path holds.
  [[ ${LD_LIBRARY_PATH:-}: == "$2":* ]] || export LD_LIBRARY_PATH=$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  driver_summary=$3
}

# nixgl_folder MODULE MAY_DOWNLOAD FORCED: prints the folder in which nixGL has that driver.
nixgl_folder() {
  local module=$1 may_download=$2 forced=$3 root wrapper folders folder
  among "$module" "${cfg_drivers[@]}" || return
  root=$(root_for "nixgl-$module" "$cfg_drivers_key") || return

  if [[ ! -e $root ]]; then
    $may_download || return
    $forced || [[ -z $(find "$root.failed" -mmin "-$retry_minutes" 2>/dev/null) ]] || return
    note "fetching driver $module for nixGL, once (about 400 MB; CRUCIBLE_DRIVER=host needs no download)"
  fi
  if ! wrapper=$(fetch "$root" "driver.\"$module\""); then
    touch "$root.failed" 2>/dev/null
    $forced || note "driver $module could not be fetched, so the node's own libraries serve for a day"
    return 1
  fi

  # Only the driver's folder is taken: nixGL's OpenGL dispatcher would break the node's own programs.
  IFS=: read -r -a folders < <(LD_LIBRARY_PATH="" "$wrapper/bin/nixGLNvidia-$module" printenv LD_LIBRARY_PATH)
  for folder in "${folders[@]}"; do
    if [[ -e $folder/libcuda.so.1 ]]; then
      printf '%s' "$folder"
      return
    fi
  done
  return 1
}
