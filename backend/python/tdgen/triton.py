"""Makes Triton turn its LLVM IR into PTX with tdgen, through `knobs.runtime.add_stages_inspection_hook`."""

import functools
import hashlib
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from . import Compiler, _native
from ._identity import build_identity

__all__ = ["install"]

Stage = Callable[[Any, dict[str, Any]], Any]


def install(*, skip_llvm_optimizer: bool = True) -> None:
    """From now on, Triton's kernels for NVIDIA's GPUs get their PTX from tdgen. A hook that was set before still runs.

    tdgen also does the work of LLVM's optimizer, unless `skip_llvm_optimizer` is false.
    """
    runtime = import_module("triton.knobs").runtime
    if not hasattr(runtime, "add_stages_inspection_hook"):
        raise ImportError("tdgen.triton needs a Triton that has `knobs.runtime.add_stages_inspection_hook`")
    hook = runtime.add_stages_inspection_hook
    runtime.add_stages_inspection_hook = _Hook(hook.earlier if isinstance(hook, _Hook) else hook, skip_llvm_optimizer)


@dataclass(frozen=True)
class _Hook:
    """Triton calls it without arguments for its part of the cache key, and with them to change the stages."""

    earlier: Callable[..., Any] | None
    skips_llvm_optimizer: bool

    def __call__(self, *arguments: Any) -> tuple[str, str] | None:
        if not arguments:
            # This runs at each launch.
            return _cache_key(self.skips_llvm_optimizer, *(self.earlier() if self.earlier else ()))
        _backend, stages, options, _language, capability = arguments
        if options.backend_name == "cuda":
            stages["ptx"] = _ptx_stage(options, capability)
            if self.skips_llvm_optimizer:
                stages["llir"] = functools.partial(_optimizer_switch.run_off, stages["llir"])
        if self.earlier:
            self.earlier(*arguments)
        return None


class _OptimizerSwitch:
    """Triton's switch is an environment variable. It is set only while some thread is in the stage that reads it, as
    other back ends, and child processes without tdgen, would get slow kernels."""

    NAME = "DISABLE_LLVM_OPT"

    def __init__(self) -> None:
        self.lock, self.users, self.before = threading.Lock(), 0, os.environ.get(self.NAME)

    def run_off(self, stage: Stage, module: Any, metadata: dict[str, Any]) -> Any:
        with self.lock:
            self.users += 1
            if self.users == 1:
                self.before, os.environ[self.NAME] = os.environ.get(self.NAME), "1"
        try:
            return stage(module, metadata)
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0 and self.before is None:
                    del os.environ[self.NAME]
                elif self.users == 0 and self.before is not None:
                    os.environ[self.NAME] = self.before


_optimizer_switch = _OptimizerSwitch()


@functools.cache
def _cache_key(*parts: object) -> tuple[str, str]:
    """One for the cache on disk, and its hash for the one in memory. Triton's own keys cover the options."""
    key = "-".join([build_identity(), *map(str, parts)])
    return key, hashlib.sha256(key.encode()).hexdigest()


def _ptx_stage(options: Any, capability: int) -> Stage:
    nvidia, knobs = import_module("triton.backends.nvidia.compiler"), import_module("triton.knobs")
    # That of Triton's ptxas, unless the kernel asks for another. ptxas takes older ones too.
    wanted = nvidia.get_ptx_version_from_options(options, capability)
    known = (int(name.removeprefix("ptx")) for name in _native.ptx_versions())
    version = max((number for number in known if number <= wanted), default=wanted)
    flags = [f"-mcpu={nvidia.sm_arch_from_capability(capability)}", f"-mattr=+ptx{version}"]
    if options.enable_fp_fusion:
        flags.append("-fp-contract=fast")
    compiler = Compiler(*flags)

    def make_ptx(ir: str, metadata: dict[str, Any]) -> str:
        ptx = compiler.compile(("kernel.llir", ir))
        (metadata["name"],) = re.findall(r"^\.visible \.entry ([\w$]+)", ptx, re.MULTILINE)
        if knobs.nvidia.dump_nvptx:
            print(ptx)
        return ptx

    return make_ptx
