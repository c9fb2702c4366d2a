"""Tests of `tdgen.numba`, which need numba-cuda, and ptxrun on the path. docs/front-ends.md runs them."""

import inspect
import os
import pickle
import random
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from cuda.bindings import nvrtc
from numba import cuda
from numba.cuda import types
from numba.cuda._internal import cuda_fp16
from numba.cuda.cuda_paths import get_cuda_paths
from numba.cuda.cudadrv import driver, nvvm

import tdgen
import tdgen.numba
from tdgen.numba import _float16

SIZES = {"i8": 1, "half": 2, "i16": 2, "float": 4, "i32": 4, "double": 8, "i64": 8}
# Zeros, subnormals, ties, the largest number, infinities and a NaN.
HALVES = [0, 0x8000, 1, 0x83FF, 0x3800, 0x3C00, 0xBC00, 0x3E00, 0x4100, 0x7BFF, 0x7C00, 0xFC00, 0x7FFF]


def setUpModule() -> None:
    tdgen.numba.install()


def compile_cpp(source: str) -> str:
    """Numba's own way to NVRTC needs a driver."""
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"shims.cu", 0, [], [])
    folders = get_cuda_paths()["include_dir"].info, Path(cuda.__file__).parent / "include/13"
    options = [b"-arch=compute_80", *(f"-I{folder}".encode() for folder in folders)]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS
    ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, ptx)
    return ptx.decode().rstrip("\0")


def multiply_add(x: Any) -> None:
    x[0] = x[1] * x[2] + x[3]


def parameter_count(name: str, operation: _float16.Operation) -> int:
    return len(operation.operands) + (2 if name.startswith("_ZN") else 1)


def random_operand(ty: str, source: random.Random) -> bytes:
    if ty == "half":
        return struct.pack("<Q", source.choice([source.choice(HALVES), source.getrandbits(16)]))
    if ty in ("float", "double"):
        number = source.uniform(-1, 1) * 2.0 ** source.randint(-26, 18)
        return struct.pack("<f4x" if ty == "float" else "<d", number)
    return struct.pack("<q", source.getrandbits(source.choice([4, 12, 17, 63])) * source.choice([-1, 1]))


def run(ptx: str, jobs: str) -> list[int]:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(ptx)
        file.flush()
        lines = subprocess.check_output(["ptxrun", file.name], input=jobs, text=True).splitlines()
    return [int.from_bytes(bytes.fromhex(line), "little") for line in lines]


class Float16(unittest.TestCase):
    def kernels(self) -> tuple[str, str]:
        """Ours and NVIDIA's PTX, with a kernel for each shim. A constructor's unread result comes first."""
        sources = re.findall(
            r'extern "C" __device__ int\s+\w+\(.*?return 0;\s*}', inspect.getsource(cuda_fp16), re.DOTALL
        )
        shims = _float16._shims()
        cpp = ["#include <cuda_fp16.h>", *(text for text in sources if re.split(r"[\s(]+", text)[4] in shims)]
        ir = []
        for name, operation in shims.items():
            count = len(operation.operands)
            places = ["out"] * (parameter_count(name, operation) - count) + [f"in{index}" for index in range(count)]
            offsets = "".join(f"%in{index} = getelementptr i64, ptr %in, i32 {index}  " for index in range(count))
            call = f"call i32 @{name}({', '.join(f'ptr %{place}' for place in places)})"
            ir.append(f"define ptx_kernel void @k{name}(ptr %in, ptr %out) {{ {offsets} %zero = {call}  ret void }}")
            ir.append(f"declare i32 @{name}({', '.join(['ptr'] * len(places))})")
            function = f"((int (*)({', '.join(['void *'] * len(places))})){name})"
            arguments = ", ".join(place.replace("in", "in + ") for place in places)
            cpp.append(f'extern "C" __global__ void k{name}(long *in, long *out) {{ {function}({arguments}); }}')
        ours = tdgen.Compiler("-mcpu=sm_80", "--internalize").compile("\n".join(ir), _float16.library(shims))
        return ours, compile_cpp("\n".join(cpp))

    def test_each_shim_gives_what_nvidias_header_does(self) -> None:
        source = random.Random(0)
        cases = [
            (name, operation, b"".join(random_operand(operand.llvm, source) for operand in operation.operands))
            for name, operation in _float16._shims().items()
            for _ in range(200)
        ]
        jobs = "".join(f"k{name} {data.hex()} {SIZES[operation.result.llvm]}\n" for name, operation, data in cases)
        ours, theirs = (run(ptx, jobs) for ptx in self.kernels())
        wrong = {}
        for (name, operation, data), our, their in zip(cases, ours, theirs, strict=True):
            magnitude, infinity = {"half": (0x7FFF, 0x7C00), "float": (0x7FFF_FFFF, 0x7F80_0000)}.get(
                operation.result.llvm, (0, 0)
            )
            are_nans = min(our & magnitude, their & magnitude) > infinity
            # NVIDIA's maths functions are approximate too.
            if not are_nans and abs(our - their) > bool(operation.declaration):
                wrong[name] = f"{data.hex()}: {our:#x}, not {their:#x}"
        self.assertEqual(wrong, {})


class PlugIn(unittest.TestCase):
    def test_a_float16_kernel_links_with_no_call_and_no_cpp(self) -> None:
        compiled = cuda.compiler.compile_cuda(
            multiply_add, types.void, (types.float16[::1],), cc=(8, 0), nvvm_options={}, lto=True
        )
        linker = driver._Linker(cc=(8, 0), lto=compiled.library._lto)
        compiled.library._link_all(linker, (8, 0))
        (ptx,) = (code.code.decode() for code in linker._object_codes)
        self.assertIn("Generated by tdllc", ptx)
        self.assertNotRegex(ptx, r"\bcall\b")
        self.assertNotIn("libnvvm", Path("/proc/self/maps").read_text())

    def test_void_functions_of_the_c_abi_have_no_result(self) -> None:
        external = cuda.declare_device("external", types.void(types.int32), abi="c")

        def caller(x: Any) -> None:
            external(x)

        ptx, _ = cuda.compile_ptx(caller, (types.int32,), device=True, abi="c", cc=(8, 0))
        self.assertRegex(ptx, r"(?s)\.extern \.func external\(.*\.visible \.func caller\(")

    def test_errors_are_nvidias_exception_with_our_log(self) -> None:
        with self.assertRaises(nvvm.nvvmError) as caught:
            nvvm.compile_ir("nonsense")
        for error in caught.exception, pickle.loads(pickle.dumps(caught.exception)):
            self.assertRegex(str(error), r"ERROR_INVALID_IR \(6\)\n<unnamed>:1:1: error: ")

    def test_the_variable_installs_it_without_importing_numba_early(self) -> None:
        script = """if True:
            import sys
            assert "numba" not in sys.modules
            from numba import cuda
            print("tdllc" in cuda.compile_ptx(lambda: None, (), cc=(8, 0))[0])"""
        for value, wanted in ("1", b"True\n"), ("0", b"False\n"):
            printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"TDGEN_NUMBA": value})
            self.assertEqual(printed, wanted)
