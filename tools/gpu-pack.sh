#!/usr/bin/env bash
# Packs every check that needs a GPU into a folder. Its run.sh needs only Linux, an sm_90 device and the driver.
set -euo pipefail
usage() {
  cat <<'END'
Usage: tools/gpu-pack.sh [--bin FOLDER] [--suites FOLDER] [--small] PACK

  --bin     Use the tdllc, testkit and bench there, and build nothing
  --suites  Has the type matrix, the cases and the corpora (default: ../shared). Without it, the pack has random
            programs and the repository's own kernels
  --small   Take a sample of each part, to test the packing itself
END
}

root=$(realpath "$(dirname "$0")/..")
bin='' suites=$root/../shared pack='' programs=2000 types='' files=''
while (($#)); do
  case $1 in
    --bin) bin=$(realpath "${2:?needs a folder}"); shift ;;
    --suites) suites=${2:?needs a folder}; shift ;;
    --small) programs=50 types='^(i33|v2f16)_' files='histogram\.|cuda-saxpy|numba-fast-matmul' ;;
    -h | --help) usage; exit ;;
    -*) usage >&2; exit 2 ;;
    *) pack=$1 ;;
  esac
  shift
done
[ -n "$pack" ] || { usage >&2; exit 2; }
[ ! -e "$pack" ] || { echo "gpu-pack.sh: $pack exists already" >&2; exit 1; }

if [ -z "$bin" ]; then
  (cd "$root" && cargo build --release)
  bin=$root/target/release
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$pack"
checks=$(realpath "$pack")/checks tdllc=$(printf %q "$bin/tdllc")
add() { "$bin/testkit" pack "$checks" "$@" | tee -a "$pack/left-out.txt"; }
add_kernels() { add corpus --compiler "$tdllc" --attempts 20 --only "$files" "$@"; }

add random --compiler "$tdllc -mcpu=sm_90" --count $programs
"$bin/bench" inputs "$scratch/own"
add_kernels "$scratch/own"
if [ -d "$suites/tools" ]; then
  # The suite checks each output as it is recorded.
  "$suites/tools/type_matrix.py" --compiler "$tdllc -mcpu=sm_90" --only "$types" \
    --runner "$(printf '%q ' "$bin/testkit" pack "$checks" jobs)"
  for folder in founding cases faults newer-ir; do
    add cases --compiler "$tdllc" "$suites/$folder"
    [ -z "$files" ] || break
  done
  add_kernels "$suites/corpus"
  add_kernels --reference "$(printf %q "$suites/tools/opt-llc")" "$suites/unoptimized"
fi

cp "$bin/testkit" "$pack/"
cp "$root/tools/gpu-pack-run.sh" "$pack/run.sh"
kibibytes=$(du -sk --apparent-size "$pack" | cut -f1)
echo "$pack has $(find "$checks" -type f | wc -l) modules in $kibibytes KiB"
((kibibytes < 30 * 1024)) || { echo "gpu-pack.sh: that is over 30 MiB" >&2; exit 1; }
