"""Compiles LLVM IR to PTX, and writes AMDGPU metadata, without LLVM."""

import os
import sys
import warnings
from typing import TypeAlias

from . import _native

__all__ = ["CompileError", "CompileWarning", "Compiler", "Diagnostic", "Source"]
__version__: str = _native.VERSION

Source: TypeAlias = str | bytes | tuple[str, str | bytes] | os.PathLike[str]
"""A module: its text or bitcode, a name for diagnostics together with those, or the path of its file."""


class Diagnostic(Exception):
    """What errors and warnings share. `str` gives the text that the command prints. Lines and columns count from 1."""

    def __init__(self, text: str, message: str, file: str | None, line: int | None, column: int | None) -> None:
        super().__init__(text, message, file, line, column)
        self.message = message
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return str(self.args[0])


class CompileError(Diagnostic):
    """The flags or the inputs are at fault."""


class CompileWarning(Diagnostic, UserWarning):
    """A doubt about the input that did not stop the work."""


class Compiler:
    """Flags, libraries and libdevice, which any number of threads may compile with at once.

    The flags are those of the `tdllc` command, without inputs and `-o`. Compiling releases the GIL.
    """

    def __init__(self, *flags: str | os.PathLike[str]) -> None:
        self._native = _native.Compiler([*_package_flags(), *(os.fspath(flag) for flag in flags)])

    def compile(self, source: Source, /, *others: Source) -> str:
        """Links and compiles the sources to PTX, or to the text that the flags ask for."""
        return self._run(source, *others).decode()

    def compile_to_bytes(self, source: Source, /, *others: Source) -> bytes:
        """As `compile`, for an output that may not be text, such as the cubin of `-filetype=obj`."""
        return self._run(source, *others)

    def _run(self, *sources: Source) -> bytes:
        output, doubts = self._native.compile([_named_bytes(source) for source in sources])
        for fields in doubts:
            warnings.warn(CompileWarning(*fields), stacklevel=3)
        return output


def _package_flags() -> list[str]:
    """So that libdevice and ptxas are found in this interpreter's packages, even if its environment is not active."""
    return [f"--site-packages={folder}" for folder in sys.path if os.path.isdir(os.path.join(folder, "nvidia"))]


def _named_bytes(source: Source) -> tuple[str, bytes]:
    if isinstance(source, os.PathLike):
        with open(source, "rb") as file:
            return os.fsencode(source).decode(errors="replace"), file.read()
    name, content = source if isinstance(source, tuple) else ("<input>", source)
    return name, content.encode() if isinstance(content, str) else content
