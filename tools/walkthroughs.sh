#!/usr/bin/env bash
# Compiles the input of each walk-through with its rules, and checks the new behaviour.
# Usage: [RULES=FILE] tools/walkthroughs.sh [--build] [NAME...]
# RULES stands in for the walk-throughs' own files. With --build, they are built into the compiler, not loaded by it.
set -euo pipefail
cd "$(dirname "$0")/.."

builds=
[ "${1-}" != --build ] || { builds=yes && shift; }
[ $# -gt 0 ] || set -- $(ls examples/walkthroughs)

# The comments of an input give its flags, and the text that the output must have.
comments() { sed -n "s/^; $1: //p" "examples/walkthroughs/$2/input.ll"; }
# With `--examples` the dependencies have the features that they do under `cargo test`, so its builds are reused.
build() { cargo build --quiet --workspace --bin tdllc --examples; }
compile() {
  "${CARGO_TARGET_DIR:-target}/debug/tdllc" $(comments flags "$1") "${@:2}" "examples/walkthroughs/$1/input.ll" -o - 2>&1 || true
}
# Prints each expected text that an output lacks.
missing() {
  comments expect "$1" | while IFS= read -r text; do tr -s ' \t' ' ' <<<"$2" | grep -F -- "$text" >/dev/null || echo "$text"; done
}

for name; do
  build
  [ -n "$(missing "$name" "$(compile "$name")")" ] || { echo "$name: it works without its rules" >&2; exit 1; }
  rules=${RULES:-$PWD/examples/walkthroughs/$name/rules.td}
  output=$(compile "$name" --rules "$rules")
  if [ -n "$(missing "$name" "$output")" ]; then
    printf '%s: the output lacks\n%s\nIt is\n%s\n' "$name" "$(missing "$name" "$output")" "$output" >&2
    exit 1
  fi
  if [ -n "$builds" ]; then
    TDGEN_TARGETS=$rules build
    diff <(echo "$output") <(compile "$name")
  fi
  echo "$name: ok"
done

# Leave the usual compiler in the target folder.
build
