"""`solve` as users meet it: an optimum that shows itself, and a certificate that can be saved."""

from typing import Any, Never

import numpy as np

from .. import reference
from ..arrays import Array
from ..errors import InputError, NotSeparableError
from ..problem import AnyProblem, require_problem
from ..rendering import words
from ..rendering.page import captioned
from .certificates import Certificate

SHOWN = 12  # entries of w or α


class Optimum(reference.Optimum):
    """A problem's optimum, with its proof. It is a `Solution`, so it can be checked like any other.

    It has `w` (under the linear kernel), `b`, `b_interval`, `alpha`, `margin` and `objective`. An exact one
    prints small fractions as fractions. In a notebook it shows its picture.
    """

    w: Array | Any  # as in `Trained`

    @property
    def certificate(self) -> Certificate:
        """The proof, to be saved or checked again."""
        return Certificate(self.problem, self.claim, self.witness)

    def __repr__(self) -> str:
        def text(value: object) -> str:
            if isinstance(value, float):
                return (self.proof == "exact" and words.fraction(value)) or repr(float(value))
            if isinstance(value, np.ndarray):
                return f"({words.listing([*map(text, value[:SHOWN])], len(value))})"
            return repr(value)

        shown = ("w", "b", "alpha", "margin", "objective", "proof")
        return f"Optimum({', '.join(f'{name}={text(getattr(self, name))}' for name in shown)})"

    def _repr_html_(self) -> str:
        from .solutions import report_optimum

        return captioned(report_optimum(self.problem, "", self)[0], repr(self))


def solve(problem: AnyProblem, *mistaken: Never, **misplaced: Never) -> Optimum:
    """The optimum of `problem`, exact where that is affordable and otherwise with a two-sided bound.

    Raises `NotSeparableError` if a hard margin is proved impossible, and `UndecidedError` if nothing can be
    proved, as for a kernel that is not positive semidefinite. No solver's status is trusted.
    """
    require_problem(problem)
    if mistaken or misplaced:
        raise InputError("solve takes only a problem; pass the settings to it, as in vm.Problem(X, y, C=1)")
    try:
        return Optimum(**vars(reference.solve(problem)))
    except NotSeparableError as error:
        error.certificate = Certificate(**vars(error.certificate))
        raise
