#!/usr/bin/env bash
# Users keep their own copies of targets/. This builds the back end on the copy of each release, and runs random programs.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/step.sh
releases=(c892a8a) # 0.1.0

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
for release in "${releases[@]}"; do
  git archive --prefix="$release/" "$release" targets | tar -x -C "$folder"
  step env TDGEN_TARGETS="$folder/$release/targets" cargo test --workspace --test matrix random_programs
done
