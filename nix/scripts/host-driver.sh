# shellcheck shell=bash
# Makes a private folder of links to the node's own driver libraries. The system's folder itself
# must never go on the path: it holds a glibc that is older than the program's.

# Where systems keep libcuda, in order of trust. A container's /usr/local/cuda/compat is left out,
# because it fails on GeForce cards.
multiarch=/usr/lib/${cfg_system%%-*}-linux-gnu
driver_folders=(
  /usr/lib/wsl/lib              # WSL2, where any other copy is a mistake
  /run/opengl-driver/lib        # NixOS
  /usr/local/nvidia/lib64       # containers
  "$multiarch"                  # Ubuntu
  "$multiarch"/nvidia/current   # Debian
  "$multiarch"/{nvidia,tegra}   # Jetson
  /usr/lib64                    # Fedora
  /usr/lib                      # Arch
)

# Whether a file, with links resolved, is a 64-bit library and no stub. Fedora's /usr/lib has the
# 32-bit driver, and container images have empty files where another driver was once mounted.
is_usable_library() {
  local magic
  [[ -f $1 && $1 != */stubs/* ]] || return
  LC_ALL=C read -r -n 5 magic 2>/dev/null <"$1" && [[ $magic == $'\x7fELF\x02' ]]
}

# find_libcuda MODULE: sets `libcuda_folder`, and `libcuda` to the real file. The loaded module's own
# version is best. Any other is still taken, so that the program can say what is wrong with it.
find_libcuda() {
  local pattern folder file
  for pattern in ${1:+"libcuda.so.$1"} libcuda.so.1 'libcuda.so.*.*'; do
    for folder in "${driver_folders[@]}"; do
      for file in "$node_root$folder"/$pattern; do
        [[ -e $file ]] || continue
        libcuda=$(realpath "$file")
        libcuda_folder=$node_root$folder
        # The real file has a version in its name. A stub has none, and nor has WSL2's.
        [[ $libcuda == */libcuda.so.*.* || $folder == /usr/lib/wsl/lib ]] || continue
        ! is_usable_library "$libcuda" || return 0
      done
    done
  done
  return 1
}

# host_folder MODULE: prints the folder of links. It is named by what it links to, so a changed
# driver gets a new one, and programs that are running keep theirs.
host_folder() {
  local libcuda libcuda_folder folder companions=() links
  find_libcuda "$1" || return

  # What libcuda loads by name. Debian spreads them over two folders; libdxcore is WSL2's.
  for folder in "${libcuda_folder%/nvidia/current}" "${libcuda%/*}"; do
    companions+=("$folder"/libnvidia-*.so* "$folder"/libcudadebugger.so* "$folder"/libdxcore.so*)
  done

  links=$(cache_folder) || return
  links+=/driver/$(digest "$libcuda" "${companions[@]}")
  [[ -d $links ]] || make_links "$links" "$libcuda" "${companions[@]}" || return
  printf '%s' "$links"
}

make_links() {
  local links=$1 libcuda=$2 partial file
  mkdir -p "${links%/*}" && partial=$(mktemp -d "$links.XXXXXX") || return

  # Both names: cudarc asks for libcuda.so first, and would take a stub from anywhere else.
  ln -s "$libcuda" "$partial/libcuda.so" && ln -s "$libcuda" "$partial/libcuda.so.1" || return
  for file in "${@:3}"; do
    is_usable_library "$(realpath -m "$file")" || continue
    ln -sf "$file" "$partial/" || return
  done

  # The folder appears whole. If another start got there first, its folder is the same.
  mv -T "$partial" "$links" 2>/dev/null || rm -r "$partial"
  [[ -d $links ]]
}
