#!/usr/bin/env bash
# Installs the project in each way that a user would, outside the checkout and with the oldest Rust that it declares,
# and compiles a kernel with each. It needs Linux, git, a C and a C++ compiler, Python 3.10 with venv, and micromamba
# or rustup. Tools and builds are kept in a cache folder.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
. "$checkout/tools/step.sh"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tdgen-packages
work=$cache/work
source=$work/source
kernel=$source/examples/saxpy.ll
export CARGO_TARGET_DIR=$cache/target CARGO_INSTALL_ROOT=$cache PYTHONDONTWRITEBYTECODE=1
# Only the time to build matters here. All builds are release builds, as the guide's are, to share their dependencies.
export CARGO_PROFILE_RELEASE_{{,BUILD_OVERRIDE_}{OPT_LEVEL=0,CODEGEN_UNITS=16},LTO=off}
usual_path=$PATH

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

use_oldest_rust() {
  local version rust
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$checkout/Cargo.toml")
  if command -v micromamba >/dev/null; then
    rust=$cache/rust-$version
    # Its other dependencies are a C compiler and its libraries, which the machine has.
    [ -x "$rust/bin/rustc" ] || micromamba create --quiet --yes --prefix "$rust" --channel conda-forge --no-deps \
      {rust,"rust-std-$(rustc --print host-tuple)"}="$version"
  else
    rustup toolchain install "$version" --profile minimal --component clippy
    rust=$(rustc "+$version" --print sysroot)
  fi
  PATH=$rust/bin:$cache/bin:$PATH
  [[ $(rustc --version) == "rustc $version."* ]] || fail "rustc is not of version $version"
}

# The tracked files as they are now, in a repository of their own.
make_repository() {
  rm -rf "$work" && mkdir -p "$source" "$CARGO_TARGET_DIR" && cd "$source"
  git -C "$checkout" ls-files -z | tar -C "$checkout" --null -T - -c | tar -x
  git init --quiet && git add --force .
  git -c user.name=check -c user.email= -c commit.gpgsign=false commit --quiet --message=check
  ln -s "$CARGO_TARGET_DIR" target
  # Keep only the dependencies' builds: Cargo would take ours from an earlier revision as fresh.
  cargo clean --quiet --release --package=tdgen{,-files,-rules,-targets,-backend,-c,-python}
  rm -rf target/{python,compile,release/tdllc.h}
}

follow_the_guide() {
  tools/check-docs.py docs/libraries.md
  gives_kernel saxpy "$cache/bin/tdllc" -mcpu=sm_80 "$kernel" -o -
  mv "$work"/{kernel,saxpy}.ptx
}

check_the_c_library() {
  local built=$source/target/release
  local flags=(-Wall -Wextra -pedantic -Werror -I"$built" "$source/examples/c/compile.c")
  cd "$work"
  cc -std=c99 "${flags[@]}" -L"$built" -ltdllc -Wl,-rpath,"$built" -o shared
  c++ -x c++ "${flags[@]}" -L"$built" -ltdllc -Wl,-rpath,"$built" -o shared++
  for program in ./shared ./shared++ "$source/target/compile"; do agrees "$program" "$kernel" -mcpu=sm_80; done
  echo nonsense >wrong.ll
  ./shared wrong.ll 2>errors && fail "the C example took a wrong input"
  grep -q '^wrong.ll:1:1: error: ' errors || fail "the C example did not report a wrong input"
}

check_the_wheel() {
  local environment=$source/target/python
  local python=$environment/bin/python
  cd "$work"
  grep '^Tag: cp310-abi3-' "$environment"/lib/*/site-packages/tdgen-*.dist-info/WHEEL
  agrees "$environment/bin/tdllc" -mcpu=sm_80 "$kernel" -o -
  agrees "$python" "$source/examples/python/compile_many.py" sm_80 "$kernel"
  "$python" -m unittest discover --quiet "$source/backend/python/tests"
  "$python" -m pip install --quiet --disable-pip-version-check mypy
  "$python" -m mypy --strict "$source"/{examples/python,backend/python/tests/test_tdgen.py}
  "$python" -m mypy.stubtest tdgen._native
}

# What no package holds: the tests and the development crates.
check_the_workspace() {
  cd "$source"
  cargo check --quiet --release --locked --workspace --all-targets
}

# Cargo reuses what the guide built from the same files. The next step compiles them from git.
install_from_git() {
  cd "$work"
  cargo install --quiet --locked --root installed --git "file://$source" tdgen-backend tdgen
  agrees installed/bin/tdllc -mcpu=sm_80 "$kernel" -o -
  [[ $(installed/bin/tdgen <<<'def A { int x = !mul(6, 7); }') == *'int x = 42;'* ]] || fail "tdgen does not evaluate"
}

depend_on_git() {
  copy_example kernel-at-run-time "git = \"file://$source\""
  # With a GPU it would print results instead, and this check needs none.
  gives_kernel power env CUDA_VISIBLE_DEVICES= cargo run --quiet --release
}

depend_on_packaged_crates() {
  cd "$source"
  local crates=(tdgen-files tdgen-rules tdgen-targets tdgen tdgen-backend) crate field version
  version=$(cargo pkgid --package tdgen) && version=${version##*[#@]}
  PATH=$usual_path rustfmt --check --edition 2024 examples/kernel-at-build-time/{build,src/main}.rs
  # Cargo packages crates that depend on each other only from 1.90 on.
  PATH=$usual_path cargo package --quiet --no-verify "${crates[@]/#/--package=}"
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
  gives_kernel scale cargo run --quiet --release
  cargo-clippy clippy --quiet --release -- -D warnings
}

step use_oldest_rust
step make_repository
step follow_the_guide
step check_the_c_library
step check_the_wheel
step check_the_workspace
step install_from_git
step depend_on_git
step depend_on_packaged_crates
echo "Every package compiles a kernel ($SECONDS s)."
