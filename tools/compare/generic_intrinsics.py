#!/usr/bin/env python3
"""Calls each target-independent intrinsic of LLVM 22, as its Intrinsics.td declares it.

Where llc gives PTX that ptxas takes, tdllc must too, and both must compute the same in the interpreter.

Usage: tools/compare/generic_intrinsics.py FOLDER_OF_COMMANDS [REGEX]
"""

import itertools
import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

FLAGS = ["-mcpu=sm_80", "-mattr=+ptx87"]
INCLUDES = "/usr/lib/llvm-22/include"
# What each overloaded type is tried as.
CHOICES = {
    "anyint": ["i32", "i64", "<4 x i32>"],
    "anyfloat": ["float", "double", "<4 x float>"],
    "anyvector": ["<4 x i32>", "<4 x float>", "<8 x i32>", "<4 x i1>", "<4 x ptr>", "<4 x i64>", "<4 x double>"],
    "anyptr": ["ptr"],
    "any": ["i32", "ptr"],
}
FIXED = {"float": "float", "double": "double", "ptr": "ptr", "token": "token", "metadata": "metadata"}
# docs/limits.md says why each of these is refused, or gives another result than llc's.
REFUSED = r"llvm\.(coro\.|objc\.|eh\.return|eh\.sjlj\.(setjmp|longjmp))"
DIFFERENT = r"llvm\.(eh\.dwarf\.cfa|eh\.typeid\.for|invariant\.start)"
# The verifier lets these through, though the language reference asks for floats or for a mask.
ILL_TYPED = (
    r"llvm\.vp\.f(add|sub|mul|div|rem|neg|cmp) .*\] \['<\d+ x (ptr|i1)>|llvm\.loop\.dependence\S* \['<\d+ x (?!i1>)"
)
# How many of an intrinsic's signatures that llc compiles are compared.
SIGNATURES = 2
MOST_TRIES = 24
MOST_FAILURES = 4

Record = dict[str, Any]


def split_vector(type_: str) -> tuple[int, str]:
    found = re.fullmatch(r"<(\d+) x (.*)>", type_)
    return (int(found[1]), found[2]) if found else (0, type_)


def with_lanes(lanes: int, element: str) -> str:
    return f"<{lanes} x {element}>" if lanes else element


def plain_name(record: Record) -> str:
    return str(record["!name"]).removeprefix("llvm_").removesuffix("_ty")


def choices(name: str, record: Record) -> list[str]:
    if "LLVMVectorOfAnyPointersToElt" in record["!superclasses"]:
        return ["<4 x ptr>"]
    if (parts := re.search(r"interleave(\d)", name)) and plain_name(record) == "anyvector":
        return [with_lanes(2 * int(parts[1]), "i32")]
    return CHOICES.get(plain_name(record), [])


def derived(record: Record, overloads: list[str]) -> str:
    """A type that is not overloaded itself."""
    if record["Number"] is None:
        return FIXED.get(plain_name(record), plain_name(record))
    lanes, element = split_vector(overloads[record["Number"]])
    match record["!superclasses"][-1]:
        case "LLVMScalarOrSameVectorWidth":
            return with_lanes(lanes, "i1")
        case "LLVMVectorElementType":
            return element
        case "LLVMOneNthElementsVectorType":
            return "<2 x i32>"
    return with_lanes(lanes, element)


def signatures(records: Record, name: str, intrinsic: Record) -> Iterator[tuple[list[str], list[str]]]:
    slots = [records[slot["def"]] for slot in intrinsic["RetTypes"] + intrinsic["ParamTypes"]]
    options = [choices(name, slot) for slot in slots]
    for overloads in itertools.islice(itertools.product(*filter(None, options)), MOST_TRIES):
        chosen = iter(overloads)
        types = [next(chosen) if some else derived(slot, [*overloads]) for slot, some in zip(slots, options)]
        results = len(intrinsic["RetTypes"])
        yield types[:results], [type_ for type_ in types[results:] if type_ != "vararg"]


def constant_positions(records: Record, intrinsic: Record) -> set[int]:
    properties = [records[each["def"]] for each in intrinsic["IntrProperties"]]
    return {each["ArgNo"] - 1 for each in properties if "ImmArg" in each["!superclasses"]}


def metadata(name: str, is_last: bool) -> str:
    if "cmp" in name and not (is_last and "constrained" in name):
        return '!"slt"' if "icmp" in name else '!"olt"'
    if "constrained" in name and is_last:
        return '!"fpexcept.strict"'
    return '!"round.upward"' if "fptrunc.round" in name else '!"round.dynamic"' if "constrained" in name else "!{}"


def constant(name: str, type_: str) -> str:
    if type_ == "i1":
        return "false"
    takes_zero = re.search(r"address|vector\.(extract|insert)", name)
    return "0.5" if type_ == "double" else "0" if takes_zero else "4" if "element" in name else "2"


