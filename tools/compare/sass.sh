#!/usr/bin/env bash
# Runs a sample of the checks through the machine code that ptxas makes. docs/sass.md has the commands for all of them.
#
# Usage: tools/compare/sass.sh FOLDER_OF_COMMANDS FOLDER_OF_SUITES
set -euo pipefail
bin=$1 suites=$2 tools=$2/tools here=$(dirname "$0")
. "$here/../step.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tdllc=(--compiler "$bin/tdllc") for_sm_90=(--compiler "$bin/tdllc -mcpu=sm_90") runner=(--runner "$bin/ptxrun --sass")

step cargo test --workspace --test interpreter --test kit -- --ignored
# ptxas can lose track of lanes that part in an irreducible loop, as docs/sass.md tells, so no program has both.
step "$bin/testkit" random --sass "${for_sm_90[@]}" --count 250 --without irreducible
step "$bin/testkit" random --sass "${for_sm_90[@]}" --count 250 --without threads
# As in a clone that has no suites.
step "$bin/bench" inputs "$scratch/own"
step "$here/../figures.sh" --bin "$bin" --folder "$scratch/own" quality work
step "$here/../gpu-pack.sh" --bin "$bin" --suites "$suites" --small "$scratch/pack"
step "$scratch/pack/run.sh" --interpret sass

if [ -d "$tools" ]; then
  step "$tools/type_matrix.py" "${for_sm_90[@]}" "${runner[@]}" --share 0.1
  for folder in founding cases; do
    step "$tools/cases.py" "${tdllc[@]}" "${runner[@]}" "$suites/$folder"
  done
  step "$bin/testkit" corpus --sass "${tdllc[@]}" --attempts 20 --mean 1.0 --worst 1.3 \
    --only 'black-scholes|cub-scan|fft|printf|blur|density|gemm-float8|parse-csv|layer-norm|triton-sort' "$suites/corpus"
fi
