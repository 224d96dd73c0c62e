"""Checks on the solvers' arguments."""

import math
import numbers
from typing import Any

from ..errors import InputError
from ..problem import Problem


def require_problem(problem: Any) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"the first argument is a {type(problem).__name__}; pass Problem(X, y)")


def positive(name: str, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name}={value!r} is not valid; pass a positive number")
    return float(value)


def whole(name: str, value: Any, lowest: int = 1) -> int:
    if not (isinstance(value, numbers.Integral) and int(value) >= lowest):
        raise InputError(f"{name}={value!r} is not valid; pass a whole number of {lowest} or more")
    return int(value)
