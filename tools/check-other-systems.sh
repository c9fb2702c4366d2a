#!/usr/bin/env bash
# Runs `cargo check` on the commands and libraries for Windows, macOS and Arm Linux. Nothing is linked, so it needs only
# their standard libraries, from micromamba or rustup, and what tools/install-reference-tools.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."
systems=(x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu)
# conda-forge has all three for this version.
version=1.94.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tdgen-other-systems

if command -v micromamba >/dev/null; then
  packages=(rust "rust-std-$(rustc --print host-tuple)" "${systems[@]/#/rust-std-}")
  [ -x "$cache/rust-$version/bin/rustc" ] || micromamba create --quiet --yes --prefix "$cache/rust-$version" \
    --channel conda-forge --no-deps "${packages[@]/%/=$version}"
  PATH=$cache/rust-$version/bin:$PATH
else
  rustup target add "${systems[@]}"
fi
# The stacker crate has a little assembly and C.
export TARGET_CC=clang TARGET_AR=llvm-ar AR_x86_64_pc_windows_msvc=llvm-lib
export CFLAGS_x86_64_pc_windows_msvc='--target=x86_64-w64-mingw32 -isystem /usr/share/mingw-w64/include'
CARGO_PROFILE_DEV_BUILD_OVERRIDE_OPT_LEVEL=0 RUSTFLAGS=-Dwarnings cargo check --locked --target-dir "$cache/target" \
  --package=tdgen{,-backend,-c,-nvvm,-python} --features tdgen-python/extension "${systems[@]/#/--target=}"
