"""Numba's float16 operations, in LLVM IR.

Numba lowers each to a call of a shim in C++, and counts on link-time optimization to inline it. A shim is named after
the function of `cuda_fp16.h` that it wraps. It takes the address of its result and of each operand, and returns zero.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

SHIM = re.compile(rb'@"(_Z\w+_nbst)"')


class Number(NamedTuple):
    """A type, in each of its spellings."""

    mangled: str
    llvm: str
    ptx: str
    constraint: str


HALF = Number("6__half", "half", "f16", "h")
FLOAT = Number("f", "float", "f32", "f")
DOUBLE = Number("d", "double", "f64", "d")
BOOL = Number("b", "i8", "u8", "c")
# By their names within those of the conversions.
INTEGERS = {
    "short": Number("s", "i16", "s16", "h"),
    "ushort": Number("t", "i16", "u16", "h"),
    "int": Number("i", "i32", "s32", "r"),
    "uint": Number("j", "i32", "u32", "r"),
    "ll": Number("x", "i64", "s64", "l"),
    "ull": Number("y", "i64", "u64", "l"),
}
LONGS = [Number("l", "i64", "s64", "l"), Number("m", "i64", "u64", "l")]
ROUNDINGS = {"rn": "rn", "rz": "rz", "rd": "rm", "ru": "rp"}


class Operation(NamedTuple):
    """`body` makes `%r` of `%a0`, `%a1` and so on."""

    result: Number
    operands: list[Number]
    body: str
    declaration: str = ""


def _arguments(operands: list[Number]) -> str:
    return ", ".join(f"{operand.llvm} %a{index}" for index, operand in enumerate(operands))


def _intrinsic(name: str, count: int) -> Operation:
    return Operation(HALF, [HALF] * count, f"%r = call half @llvm.{name}.f16({_arguments([HALF] * count)})")


def _comparison(predicate: str, count: int = 2) -> Operation:
    return Operation(BOOL, [HALF] * count, f"%c = fcmp {predicate} half %a0, %a{count - 1}  %r = zext i1 %c to i8")


def _assembly(mnemonic: str, result: Number, operands: list[Number]) -> Operation:
    places = ", ".join(f"${index}" for index in range(len(operands) + 1))
    constraints = ",".join(number.constraint for number in [result, *operands])
    call = f'call {result.llvm} asm "{mnemonic} {places};", "={constraints}"({_arguments(operands)}) memory(none)'
    return Operation(result, operands, f"%r = {call}")


def _to_half(source: Number, rounding: str = "rn") -> Operation:
    return _assembly(f"cvt.{rounding}.f16.{source.ptx}", HALF, [source])


def _through_float(name: str) -> Operation:
    """`float` has 13 bits to spare, so libdevice's error seldom reaches the rounded result."""
    body = f"%x = fpext half %a0 to float  %y = call float @__nv_{name}f(float %x)  %r = fptrunc float %y to half"
    return Operation(HALF, [HALF], body, f"declare float @__nv_{name}f(float)")


