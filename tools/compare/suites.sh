#!/usr/bin/env bash
# Runs the suites of real kernels and of LLVM's own inputs, which are kept outside the repository.
#
# Usage: tools/compare/suites.sh FOLDER_OF_COMMANDS FOLDER_OF_SUITES
set -euo pipefail
bin=$1 suites=$2 tools=$2/tools
. "$(dirname "$0")/../step.sh"

step "$tools/tablegen_suite.py" check --compiler "$bin/tdgen" "$suites/llvm-tests/tablegen"
step "$tools/tablegen_suite.py" check --compiler "$bin/tdgen"
step "$tools/rules.py" --compiler "$bin/tdgen" "$suites/rules"

for folder in founding cases faults newer-ir; do
  step "$tools/cases.py" --compiler "$bin/tdllc" --runner "$bin/ptxrun" "$suites/$folder"
done
for processor in sm_75 sm_80 sm_90 sm_100; do
  for level in -O0 -O2; do
    step "$tools/type_matrix.py" --compiler "$bin/tdllc -mcpu=$processor $level" --runner "$bin/ptxrun" --share 0.2 --seed "${processor#sm_}"
  done
done
step "$tools/growth.py" --compiler "$bin/tdllc"
# The one left out takes the address of a block, which PTX cannot.
step "$tools/c_programs.py" torture --share 0.1 --compiler "$bin/tdllc" --runner "$bin/ptxrun" --only '^(?!20071220-1)'
step "$tools/c_programs.py" csmith --count 40 --compiler "$bin/tdllc" --runner "$bin/ptxrun"
step "$tools/intrinsics.py" --compiler "$bin/tdllc"

step "$tools/llvm_suite.py" --compiler "$bin/tdllc" "$suites/corpus"
# docs/limits.md says why each of these differs from llc.
differing='intr-range|lower-ctor-dtor|nvvm-reflect-arch-O0|vaargs'
step "$tools/llvm_suite.py" --compiler "$bin/tdllc" --only "^(?!($differing)\.ll)" "$suites/llvm-tests/nvptx"

step "$bin/testkit" corpus --compiler "$bin/tdllc" --attempts 30 "$suites/corpus"
# llc flushes subnormals in atomic sums and approximates roots, so the work is the same only if we do too. Lengths compare
# only where loops are unrolled alike, which leaves out ptxas's unrolling and the two files that are not optimized.
lengths=("$tools/versus.py" quality --compiler "$bin/tdllc -nvptx-allow-ftz-atomics -nvvm-reflect-add=__CUDA_PREC_SQRT=0" --rolled)
step "${lengths[@]}" --only '^(?!numba-.*-raw|cuda-thrust-sort-set)' --mean 1.0 --worst 1.15 "$suites/corpus"
# We unroll the rounds of its merge sort, which makes that kernel longer and has it execute less.
step "${lengths[@]}" --only cuda-thrust-sort-set --mean 1.0 --worst 1.85 "$suites/corpus"
