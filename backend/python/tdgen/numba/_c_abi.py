"""Makes a `void` function of Numba's C ABI return nothing, as one in C does.

Numba gives it a null pointer as its result. Link-time optimization hides that, but in PTX the prototypes must match.
"""

from typing import Any

from llvmlite import ir
from numba.cuda import types
from numba.cuda.core.callconv import CUDACABICallConv


def install() -> None:
    convention = CUDACABICallConv
    return_type, return_value, call = convention.get_return_type, convention.return_value, convention.call_function

    def return_type_or_void(self: Any, result: Any) -> Any:
        return ir.VoidType() if result == types.void else return_type(self, result)

    def return_value_or_nothing(self: Any, builder: Any, value: Any) -> Any:
        is_void = builder.function.ftype.return_type == ir.VoidType()
        return builder.ret_void() if is_void else return_value(self, builder, value)

    def call_with_or_without_result(self: Any, builder: Any, callee: Any, result: Any, *arguments: Any) -> Any:
        status, value = call(self, builder, callee, result, *arguments)
        return status, self.context.get_dummy_value() if result == types.void else value

    convention.get_return_type, convention.return_value = return_type_or_void, return_value_or_nothing
    convention.call_function = call_with_or_without_result
