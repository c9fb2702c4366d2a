#!/usr/bin/env bash
# Builds tdllc with the rules of each walk-through, and checks the new behaviour.
# Usage: [RULES=FILE] tools/walkthroughs.sh [NAME...]     RULES stands in for the walk-throughs' own files
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- $(ls examples/walkthroughs)

# The comments of an input give its flags, and the text that the output must have.
comments() { sed -n "s/^; $1: //p" "examples/walkthroughs/$2/input.ll"; }
# With `--examples` the dependencies have the features that they do under `cargo test`, so its builds are reused.
build() { cargo build --quiet --workspace --bin tdllc --examples; }

# Prints each expected text that the output lacks.
missing() {
  "${CARGO_TARGET_DIR:-target}/debug/tdllc" $(comments flags "$1") "examples/walkthroughs/$1/input.ll" -o - 2>&1 |
    tr -s ' \t' ' ' >"$work/output" || true
  comments expect "$1" | while IFS= read -r text; do grep -qF -- "$text" "$work/output" || echo "$text"; done
}

build
for name; do
  [ -n "$(missing "$name")" ] || { echo "$name: it works without its rules" >&2; exit 1; }
done

for name; do
  TDGEN_TARGETS=${RULES:-$PWD/examples/walkthroughs/$name/rules.td} build
  lacking=$(missing "$name")
  if [ -n "$lacking" ]; then
    printf '%s: the output lacks\n%s\nIt is\n%s\n' "$name" "$lacking" "$(cat "$work/output")" >&2
    exit 1
  fi
  echo "$name: ok"
done

# Leave the usual compiler in the target folder.
build
