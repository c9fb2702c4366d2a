#!/usr/bin/env bash
# Compares tdllc's AMDGPU metadata with LLVM 22's. Usage: tools/compare/amdgpu.sh TDLLC
set -euo pipefail
tdllc=$(realpath "${1:?usage: $0 TDLLC}")
root=$(realpath "$(dirname "$0")/../..")
inputs=$root/tools/compare/amdgpu
cases=$root/backend/tests/amdgpu/cases
shared=$root/../shared

for tool in clang llc llvm-as llvm-mc llvm-objcopy llvm-readelf ld.lld python3; do
  command -v "$tool" >/dev/null || { echo "$tool is not on PATH" >&2; exit 1; }
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

triple=amdgcn-amd-amdhsa
resources=--kernel-resources=sgpr_count=1,vgpr_count=1,private_segment_fixed_size=0
passed=0 runs=0 failures=0

# A subshell keeps `set -e` in force inside the check, which `if` would not.
check() {
  set +e
  (set -e; "$@") >log 2>&1
  local status=$?
  set -e
  runs=$((runs + 1))
  if [ "$status" = 0 ]; then passed=$((passed + 1)); else echo "FAILED: $*"; head -20 log; fi
}

report() {
  echo "$1: $passed of $runs"
  failures=$((failures + runs - passed + (runs == 0))) passed=0 runs=0
}

# The note as llvm-readelf prints it, which sorts the keys.
note() {
  llvm-readelf --notes "$1" >notes.txt
  grep -q amdhsa.version notes.txt
  sed -n '/^ *---$/,$p' notes.txt
}

# The same without what only machine code tells, and with the ELF header's facts.
interface() {
  note "$1" | sed -E 's/^( *)- \./\1-\n\1  ./' |
    grep -Ev '\.([sva]gpr_(spill_)?count|private_segment_fixed_size|uses_dynamic_stack):'
  llvm-readelf --file-header "$1" | grep -E 'ABI|Machine|Flags'
}

# same_as_llc FILE PROCESSOR FEATURES [VERSION]: our object, our text through llvm-mc, and our object from bitcode.
same_as_llc() {
  local target=(-mcpu="$2" -mattr="$3") version=(${4:+--amdhsa-code-object-version="$4"})
  local ours=("$tdllc" --emit=hsa-metadata "${target[@]}" "${version[@]}" "$resources")
  llc -O0 -filetype=obj "${target[@]}" "${version[@]}" "$1" -o llc.o
  "${ours[@]}" -filetype=obj "$1" -o ours.o
  "${ours[@]}" "$1" -o ours.s
  llvm-mc -triple=$triple "${target[@]}" -filetype=obj ours.s -o assembled.o
  interface llc.o >llc.txt
  interface ours.o | diff llc.txt -
  interface assembled.o | diff llc.txt -
  llvm-as "$1" -o input.bc
  "${ours[@]}" input.bc -o - | diff ours.s -
}

# What tdllc shows of llc's linked and stripped code object assembles to the same note.
shows_llcs() {
  llc -O2 -filetype=obj -mcpu=gfx90a "$1" -o llc.o
  ld.lld -shared llc.o -o linked.hsaco
  llvm-objcopy --strip-sections linked.hsaco stripped.hsaco
  note llc.o >llc.txt
  for file in llc.o linked.hsaco stripped.hsaco; do
    { echo .amdgpu_metadata; "$tdllc" --show-metadata "$file"; echo .end_amdgpu_metadata; } |
      llvm-mc -triple=$triple -mcpu=gfx90a -filetype=obj -o again.o
    note again.o | diff llc.txt -
  done
}

# The assembler reads each name as we wrote it. llc is no guide, as it turns some names into numbers.
names_survive() {
  "$tdllc" --emit=hsa-metadata -mcpu=gfx90a "$resources" "$1" -o ours.s
  "$tdllc" --emit=hsa-metadata -mcpu=gfx90a "$resources" "$1" -filetype=obj -o ours.o
  llvm-mc -triple=$triple -mcpu=gfx90a -filetype=obj ours.s -o assembled.o
  for file in ours assembled; do
    "$tdllc" --show-metadata=json $file.o | python3 -m json.tool --sort-keys >$file.json
  done
  diff ours.json assembled.json
}

