"""Which formula gave a wrong b. They collide on single cases, so one is named only if it fits them all."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Mask
from ..results import Cause
from .causes import cause
from .failure import Failure

FREE_ONLY = (
    "Average y − w·x only over the free rows, those with 1e-3·C < alpha < (1 − 1e-3)·C. A threshold that is "
    "tighter than the solver's own accuracy takes rows at a bound for free ones. If no row is free, sort "
    "y − w·x over all rows, and take the mean of entries P and P + 1, where P rows are positive."
)
ONE_SIGN = (
    "With f(x) = w·x + b, b is y − w·x at a free support vector; use one sign in training and prediction."
)
FEWEST_CASES = 3


class _Intercept:
    def __init__(self, failure: Failure) -> None:
        problem, solution = failure.problem, failure.solution
        self.b, self.y, self.tol = solution.b, problem.y, failure.tol
        self.scores: Array = failure.f - solution.b  # w·x
        self.gaps: Array = problem.y - self.scores
        self.best = failure.with_best_b(problem).b
        optimum = failure.verdict.optimum
        alpha = solution.alpha if solution.alpha is not None or optimum is None else optimum.alpha
        alpha = np.ones(problem.n_rows) if alpha is None else alpha
        self.support: Mask = alpha > 1e-5 * alpha.max()
        self.free: Mask = self.support & (alpha < problem.dual.upper * (1 - 1e-5))
        self.negated = failure.optimal_for(problem, failure.shifted(-2 * solution.b))

    def equals(self, *values: float) -> bool:
        return any(abs(self.b - value) <= self.tol * max(1, abs(self.b)) / 2 for value in values)

    def mean(self, rows: Mask) -> float:
        return float(self.gaps[rows].mean()) if rows.any() else np.nan


FORMULAS: dict[str, Callable[[_Intercept], bool]] = {
    "b is 0 where no support vector is free": lambda c: not c.free.any() and c.equals(0),
    "b is 0": lambda c: c.equals(0),
    "b equals the mean of y − w·x over every support vector, those at C too": lambda c: c.equals(
        c.mean(c.support)
    ),
    "b equals the mean of y − w·x over all rows": lambda c: c.equals(c.gaps.mean()),
    "b equals the mean of y − w·x over the support vectors at C": lambda c: c.equals(
        c.mean(c.support & ~c.free)
    ),
    "b equals the median of y − w·x over every support vector": lambda c: c.equals(
        float(np.median(c.gaps[c.support]))
    ),
    "b equals y − w·x at one support vector, which may be at its bound": lambda c: c.equals(
        *c.gaps[c.support]
    ),
    "b lies midway between the two classes' nearest rows, which is right only for a hard margin": lambda c: (
        c.equals(-(c.scores[c.y > 0].min() + c.scores[c.y < 0].max()) / 2)
    ),
    "no support vector is free, and b is outside the optimal interval": lambda c: not c.free.any(),
}


def wrong_intercept(failures: list[Failure], count: int) -> list[Cause]:
    """What is wrong with b in these examples, out of `count` failures."""
    part = "w is" if failures[0].solution.alpha is None else "The multipliers are"
    summary = f"{part} optimal, but b is not."
    if any(failure.solution.decision is not None for failure in failures):
        return [cause("wrong-intercept", summary, FREE_ONLY)]
    cases = [_Intercept(failure) for failure in failures]
    if len(cases) == 1:
        summary += f" With b = {cases[0].best:.6g} in place of {cases[0].b:.6g} the answer passes."
    # Where b is an interval, its negation may lie in it by chance.
    if sum(c.negated for c in cases) >= 0.9 * len(cases) and (
        len(cases) >= FEWEST_CASES or (cases[0].free.any() and np.ptp(cases[0].scores) > 0)
    ):
        negated = cause("flipped-sign", "With −b in place of b it passes.")
        return [cause("wrong-intercept", f"{summary} b has the wrong sign.", ONE_SIGN), negated]
    for words, fits in FORMULAS.items() if len(cases) >= FEWEST_CASES else ():
        if (hits := sum(map(fits, cases))) >= 0.9 * len(cases):
            share = f"all {hits}" if hits == len(cases) else f"{hits} of {len(cases)}"
            summary += f" In {share} failures{' examined' * (count > len(cases))}, {words}."
            break
    return [cause("wrong-intercept", summary, FREE_ONLY)]