def _functions() -> Iterator[tuple[str, Operation]]:
    for name in "add", "sub", "mul", "div":
        yield f"__h{name}", Operation(HALF, [HALF] * 2, f"%r = f{name} half %a0, %a1")
    for name in "add", "sub", "mul":
        yield f"__h{name}_rn", _assembly(f"{name}.rn.f16", HALF, [HALF] * 2)
        yield f"__h{name}_sat", _assembly(f"{name}.sat.f16", HALF, [HALF] * 2)
    yield "__hfma", _intrinsic("fma", 3)
    for limit in "sat", "relu":
        yield f"__hfma_{limit}", _assembly(f"fma.rn.{limit}.f16", HALF, [HALF] * 3)
    # LLVM's own must keep a NaN's payload, so ptxas could not fold them into their users.
    for name in "neg", "abs":
        yield f"__h{name}", _assembly(f"{name}.f16", HALF, [HALF])
    for name in "min", "max":
        yield f"__h{name}", _intrinsic(f"{name}num", 2)
        yield f"__h{name}_nan", _intrinsic(f"{name}imum", 2)

    for name in "eq", "ne", "lt", "le", "gt", "ge":
        yield f"__h{name}", _comparison(f"o{name}")
        yield f"__h{name}u", _comparison(f"u{name}")
    yield "__hisnan", _comparison("uno", 1)

    for name in "trunc", "ceil", "floor", "rint", "sqrt":
        yield f"h{name}", _intrinsic(name, 1)
    yield "hrcp", Operation(HALF, [HALF], "%r = fdiv half 1.0, %a0")
    for name in "rsqrt", "log", "log2", "log10", "exp", "exp2", "exp10", "sin", "cos", "tanh":
        yield f"h{name}", _through_float(name)

    yield "__half2float", Operation(FLOAT, [HALF], "%r = fpext half %a0 to float")
    yield "__float2half", _to_half(FLOAT)
    yield "__double2half", _to_half(DOUBLE)
    for suffix, rounding in ROUNDINGS.items():
        yield f"__float2half_{suffix}", _to_half(FLOAT, rounding)
        for name, integer in INTEGERS.items():
            yield f"__{name}2half_{suffix}", _to_half(integer, rounding)
            yield f"__half2{name}_{suffix}", _assembly(f"cvt.{rounding}i.{integer.ptx}.f16", integer, [HALF])
    for name in "short", "ushort":
        yield f"__half_as_{name}", Operation(INTEGERS[name], [HALF], "%r = bitcast half %a0 to i16")
        yield f"__{name}_as_half", Operation(HALF, [INTEGERS[name]], "%r = bitcast i16 %a0 to half")


@functools.cache
def _shims() -> dict[str, Operation]:
    """By their names, which are mangled as the Itanium ABI says."""
    functions = dict(_functions())
    shims = {
        f"_ZL{len(name)}{name}{operation.operands[0].mangled}{'S_' * (len(operation.operands) - 1)}": operation
        for name, operation in functions.items()
    }
    for plain, in_place, name in ("pl", "pL", "add"), ("mi", "mI", "sub"), ("ml", "mL", "mul"), ("dv", "dV", "div"):
        shims[f"_Z{plain}RK6__halfS1_"] = shims[f"_Z{in_place}R6__halfRKS_"] = functions[f"__h{name}"]
    for name in "eq", "ne", "lt", "le", "gt", "ge":
        shims[f"_Z{name}RK6__halfS1_"] = functions["__hneu" if name == "ne" else f"__h{name}"]
    shims["_ZngRK6__half"] = functions["__hneg"]
    shims["_ZpsRK6__half"] = Operation(HALF, [HALF], "%r = bitcast half %a0 to half")
    for source in FLOAT, DOUBLE, *INTEGERS.values(), *LONGS:
        shims[f"_ZN6__halfC1E{source.mangled}"] = _to_half(source)
    return {f"{name}_nbst": operation for name, operation in shims.items()}


def mentioned_in(module: bytes) -> set[str]:
    """The shims that a module names, and that can be defined here."""
    return {name.decode() for name in SHIM.findall(module)} & _shims().keys() if b"_nbst" in module else set()


def _definition(name: str) -> str:
    result, operands, body, _ = _shims()[name]
    # A constructor has a result that nothing reads, and then the address of its object.
    unread = ["ptr %unread"] if name.startswith("_ZN") else []
    parameters = ", ".join([*unread, "ptr %result", *(f"ptr %p{index}" for index in range(len(operands)))])
    loads = "  ".join(f"%a{index} = load {operand.llvm}, ptr %p{index}" for index, operand in enumerate(operands))
    store = f"store {result.llvm} %r, ptr %result"
    return f"define i32 @{name}({parameters}) alwaysinline {{\n  {loads}\n  {body}\n  {store}\n  ret i32 0\n}}"


def library(names: Iterable[str]) -> bytes:
    """A module that defines these shims."""
    names = sorted(names)
    return "\n".join([*sorted({_shims()[name].declaration for name in names}), *map(_definition, names)]).encode()
