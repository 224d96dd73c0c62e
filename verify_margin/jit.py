"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, cast

import numba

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
