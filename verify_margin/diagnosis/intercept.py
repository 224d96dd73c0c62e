"""Which formula gave a wrong b. They collide on single cases, so one is named only if it fits them all."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Mask
from .failure import Failure

FREE_ONLY = (
    "Average y − w·x only over the rows with 0 < alpha < C; if there is none, take the middle of the "
    "interval that the KKT conditions allow."
)
NEGATED = "b has the wrong sign"
FEWEST_CASES = 3


class _Case:
    def __init__(self, failure: Failure) -> None:
        problem, solution = failure.problem, failure.solution
        self.b, self.y, self.tol = solution.b, problem.y, failure.judge.tol
        self.scores: Array = failure.values - solution.b  # w·x
        self.gaps: Array = problem.y - self.scores
        self.best = failure.with_best_b(problem).b
        optimum = failure.judge.solve() if failure.judge.small else None
        alpha = solution.alpha if solution.alpha is not None or optimum is None else optimum.alpha
        alpha = np.ones(problem.n_rows) if alpha is None else alpha
        self.support: Mask = alpha > 1e-5 * alpha.max()
        self.free: Mask = self.support & (alpha < problem.upper * (1 - 1e-5))
        self.negated = failure.optimal_for(problem, failure.shifted(-2 * solution.b))

    def equals(self, *values: float) -> bool:
        return any(abs(self.b - value) <= self.tol * max(1, abs(self.b)) / 2 for value in values)

    def mean(self, rows: Mask) -> float:
        return float(self.gaps[rows].mean()) if rows.any() else np.nan


FORMULAS: dict[str, tuple[Callable[[_Case], bool], str]] = {
    NEGATED: (
        lambda c: c.negated,
        (
            "With f(x) = w·x + b, b is y − w·x at a free support vector; use one sign in training and "
            "prediction."
        ),
    ),
    "b is 0 where no support vector is free": (lambda c: not c.free.any() and c.equals(0), FREE_ONLY),
    "b is 0": (lambda c: c.equals(0), FREE_ONLY),
    "b equals the mean of y − w·x over every support vector, those at C too": (
        lambda c: c.equals(c.mean(c.support)),
        FREE_ONLY,
    ),
    "b equals the mean of y − w·x over all rows": (lambda c: c.equals(c.gaps.mean()), FREE_ONLY),
    "b equals the mean of y − w·x over the support vectors at C": (
        lambda c: c.equals(c.mean(c.support & ~c.free)),
        FREE_ONLY,
    ),
    "b equals the median of y − w·x over every support vector": (
        lambda c: c.equals(float(np.median(c.gaps[c.support]))),
        FREE_ONLY,
    ),
    "b equals y − w·x at one support vector, which may be at its bound": (
        lambda c: c.equals(*c.gaps[c.support]),
        FREE_ONLY,
    ),
    "b lies midway between the two classes' nearest rows, which is right only for a hard margin": (
        lambda c: c.equals(-(c.scores[c.y > 0].min() + c.scores[c.y < 0].max()) / 2),
        FREE_ONLY,
    ),
    "no support vector is free, and b is outside the optimal interval": (
        lambda c: not c.free.any(),
        FREE_ONLY,
    ),
}


def describe_b(failures: list[Failure], count: int) -> tuple[str, str]:
    """What is wrong with b, and the fix. `failures` are examples out of `count`."""
    part = "w is" if failures[0].solution.alpha is None else "The multipliers are"
    summary = f"{part} optimal, but b is not."
    cases = [_Case(failure) for failure in failures]
    if len(cases) == 1 and failures[0].solution.decision is None:
        summary += f" With b = {cases[0].best:.6g} in place of {cases[0].b:.6g} the answer passes."
    if len(cases) >= FEWEST_CASES and all(failure.solution.decision is None for failure in failures):
        for words, (fits, fix) in FORMULAS.items():
            if (hits := sum(map(fits, cases))) >= 0.9 * len(cases):
                share = f"all {hits}" if hits == len(cases) else f"{hits} of {len(cases)}"
                return f"{summary} In {share} failures{' examined' * (count > len(cases))}, {words}.", fix
    return summary, FREE_ONLY
