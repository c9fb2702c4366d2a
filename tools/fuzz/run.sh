#!/usr/bin/env bash
# Usage: run.sh [SECONDS [TARGET...]]
# Seeds the fuzz targets from the project's files, runs each on a core of its own, and fails if one finds anything.
# Needs cargo-fuzz, and llvm-as for more than two bitcode seeds. Findings go to artifacts/TARGET/.
set -euo pipefail
cd "$(dirname "$0")"
root=../..
seconds=${1:-1200}
targets=("${@:2}")
((${#targets[@]})) || targets=(tablegen generator text bitcode metadata)
read -ra tdllc <<<"${TDLLC:-cargo run --quiet --manifest-path $root/Cargo.toml --bin tdllc --}"

seed() {
  mkdir -p corpus/{tablegen,generator,text,bitcode,metadata}
  cp $root/tdgen/tests/lang/cases/*.td includes/main.td corpus/tablegen
  cp $root/tdgen/tests/target/small/*.td corpus/generator
  cp $root/backend/tests/bitcode/*.bc corpus/bitcode
  find $root/{examples,targets,backend/tests} -name '*.ll' | while read -r module; do
    name=$(basename "$module" .ll)
    if grep -q amdgpu_kernel "$module"; then text=metadata bitcode=metadata; else text=text bitcode=bitcode; fi
    cp "$module" corpus/$text
    if command -v llvm-as >/dev/null; then llvm-as "$module" -o "corpus/$bitcode/$name.bc" 2>/dev/null || true; fi
  done
  for module in $root/backend/tests/amdgpu/cases/*.ll; do
    for form in hsa runtime; do
      "${tdllc[@]}" "$module" -mcpu=gfx90a --emit=$form-metadata -filetype=obj \
        --kernel-resources=sgpr_count=8,vgpr_count=8,private_segment_fixed_size=0 \
        -o "corpus/metadata/$(basename "$module" .ll).$form.o"
    done
  done
}

# The locked versions are those that the product is built with.
cp $root/Cargo.lock .
cargo fuzz build --fuzz-dir . --sanitizer none --debug-assertions --codegen-units 16
programs=target/$(rustc --print host-tuple)/release
seed

fuzz() {
  mkdir -p "artifacts/$1"
  # The caps are above what the slowest input within docs/limits.md takes in this build.
  if "$programs/$1" "corpus/$1" -artifact_prefix="artifacts/$1/" -max_total_time="$seconds" \
    -max_len=8192 -timeout=120 -rss_limit_mb=4096 -print_final_stats=1 2>"artifacts/$1.log"; then
    echo "$1: $(grep '^Done' "artifacts/$1.log")"
  else
    echo "$1: failed; see $PWD/artifacts/$1.log"
    return 1
  fi
}
export -f fuzz
export programs seconds
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$0"'
