"""Making a failing case small: fewer rows, fewer features, rounder numbers.

It works on the data, not on Hypothesis's choices, so that fixed cases and the user's own shrink too.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .. import progress
from ..arrays import dense
from ..diagnosis.outcome import Exercise, Outcome
from ..diagnosis.runs import Explanation
from ..errors import InputError
from ..problem import AnyProblem, Problem
from ..reference.solving import optimum_of
from ..targets.spec import Spec
from .posing import posed
from .trials import MAX_TIMEOUTS

ATTEMPTS = 150


def shrink(explanation: Explanation, spec: Spec, run: Callable[[Exercise], Outcome]) -> Outcome:
    """The smallest case found that fails for the same reason, and is no harder to read."""
    outcome = min(
        explanation.typical, key=lambda o: (_obscurity(o), not o.problem.is_linear, o.problem.X.shape)
    )
    attempts = timeouts = 0
    while True:
        for problem in _smaller(outcome.exercise.problem, spec):
            attempts += 1
            if attempts > ATTEMPTS or timeouts >= (MAX_TIMEOUTS if outcome.trouble == "timeout" else 1):
                return outcome
            progress.advance("Shrinking", attempts, ATTEMPTS)
            smaller = run(replace(outcome.exercise, problem=problem))
            timeouts += smaller.trouble == "timeout"
            if smaller.symptom == outcome.symptom and _obscurity(smaller) <= _obscurity(outcome):
                with np.errstate(all="ignore"):
                    if explanation.fits(smaller):
                        outcome = smaller
                        break
        else:
            return outcome


def _obscurity(outcome: Outcome) -> int:
    """A miss just past the tolerance teaches little, and so does an optimum with no boundary to draw."""
    optimum, near = outcome.verdict.optimum, outcome.verdict.residual < 4 * outcome.tol
    return near + (optimum is not None and optimum.margin > 100) if outcome.symptom == "wrong" else 0


def _smaller(problem: AnyProblem, spec: Spec) -> Iterator[AnyProblem]:
    for change, keeps_geometry in _changes(problem):
        with suppress(InputError):  # a class may have lost all its rows
            smaller = posed(spec, change())
            if smaller and ((keeps_geometry and smaller.dual.unit >= 1) or _as_easy(smaller, problem, spec)):
                yield smaller


def _changes(problem: AnyProblem) -> Iterator[tuple[Callable[[], AnyProblem], bool]]:
    """Each with whether it leaves the remaining rows as they are. Call each before taking the next."""
    n, d = problem.X.shape
    for kept in _all_but_a_run(n):
        yield lambda: problem.subset(kept), True  # noqa: B023
    if problem.X.size > 100_000:
        return
    X = dense(problem.X)
    for kept in _all_but_a_run(d):
        yield lambda: problem.replace(X=X[:, kept]), False  # noqa: B023
    if problem.sample_weight is not None:
        yield lambda: problem.replace(sample_weight=None), True
    for steps in (1, 2, 4):
        if np.array_equal(rounded := np.round(X * steps) / steps + 0.0, X):
            break
        yield lambda: problem.replace(X=rounded), False


def _all_but_a_run(count: int) -> Iterator[np.ndarray]:
    """Indices without one half, then without one quarter, and so on."""
    size = count // 2
    while size:
        for start in range(0, count, size):
            yield np.delete(np.arange(count), slice(start, start + size))
        size //= 2


def _as_easy(smaller: AnyProblem, original: AnyProblem, spec: Spec) -> bool:
    """A right solver must not be blamed for a case that shrinking made hard."""
    if not isinstance(smaller, Problem):
        return smaller.dual.unit >= min(original.dual.unit, 1) and smaller.kind == spec.kind
    if smaller.C is not None and spec.cost.fixed is None:
        return True
    after, before = optimum_of(smaller), optimum_of(original)
    if before is None or after is None:
        return before is after
    return after.margin >= min(before.margin, 0.5)
