"""The optimum, written down in another way: with α signed, with the classes swapped, or rounded."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..solution import Solution
from .causes import Diagnosis, cause, explained
from .failure import Failure

CONSTANT = 0.05  # a function that varies less has only two likely values, so its negation fits by chance


def signed_alpha(failures: list[Failure]) -> Diagnosis:
    def test(failure: Failure) -> bool:
        alpha, y = failure.solution.alpha, failure.problem.y
        return alpha is not None and any(
            failure.optimal_for(failure.problem, replace(failure.solution, alpha=sign * alpha * y))
            for sign in (1, -1)
        )

    summary = "Its α is signed: it is the optimal α times the label."
    return Diagnosis([cause("signed-alpha", summary)] if explained(failures, test) else [], test)


def flipped(failures: list[Failure]) -> Diagnosis:
    def whole(failure: Failure) -> bool:
        return failure.optimal_for(failure.problem, _negated(failure.solution, -failure.solution.b))

    def w_alone(failure: Failure) -> bool:
        other = replace(failure, solution=_negated(failure.solution, failure.solution.b))
        return _varies(failure) and other.optimal_for(failure.problem, other.with_best_b(failure.problem))

    if any(_varies(failure) for failure, _ in explained(failures, whole)):
        return Diagnosis([cause("flipped-sign", "−f is the optimum: the two classes are swapped.")], whole)
    summary = "−w is the optimum's w: it points towards the wrong class."
    return Diagnosis([cause("flipped-sign", summary)] if explained(failures, w_alone) else [], w_alone)


def rounded(failures: list[Failure]) -> Diagnosis:
    if not (found := explained(failures, _rounding)):
        return Diagnosis()
    summary = f"It is the optimum, rounded to multiples of {min(step for _, step in found):g}."
    return Diagnosis([cause("rounded-output", summary)], _rounding)


def _rounding(failure: Failure) -> float | None:
    """The power of ten to which the optimum's numbers round to give the answer's."""
    solution, optimum = failure.solution, failure.verdict.optimum
    name = "w" if solution.w is not None and failure.problem.is_linear else "alpha"
    if optimum is None or (theirs := getattr(solution, name)) is None or not theirs.any():
        return None
    numbers = np.append(theirs, solution.b)
    ours: Array = np.append(getattr(optimum, name), np.clip(solution.b, *optimum.b_interval))
    for digits in range(9):
        is_telling = 10.0**-digits > 1e-6 * np.abs(numbers).max()  # any number is round to enough digits
        if is_telling and np.allclose(numbers, np.round(numbers, digits), rtol=1e-7, atol=0):
            step, miss = 10.0**-digits, np.abs(numbers - ours)
            near = (miss <= 0.5 * step + failure.tol / 5 * np.abs(ours)).all()
            return step if near and (miss[:-1] > 1e-9 * step).any() else None
    return None


def _negated(solution: Solution, b: float) -> Solution:
    w, alpha, decision = solution.w, solution.alpha, solution.decision
    if w is not None:
        return Solution(-w, b, None if alpha is None else np.abs(alpha))
    return Solution(
        None, b, None if alpha is None else -alpha, decision=None if decision is None else -decision
    )


def _varies(failure: Failure) -> bool:
    """Whether f tells the rows apart: by much, or around 0, as it does on tiny features."""
    return bool(np.ptp(failure.f) > CONSTANT * min(1.0, float(np.abs(failure.f).max())))