def kernel(name: str, results: list[str], parameters: list[str], constants: set[int]) -> str:
    """Each argument comes from its own 64 bytes of the input. Pointers lead into the output, after the result."""
    lines, arguments = [], []
    for index, type_ in enumerate(parameters):
        lanes, element = split_vector(type_)
        value = f"%a{index}"
        if type_ == "metadata":
            value = metadata(name, index == len(parameters) - 1)
        elif type_ == "token":
            value = "none"
        elif index in constants:
            value = constant(name, type_)
        elif element == "ptr":
            steps = "<4 x i32> <i32 40, i32 33, i32 40, i32 35>" if lanes else f"i32 {32 + 8 * index}"
            lines.append(f"{value} = getelementptr i64, ptr %out, {steps}")
        else:
            # Lengths and distances are small, floats are ordinary, and masks are mixed.
            start = {"float": 512, "double": 1024, "i64": 1536}.get(element, 0) + 64 * index
            lines.append(f"%p{index} = getelementptr i8, ptr %in, i32 {2048 if element == 'i1' else start}")
            lines.append(f"{value} = load {type_}, ptr %p{index}")
        arguments.append(f"{type_} {'align 4 ' if type_ == 'ptr' else ''}{value}")
    result = "void" if not results else results[0] if len(results) == 1 else "{" + ", ".join(results) + "}"
    lines.append(f"{'%r = ' if results else ''}call {result} @{name}({', '.join(arguments)})")
    if results and not {"token", "ptr", "<4 x ptr>"} & set(results):
        lines.append(f"store {result} %r, ptr %out")
    elif results == ["ptr"]:
        lines.append("%null = icmp eq ptr %r, null\n  store i1 %null, ptr %out")
    fill = "call void @llvm.memcpy(ptr align 4 %rest, ptr align 4 %in, i64 128, i1 false)"
    lines = ["%rest = getelementptr i8, ptr %out, i32 256", fill, *lines, "ret void"]
    attributes = "strictfp" if "constrained" in name else ""
    return f"define ptx_kernel void @k(ptr %in, ptr %out) {attributes} {{\n  " + "\n  ".join(lines) + "\n}\n"


def job() -> str:
    words = [(3, 2, 3, 1, 3, 4, 2, 1, 3, 2, 1, 3, 2, 4, 1)[index % 15] for index in range(128)]
    reals = [1.1 + 0.7 * word + 0.013 * index for index, word in enumerate(words)]
    data = struct.pack("<128i128f64d64q", *words, *reals, *reals[:64], *words[:64]) + b"\x0d" * 64
    return f"k {data.hex()} 512\n"


def run(command: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
    """llc never ends on some intrinsics."""
    command = ["timeout", "3", "env", "LLVM_DISABLE_SYMBOLIZATION=1", *command]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)


def assembles(compiler: str, source: Path, ptx: Path) -> str | None:
    """Why the compiler's PTX cannot be had or assembled, or None."""
    done = run([compiler, "-mtriple=nvptx64-nvidia-cuda", *FLAGS, str(source), "-o", str(ptx)])
    if done.returncode == 0:
        done = run(["ptxas", "-O0", "-arch=sm_80", str(ptx), "-o", f"{ptx}.cubin"])
    return done.stderr.strip().split("\n")[0] or "crashed" if done.returncode else None


def compare(commands: Path, folder: Path, records: Record, name: str, intrinsic: Record) -> list[str | None]:
    """A fault or None for each signature that llc compiles."""
    source, mangled, theirs, ours = (folder / f"{name}.{end}" for end in ("in.ll", "ll", "llc.ptx", "ptx"))
    outcomes: list[str | None] = []
    failures = 0
    for results, parameters in signatures(records, name, intrinsic):
        if re.match(ILL_TYPED, f"{name} {results} {parameters}"):
            continue
        source.write_text(kernel(name, results, parameters, constant_positions(records, intrinsic)))
        if run(["opt", "-S", str(source), "-o", str(mangled)]).returncode:
            continue
        if assembles("llc-22", mangled, theirs):
            failures += 1
        else:
            fault = assembles(str(commands / "tdllc"), mangled, ours)
            if fault is None:
                wanted, found = (run([str(commands / "ptxrun"), str(ptx)], job()).stdout for ptx in (theirs, ours))
                differs = wanted != found and not wanted.startswith("error") and not re.search(DIFFERENT, name)
                fault = f"gives {found[:64]}, and llc {wanted[:64]}" if differs else None
            outcomes.append(fault and f"{name} {results} {parameters}: {fault}")
        if len(outcomes) == SIGNATURES or failures == MOST_FAILURES:
            break
    return outcomes


def main() -> int:
    commands, only = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else ""
    dump = ["llvm-tblgen-22", "--dump-json", "-I", INCLUDES, f"{INCLUDES}/llvm/IR/Intrinsics.td"]
    records = json.loads(subprocess.run(dump, capture_output=True, check=True).stdout)
    generic = [records[name] for name in records["!instanceof"]["Intrinsic"] if not records[name]["TargetPrefix"]]
    named = {each["LLVMName"] or "llvm." + each["!name"][4:].replace("_", "."): each for each in generic}
    names = [name for name in named if re.search(only, name) and not re.search(REFUSED, name)]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda name: compare(commands, Path(scratch), records, name, named[name]), names)
        outcomes = [outcome for each in found for outcome in each]
    faults = [outcome for outcome in outcomes if outcome]
    print(*faults, f"{len(outcomes) - len(faults)} of {len(outcomes)} calls that llc compiles agree", sep="\n")
    return 1 if faults or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
