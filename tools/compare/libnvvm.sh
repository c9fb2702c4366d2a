#!/usr/bin/env bash
# Compares our libnvvm.so with NVIDIA's on Numba's programs, which are kept outside the repository: the length of their
# machine code, and then its results and its work. Further arguments go to `testkit corpus`.
#
# Usage: tools/compare/libnvvm.sh FOLDER_OF_COMMANDS FOLDER_OF_SUITES [ARGUMENT...]
set -euo pipefail
bin=$(realpath "$1") suites=$(realpath "$2") here=$(dirname "$0")
. "$here/../step.sh"
toolkit=$(realpath "$(dirname "$LIBDEVICE")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# One program has debug information, so ptxas does not optimize it, and one needs CUDA's device runtime to link.
only='^(?!breadth-first|sessionize)'
step "$suites/tools/libnvvm.py" quality --rolled --mean 1.0 --only "$only" --library "$bin/libnvvm.so" "$suites/nvvm"

cc "$here/../../examples/c/nvvm.c" -I"$toolkit/include" "$toolkit"/lib/libnvvm.so.* -Wl,-rpath,"$toolkit/lib" -o "$scratch/nvvm"
# A run's flags are its program's modules and options. Its file only tells the types of the kernel's parameters.
for program in "$suites"/nvvm/*/; do
  name=$(basename "$program").ll
  grep -qP "$only" <<<"$name" || continue
  tr -d '"' <"$program/0.ll" >"$scratch/$name"
  printf '%s\t%s\n' "$name" "$(ls -v "$program"*.ll | cat - "$program/options.txt" | xargs)"
done >"$scratch/runs.tsv"
# testkit adds three arguments, as for llc.
compile="bash -c 'exec \"\${@:1:\$#-3}\"' - $scratch/nvvm $LIBDEVICE"
step "$bin/testkit" corpus --sass --compiler "env LD_PRELOAD=$bin/libnvvm.so $compile" --reference "$compile" \
  --attempts 20 "${@:3}" "$scratch"
