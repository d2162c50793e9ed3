#!/usr/bin/env bash
# Prints the registers and spills of each play kernel, and the instructions in its step loop.
# It fails if an int8 kernel spills. It needs no card.
#
#   scripts/kernel-stats.sh NVCC SM    with cuobjdump and nvdisasm on PATH
set -euo pipefail
cd "$(dirname "$0")/.."

nvcc=${1:?name nvcc}
sm=${2:?name a capability, such as 61}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$nvcc" --options-file build/nvcc.flags "-arch=sm_$sm" -Xptxas -v -cubin kernels/card.cu \
  -o "$folder/cubin" 2>"$folder/report" || { cat "$folder/report" >&2 && exit 1; }

# The instructions of one step between two nets, with every branch taken. The step loop is the
# shortest that holds a vote. A loop inside it is run once for each side.
step_instructions() {
  cuobjdump -sass -fun "$1" "$folder/cubin" | python3 -c '
import re, sys
code = [(int(at, 16), text) for at, text in re.findall(r"/\*(\w{4,5})\*/ +(.*)", sys.stdin.read())]
jumps = [(re.search(r"BRA .*?0x(\w+)", text), at) for at, text in code]
loops = [range(int(jump[1], 16), at + 1) for jump, at in jumps if jump and int(jump[1], 16) < at]
step = min((loop for loop in loops if any(at in loop and "VOTE" in text for at, text in code)), key=len)
inner = [loop for loop in loops if loop != step and loop.start in step and loop.stop in step]
print(sum(at in loop for loop in [step, *inner] for at, _ in code))'
}

status=0
printf 'sm_%-12s %9s %12s %12s %13s\n' "$sm" registers "spill bytes" "shared bytes" "instructions"
for kernel in play_{int8,f32}_{32,48,64}; do
  report=$(grep -A 2 "properties for $kernel\$" "$folder/report")
  registers=$(grep -oP 'Used \K\d+' <<<"$report")
  spills=$(grep -oP '\d+(?= bytes spill stores)' <<<"$report")
  shared=$(grep -oP '\d+(?= bytes smem)' <<<"$report")
  instructions=-
  if [[ $kernel == play_int8_* ]]; then
    instructions=$(step_instructions "$kernel")
    ((spills == 0)) || status=1
  fi
  printf '%-15s %9s %12s %12s %13s\n' "$kernel" "$registers" "$spills" "$shared" "$instructions"
done
((status == 0)) || echo "an int8 kernel spills registers on sm_$sm" >&2
exit "$status"
