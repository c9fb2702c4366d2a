"""Writes the LLVM IR that Numba would hand to NVVM, one file for each of its modules. It needs no GPU."""

import math

from numba import cuda, float32, void
from numba.cuda.compiler import compile_cuda, kernel_fixup
from numba.cuda.cudadrv.devicearray import DeviceNDArray
from numba.cuda.cudadrv.nvvm import llvm_replace


def sample(times: DeviceNDArray, heights: DeviceNDArray) -> None:
    index = cuda.grid(1)
    if index < times.size:
        heights[index] = math.sin(times[index])


compiled = compile_cuda(sample, void, (float32[::1], float32[::1]), cc=(8, 0), nvvm_options={})
kernel_fixup(compiled.library.get_function(compiled.fndesc.llvm_func_name), debug=False)
for number, text in enumerate(compiled.library.llvm_strs):
    with open(f"wave{number}.ll", "w") as file:
        file.write(llvm_replace(text))  # It defines some of the atomics.
