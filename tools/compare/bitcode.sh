#!/bin/bash
# Checks bitcode, libdevice, libclc and clang's output against LLVM 22 and ptxas.
#
# Usage: tools/compare/bitcode.sh FOLDER [PART...]
# FOLDER holds tdllc and ptxrun. The parts are: forms, fixtures, libdevice, libclc, clang (default: all).
set -Eeuo pipefail

fail() { echo "bitcode.sh: $*" >&2; exit 1; }
trap 'fail "line $LINENO failed: $BASH_COMMAND"' ERR

[ $# -ge 1 ] || fail "name the folder that holds tdllc and ptxrun"
PATH=$(realpath "$1"):$PATH
shift
root=$(realpath "$(dirname "$0")/../..")
libclc=${LIBCLC:-/usr/lib/clc/nvptx64--nvidiacl.bc}
for tool in tdllc ptxrun llvm-as llvm-dis llvm-link llc clang ptxas python3; do
  command -v $tool >/dev/null || fail "$tool is missing"
done
[ -f "${LIBDEVICE:-}" ] || fail "set LIBDEVICE to libdevice.10.bc"
[ -f "$libclc" ] || fail "$libclc is missing; install libclc, or set LIBCLC"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

same_ptx() {
  tdllc "${@:3}" "$1" -o first.ptx
  tdllc "${@:3}" "$2" -o second.ptx
  cmp -s first.ptx second.ptx || fail "$1 and $2 give different PTX"
}

# Text and bitcode give the same PTX.
forms() {
  local shared=$root/../shared count=0 file flags
  llvm-dis "$LIBDEVICE" -o libdevice.ll
  llvm-as libdevice.ll -o libdevice.bc
  same_ptx libdevice.ll libdevice.bc -mcpu=sm_80
  if [ ! -d "$shared" ]; then
    echo "forms: skipped the corpus and LLVM's tests, as $shared is absent"
    return
  fi
  while IFS=$'\t' read -r file flags; do
    llvm-as "$shared/corpus/$file" -o input.bc
    same_ptx "$shared/corpus/$file" input.bc $flags
    count=$((count + 1))
  done <"$shared/corpus/runs.tsv"
  # llvm-as fills in the alignments that these leave out, so the text is that of llvm-dis.
  while IFS=$'\t' read -r file flags; do
    llvm-as "$shared/llvm-tests/nvptx/$file" -o "$file.bc" 2>/dev/null || continue
    llvm-dis "$file.bc" -o "$file"
    tdllc $flags "$file" -filetype=null 2>/dev/null || continue
    same_ptx "$file" "$file.bc" $flags
    count=$((count + 1))
  done < <(sort -u -k1,1 "$shared/llvm-tests/nvptx/runs.tsv")
  echo "forms: $count files give the same PTX as text and as bitcode"
}

# The bitcode that the plain tests read still matches its source.
fixtures() {
  local folder=$root/backend/tests/bitcode
  llvm-as "$folder/current.ll" -o current.bc
  same_ptx current.bc "$folder/current.bc" -mcpu=sm_90
  llvm-as "$folder/variables.ll" -o variables.bc
  same_ptx variables.bc "$folder/variables.bc" -mcpu=sm_90 -O0
  (cd "$folder" && llvm-as refused.ll -o - | llvm-dis | diff - <(llvm-dis <refused.bc)) || fail "refused.bc is stale"
  echo "fixtures: up to date"
}

# A kernel for each scalar function whose name matches a pattern, and jobs that run them.
write_library_calls() {
  python3 - "$@" <<'PYTHON'
import random, re, struct, sys

pattern, flushes = sys.argv[1:]
library, kernels, jobs = open("library.ll").read(), open("calls.ll", "w"), open("jobs", "w")
random.seed(1)
EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 1e-40, 1e10, -3e30, float("inf"), float("-inf")]

def argument(function, type):
    if type in ("float", "double"):
        number = random.choice([random.choice(EDGES), random.uniform(-1, 1), random.uniform(0, 10), random.gauss(0, 100)])
        return struct.pack("f4x" if type == "float" else "d", number)
    is_count = re.fullmatch("__nv_([jy]n|r?norm)f?", function)
    return struct.pack("Q", random.getrandbits(2 if is_count else random.choice([4, 64])))

print('target triple = "nvptx64-nvidia-cuda"\n!llvm.module.flags = !{!0}', file=kernels)
print(f'!0 = !{{i32 4, !"nvvm-reflect-ftz", i32 {flushes}}}', file=kernels)
for result, function, parameters in re.findall(rf"^define .*?(\w+) @({pattern})\((.*)\)", library, re.M):
    types = [parameter.split()[0] for parameter in parameters.split(", ") if parameter]
    print(f"declare {result} @{function}({', '.join(types)})", file=kernels)
    print(f"define ptx_kernel void @call{function}(ptr %in, ptr %out) {{", file=kernels)
    for n, type in enumerate(types):
        if type == "ptr":
            print(f"  %x{n} = getelementptr i64, ptr %out, i32 {n + 1}", file=kernels)
        else:
            print(f"  %p{n} = getelementptr i64, ptr %in, i32 {n}\n  %x{n} = load {type}, ptr %p{n}", file=kernels)
    call = f"call {result} @{function}({', '.join(f'{type} %x{n}' for n, type in enumerate(types))})"
    print(f"  {call}" if result == "void" else f"  %r = {call}\n  store {result} %r, ptr %out", file=kernels)
    print("  ret void\n}", file=kernels)
    for _ in range(40):
        print(f"call{function}", b"".join(argument(function, type) for type in types).hex() or "-", 48, file=jobs)
PYTHON
}

