"""What numba-cuda uses of `cuda.bindings.nvvm`, carried out by tdgen."""

from collections.abc import Sequence

from cuda.bindings.nvvm import nvvmError

from .. import _native
from . import _float16


class ProgramError(nvvmError):  # type: ignore[misc]
    """NVIDIA's exception, which Numba's users catch. Theirs leaves out the log."""

    def __init__(self, status: int, log: str) -> None:
        super().__init__(status)
        self.log = log

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.log.rstrip()}"

    def __reduce__(self) -> tuple[type["ProgramError"], tuple[int, str]]:
        return ProgramError, (self.status, self.log)


class Program:
    def __init__(self) -> None:
        self.native = _native.NvvmProgram()
        self.shims: set[str] = set()

    def check(self, status: int) -> None:
        if status:
            raise ProgramError(status, self.native.log.decode())


def version() -> tuple[int, ...]:
    return tuple(_native.NVVM_VERSION)


def ir_version() -> tuple[int, ...]:
    return tuple(_native.NVVM_IR_VERSION)


def create_program() -> Program:
    return Program()


def destroy_program(program: Program) -> None:
    """Python frees it."""


def add_module_to_program(program: Program, buffer: bytes, size: int, name: str) -> None:
    program.shims.update(_float16.mentioned_in(buffer))
    program.native.add_module(name, buffer[:size])


def lazy_add_module_to_program(program: Program, buffer: bytes, size: int, name: str) -> None:
    program.native.add_lazy_module(name, buffer[:size])


def verify_program(program: Program, count: int, options: Sequence[str]) -> None:
    program.check(program.native.verify(options[:count]))


def compile_program(program: Program, count: int, options: Sequence[str]) -> None:
    if program.shims:
        program.native.add_lazy_module("float16", _float16.library(program.shims))
    program.check(program.native.compile(options[:count]))


def get_compiled_result_size(program: Program) -> int:
    return len(program.native.ptx) + 1


def get_compiled_result(program: Program, buffer: bytearray) -> None:
    buffer[:] = program.native.ptx + b"\0"


def get_program_log_size(program: Program) -> int:
    return len(program.native.log) + 1


def get_program_log(program: Program, buffer: bytearray) -> None:
    buffer[:] = program.native.log + b"\0"
