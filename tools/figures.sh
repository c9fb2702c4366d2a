#!/usr/bin/env bash
# Reproduces the figures of docs/performance.md, and redraws docs/speed.svg. Run it on an idle machine.
set -euo pipefail
usage() {
  cat <<'END'
Usage: tools/figures.sh [--folder FOLDER] [--repeats N] [--bin FOLDER] [--chart FILE] [STEP...]

Steps, all by default. Each leaves its table in target/figures/NAME_OF_FOLDER/.
  speed       Compile time, CPU time and peak memory beside llc
  quality     SASS instructions, registers and ptxas time beside llc
  work        Instructions and accesses that the SASS executes beside llc's
  report      Time from IR to cubin, and the chart, from the last tables of speed and quality
  interfaces  The command and the library, on text and on bitcode
  scaling     Time and memory at 1x, 10x and 100x
  kernels     Seven kernels, timed on a GPU or else checked in the interpreter

  --folder    The inputs, with runs.tsv (default: ../shared/corpus, or without that the repository's own kernels)
  --repeats   How many runs a time is the best of, in the last three steps
  --bin       Use the tdllc, testkit and bench there, and build nothing
  --chart     Where the chart goes (default: docs/speed.svg for ../shared/corpus, and otherwise with the tables)
END
}

root=$(realpath "$(dirname "$0")/..")
corpus=$(realpath -m "$root/../shared/corpus")
folder='' chart='' bin='' repeats=() steps=()
while (($#)); do
  case $1 in
    --folder) folder=$(realpath "${2:?needs a folder}"); shift ;;
    --repeats) repeats=(--repeats "${2:?needs a number}"); shift ;;
    --bin) bin=$(realpath "${2:?needs a folder}"); shift ;;
    --chart) chart=${2:?needs a file}; shift ;;
    speed | quality | work | report | interfaces | scaling | kernels) steps+=("$1") ;;
    -h | --help) usage; exit ;;
    *) usage >&2; exit 2 ;;
  esac
  shift
done
((${#steps[@]})) || steps=(speed quality work report interfaces scaling kernels)

if [ -z "$bin" ]; then
  (cd "$root" && cargo build --release && cargo build-static)
  bin=$root/target/release
fi
compiler=(--compiler "$(printf %q "$bin/tdllc")")
if [ -z "$folder" ] && [ -e "$corpus/runs.tsv" ]; then
  folder=$corpus
elif [ -z "$folder" ]; then
  folder=$root/target/own-kernels
  "$bin/bench" inputs "$folder"
fi
tables=$root/target/figures/$(basename "$folder")
mkdir -p "$tables"
[ "$folder" != "$corpus" ] || : "${chart:=$root/docs/speed.svg}"
: "${chart:=$tables/speed.svg}"

run() {
  case $1 in
    speed | quality) "$bin/bench" "$1" "${compiler[@]}" "$folder" ;;
    work) "$bin/testkit" corpus --sass --attempts 20 "${compiler[@]}" "$folder" ;;
    report) "$bin/bench" report --speed "$tables/speed.txt" --quality "$tables/quality.txt" --chart "$chart" "$folder" ;;
    interfaces) "$bin/bench" interfaces "${compiler[@]}" "${repeats[@]}" "$folder" ;;
    scaling | kernels) "$bin/bench" "$1" "${compiler[@]}" "${repeats[@]}" ;;
  esac
}

failed=()
for step in "${steps[@]}"; do
  printf '\n== %s\n' "$step"
  run "$step" | tee "$tables/$step.txt" || failed+=("$step")
done
((${#failed[@]} == 0)) || { echo "figures.sh: failed: ${failed[*]}" >&2; exit 1; }
