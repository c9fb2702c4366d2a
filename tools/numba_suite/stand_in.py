"""Lets Numba launch kernels on ptxrun's stand-in for the driver.

Numba still links with nvJitLink, so ptxas checks every module. The interpreter is then given the PTX, not the cubin.
"""

import hashlib
import os
import re
from copy import copy
from pathlib import Path
from typing import Any

HEADER = re.compile(r"^\s*\.(version|target|address_size)\b.*", re.MULTILINE)
LINKAGE = r"^(?:\.visible |\.weak |\.common )?"
DEFINITION = re.compile(
    rf"{LINKAGE}(?:\.(?:func|entry)\s+(?:\([^)]*\)\s*)?|\.(?:global|const|shared)(?:\s+\.\w+|\s+\d+)+\s+)([\w$]+)",
    re.MULTILINE,
)


def link(modules: list[str]) -> str:
    """Joins PTX texts. A name that is defined again is private or weak, so each module keeps its own copy."""
    joined, taken = [modules[0]], set(DEFINITION.findall(modules[0]))
    for number, text in enumerate(modules[1:]):
        defined = set(DEFINITION.findall(text))
        for name in defined & taken:
            text = re.sub(rf"(?<![\w$]){re.escape(name)}(?![\w$])", f"{name}$copy{number}", text)
        joined.append(HEADER.sub("", text))
        taken |= defined
    return "\n".join(joined)


def source_of(cubin: Any) -> Path:
    """A file, as another process may find the cubin in Numba's cache."""
    return Path(os.environ["SUITE_SOURCES"], hashlib.sha256(cubin.code).hexdigest())


def install() -> None:
    from cuda.core import ObjectCode
    from numba.cuda.cudadrv import driver

    complete, load = driver._Linker.complete, driver.Context.create_module_image

    def complete_and_keep_ptx(self: Any) -> Any:
        cubin = complete(self)
        kinds = {code.code_type for code in self._object_codes}
        if kinds in ({"ptx"}, {"ltoir"}):
            modules = [code.code for code in self._object_codes] if "ptx" in kinds else [copy(self).get_linked_ptx()]
            source_of(cubin).write_text(link([bytes(module).decode().rstrip("\0") for module in modules]))
        return cubin

    def load_ptx(self: Any, image: Any, *callbacks: Any) -> Any:
        source = source_of(image)
        return load(self, ObjectCode.from_ptx(source.read_bytes()) if source.exists() else image, *callbacks)

    driver._Linker.complete, driver.Context.create_module_image = complete_and_keep_ptx, load_ptx
