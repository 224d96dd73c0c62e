"""How the inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

EPS = sys.float_info.epsilon

Compiled = TypeVar("Compiled", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. Infinity and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "nogil": True}


def jit(function: Compiled) -> Compiled:
    """Compile on first use, and keep the result beside the package or else in the user's cache folder."""
    try:
        return cast(Compiled, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Compiled, numba.njit(**_OPTIONS)(function))


def inlined(function: Compiled) -> Compiled:
    """For a small function that only compiled code calls."""
    return cast(Compiled, numba.njit(forceinline=True, **_OPTIONS)(function))
