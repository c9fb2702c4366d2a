"""Compiles Triton kernels for several GPUs, with Triton's own back end and with tdgen, and compares. It needs no GPU.

Each kernel must assemble, have the same parameters, and use the same tensor core and bulk copy instructions.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import tdgen.triton


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, 32):
        inner = start + tl.arange(0, 32)
        left = tl.load(a + rows * size + inner[None, :], mask=inner[None, :] < size, other=0.0)
        right = tl.load(b + inner[:, None] * size + columns, mask=inner[:, None] < size, other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * size + columns, total.to(tl.float16), mask=(rows < size) & (columns < size))


@triton.jit
def attention(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr) -> None:
    """The queries are in `a`, and `b` has the keys and then the values."""
    tile = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    queries = tl.load(a + tl.program_id(0) * TILE * TILE + tile)
    largest = tl.full((TILE,), float("-inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, TILE):
        scores = tl.dot(queries, tl.trans(tl.load(b + start * TILE + tile))) * 0.125
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_largest[:, None]), tl.exp2(largest - new_largest)
        total = tl.dot(shares.to(tl.float16), tl.load(b + (size + start) * TILE + tile), total * decay[:, None])
        largest, weight = new_largest, weight * decay + tl.sum(shares, 1)
    tl.store(c + tl.program_id(0) * TILE * TILE + tile, (total / weight[:, None]).to(tl.float16))


@triton.jit
def scan(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr) -> None:
    index = tl.program_id(0) * 16 * TILE + tl.arange(0, 16 * TILE)
    terms = tl.load(a + index, mask=index < size, other=0.0).to(tl.float32)
    phases = tl.load(b + index // size, mask=index < size, other=0.0).to(tl.float32)
    tl.store(c + index, tl.cumsum(terms * tl.sin(phases), 0).to(tl.float16), mask=index < size)


@triton.jit
def tma_matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr) -> None:
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [TILE, TILE])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [TILE, TILE])
    product = tl.make_tensor_descriptor(c, [size, size], [size, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, TILE):
        total = tl.dot(left.load([row, start]), right.load([start, column]), total)
    product.store([row, column], total.to(tl.float16))


KERNELS = {kernel.__name__: kernel for kernel in (matmul, attention, scan, tma_matmul)}
SPECIAL = re.compile(r"\b(?:mma|wgmma|tcgen05|ldmatrix|stmatrix|tensormap|cp\.async)\.[\w.:]+")


def cpu_seconds() -> float:
    """That of ptxas too."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timing_hook(seconds: dict[str, float]) -> Callable[..., Any]:
    """A hook for Triton, which adds up the time of each stage."""

    def timed(name: str, stage: Callable[..., Any], *arguments: Any) -> Any:
        start = cpu_seconds()
        result = stage(*arguments)
        seconds[name] += cpu_seconds() - start
        return result

    def hook(_backend: Any = None, stages: dict[str, Any] | None = None, *_: Any) -> tuple[str, str]:
        if stages:
            stages.update({name: partial(timed, name, stage) for name, stage in stages.items()})
        return "", ""

    return hook


def build(name: str, capability: int, **options: Any) -> Any:
    signature = {"a": "*fp16", "b": "*fp16", "c": "*fp16", "size": "i32", "TILE": "constexpr"}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
    source = triton.compiler.ASTSource(KERNELS[name], signature, constexprs={"TILE": 64}, attrs=aligned)
    return triton.compile(source, target=GPUTarget("cuda", capability, 32), options=options)


def interface(kernel: Any) -> tuple[object, ...]:
    ptx = kernel.asm["ptx"]
    directives = re.findall(r"^\.(?:version|target|reqntid|maxntid) .*", ptx, re.MULTILINE)
    return kernel.metadata.name, directives, len(re.findall(r"^\s*\.param", ptx, re.MULTILINE)), {*SPECIAL.findall(ptx)}


def instruction_count(kernel: Any) -> int:
    with tempfile.NamedTemporaryFile() as file:
        file.write(kernel.asm["cubin"])
        file.flush()
        command = [triton.knobs.nvidia.nvdisasm.path, "-c", file.name]
        sass = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    return len(re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?!NOP)\S", sass))


def check_keys_and_contraction(capability: int) -> None:
    """With fusion, the cache has a kernel by Triton's own back end by now, and must not give that."""
    for fuses in True, False:
        ptx = build("attention", capability, enable_fp_fusion=fuses).asm["ptx"]
        if "tdllc" not in ptx or ("fma.rn.f32" in ptx) != fuses:
            sys.exit(f"wrong PTX with enable_fp_fusion={fuses}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capabilities", type=int, nargs="+", metavar="CAPABILITY", help="such as 80")
    capabilities = parser.parse_args().capabilities
    jobs = [(name, capability) for capability in capabilities for name in KERNELS]
    ways = ["Triton", "tdgen", "tdgen alone"]
    seconds = {way: defaultdict[str, float](float) for way in ways}
    ratios: dict[str, list[float]] = {way: [] for way in ways}
    build("scan", capabilities[0], num_warps=1)  # The first compilation loads things.
    for name, capability in jobs:
        for way in ways:
            triton.knobs.runtime.add_stages_inspection_hook = timing_hook(seconds[way])
            if way != "Triton":
                tdgen.triton.install(skip_llvm_optimizer=way == "tdgen alone")
            start = cpu_seconds()
            kernel = build(name, capability)
            seconds[way]["all"] += cpu_seconds() - start
            if way == "Triton":
                wanted, count = interface(kernel), instruction_count(kernel)
            if interface(kernel) != wanted or ("tdllc" in kernel.asm["ptx"]) == (way == "Triton"):
                sys.exit(f"{name} for sm_{capability} by {way} has\n{interface(kernel)}\nand not\n{wanted}")
            ratios[way].append(instruction_count(kernel) / count)
    check_keys_and_contraction(capabilities[-1])
    print(f"{len(jobs)} kernels agree")
    for way in ways:
        stages = ", ".join(f"{stage} {spent:.2f}" for stage, spent in seconds[way].items())
        sass = f"SASS {geometric_mean(ratios[way]):.3f}, at worst {max(ratios[way]):.2f}"
        print(f"{way}: CPU seconds of {stages}; {sass}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        triton.knobs.cache.dir = cache
        main()
