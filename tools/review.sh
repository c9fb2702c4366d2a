#!/usr/bin/env bash
# Compares the snapshots of tables and examples with targets/ as it is now, and leaves each change for
# `cargo insta review`. Its tests read the files as they run, so they are built only when Rust code has changed.
set -euo pipefail
cd "$(dirname "$0")/.."

built=${CARGO_TARGET_DIR:-target}/review
if [ ! -d "$built" ] || [ -n "$(find backend tdgen Cargo.lock -type f -newer "$built" -print -quit)" ]; then
  listing=$(cargo test --workspace --no-run --test target --test metadata --test compiler --message-format=json-render-diagnostics)
  rm -rf "$built" && mkdir "$built"
  for test in target metadata compiler; do
    cp "$(grep -o "\"[^\"]*/deps/$test-[0-9a-f]*\"" <<<"$listing" | tail -n 1 | tr -d '"')" "$built/$test"
  done
fi

export INSTA_WORKSPACE_ROOT=$PWD REVIEWED_RULES=targets/nvptx/nvptx.td
"$built/compiler" --quiet the_ptx_is_as_reviewed &
status=0
"$built/target" --quiet tables::pages_of || status=1
"$built/metadata" --quiet --exact tables || status=1
wait $! || status=1
exit $status