# Usage: same_bits LIBRARY PATTERN FLUSHES. Each function computes the bits that it does after llvm-link and llc.
same_bits() {
  llvm-dis "$1" -o library.ll
  write_library_calls "$2" "$3"
  tdllc -mcpu=sm_80 calls.ll --library "$1" --libdevice "$LIBDEVICE" -o ours.ptx
  ptxas -arch=sm_80 -O0 ours.ptx -o ours.cubin
  llvm-link --suppress-warnings --only-needed --internalize calls.ll "$1" "$LIBDEVICE" |
    llc -mcpu=sm_80 -nvvm-reflect-add=__CUDA_PREC_SQRT=1 -o theirs.ptx
  for side in ours theirs; do
    # A NaN that is folded has other bits than one that is computed.
    { ptxrun $side.ptx <jobs || true; } | sed 's/^000000000000f8ff/ffffffffffffff7f/' | paste jobs - >$side.out
  done
  [ -s jobs ] && ! grep -m3 -E 'error:|\s$' ours.out || fail "some calls of $1 do not run"
  diff ours.out theirs.out >differences || fail "$1 computes other bits than with llc: $(head differences)"
  echo "${1##*/}: $(wc -l <jobs) calls of $(grep -c ^declare calls.ll) functions agree with llc, flushing $3"
}

libdevice() {
  for flushes in 0 1; do same_bits "$LIBDEVICE" '__nv_\w+' $flushes; done
}

libclc() {
  # Functions of 32-bit and 64-bit scalars. llc cannot compile the approximate ones.
  same_bits "$libclc" '_Z\d+(?!native_|half_|get_|\w*(?:barrier|fence))[a-z][a-z_0-9]*?[fdijlm]+' 0
  tdllc -mcpu=sm_80 "$libclc" --libdevice "$LIBDEVICE" -o libclc.ptx
  ptxas -arch=sm_80 -O0 -c libclc.ptx -o libclc.o
  echo "libclc: $(grep -c '^{' libclc.ptx) functions assemble"
}

# The examples compile at each level, from text and bitcode alike, and need nothing more to be linked.
clang() {
  local examples=$root/examples/front-ends level source
  for level in -O0 "-O0 -g" -O2 "-O2 -g"; do
    for source in \
      "-x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib $examples/wave.cu" \
      "-cl-std=CL1.2 --target=nvptx64--nvidiacl -march=sm_80 $examples/wave.cl"; do
      command clang -Wno-unknown-cuda-version $level $source -emit-llvm -S -o wave.ll
      command clang -Wno-unknown-cuda-version $level $source -emit-llvm -c -o wave.bc
      same_ptx wave.ll wave.bc -mcpu=sm_80 --library "$libclc" --libdevice "$LIBDEVICE"
      ptxas -arch=sm_80 first.ptx -o wave.cubin
      [[ $level != *-g ]] || grep -q '\.loc' first.ptx || fail "the lines of $source are lost"
    done
  done
  echo "clang: CUDA and OpenCL assemble at -O0 and -O2, with and without -g"
}

for part in ${@:-forms fixtures libdevice libclc clang}; do
  [[ $part =~ ^(forms|fixtures|libdevice|libclc|clang)$ ]] || fail "there is no part $part"
  $part
done
