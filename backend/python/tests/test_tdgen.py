"""Tests of the installed wheel, which tools/check-packages.sh runs."""

import pickle
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import tdgen

KERNEL = "define ptx_kernel void @k(ptr %p) { store i32 0, ptr %p  ret void }"
SINE = "define float @f(float %x) { %y = call float @llvm.sin.f32(float %x)  ret float %y }"
AMDGPU = "define amdgpu_kernel void @k(ptr addrspace(1) %p) { ret void }"


def run(command: str, *arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    path = Path(sys.executable).with_name(command)
    return subprocess.run([path, *arguments], input=text, capture_output=True, text=True, check=False)


class Library(unittest.TestCase):
    def test_each_kind_of_source_gives_what_the_command_does(self) -> None:
        expected = run("tdllc", "-mcpu=sm_90", text=KERNEL).stdout
        self.assertIn(".target sm_90", expected)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "k.ll")
            file.write_text(KERNEL)
            sources: list[tdgen.Source] = [KERNEL, KERNEL.encode(), ("k.ll", KERNEL), file]
            for source in sources:
                self.assertEqual(tdgen.Compiler("-mcpu=sm_90").compile(source), expected)

    def test_errors_are_exceptions_with_a_place(self) -> None:
        with self.assertRaises(tdgen.CompileError) as caught:
            tdgen.Compiler().compile(KERNEL, ("bad.ll", "define void @f() {\n  nonsense\n}"))
        for error in caught.exception, pickle.loads(pickle.dumps(caught.exception)):
            self.assertEqual((error.file, error.line, error.column), ("bad.ll", 2, 3))
            self.assertEqual(str(error), f"bad.ll:2:3: error: {error.message}\n  nonsense\n  ^")
        with self.assertRaisesRegex(tdgen.CompileError, "unknown flag `-nonsense`"):
            tdgen.Compiler("-nonsense")

    def test_libdevice_is_read_once(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "libdevice.ll")
            file.write_text("define float @__nv_sinf(float %x) alwaysinline { ret float 42.0 }")
            compiler = tdgen.Compiler("--libdevice", file)
            first = compiler.compile(SINE)
        self.assertIn("42280000", first)
        self.assertEqual(compiler.compile(SINE), first)

    def test_metadata_comes_as_text_with_warnings_or_as_an_object(self) -> None:
        flags = "--emit=hsa-metadata", "-mcpu=gfx90a"
        with self.assertWarnsRegex(tdgen.CompileWarning, "keys are left out") as caught:
            self.assertIn("global_buffer", tdgen.Compiler(*flags).compile(AMDGPU))
        self.assertEqual(caught.filename, __file__)
        resources = "--kernel-resources=sgpr_count=6,vgpr_count=1,private_segment_fixed_size=0"
        elf = tdgen.Compiler(*flags, resources, "-filetype=obj").compile_to_bytes(AMDGPU)
        self.assertIn('"global_buffer"', tdgen.Compiler("--show-metadata=json").compile(elf))

    def test_compiling_releases_the_gil(self) -> None:
        source = "\n".join(KERNEL.replace("@k", f"@k{number}") for number in range(5000))
        compiler, outputs = tdgen.Compiler(), []
        thread = threading.Thread(target=lambda: outputs.append(compiler.compile(source)))
        # Now this thread runs again only if the other one gives way of its own accord.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        thread.start()
        finished_first = len(outputs)
        thread.join()
        self.assertEqual((finished_first, len(outputs)), (0, 1))


class Commands(unittest.TestCase):
    def test_tdgen_evaluates(self) -> None:
        self.assertIn("int x = 42;", run("tdgen", text="def A { int x = !mul(6, 7); }").stdout)

    def test_failure_sets_the_status(self) -> None:
        for command in "tdgen", "tdllc":
            outcome = run(command, text="nonsense")
            self.assertEqual((outcome.returncode, outcome.stdout), (1, ""))
            self.assertIn("error", outcome.stderr)
