#!/usr/bin/env python3
"""Times the C and Python libraries beside the command: time-libraries.py RELEASE_FOLDER FILE...

Run it with the Python that has the wheel. It prints a table of median CPU times.
"""

import ctypes
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import tdgen

FLAGS = ["-mcpu=sm_80", "--threads=1"]
ROUNDS = 51


class Input(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


def ways(release: Path, file: Path) -> dict[str, Callable[[], object]]:
    data, python = file.read_bytes(), tdgen.Compiler(*FLAGS)
    c = ctypes.CDLL(str(release / "libtdllc.so"))
    c.tdllc_compiler_new.restype = ctypes.c_void_p
    # A result starts with its status.
    c.tdllc_compile.restype = ctypes.POINTER(ctypes.c_int)
    flags = (ctypes.c_char_p * len(FLAGS))(*map(str.encode, FLAGS))
    compiler = ctypes.c_void_p(c.tdllc_compiler_new(flags, ctypes.c_size_t(len(FLAGS))))

    def through_c() -> None:
        result = c.tdllc_compile(compiler, ctypes.byref(Input(None, data, len(data))), ctypes.c_size_t(1))
        assert result[0] == 0
        c.tdllc_result_free(result)

    def command(path: Path) -> Callable[[], object]:
        return lambda: subprocess.run([path, *FLAGS, file, "-o", "-"], stdout=subprocess.DEVNULL, check=True)

    return {
        "`tdllc`": command(release / "tdllc"),
        "`tdllc_compile`": through_c,
        "`Compiler.compile`": lambda: python.compile(data),
        "The wheel's `tdllc`": command(Path(sys.executable).with_name("tdllc")),
    }


def clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


if len(sys.argv) < 3:
    sys.exit(__doc__)
for number, file in enumerate(map(Path, sys.argv[2:])):
    works = ways(Path(sys.argv[1]).resolve(), file)
    if number == 0:
        print("| Input |", " | ".join(works), "|\n|---" + "|---" * len(works) + "|")
    # The ways take turns, so that a change in the machine's load falls on all alike.
    rounds = [[seconds(work) for work in works.values()] for _ in range(ROUNDS)]
    medians = (f"{statistics.median(times) * 1000:.2f} ms" for times in zip(*rounds, strict=True))
    print(f"| `{file.name}`, {file.stat().st_size / 1000:,.0f} kB |", " | ".join(medians), "|")
