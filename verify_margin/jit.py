"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

EPS = sys.float_info.epsilon


# Sums may be reordered, so that they vectorise. Infinity and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}


def jit[Compiled: Callable[..., Any]](function: Compiled) -> Compiled:
    """Compile on first use, and keep the result beside the package or else in the user's cache folder."""
    try:
        return cast(Compiled, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Compiled, numba.njit(**_OPTIONS)(function))


def inlined[Compiled: Callable[..., Any]](function: Compiled) -> Compiled:
    """For a small function that only compiled code calls."""
    return cast(Compiled, numba.njit(forceinline=True, **_OPTIONS)(function))


def in_order[Compiled: Callable[..., Any]](function: Compiled) -> Compiled:
    """The same, for a sum over scattered entries, which some processors gather slowly if it is vectorised."""
    return cast(Compiled, numba.njit(forceinline=True, error_model="numpy")(function))


def prefetch(array: Any, index: Any) -> None:
    """In compiled code, ask the processor for array[index] ahead of its use. It changes no result."""


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address, word = builder.gep(data, [arguments[1]]), ir.IntType(32)
    address = builder.bitcast(address, ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(hint, [address, word(0), word(3), word(1)])  # for reading, into every cache, as data


type_callable(prefetch)(lambda _: lambda array, index: numba.void)
lower_builtin(prefetch, numba.types.Array, numba.types.Integer)(_emit_prefetch)
