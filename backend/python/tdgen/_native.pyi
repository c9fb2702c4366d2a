from collections.abc import Sequence
from typing import final

__all__ = [
    "NVVM_IR_VERSION",
    "NVVM_VERSION",
    "VERSION",
    "Compiler",
    "NvvmProgram",
    "ptx_versions",
    "run_tdgen",
    "run_tdllc",
]

VERSION: str
NVVM_VERSION: list[int]
NVVM_IR_VERSION: list[int]

@final
class Compiler:
    def __new__(cls, flags: Sequence[str]) -> Compiler: ...
    def compile(
        self, inputs: Sequence[tuple[str, bytes]]
    ) -> tuple[bytes, list[tuple[str, str, str | None, int | None, int | None]]]: ...

@final
class NvvmProgram:
    def __new__(cls) -> NvvmProgram: ...
    def add_module(self, name: str, module: bytes) -> None: ...
    def add_lazy_module(self, name: str, module: bytes) -> None: ...
    def verify(self, options: Sequence[str]) -> int: ...
    def compile(self, options: Sequence[str]) -> int: ...
    @property
    def ptx(self) -> bytes: ...
    @property
    def log(self) -> bytes: ...

def ptx_versions() -> list[str]: ...
def run_tdllc(arguments: Sequence[str]) -> int: ...
def run_tdgen(arguments: Sequence[str]) -> int: ...
