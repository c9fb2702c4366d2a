#!/usr/bin/env bash
# Installs what tools/compare.sh and the linters need, on Debian 12, as root. It prints the settings that find them:
#
#     eval "$(tools/install-reference-tools.sh)"
set -euo pipefail
packages=(llvm-22 llvm-22-dev clang-22 lld-22 libclc-22 libmlir-22-dev mingw-w64-common python3-venv python3-dev time)
packages+=(mlir-22-tools neovim chromium)
wheels=(pyyaml types-pyyaml ruff mypy pytest 'nvidia-cuda-nvcc==13.*' 'nvidia-cuda-nvdisasm==13.*' 'nvidia-nvvm==13.*' nvidia-cuda-nvcc-cu11)
# The list of rules that are not fully proved depends on the version.
wheels+=(z3-solver==5.4.0.0)
environment=${XDG_CACHE_HOME:-$HOME/.cache}/tdgen-tools

if [ "$(cat "$environment/contents" 2>/dev/null)" != "${packages[*]} ${wheels[*]}" ]; then
  exec 3>&1 >&2
  apt-get update -qq
  apt-get install -qq -y --no-install-recommends "${packages[@]}"
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet "${wheels[@]}"
  echo "${packages[*]} ${wheels[*]}" >"$environment/contents"
  exec >&3
fi

nvidia=$("$environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/nvidia
# Newer versions of ptxas refuse 32-bit PTX and old processors.
ln -sf "$nvidia/cuda_nvcc/bin/ptxas" "$environment/bin/ptxas-11"
printf 'export PATH=%q:"$PATH"\n' "$environment/bin:$nvidia/cu13/bin:/usr/lib/llvm-22/bin"
printf 'export LIBDEVICE=%q PYTHONDONTWRITEBYTECODE=1\n' "$nvidia/cu13/nvvm/libdevice/libdevice.10.bc"
