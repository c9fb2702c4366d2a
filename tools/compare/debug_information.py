#!/usr/bin/env python3
"""Checks debug information against llc, ptxas and llvm-dwarfdump, and by stopping kernels in the interpreter."""

import argparse
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from debug.cubin import relocate
from debug.dwarf_tree import Tree

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tools/compare/debug"
TARGET = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_80", "-mattr=+ptx87"]
CUDA = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib"
# For what needs the headers of a standard library.
HOST = "-fno-exceptions -fno-vectorize -fno-slp-vectorize"
INPUT = "05000000" "07000000" "09000000"  # fmt: skip
STOP = re.compile(r"(?://|#) stop(?: (\d+))?: (.*?)(?=  (?://|#) stop|$)")


class Failure(Exception):
    pass


@dataclass
class Module:
    ir: Path
    # If it has a kernel `(in, out)`, and comments that say what a debugger must show.
    source: Path | None = None
    is_optimized: bool = False

    @property
    def name(self) -> str:
        return self.ir.parent.name if self.ir.stem.isdigit() else self.ir.stem


def run(*command: object, stdin: str = "", folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise Failure(f"{' '.join(words)}: {(done.stderr or done.stdout)[:2000]}")
    return done


def from_clang(work: Path) -> list[Module]:
    kernels = sorted((ROOT / "backend/bench/kernels").glob("*.cu"))
    jobs = [(source, CUDA, "-O0") for source in [*sorted(SOURCES.glob("*.cu")), *kernels]]
    jobs += [(SOURCES / name, HOST, level) for name in ("loops.c", "library.cpp") for level in ("-O0", "-O2")]
    jobs += [(ROOT / "examples/front-ends/wave.cl", "-cl-std=CL1.2 --target=nvptx64--nvidiacl", "-O0")]
    jobs += [(source, f"{CUDA} --cuda-noopt-device-debug", "-O2") for source in kernels[:2]]
    modules = []
    for source, flags, level in jobs:
        ir = work / f"clang-{source.stem}{level}.ll"
        run("clang", "-w", *flags.split(), level, "-g", "-S", "-emit-llvm", source, "-o", ir)
        if flags == HOST:
            retarget(ir)
        modules.append(Module(ir, source if source.parent == SOURCES else None, level != "-O0"))
    return modules


def retarget(ir: Path) -> None:
    """Makes a module for the host, whose types are laid out alike, one for NVPTX with the kernel `k`."""
    text = re.sub(r'(?m)^target .*\n| "(target-cpu|target-features|tune-cpu|probe-stack)"="[^"]*"', "", ir.read_text())
    # On the host, LLVM would describe each call site too.
    text = text.replace("void @k(", "ptx_kernel void @k(").replace("DIFlagAllCallsDescribed", "0")
    ir.write_text(run("opt", "-S", TARGET[0], stdin=text).stdout)


def from_rustc(work: Path) -> list[Module]:
    modules = []
    for source in sorted(SOURCES.glob("*.rs")):
        for level in (0, 1):
            ir = work / f"rust-{source.stem}-O{level}.ll"
            flags = f"--edition=2024 --crate-type=rlib -g -Copt-level={level} -Cpanic=abort -Cdebug-assertions=off -Awarnings"
            run(
                "rustc",
                *flags.split(),
                "-Ccodegen-units=1",
                "-Csymbol-mangling-version=v0",
                "--emit=llvm-ir",
                source,
                "-o",
                ir,
            )
            retarget(ir)
            modules.append(Module(ir, source if level == 0 else None, level != 0))
    return modules


def from_numba(work: Path, python: Path) -> list[Module]:
    run(python, SOURCES / "numba_kernels.py", folder=work)
    modules = []
    for name in sorted(first.name.split(".")[0] for first in work.glob("*.0.ll")):
        parts, ir = sorted(work.glob(f"{name}.*.ll")), work / f"numba-{name}.ll"
        # A single module stays as Numba wrote it, with typed pointers and intrinsics.
        ir.write_text(run("llvm-link", "-S", *parts).stdout if len(parts) > 1 else parts[0].read_text())
        modules.append(Module(ir, SOURCES / "numba_kernels.py" if name == "branches" else None))
    return modules


def from_suites(shared: Path) -> list[Module]:
    files = [*sorted((shared / "llvm-tests/nvptx").glob("*.ll")), *sorted(shared.glob("nvvm/*/0.ll"))]
    return [Module(file) for file in files if "emissionKind: FullDebug" in file.read_text()]


def assemble(ptx: Path, has_blocks: bool) -> tuple[str, Tree, set[str]]:
    """What ptxas says, the tree, and the kinds of fault that llvm-dwarfdump finds."""
    cubin = ptx.with_suffix(".cubin")
    said = run("ptxas", "-g", "-c", "-arch=sm_80", ptx, "-o", cubin).stderr
    relocate(cubin)
    report = subprocess.run(
        ["llvm-dwarfdump", "--verify", cubin], capture_output=True, text=True, errors="replace", check=False
    )
    faults = set(re.findall(r"(?m)^error: (.*) occurred \d+ time", report.stdout))
    if bool(faults) != bool(report.returncode):
        raise Failure(f"llvm-dwarfdump's report is not understood: {report.stdout[-500:]}")
    return said, Tree(run("llvm-dwarfdump", "--debug-info", cubin).stdout, has_blocks), faults


def instructions(ptx: str) -> list[str]:
    code = re.sub(r"(?s)\t\.section.*", "", ptx)
    return [line for line in code.splitlines() if not line.startswith(("\t.loc\t", "\t.file\t"))]


def as_intrinsics(text: str) -> str:
    """The form of before LLVM 19."""

    def call(record: re.Match[str]) -> str:
        arguments = re.sub(r", (?=!\d+|!DIExpression)", ", metadata ", record[2])
        return f"call void @llvm.dbg.{record[1]}(metadata {arguments}), !dbg {record[3]}"

    return re.sub(r"(?m)#dbg_(value|declare|label)\((.*), (!\d+)\)$", call, text)


def check_stops(source: Path, ptx: Path, ptxrun: Path) -> int:
    lines = enumerate(source.read_text().splitlines(), 1)
    stops = [(line, int(found[1] or 1), found[2]) for line, text in lines for found in STOP.finditer(text)]
    if not stops:
        raise Failure(f"{source} says of no line what a debugger must show")
    [kernel] = re.findall(r"\.entry (\w+)", ptx.read_text())
    breaks = [f"--break={source.name}:{line}" for line in {line for line, _, _ in stops}]
    shown: dict[int, list[list[str]]] = {}
    for stop in run(ptxrun, *breaks, ptx, stdin=f"{kernel} {INPUT} 4").stderr.split("Stopped at ")[1:]:
        place, *variables = [line.strip() for line in stop.splitlines()]
        shown.setdefault(int(place.split(":")[1].split()[0]), []).append(variables)
    wanted = [(line, count, variable) for line, count, variables in stops for variable in variables.split("; ")]
    for line, count, variable in wanted:
        variables = [*shown.get(line, []), *[[]] * count][count - 1]
        if variable not in variables:
            raise Failure(f"stop {count} at {source.name}:{line} must show `{variable}`, and shows {variables}")
    return len(wanted)


def check(module: Module, commands: Path, work: Path) -> str:
    tdllc, folder = [commands / "tdllc", *TARGET], Path(tempfile.mkdtemp(dir=work, prefix=module.ir.stem))
    ours, theirs, bitcode, text = (folder / name for name in ("ours.ptx", "theirs.ptx", "in.bc", "in.ll"))
    run(*tdllc, "-O0", module.ir, "-o", ours)
    run("llc", *TARGET, "-O0", module.ir, "-o", theirs)
    (said, tree, our_faults), (_, their_tree, their_faults) = (
        assemble(ptx, not module.is_optimized) for ptx in (ours, theirs)
    )
    if said:
        raise Failure(f"ptxas says: {said}")
    if our_faults - their_faults:
        raise Failure(f"llvm-dwarfdump --verify finds {our_faults - their_faults}")
    our_facts, their_facts = (each.facts() for each in (tree, their_tree))
    missing, extra = (sorted(a.keys() - b, key=len) for a, b in ((their_facts, our_facts), (our_facts, their_facts)))
    # llc loses a scope whose instructions it merges with others. In optimized code it also loses the variables that it
    # cannot locate, and with them their blocks and types.
    # There, each compiler also folds some inlined calls away that the other does not.
    is_folded = module.is_optimized and all(their_facts[fact].tag == "inlined_subroutine" for fact in missing)
    if (missing and not is_folded) or not all(
        module.is_optimized or tree.is_in_code(our_facts[fact]) for fact in extra
    ):
        lines = [f"- {fact}" for fact in missing[:6]] + [f"+ {fact}" for fact in extra[:6]]
        raise Failure(
            "\n  ".join([f"the tree lacks {len(missing)} of llc's entries, and has {len(extra)} others", *lines])
        )

    run("llvm-as", module.ir, "-o", bitcode)
    run("llvm-dis", bitcode, "-o", text)
    (folder / "old.ll").write_text(as_intrinsics(text.read_text()))
    run("opt", "-strip-debug", bitcode, "-o", folder / "bare.bc")
    forms = [text, bitcode, folder / "old.ll"]
    if len({run(*tdllc, "-O0", form, "-o", "-").stdout for form in forms}) != 1:
        raise Failure("text, bitcode and the older intrinsics give different PTX")
    for level in ("-O1", "-O2"):
        bare = run(*tdllc, level, folder / "bare.bc", "-o", "-").stdout
        if any(instructions(run(*tdllc, level, form, "-o", "-").stdout) != instructions(bare) for form in forms):
            raise Failure(f"with {level}, debug information changes the code")

    values = check_stops(module.source, ours, commands / "ptxrun") if module.source else 0
    return (
        f"{len(their_facts) - len(missing):5} entries as llc's, {len(extra):3} more, {len(missing)} fewer, {values:3} values"
        + "".join(f"; as in llc's: {fault}" for fault in our_faults)
    )


def outcome(module: Module, commands: Path, work: Path) -> str:
    try:
        return check(module, commands, work)
    except Failure as failure:
        return f"FAILED: {failure}"


def cost(command: list[object]) -> tuple[float, float]:
    """Wall time and CPU time."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    words = [str(word) for word in command]
    os.waitpid(os.posix_spawnp(words[0], words, os.environ), 0)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(modules: list[Module], commands: Path, work: Path) -> None:
    ratios = []
    for module in modules:
        flags = [*TARGET, "-O0", module.ir, "-o", work / "timed.ptx"]
        run(commands / "tdllc", *flags)
        rounds = [(*cost([commands / "tdllc", *flags]), *cost(["llc", *flags])) for _ in range(9)]
        wall, cpu, their_wall, their_cpu = (min(times) for times in zip(*rounds))
        ratios.append((their_wall / wall, their_cpu / cpu))
        size = module.ir.stat().st_size // 1000
        print(
            f"{module.name:26}{size:6} kB{wall * 1e3:8.2f} ms{their_wall * 1e3:8.1f} ms{ratios[-1][0]:6.1f}x, in CPU time{ratios[-1][1]:6.1f}x"
        )
    for name, each in zip(("Wall time", "CPU time"), zip(*ratios)):
        print(f"{name}: {statistics.geometric_mean(each):.1f}x as fast as llc -O0, and at worst {min(each):.1f}x")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path, help="the folder that holds tdllc and ptxrun")
    parser.add_argument("--numba", type=Path, required=True, help="a Python that has numba-cuda")
    parser.add_argument("--suites", type=Path, help="the folder of LLVM's tests, if there is one")
    parser.add_argument("--only", default="", help="a pattern for the names of modules")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the files in")
    parser.add_argument("--time", action="store_true", help="time tdllc beside llc, and check nothing")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor() as pool:
        work, commands = (options.keep or Path(temporary)).absolute(), options.commands.absolute()
        work.mkdir(exist_ok=True)
        making = [
            pool.submit(from_numba, work, options.numba.absolute()),
            pool.submit(from_clang, work),
            pool.submit(from_rustc, work),
        ]
        modules = [module for made in making for module in made.result()]
        if options.suites and options.suites.is_dir():
            modules += from_suites(options.suites)
        else:
            print("Skipping LLVM's tests, as their folder is absent.")
        modules = [module for module in modules if re.search(options.only, module.name)]
        if options.time:
            measure(modules, commands, work)
            return 0
        failures = 0
        for module, checking in [(module, pool.submit(outcome, module, commands, work)) for module in modules]:
            print(f"{module.name:26}{checking.result()}", flush=True)
            failures += checking.result().startswith("FAILED")
        print(f"{len(modules) - failures} of {len(modules)} modules pass")
        return 1 if failures or not modules else 0


if __name__ == "__main__":
    sys.exit(main())
