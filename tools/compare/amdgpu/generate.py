"""Prints a module for AMDGPU: `generate.py group-memory SEED` or `generate.py kernels COUNT`."""

import random
import sys
from collections.abc import Iterator

TYPES = ["i8", "i16", "i32", "i64", "<4 x i32>", "<3 x i16>", "{ i8, i32 }"]


def group_memory(seed: int) -> Iterator[str]:
    """Kernels and functions that call each other and use variables in group memory, at random."""
    rng = random.Random(seed)
    variables, functions = rng.randint(1, 12), rng.randint(0, 6)
    for index in range(variables):
        name, alignment = f"@v{index}", 1 << rng.randint(0, 6)
        if rng.random() < 0.1:
            yield f"{name} = external addrspace(3) global [0 x i32], align {alignment}"
        else:
            ty = f"[{rng.randint(1, 9)} x {rng.choice(TYPES)}]"
            yield f"{name} = internal addrspace(3) global {ty} poison" + rng.choice(["", f", align {alignment}"])

    def body(callees: int, uses: int) -> Iterator[str]:
        for _ in range(rng.randint(0, uses)):
            yield f"  store volatile i8 0, ptr addrspace(3) @v{rng.randrange(variables)}"
        for _ in range(rng.randint(0, 2) if callees else 0):
            callee = f"@f{rng.randrange(callees)}"
            forms = [f"call void {callee}(ptr %p)", "call void %p(ptr %p)", f"store ptr {callee}, ptr %p"]
            yield "  " + rng.choices(forms, [12, 1, 1])[0]
        yield "  ret void\n}"

    for index in range(functions):
        yield f"define void @f{index}(ptr %p) {rng.choice(['noinline'] * 4 + ['alwaysinline'])} {{"
        yield from body(index, 3)
    for index in range(rng.randint(1, 6)):
        yield f"define amdgpu_kernel void @k{index}(ptr %p) {{"
        yield from body(functions, 5)


def kernels(count: int) -> Iterator[str]:
    """OpenCL kernels that each have their own metadata, printf format and group memory, and share a function."""
    yield "@shared = internal addrspace(3) global i32 poison"
    yield "define void @helper() {\n  store i32 0, ptr addrspace(3) @shared\n  ret void\n}"
    for index in range(count):
        yield f"""@tile{index} = internal addrspace(3) global [64 x float] poison
define amdgpu_kernel void @k{index}(ptr addrspace(1) %out, float %x, i32 %i)
    !kernel_arg_type !{2 * index} !kernel_arg_base_type !{2 * index} {{
  store float %x, ptr addrspace(3) @tile{index}
  call void @helper()
  store i32 %i, ptr addrspace(1) %out
  ret void
}}
!{2 * index} = !{{!"t{index}*", !"float", !"int"}}
!{2 * index + 1} = !{{!"{index + 1}:1:4:%d"}}"""
    yield f"!llvm.printf.fmts = !{{{', '.join(f'!{2 * index + 1}' for index in range(count))}}}"


if __name__ == "__main__":
    print('target triple = "amdgcn-amd-amdhsa"')
    print(*{"group-memory": group_memory, "kernels": kernels}[sys.argv[1]](int(sys.argv[2])), sep="\n")
