"""Checks on the solvers' arguments."""

import math
import numbers
from typing import Any

from ..errors import InputError


def positive(name: str, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name}={value!r} is not valid; pass a positive number")
    return float(value)


def whole(name: str, value: Any, lowest: int = 1) -> int:
    if not (isinstance(value, numbers.Integral) and int(value) >= lowest):
        raise InputError(f"{name}={value!r} is not valid; pass a whole number of {lowest} or more")
    return int(value)
