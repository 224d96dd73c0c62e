"""From a problem and an answer to a verdict."""

import numbers
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..errors import InputError, NotSeparableError, UndecidedError
from ..problem import Problem
from ..proof.bound import intercepts
from ..proof.definite import definite_shift
from ..proof.evaluator import Evaluator
from ..reference import Optimum
from ..reference.pipeline import TIGHT, require_solvable, solve_near
from ..results import Check
from ..solution import Solution
from ..threads import own_threads
from . import witness
from .candidate import Candidate, evaluate, implied, not_finite, require_shapes
from .hearing import Hearing, Verdict

DEFAULT_TOL = 5e-3
SMALL_ROWS, SMALL_ENTRIES = 1000, 200_000  # up to here, every answer is also compared with the optimum


def require_tol(tol: float) -> float:
    if not (isinstance(tol, numbers.Real) and 0 < tol < 1):
        raise InputError(f"tol={tol!r} is not valid; pass a number between 0 and 1, such as {DEFAULT_TOL}")
    return float(tol)


class Judge:
    """Judges answers to one problem, and solves it at most once."""

    def __init__(self, problem: Problem, tol: float = DEFAULT_TOL) -> None:
        if not isinstance(problem, Problem):
            raise InputError(f"expected a Problem, not {type(problem).__name__}; pass vm.Problem(X, y)")
        self.problem, self.tol = problem, require_tol(tol)
        self.evaluator = Evaluator(problem)
        self.small = problem.n_rows <= SMALL_ROWS and problem.X.size <= SMALL_ENTRIES
        self.optimum: Optimum | None = None
        self.no_optimum: Exception | None = None  # why solving failed, if it did
        self.shift, self.not_convex = 0.0, ""
        try:
            self.shift = definite_shift(self.evaluator)
        except UndecidedError as error:
            self.no_optimum, self.not_convex = error, str(error)

    def solve(self, start: Array | None = None) -> Optimum | None:
        if self.optimum is None and self.no_optimum is None:
            try:
                require_solvable(self.problem)
                self.optimum = solve_near(self.evaluator, self.shift, start)
            except (InputError, NotSeparableError, UndecidedError) as error:
                self.no_optimum = error
        return self.optimum

    def accepts(self, solution: Solution) -> bool:
        """A quick test for the diagnosis: whether the answer is optimal, with no account of why."""
        with own_threads(self.problem.n_rows), np.errstate(all="ignore"):
            return self.evaluator.in_range and not not_finite(solution) and Hearing(self, solution).accepted()

    def __call__(self, solution: Solution) -> Verdict:
        require_shapes(self.problem, solution)
        bad = not_finite(solution)
        note = f"NaN or infinity in {' and '.join(bad)}" if bad else ""
        finite = Check(
            name="finite", formula="no NaN or infinity", status="fail" if bad else "pass", note=note
        )
        if bad:
            return Verdict([finite])
        if not self.evaluator.in_range:
            note = "the data is too large or too small to evaluate safely; bring it within 1e±60"
            return Verdict(
                [finite, Check(name="range", formula="no overflow", status="inconclusive", note=note)]
            )
        with own_threads(self.problem.n_rows), np.errstate(all="ignore"):  # an absurd answer overflows
            verdict = Hearing(self, solution).verdict()
        if self.not_convex:
            formula = "the kernel matrix is positive semidefinite"
            verdict = verdict.plus(
                Check(name="convexity", formula=formula, status="inconclusive", note=self.not_convex)
            )
        return replace(verdict, checks=[finite, *verdict.checks])

    @cached_property
    def ideal(self) -> Candidate:
        """The optimum's function."""
        assert self.optimum is not None
        if self.optimum.w is not None and (self.optimum.proof == "exact" or self.optimum.width <= TIGHT):
            return evaluate(self.evaluator, self.optimum)
        function = implied(self.evaluator, self.optimum.alpha)
        return replace(function, b=sum(intercepts(self.problem, self.optimum.alpha, function.values)) / 2)

    @cached_property
    def from_optimal_alpha(self) -> Candidate:
        """Its error is what computing f from a right α can be expected to suffer."""
        assert self.optimum is not None
        return evaluate(self.evaluator, Solution(None, self.optimum.b, self.optimum.alpha))

    @cached_property
    def sharp(self) -> bool:
        """Whether the optimum is known well enough to fail an answer for differing from it."""
        assert self.optimum is not None
        slack = np.maximum(*witness.violations(self.problem, self.optimum.alpha, self.ideal.margins))
        return self.optimum.proof == "exact" or float(slack.max()) + self.ideal.doubt <= self.tol / 10
