#!/usr/bin/env bash
# Builds target/wheels/tdgen-*.whl, which installs without Rust on any Linux of this architecture with glibc 2.17 or
# later. It needs Rust, and Python 3.10 with venv. Zig is the linker, as it can link for an older glibc than this one.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/wheel-build/tools

python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check 'maturin[zig]>=1.9.4,<2'
rm -f target/wheels/tdgen-*.whl
PATH=$tools/bin:$PATH maturin build --quiet --profile wheel --locked --strip --zig --compatibility manylinux2014 \
  --manifest-path backend/python/Cargo.toml --target-dir target/wheel-build --out target/wheels
