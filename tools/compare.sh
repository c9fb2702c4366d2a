#!/usr/bin/env bash
# Compares tdgen and tdllc with LLVM 22 and ptxas. tools/install-reference-tools.sh installs those.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/step.sh

for tool in llc-22 llvm-tblgen-22 lli opt ptxas ptxas-11 nvdisasm python3 z3 nvim chromium; do
  command -v $tool >/dev/null || { echo "compare.sh: $tool is missing" >&2; exit 1; }
done
cargo build --release
bin=$PWD/target/release
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

assemble_examples() {
  for example in examples/*.ll; do
    "$bin/tdllc" -mcpu=sm_80 "$example" -o "$scratch/example.ptx"
    ptxas -arch=sm_80 "$scratch/example.ptx" -o "$scratch/example.cubin"
  done
}

same_records() {
  for target in nvptx/nvptx.td amdgpu/amdgpu.td; do
    llvm-tblgen-22 -I targets "targets/$target" -o "$scratch/theirs"
    "$bin/tdgen" -I targets "targets/$target" | cmp - "$scratch/theirs"
  done
}

step same_records
step assemble_examples
step tools/compare/editing.sh "$bin"
step cargo test --workspace --lib --test meanings --test target -- --ignored prove:: proofs:: meanings_
step env PTXAS=ptxas PTXAS_32=ptxas-11 cargo test --workspace --test matrix
step "$bin/testkit" random --compiler "$bin/tdllc -mcpu=sm_80" --count 2000 \
  --lli --without rare-conversions,rare-intrinsics
step "$bin/bench" kernels --compiler "$bin/tdllc" --interpret
step tools/compare/generic_intrinsics.py "$bin"
step tools/compare/bitcode.sh "$bin"
# docs/front-ends.md uses the same environment.
python3 -m venv target/numba && target/numba/bin/pip install --quiet 'numba-cuda[cu13]==0.30.*'
step tools/compare/debug_information.py "$bin" --numba target/numba/bin/python --suites ../shared
step tools/compare/amdgpu.sh "$bin/tdllc"
step tools/compare/sass.sh "$bin" ../shared

if [ -d ../shared/tools ]; then
  tools/compare/suites.sh "$bin" ../shared
else
  echo "Skipping the corpus and LLVM's test suites, as ../shared is absent."
fi
