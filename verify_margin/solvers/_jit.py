"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

EPS = sys.float_info.epsilon

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. Infinity and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}


def jit(function: Function) -> Function:
    """Compile on first use, and keep the result beside the package or else in the user's cache folder."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Function, numba.njit(**_OPTIONS)(function))


def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        to_read, to_keep, is_data = flag(0), flag(3), flag(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), to_read, to_keep, is_data])

    return numba.void(numba.intp), emit


# In compiled code, asks the processor to load an address into its cache. It is a hint and changes no result.
prefetch = cast(Callable[[np.intp], None], intrinsic(_prefetch))
