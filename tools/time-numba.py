"""Times `@cuda.jit` from Python to cubin, with NVIDIA's libNVVM and with tdgen: time-numba.py libptxrun_cuda.so

Run it with a Python that has tdgen and numba-cuda. It prints the least CPU time of several runs, in milliseconds.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROUNDS = 3


def measure() -> dict[str, float]:
    from numba import cuda
    from numba.cuda import dispatcher, types

    def wave(x: Any, y: Any) -> None:
        index = cuda.grid(1)
        if index < x.size:
            y[index] = math.sin(x[index]) * math.exp(-x[index])

    def product(x: Any, y: Any) -> None:
        tile = cuda.shared.array((16, 16), types.float32)
        row, column = cuda.grid(2)
        total = types.float32(0)
        for start in range(0, x.shape[1], 16):
            tile[cuda.threadIdx.x, cuda.threadIdx.y] = x[row, start + cuda.threadIdx.y]
            cuda.syncthreads()
            for step in range(16):
                total += tile[cuda.threadIdx.x, step] * x[start + step, column]
            cuda.syncthreads()
        y[row, column] = total

    def halves(x: Any, y: Any) -> None:
        index = cuda.grid(1)
        y[index] = x[index] * x[index] + y[index]

    def milliseconds(kernel: Any, array: Any) -> float:
        start = time.process_time()
        cuda.jit((array, array))(kernel)
        return (time.process_time() - start) * 1e3

    # The stand-in cannot load a cubin.
    dispatcher._Kernel.bind = lambda self: self._codelibrary.get_cubin()
    times = {"first kernel of a process": milliseconds(wave, types.float32[::1])}
    for kernel, array in (wave, types.float32[::1]), (product, types.float32[:, :]), (halves, types.float16[::1]):
        times[kernel.__name__] = min(milliseconds(kernel, array) for _ in range(5))
    return times


def compare(driver: Path) -> None:
    runs: dict[str, list[dict[str, float]]] = {"0": [], "1": []}
    with tempfile.TemporaryDirectory() as folder:
        for name in "libcuda.so", "libcuda.so.1":
            Path(folder, name).symlink_to(driver.absolute())
        for switch in ROUNDS * list(runs):
            environment = os.environ | {"LD_LIBRARY_PATH": folder, "TDGEN_NUMBA": switch}
            runs[switch].append(json.loads(subprocess.check_output([sys.executable, __file__], env=environment)))
    print(f"{'':28}{'NVIDIA':>8}{'tdgen':>8}")
    for name in runs["0"][0]:
        theirs, ours = (min(run[name] for run in all_runs) for all_runs in runs.values())
        print(f"{name:28}{theirs:8.0f}{ours:8.0f}{theirs / ours:7.1f}x")


if sys.argv[1:]:
    compare(Path(sys.argv[1]))
elif "TDGEN_NUMBA" in os.environ:
    print(json.dumps(measure()))
else:
    sys.exit(__doc__)
