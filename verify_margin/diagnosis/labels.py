"""Causes for a solver that shows only labels: which other problem's optimum has the same ones?"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..checks.boundary import CLEAR, clearance, label_error
from ..cost_rules import C_RULES
from ..errors import InputError
from ..problem import Problem
from ..reference.solving import optimum_of
from ..results import Cause
from .causes import cause
from .costs import other_rule
from .kernel import CHANGES
from .outcome import Outcome

FEWEST = 5  # failures, since labels say little about one

Change = Callable[[Any], Problem]


def diagnose_labels(outcomes: list[Outcome]) -> list[Cause]:
    largest = sorted(outcomes, key=lambda outcome: -outcome.problem.n_rows)[: 2 * FEWEST]
    rivals = _rivals({outcome.problem.kernel.name for outcome in outcomes}) if len(largest) >= FEWEST else ()
    return next(([found] for found, change in rivals if all(_fits(change, one) for one in largest)), [])


def _rivals(kernels: set[str]) -> Iterator[tuple[Cause, Change]]:
    def changed(**changes: object) -> Change:
        return lambda problem: problem.replace(**changes)

    def costing(rule: str, problem: Problem) -> Problem:
        return problem.replace(C=problem.C and C_RULES[rule].C(problem.C, problem.n_rows))

    def under(change: Callable[[Problem], object], problem: Problem) -> Problem:
        return problem.replace(kernel=change(problem))

    words = "Its labels are those of the optimum"
    yield cause("flipped-sign", f"{words}, swapped."), lambda problem: problem.replace(y=-problem.y)
    yield cause("no-intercept", f"{words} without an intercept."), changed(intercept="none")
    yield cause("penalised-intercept", f"{words} when ½b² is added."), changed(intercept="penalised")
    yield cause("wrong-loss", f"{words} under the squared hinge."), changed(loss="squared_hinge")
    yield from ((other_rule(rule), partial(costing, rule)) for rule in C_RULES if rule != "C")
    for formula, change in CHANGES.get(min(kernels), {}).items() if len(kernels) == 1 else ():
        yield cause("wrong-kernel", f"{words} for {formula}."), partial(under, change)


def _fits(change: Change, outcome: Outcome) -> bool:
    """Under a tiny C, f is near 0 everywhere, so the error is taken relative to its size."""
    assert outcome.labels
    points, said = outcome.labels
    with suppress(InputError):
        if optimum := optimum_of(change(outcome.problem)):
            size = min(1, np.abs(clearance(optimum, points)).max(initial=0))
            return bool(label_error(optimum, points, said > 0) <= CLEAR * outcome.tol * size)
    return False
