#!/usr/bin/env bash
# `tdgen migrate` carries the target files of each release. This checks that they are those of the history, that a copy of
# each migrates to the bare include, that a build on such a copy names the command, and that a copy with the patches of
# its release's walk-throughs migrates to a file that still does what they did.
# Usage: tools/check-released-targets.sh [--write]     --write makes the archive anew, as a new release needs
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/step.sh
# Each is a name and its commit.
releases=(0.1.0=c892a8a 3b02b2f=3b02b2f)
archive=$PWD/tdgen/src/migrate/releases.tar.xz

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir "$work"/{history,carried}
for release in "${releases[@]}"; do
  git archive --prefix="${release%=*}/" "${release#*=}:targets" '*.td' '*.ll' | tar -x -C "$work/history"
done
if [ "${1:-}" = --write ]; then
  (cd "$work/history" && find -- * -type f | LC_ALL=C sort |
    tar -c -T - --format=ustar --owner=0 --group=0 --numeric-owner --mode=644 --mtime=@0 | xz -9e --check=crc32 >"$archive")
  exit
fi
tar -xJf "$archive" -C "$work/carried"
step diff -r "$work"/{history,carried}

migrates_to_the_include() {
  [ "$(cargo run --quiet --package tdgen -- migrate "$1" 2>&1)" = 'include "nvptx/nvptx.td"' ]
}

build_names_the_command() {
  ! TDGEN_TARGETS=$1 cargo check --quiet --package tdgen-backend 2>"$work/errors" &&
    grep -F "tdgen migrate $1 -o FILE" "$work/errors"
}

for copy in "$work"/history/*; do
  step migrates_to_the_include "$copy"
done
step build_names_the_command "$copy"

newest=${releases[-1]#*=}
for patch in $(git ls-tree -r --name-only "$newest" examples/walkthroughs | grep '\.patch$'); do
  git show "$newest:$patch" | patch --quiet --no-backup-if-mismatch -p2 -d "$copy"
done
step cargo run --quiet --package tdgen -- migrate "$copy" -o "$work/rules.td"
step env RULES="$work/rules.td" tools/walkthroughs.sh amdgpu-key instruction intrinsic type