# Leaves the stream's bytes in ours.bin, once the directives and the object agree.
stream() {
  "$tdllc" --emit=runtime-metadata -mcpu=gfx90a "$1" -o ours.s
  "$tdllc" --emit=runtime-metadata -mcpu=gfx90a "$1" -filetype=obj -o ours.o
  llvm-mc -triple=$triple -mcpu=gfx90a -filetype=obj ours.s -o assembled.o
  for file in ours assembled; do llvm-objcopy --dump-section .AMDGPU.runtime_metadata=$file.bin $file.o; done
  cmp ours.bin assembled.bin
  llvm-readelf --hex-dump=.AMDGPU.runtime_metadata ours.o | grep 0x00000000
  ld.lld -shared ours.o assembled.o -o linked.hsaco
  "$tdllc" --show-metadata ours.o ours.o >twice.yaml
  "$tdllc" --show-metadata linked.hsaco | diff twice.yaml -
}

stream_is() {
  stream "$1"
  [ "$(od -An -v -tx1 ours.bin | tr -d ' \n')" = "$(grep -v '^#' "$2" | tr -d ' \n')" ]
}

example() {
  TDLLC=$tdllc "$root/examples/amdgpu/build.sh" | grep global_buffer
  note fill.hsaco | grep '\.symbol: *fill.kd'
  llvm-readelf --dyn-syms fill.hsaco | grep fill.kd
  # Our note also links, as an object of its own, with a kernel that has none.
  "$tdllc" -mcpu=gfx90a --emit=hsa-metadata "$resources" -filetype=obj "$root/examples/amdgpu/fill.ll" -o note.o
  : >metadata.s
  llvm-mc -triple=$triple -mcpu=gfx90a -filetype=obj "$root/examples/amdgpu/fill.s" -o code.o
  ld.lld -shared code.o note.o -o apart.hsaco
  note apart.hsaco | grep '\.symbol: *fill.kd'
}

for processor in $(llc -mtriple=$triple -mcpu=help </dev/null 2>&1 | awk '/Select the/ && $1 !~ /^generic/ { print $1 }'); do
  check same_as_llc "$cases/opencl.ll" "$processor" ""
done
report "processors"

for version in 4 5 6; do
  for target in gfx803, gfx90a,+xnack,-sramecc gfx1030,+wavefrontsize64,+cumode gfx1250,; do
    for file in "$cases"/{opencl,buffers,group_memory,group_corners}.ll "$inputs/corners.ll"; do
      check same_as_llc "$file" "${target%%,*}" "${target#*,}" $version
    done
  done
done
report "versions and features"

for version in 4 5 6; do
  for processor in gfx90a gfx1100; do
    for level in 0 2; do
      name=$processor-v$version-O$level
      flags=(-S -emit-llvm -nogpulib "-O$level" "-mcode-object-version=$version")
      clang "${flags[@]}" --target=$triple -mcpu=$processor -cl-std=CL2.0 -cl-kernel-arg-info "$inputs/kernels.cl" \
        -o "opencl-$name.ll"
      clang "${flags[@]}" -nogpuinc --offload-arch=$processor --offload-device-only "$inputs/kernels.hip" -o "hip-$name.ll"
      for language in opencl hip; do check same_as_llc "$language-$name.ll" $processor ""; done
    done
  done
done
report "OpenCL and HIP from clang"

for seed in $(seq "${SEEDS:-40}"); do
  python3 "$inputs/generate.py" group-memory "$seed" >"random-$seed.ll"
  check same_as_llc "random-$seed.ll" gfx900 ""
done
report "random uses of group memory"

for file in {opencl,hip}-gfx90a-v?-O2.ll; do check shows_llcs "$file"; done
report "LLVM's objects shown"

check names_survive "$cases/names.ll"
for file in "$cases"/{names,opencl,typed_pointers}.ll opencl-gfx90a-v6-O2.ll; do check stream "$file"; done
check example
report "names, streams and the example"

if [ -d "$shared" ]; then
  check stream_is "$shared/amdgpu/hidden-args.ll" "$shared/amdgpu/hidden-args.hex"
  check python3 "$shared/tools/hsa_metadata.py" --compiler "$tdllc --emit=hsa-metadata" "$shared/llvm-tests/hsa-metadata"
  tail -1 log
  report "../shared"
else
  echo "skipping the reference stream and LLVM's tests, as ../shared is absent"
fi
exit $((failures > 0))
