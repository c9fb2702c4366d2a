#!/usr/bin/env bash
# Installs the project in each way that a user would, outside the checkout, and compiles a kernel with each.
# It needs Linux, git, a C and a C++ compiler, and Python 3.10 with venv. Tools and builds are kept in a cache folder.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tdgen-packages
work=$cache/work
source=$work/source
kernel=$source/examples/saxpy.ll
export CARGO_TARGET_DIR=$cache/target CARGO_INCREMENTAL=0 PYTHONDONTWRITEBYTECODE=1
# Only the time to build matters here.
export CARGO_PROFILE_DEV_{,BUILD_OVERRIDE_}{OPT_LEVEL,DEBUG}=0

step() { printf '\n-- %s (at %s s)\n' "$1" $SECONDS && "$1"; }
fail() { echo "check-packages.sh: $*" >&2 && exit 1; }

# Runs a command that must print PTX for a kernel of the given name.
gives_kernel() {
  "${@:2}" >"$work/kernel.ptx"
  grep -q "\.entry $1(" "$work/kernel.ptx" || fail "$2 printed no kernel $1"
}

# Runs a command that must print just what the installed tdllc does.
agrees() { "$@" | cmp - "$work/saxpy.ptx"; }

# Copies an example, and gives it another source for the compiler.
copy_example() {
  cp -r "$source/examples/$1" "$work"
  cp "$source/Cargo.lock" "$work/$1"
  sed -i "s|path = \"../../backend\"|$2|" "$work/$1/Cargo.toml"
  grep -qF "$2" "$work/$1/Cargo.toml" || fail "$1 still depends on the checkout"
  cd "$work/$1"
}

install_tools() {
  cargo install --quiet --debug --locked --root "$cache" cbindgen@0.29.4
  [ -x "$cache/python/bin/pip" ] || python3 -m venv "$cache/python"
  "$cache/python/bin/pip" install --quiet --disable-pip-version-check 'maturin>=1.9.4,<2' mypy
}

# The tracked files as they are now, in a repository of their own.
make_repository() {
  rm -rf "$work" && mkdir -p "$source" && cd "$source"
  git -C "$checkout" ls-files -z | tar -C "$checkout" --null -T - -c | tar -x
  git init --quiet && git add --force .
  git -c user.name=check -c user.email= -c commit.gpgsign=false commit --quiet --message=check
  # Keep only the dependencies' builds: `cargo install --git` would take ours from an earlier revision as fresh.
  cargo clean --quiet --package=tdgen{,-rules,-targets,-backend,-c,-python}
}

install_from_git() {
  cd "$work"
  cargo install --quiet --debug --locked --root installed --git "file://$source" tdgen-backend tdgen
  gives_kernel saxpy installed/bin/tdllc -mcpu=sm_80 "$kernel" -o -
  mv kernel.ptx saxpy.ptx
  [[ $(installed/bin/tdgen <<<'def A { int x = !mul(6, 7); }') == *'int x = 42;'* ]] || fail "tdgen does not evaluate"
}

depend_on_git() {
  copy_example kernel-at-run-time "git = \"file://$source\""
  # With a GPU it would print results instead, and this check needs none.
  gives_kernel power env CUDA_VISIBLE_DEVICES= cargo run --quiet
}

depend_on_packaged_crates() {
  cd "$source"
  local crates=(tdgen-rules tdgen tdgen-targets tdgen-backend) crate field version
  version=$(cargo pkgid --package tdgen) && version=${version##*[#@]}
  rustfmt --check --edition 2024 examples/kernel-at-build-time/{build,src/main}.rs
  cargo package --quiet --no-verify "${crates[@]/#/--package=}"
  copy_example kernel-at-build-time "version = \"$version\""
  echo '[patch.crates-io]' >>Cargo.toml
  for crate in "${crates[@]}"; do
    # Archives have a fixed date, which would hide a change from Cargo.
    tar -xmf "$CARGO_TARGET_DIR/package/$crate-$version.crate" -C "$work"
    cmp "$work/$crate-$version/LICENSE" "$source/LICENSE"
    for field in license description rust-version; do
      grep -q "^$field = \"." "$work/$crate-$version/Cargo.toml" || fail "$crate has no $field"
    done
    echo "$crate = { path = \"../$crate-$version\" }" >>Cargo.toml
  done
  gives_kernel scale cargo run --quiet
  cargo clippy --quiet -- -D warnings
}

install_wheel() {
  cd "$source/backend/python"
  "$cache/python/bin/maturin" build --quiet --locked --profile dev --out "$work/wheels"
  cd "$work"
  python3 -m venv --without-pip environment
  local python=$work/environment/bin/python tools=$cache/python/bin
  "$tools/pip" --python "$python" install --quiet --disable-pip-version-check --no-index wheels/tdgen-*-abi3-*.whl
  agrees environment/bin/tdllc -mcpu=sm_80 "$kernel" -o -
  agrees "$python" "$source/examples/python/compile_many.py" sm_80 "$kernel"
  "$python" -m unittest discover --quiet "$source/backend/python/tests"
  "$tools/mypy" --strict --python-executable "$python" "$source"/{examples/python,backend/python/tests}
  PYTHONPATH=$(echo environment/lib/python3*/site-packages) "$tools/python" -m mypy.stubtest tdgen
}

link_from_c() {
  cd "$source"
  cargo build --quiet --locked --package tdgen-c
  "$cache/bin/cbindgen" --quiet --config backend/c/cbindgen.toml backend/c/src/lib.rs --output "$work/tdllc.h"
  cd "$work"
  local built=$CARGO_TARGET_DIR/debug flags=(-Wall -Wextra -pedantic -Werror -I. "$source/examples/c/compile.c")
  cc -std=c99 "${flags[@]}" -L"$built" -ltdllc -Wl,-rpath,"$built" -o shared
  cc -std=c99 "${flags[@]}" "$built/libtdllc.a" -lpthread -ldl -lm -o static
  c++ -x c++ "${flags[@]}" -L"$built" -ltdllc -Wl,-rpath,"$built" -o shared++
  for program in shared static shared++; do agrees "./$program" "$kernel" -mcpu=sm_80; done
  echo nonsense >wrong.ll
  ./shared wrong.ll 2>errors && fail "the C example took a wrong input"
  grep -q '^wrong.ll:1:1: error: ' errors || fail "the C example did not report a wrong input"
}

step install_tools
step make_repository
step install_from_git
step depend_on_git
step depend_on_packaged_crates
step install_wheel
step link_from_c
echo "Every package compiles a kernel ($SECONDS s)."
