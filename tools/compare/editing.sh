#!/usr/bin/env bash
# Tries the language server in Neovim, and the page of `tdgen coverage` in Chromium.
# Usage: tools/compare/editing.sh FOLDER_OF_TDGEN
set -euo pipefail
PATH=$(realpath "$1"):$PATH
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

XDG_CACHE_HOME=$scratch timeout 120 nvim --headless --clean -n -c 'luafile tools/compare/editor.lua'

tdgen coverage targets/nvptx/nvptx.td --types i128,f32,ptr,v4i32 --html "$scratch/page.html"
echo "<script>$(cat tools/compare/coverage-page.js)</script>" >>"$scratch/page.html"
# Chromium has no sandbox for root, as whom CI runs. The page is our own, and no host name resolves.
timeout 120 chromium --headless --no-sandbox --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
  --user-data-dir="$scratch/browser" --virtual-time-budget=10000 --dump-dom "file://$scratch/page.html" >"$scratch/after.html" 2>/dev/null
title=$(sed -n 's:.*<title>\(.*\)</title>.*:\1:p' "$scratch/after.html")
echo "Chromium: $title"
[ "$title" = "The page works" ]
