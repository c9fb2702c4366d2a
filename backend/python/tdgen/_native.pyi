from collections.abc import Sequence
from typing import final

__all__ = ["VERSION", "Compiler", "run_tdgen", "run_tdllc"]

VERSION: str

@final
class Compiler:
    def __new__(cls, flags: Sequence[str]) -> Compiler: ...
    def compile(
        self, inputs: Sequence[tuple[str, bytes]]
    ) -> tuple[bytes, list[tuple[str, str, str | None, int | None, int | None]]]: ...

def run_tdllc(arguments: Sequence[str]) -> int: ...
def run_tdgen(arguments: Sequence[str]) -> int: ...
