"""Why a perceptron did not separate separable data."""

from collections.abc import Callable

import numpy as np

from ..arrays import dense
from ..checks.judge import is_small
from ..reference.solving import optimum_of
from ..results import Cause
from .causes import EXAMINED, SHARE, cause
from .failure import Failure

GO_ON = "Go on until a whole pass makes no mistake."


def diagnose_perceptron(failures: list[Failure], improves: Callable[[], str]) -> list[Cause]:
    failures = [failure for failure in failures if failure.verdict.failed("separates")]
    if not failures:
        return []
    if sum((failure.margins < 0).all() for failure in failures) >= SHARE * len(failures):
        return [cause("flipped-sign", "−f separates the data: the two classes are swapped.")]
    if all(np.abs(failure.f).max() == 0 for failure in failures) and len(failures) >= 5:
        summary = "It stays at w = 0 and b = 0, where every row has y f(x) = 0."
        return [cause("not-converged", summary, "Count y f(x) ≤ 0 as a mistake, not only y f(x) < 0.")]
    if all(failure.margins.min() == 0 for failure in failures) and len(failures) >= 3:
        summary = "It stops with a row on the boundary, so the separation is not strict."
        return [cause("not-converged", summary, "Count y f(x) = 0 as a mistake in both classes.")]
    b = failures[0].solution.b
    if all(failure.solution.b == b for failure in failures) and (b == 0 or len(failures) >= 5):
        need_b = sum(optimum_of(failure.problem.replace(intercept="none")) is None for failure in failures)
        if need_b >= len(failures) / 2:
            summary = f"b is always {b:.3g}, and the failing cases cannot be separated through the origin."
            return [cause("no-intercept", summary, "Update b too: b += ρy at each mistake.")]
    on_path = sum(map(_on_the_textbook_path, failures[:EXAMINED])) >= SHARE * len(failures[:EXAMINED])
    summary = "Its updates are the textbook's, but it stops with mistakes left." if on_path else improves()
    return [cause("not-converged", summary, GO_ON)] if summary else []


def _on_the_textbook_path(failure: Failure) -> bool:
    """Whether a run from zero, with the rows in order, passes through this answer at some learning rate."""
    problem, w = failure.problem, failure.function.w
    if w is None or not is_small(problem) or not w.any():
        return False
    answer = np.append(w, failure.solution.b)
    rows = np.column_stack([dense(problem.X), np.ones(problem.n_rows)]) * problem.y[:, None]
    for restarts in (False, True):  # after an update, it goes on to the next row or back to the first
        state, position = np.zeros(len(answer)), 0
        for _ in range(2000):
            mistakes = np.flatnonzero(rows @ state <= 0)
            if not len(mistakes):
                break
            row = mistakes[np.searchsorted(mistakes, position) % len(mistakes)]
            state, position = state + rows[row], 0 if restarts else row + 1
            if state @ answer > (1 - 1e-12) * np.linalg.norm(state) * np.linalg.norm(answer):
                return True
    return False
