"""A solution as a function on the training rows, evaluated by the judge's own arithmetic."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..problem import Problem
from ..proof.evaluator import EPS, Evaluator, Expansion
from ..proof.exact import ZERO, nearest, rational
from ..solution import Solution


@dataclass(frozen=True)
class Candidate:
    """f = values + b, in the evaluator's centred coordinates."""

    evaluator: Evaluator
    values: Array
    b: float
    error: Array  # of f at each row
    norm: float | None = None  # ‖w‖; unknown if only decision values were given
    w: Array | None = None
    expansion: Expansion | None = None  # of the solution's own α, if f was computed from it

    @cached_property
    def margins(self) -> Array:
        return self.evaluator.problem.y * (self.values + self.b)

    @cached_property
    def relevance(self) -> Array:
        """What a change of f at each row counts for: less beyond the margin, nothing at weight 0."""
        return (self.evaluator.problem.costs > 0) / np.maximum(1, np.abs(self.margins) - self.error)

    @cached_property
    def doubt(self) -> float:
        """How far rounding in the evaluation may have moved a residual."""
        return float((self.error * self.relevance).max())

    @cached_property
    def reach(self) -> float:
        """The most that multipliers within their bounds can move a margin, up to 1.

        Under a tiny C every margin is near ±b whatever w is, so w is measured against this.
        """
        problem, weights = self.evaluator.problem, self.evaluator.problem.costs
        most = float(weights @ self.evaluator.size) * self.evaluator.radius
        if problem.intercept == "free":  # the heavier class can pull only as hard as the lighter
            lighter = min(weights[problem.y > 0].sum(), weights[problem.y < 0].sum())
            most = min(most, 2 * float(lighter) * self.evaluator.radius**2)
        return max(1e-9, most) if most < 1 else 1.0

    def distance(self, other: "Candidate") -> tuple[float, int]:
        """How far `other` is from this function, apart from a free intercept, and the worst row."""
        difference = self.values - other.values
        level = difference @ self.relevance**2 / (self.relevance @ self.relevance)
        at_rows = np.abs(difference - level) / self.reach
        if self.evaluator.problem.intercept != "free":
            at_rows = np.maximum(at_rows, np.abs(difference + self.b - other.b))
        at_rows *= self.relevance
        row = int(at_rows.argmax())
        if self.w is None or other.w is None:
            return float(at_rows[row]), row
        # The rows do not see a part of w that is orthogonal to all of them.
        length = max(other.norm or 0, self.reach / self.evaluator.radius)
        return float(np.maximum(at_rows[row], np.linalg.norm(self.w - other.w) / length)), row


def evaluate(evaluator: Evaluator, solution: Solution) -> Candidate:
    """The solution's function: from w if it has one, else from α, else from its decision values."""
    problem = evaluator.problem
    if solution.w is not None and problem.is_linear:
        return _linear(evaluator, solution.w, solution.b)
    if solution.alpha is None:
        assert solution.decision is not None
        return Candidate(evaluator, solution.decision, 0.0, np.zeros(problem.n_rows))
    beta = solution.alpha * problem.y
    expansion = evaluator.expand(beta)
    if expansion.w is None:
        return Candidate(
            evaluator, expansion.values, solution.b, expansion.error, expansion.norm, None, expansion
        )
    w, reach = expansion.w, evaluator.size
    if evaluator.centre is not None:
        reach = reach + np.linalg.norm(evaluator.centre)
        # Far from the origin, the rounding left in Σαᵢyᵢ would swamp w. Only a real imbalance counts.
        if abs(imbalance := beta.sum()) > 4 * len(beta) * EPS * np.abs(beta).sum():
            w = w + imbalance * evaluator.centre
    linear = _linear(evaluator, w, solution.b)
    error = linear.error + expansion.w_error * reach
    return Candidate(evaluator, linear.values, linear.b, error, linear.norm, w, expansion)


def implied(evaluator: Evaluator, alpha: Array, expansion: Expansion | None = None) -> Candidate:
    """The function that stationarity derives from α. A free intercept is left at 0."""
    problem = evaluator.problem
    expansion = expansion or evaluator.expand(alpha * problem.y)
    b = problem.lift * float(alpha @ problem.y)
    error = (
        expansion.error + expansion.w_error * evaluator.size + EPS * problem.lift * float(np.abs(alpha).sum())
    )
    return Candidate(evaluator, expansion.values, b, error, expansion.norm, expansion.w, expansion)


def require_shapes(problem: Problem, solution: Solution) -> None:
    if not isinstance(solution, Solution):
        raise InputError(f"expected a Solution, not {type(solution).__name__}; pass vm.Solution(w=w, b=b)")
    if solution.alpha is None and solution.decision is None and (solution.w is None or not problem.is_linear):
        needed = "w or alpha" if problem.is_linear else f"alpha, since the {problem.kernel} has no w"
        raise InputError(f"the solution cannot be evaluated; give {needed}")
    sizes = {"alpha": (problem.n_rows, "row"), "decision": (problem.n_rows, "row")}
    for name, (size, unit) in (
        sizes | ({"w": (problem.n_features, "feature")} if problem.is_linear else {})
    ).items():
        if (value := getattr(solution, name)) is not None and len(value) != size:
            raise InputError(f"{name} has {len(value)} entries; give {size}, one for each {unit}")


def not_finite(solution: Solution) -> list[str]:
    """The parts of the solution that hold NaN or infinity."""
    parts = {name: getattr(solution, name) for name in ("w", "b", "alpha", "decision")}
    return [name for name, value in parts.items() if value is not None and not np.isfinite(value).all()]


def _linear(evaluator: Evaluator, w: Array, b: float) -> Candidate:
    values, error = evaluator.apply(w)
    if (centre := evaluator.centre) is not None:
        size = float(np.abs(w) @ np.abs(centre))
        if 1e4 < size < math.inf:  # w·centre and b nearly cancel, so add them exactly
            products = (rational(a) * rational(c) for a, c in zip(w.tolist(), centre.tolist(), strict=True))
            b = nearest(sum(products, ZERO) + rational(b))
        else:
            b, error = b + float(w @ centre), error + evaluator.eps * size
    return Candidate(evaluator, values, b, error + EPS * abs(b), math.sqrt(w @ w), w)
