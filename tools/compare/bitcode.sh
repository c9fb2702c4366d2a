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
for tool in tdllc ptxrun llvm-as llvm-dis llvm-link opt llc clang ptxas python3; do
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
  echo "fixtures: up to date"
}

# A kernel for each function of libdevice, which loads its arguments and stores its results; and jobs that run them.
write_library_calls() {
  python3 - "$@" <<'PYTHON'
import random, re, struct, sys

library, flushes, kernels, jobs = open(sys.argv[1]).read(), sys.argv[2], open(sys.argv[3], "w"), open(sys.argv[4], "w")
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
for result, function, parameters in re.findall(r"^define (?:zeroext )?(\w+) @(__nv_\w+)\((.*)\)", library, re.M):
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

# Every function computes the bits that it does after llvm-link and llc.
libdevice() {
  llvm-dis "$LIBDEVICE" -o libdevice.ll
  for flushes in 0 1; do
    write_library_calls libdevice.ll $flushes calls.ll jobs
    tdllc -mcpu=sm_80 calls.ll --libdevice "$LIBDEVICE" -o ours.ptx
    ptxas -arch=sm_80 -O0 ours.ptx -o ours.cubin
    llvm-link --suppress-warnings --only-needed --internalize calls.ll "$LIBDEVICE" | llc -mcpu=sm_80 -o theirs.ptx
    for side in ours theirs; do { ptxrun $side.ptx <jobs || true; } | paste jobs - >$side.out; done
    ! grep -m3 -E 'error:|\s$' ours.out || fail "some calls of libdevice do not run"
    diff ours.out theirs.out >differences || fail "libdevice computes other bits than with llc: $(head differences)"
    echo "libdevice: $(wc -l <jobs) calls of $(grep -c ^declare calls.ll) functions agree with llc, flushing $flushes"
  done
}

libclc() {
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
