"""Values for the arguments that a target requires, and that are no part of the problem."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np

from ..problem import AnyProblem
from . import names

MAX_WORDS = 16
STEPS = (1000, 100, 20)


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
    W_COLUMN = "zeros((d, 1))"
    ALPHA = "zeros(n)"
    GRAM = "the kernel's matrix"

    def of(self, problem: AnyProblem, held_out: list[Any]) -> Any:
        if self is Derived.GRAM:
            return problem.kernel(problem.X, problem.X)
        n, d, K = problem.n_rows, problem.n_features, len(vars(problem).get("labels", ()))
        zeros = np.zeros(d), np.zeros(d + 1), np.zeros((d, 1)), np.zeros(n)
        values = (held_out[0], held_out[-1], n, d, d + 1, K, *zeros)
        return dict(zip(Derived, values, strict=False))[self]

    def __repr__(self) -> str:
        return self.value


class Log:
    """For a file, a logger or the like. It takes any call and is no number, so it cannot change an answer."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None

    def __repr__(self) -> str:
        return "a log that keeps nothing"


# The values to try for each kind of name. None of them changes where a right solver heads.
SIZES: dict[str, tuple[Any, ...]] = {
    names.N_FEATURES: (Derived.FEATURES, Derived.FEATURES_AND_B),
    names.N_CLASSES: (Derived.CLASSES,),
}
KNOWN = SIZES | {
    names.N_ROWS: (Derived.ROWS,),
    names.HELD_OUT_LABELS: (Derived.Y,),
    names.HELD_OUT_ROWS: (Derived.X,),
    names.START_W: (Derived.W, Derived.W_AND_B, Derived.W_COLUMN),
    names.START_B: (0.0,),
    "alphas": (Derived.ALPHA,),
    "maxpasses": (50,),
    names.TOLERANCE: (1e-5,),
    names.STEPS: STEPS[:1],
    names.STEP_SIZE: (0.01,),
    names.BATCH: (1,),
    names.GRAM: (Derived.GRAM, 1),  # or a k that is the size of a batch
    "verbose (random)?(seed|state)": (0,),
}
UNKNOWN: dict[str, tuple[Any, ...]] = {
    "n m": (Derived.ROWS, Derived.FEATURES),
    "d": (Derived.FEATURES,),
    "alpha": (0.004, Derived.ALPHA),  # unlike the others, so that a λ is not taken for a rate
    r"\w*": (0.01, 100, None, Log()),
}


def choices(required: list[str], free: dict[str, Any], words: list[str]) -> dict[str, tuple[Any, ...]]:
    """The values to try for each argument, the likeliest first.

    Of those that are `free`, with their defaults, sizes are filled in too, and steps that are None may be.
    `words` are those in the target's code, one of which an argument may have to be.
    """
    found = {name: options for name in free if (options := _options(name, SIZES))}
    found |= {
        name: (None, *KNOWN[names.STEPS]) for name in names.ranked(free, names.STEPS) if free[name] is None
    }
    return found | {
        name: _options(name, KNOWN) or (*_options(name, UNKNOWN), *words[:MAX_WORDS]) for name in required
    }


def is_known(name: str) -> bool:
    return bool(_options(name, KNOWN))


def _options(name: str, table: dict[str, tuple[Any, ...]]) -> tuple[Any, ...]:
    return next((values for patterns, values in table.items() if names.first([name], patterns)), ())
