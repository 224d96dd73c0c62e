"""Values for the arguments that a target requires, and that are no part of the problem."""

from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice, product
from typing import Any

import numpy as np

from ..problem import AnyProblem
from . import names

MAX_GUESSES = 12


class Derived(Enum):
    """A value that comes from the data."""

    X = "X"
    Y = "y"
    ROWS = "n"
    FEATURES = "d"
    FEATURES_AND_B = "d + 1"
    CLASSES = "the number of classes"
    W = "zeros(d)"
    W_AND_B = "zeros(d + 1)"
    ALPHA = "zeros(n)"

    def of(self, problem: AnyProblem, data: list[Any]) -> Any:
        n, d, K = problem.n_rows, problem.n_features, len(vars(problem).get("labels", ()))
        values = (data[0], data[-1], n, d, d + 1, K, np.zeros(d), np.zeros(d + 1), np.zeros(n))
        return dict(zip(Derived, values, strict=True))[self]

    def __repr__(self) -> str:
        return self.value


# The values to try for each kind of name. None of them changes where a right solver heads.
SIZES: dict[str, tuple[Any, ...]] = {
    names.N_FEATURES: (Derived.FEATURES, Derived.FEATURES_AND_B),
    names.N_CLASSES: (Derived.CLASSES,),
}
KNOWN = SIZES | {
    names.N_ROWS: (Derived.ROWS,),
    names.HELD_OUT_LABELS: (Derived.Y,),
    names.HELD_OUT_ROWS: (Derived.X,),
    names.START_W: (Derived.W, Derived.W_AND_B),
    names.START_B: (0.0,),
    "alphas": (Derived.ALPHA,),
    "maxpasses": (50,),
    names.TOLERANCE: (1e-5,),
    names.STEPS: (1000,),
    names.STEP_SIZE: (0.01,),
    names.BATCH: (1,),
    "verbose (random)?(seed|state)": (0,),
}
UNKNOWN: dict[str, tuple[Any, ...]] = {
    "n m": (Derived.ROWS, Derived.FEATURES),
    r"\w*": (0.01, 100, None),
}


def fillings(required: Iterable[str], optional: Iterable[str]) -> Iterator[dict[str, Any]]:
    """The likeliest first. Of the optional arguments, only sizes are filled in."""
    options = {name: _options(name, KNOWN | UNKNOWN) for name in required}
    options |= {name: found for name in optional if (found := _options(name, SIZES))}
    return (
        dict(zip(options, values, strict=True)) for values in islice(product(*options.values()), MAX_GUESSES)
    )


def is_known(name: str) -> bool:
    return bool(_options(name, KNOWN))


def _options(name: str, table: dict[str, tuple[Any, ...]]) -> tuple[Any, ...]:
    return next((values for patterns, values in table.items() if names.first([name], patterns)), ())
