"""Prints what a stage of Triton makes of a kernel: `llir`, the default, or `ptx`. It needs no GPU."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def sample(times: tl.tensor, heights: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> None:
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    wave = tl.sin(tl.load(times + index, mask=index < count))
    tl.store(heights + index, wave / tl.max(wave), mask=index < count)


signature = {"times": "*fp32", "heights": "*fp32", "count": "i32", "BLOCK": "constexpr"}
source = triton.compiler.ASTSource(sample, signature, constexprs={"BLOCK": 256})
print(triton.compile(source, target=GPUTarget("cuda", 80, 32)).asm[sys.argv[1] if sys.argv[1:] else "llir"])
