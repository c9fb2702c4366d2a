"""Prints the PTX of a Numba kernel, by way of tdgen. It needs no GPU."""

import math

from numba import cuda
from numba.cuda.cudadrv.devicearray import DeviceNDArray
from numba.cuda.types import float16, float32, void

import tdgen.numba

tdgen.numba.install()


def sample(times: DeviceNDArray, gains: DeviceNDArray, heights: DeviceNDArray) -> None:
    index = cuda.grid(1)
    if index < times.size:
        heights[index] = float16(math.sin(times[index])) * gains[index] + heights[index]


signature = void(float32[::1], float16[::1], float16[::1])
ptx, _ = cuda.compile_ptx(sample, signature, device=False, cc=(8, 0))
print(ptx)
