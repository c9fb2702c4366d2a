"""Makes numba-cuda compile through tdgen, in place of NVIDIA's libNVVM.

numba-cuda has no hook for that, so this replaces a few of its private names. They are those of version 0.30.
"""

import functools
import re
import sys
from importlib import import_module
from typing import Any

from .. import _native
from .._identity import build_identity

__all__ = ["install"]

_EXTERNAL_FUNCTION = re.compile(r"\.extern \.func\s+(?:\([^)]*\)\s*)?([\w$]+)")


@functools.cache
def install() -> None:
    """From now on, `@cuda.jit` and `cuda.compile` use tdgen, with link-time optimization off.

    NVIDIA's libNVVM is never loaded, if nothing was compiled before. Calling this again does nothing.
    """
    try:
        nvvm: Any = import_module("numba.cuda.cudadrv.nvvm")
        paths: Any = import_module("numba.cuda.cuda_paths")
        codegen = import_module("numba.cuda.codegen")
        library, generator = codegen.CUDACodeLibrary, codegen.JITCUDACodegen
        create, link_all, magic_tuple = library.__init__, library._link_all, generator.magic_tuple
        for module, name in (nvvm, "_nvvm"), (paths, "_get_nvvm_path"):
            getattr(module, name)
    except (ImportError, AttributeError) as error:
        raise ImportError(f"tdgen.numba needs numba-cuda 0.30, without its simulator: {error}") from error

    from . import _binding, _c_abi

    def create_without_lto(self: Any, *arguments: Any, **options: Any) -> None:
        create(self, *arguments, **options)
        self._lto = False

    def link_what_is_called(self: Any, linker: Any, cc: Any, *arguments: Any, **options: Any) -> None:
        # Compiling the float16 shims from C++ takes longer than all the rest, and most are defined in the PTX now.
        shims = sys.modules.get("numba.cuda._internal.cuda_fp16")
        if shims and shims.shim_obj in self._linking_files:
            called = _EXTERNAL_FUNCTION.findall(self.get_asm_str(cc=cc))
            if shims.shim_stream._keys.isdisjoint(called):
                self._linking_files.discard(shims.shim_obj)
        link_all(self, linker, cc, *arguments, **options)

    _c_abi.install()
    nvvm._nvvm = _binding
    nvvm._nvvm_library_loaded = lambda: True
    nvvm.NVVM._NVVM__INSTANCE = None
    # Numba finds out where libNVVM is by loading it.
    paths._get_nvvm_path = lambda: paths._env_path_tuple("tdgen", _native.__file__)
    library.__init__, library._link_all = create_without_lto, link_what_is_called
    # `inspect_lto_ptx` asks for the PTX that is assembled.
    library.get_lto_ptx = library.get_asm_str
    # `cache=True` must not mix the kernels of two compilers.
    generator.magic_tuple = lambda self: (*magic_tuple(self), build_identity())
