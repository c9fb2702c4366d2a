"""Writes what Numba hands to libNVVM with `debug=True`, as NAME.N.ll. See scopes.cu for the comments."""

# mypy: disable-error-code="import-not-found"

import math
from typing import Any

import numpy
from numba import cuda, from_dtype, types
from numba.cuda.compiler import compile_cuda, kernel_fixup
from numba.cuda.cudadrv.nvvm import llvm_replace


def branches(words: Any, out: Any) -> None:
    total = 0
    for index in range(3):
        word = words[index]
        if word == 7:
            total -= word
        else:
            total += 2 * word
        out[0] = total  # stop: index = 0; total = 10  # stop 2: word = 7; total = 3  # stop 3: index = 2; total = 21
    pair = (total, 0.5)
    is_odd = total % 2 == 1
    out[0] = pair[0] + is_odd  # stop: pair = {f0 = 21, f1 = 0.5}; is_odd = true; word = 9


def changing_type(words: Any, out: Any) -> None:
    value: Any = True
    value = words[0]
    value = 2.5 * value
    out[0] = value


def arrays(matrix: Any, scale: Any) -> None:
    tile = cuda.shared.array(32, types.float32)
    own = cuda.local.array((2, 2), types.complex64)
    row, column = cuda.grid(2)
    own[0, 0] = scale
    tile[column] = math.sqrt(matrix[row, column])
    matrix[row, column] = tile[31 - column] * own[0, 0].real


def records(points: Any) -> None:
    point = points[cuda.grid(1)]
    point.mass += point.place[1]


POINTER = types.CPointer(types.int32)
POINT = from_dtype(numpy.dtype([("place", "f4", 3), ("mass", "f8")], align=True))
for kernel, signature in {
    branches: (POINTER, POINTER),
    changing_type: (POINTER, POINTER),
    arrays: (types.float32[:, :], types.complex64),
    records: (POINT[::1],),
}.items():
    compiled = compile_cuda(kernel, types.void, signature, debug=True, cc=(8, 0), nvvm_options={"opt": 0, "g": None})
    kernel_fixup(compiled.library.get_function(compiled.fndesc.llvm_func_name), debug=True)
    for number, text in enumerate(compiled.library.llvm_strs):
        with open(f"{kernel.__name__}.{number}.ll", "w") as file:
            file.write(llvm_replace(text))
