# shellcheck shell=bash
# What each step starts with: the repository's root as its folder, and a `need_` function for each
# outside tool. A tool is installed once, in CRUCIBLE_CI_TOOLS, and put on PATH.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${CRUCIBLE_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/crucible-ci}
mkdir -p "$tools"
tools=$(realpath "$tools")

# The steps choose their own toolkits, whatever card and nvcc the machine has.
export CRUCIBLE_SM=cpu
unset NVCC

# tracked PATTERN...: the repository's files that match.
tracked() {
  git ls-files -- "$@"
}

# once NAME COMMAND...: has COMMAND fill "$tools/NAME", unless it has already done so to the end.
once() {
  local folder=$tools/$1
  shift
  if [[ ! -e $folder.installed ]]; then
    echo "installing ${folder##*/}"
    rm -rf "$folder"
    "$@" "$folder"
    touch "$folder.installed"
  fi
  PATH=$folder/bin:$PATH
}

need_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "${missing[@]}" >/dev/null
}

# from_conda PACKAGE... FOLDER
from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $1: put it on PATH" >&2
    return 1
  fi
  micromamba create --quiet --yes --channel conda-forge --prefix "${*: -1}" "${@:1:$#-1}"
}

need_linters() {
  once linters from_conda actionlint=1.7.12 bats-core=1.13.0 deadnix=1.3.1 shellcheck=0.11.0 statix=0.5.8
}

need_npx() {
  command -v npx >/dev/null || need_packages npm
}

need_nixfmt() {
  once nixfmt cargo install --quiet --locked --debug nixfmt_rs@0.5.3 --root
}

# Debian testing's Nix, unpacked with its own libraries so that the system's stay as they are.
install_nix() {
  local folder=$1 mirror libraries loader archive
  mkdir -p "$folder"/{apt/{lists,archives}/partial,apt/none,bin,root}
  # shellcheck disable=SC2016 # apt expands this.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$folder/apt/sources.list"
  touch "$folder/apt/status"
  local apt=(
    apt-get -qq -o APT::Sandbox::User=root -o "Dir::Cache=$folder/apt"
    -o "Dir::Etc::sourcelist=$folder/apt/sources.list" -o "Dir::Etc::sourceparts=$folder/apt/none"
    -o "Dir::State::lists=$folder/apt/lists" -o "Dir::State::status=$folder/apt/status"
  )
  "${apt[@]}" update
  "${apt[@]}" -y --download-only --no-install-recommends install nix-bin patchelf
  for archive in "$folder"/apt/archives/*.deb; do
    dpkg-deb -x "$archive" "$folder/root"
  done

  libraries=$folder/root/usr/lib/x86_64-linux-gnu
  loader=$libraries/ld-linux-x86-64.so.2
  "$loader" --library-path "$libraries" "$folder/root/usr/bin/patchelf" --force-rpath \
    --set-interpreter "$loader" --set-rpath "$libraries:$folder/root/usr/lib" "$folder/root/usr/bin/nix"
  ln -s "$folder"/root/usr/bin/nix{,-instantiate} "$folder/bin/"
}

# Nix with a private, empty store: enough to parse and to evaluate what needs no input.
need_nix() {
  once nix install_nix
  export NIX_STORE_DIR=$tools/nix/store NIX_STATE_DIR=$tools/nix/state NIX_LOG_DIR=$tools/nix/log
  export NIX_CONFIG=$'experimental-features = nix-command flakes\nbuild-users-group =\nflake-registry ='
}

install_cuda_13() {
  python3 -m pip install --quiet --target "$1/py" nvidia-cuda-nvcc==13.4.92 nvidia-nvvm==13.4.92 \
    nvidia-cuda-crt==13.4.92 nvidia-cuda-runtime==13.4.92 nvidia-cuda-cccl==13.3.5.0.6
  ln -s py/nvidia/cu13/{bin,include,lib,nvvm} "$1/"
}

# Sets `nvcc_12` and `nvcc_13`, and puts neither on PATH.
need_cuda() {
  local PATH=$PATH
  once cuda-12.9 from_conda cuda-nvcc-impl=12.9.86 cuda-cudart-dev=12.9 cuda-cudart-static=12.9 \
    cuda-cccl=12.9 cuda-cuobjdump=12.9 cuda-nvdisasm=12.9
  once cuda-13.4 install_cuda_13
  export nvcc_12=$tools/cuda-12.9/bin/nvcc nvcc_13=$tools/cuda-13.4/bin/nvcc
}
