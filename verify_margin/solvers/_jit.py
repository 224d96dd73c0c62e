"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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
