# shellcheck shell=bash
# Answers as Nix does for the flake's `onDemand` outputs, and notes each request in the node's `asked`.
set -euo pipefail

node=$CRUCIBLE_NODE_ROOT
shift 2
if [[ $1 == hash ]]; then
  echo 'sha256-a+b='
  exit
fi

link=$3
request=${5#'(builtins.getFlake "path:/the/flake?narHash=sha256-a%2Bb=").legacyPackages.x86_64-linux.onDemand.'}
echo "$request" >>"$node/asked"
echo "Nix's progress, which must not reach the program's stdout"
[[ ! -e $node/offline ]]

# program FILE BODY
program() {
  cp "$0" "$1"
  printf '#!%s\n%s\n' "$BASH" "$2" >"$1"
}

result=$(mktemp -d "$node/store/XXXXXX")
mkdir "$result/bin"
case $request in
  driver.*)
    version=${request#driver.}
    mkdir "$result"/{glvnd,nvidia}
    touch "$result/nvidia/libcuda.so.1"
    program "$result/bin/nixGLNvidia-${version//\"/}" "LD_LIBRARY_PATH=$result/glvnd:$result/nvidia exec \"\$@\""
    ;;
  package*) program "$result/bin/crucible" 'printf "argument=%s\n" "$@"; export -p' ;;
  'toolkit "burn"'*) mkdir "$result/lib" ;;
  toolkit*) ;;
  *) exit 1 ;;
esac
ln -sfn "$result" "$link"
