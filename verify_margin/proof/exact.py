"""Optimality and non-separability in exact rationals, on the floats as they were given.

Multipliers are signed, βᵢ = αᵢyᵢ, and only the non-zero ones are stored.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from .. import kernels
from ..arrays import Array, Mask, dense, is_sparse
from ..errors import UndecidedError
from ..problem import Problem
from .definite import definite_by_form
from .evaluator import EPS

Multipliers = dict[int, fmpq]
ZERO = fmpq(0)


def rational(value: float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def nearest(value: fmpq) -> float:
    """The nearest float64."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def enclosure(value: fmpq) -> tuple[float, float]:
    """The floats on either side of `value`."""
    near, exact = nearest(value), Fraction(int(value.p), int(value.q))
    low = near if near <= exact else math.nextafter(near, -math.inf)
    return low, near if near >= exact else math.nextafter(near, math.inf)


def _matrix(array: Array) -> fmpq_mat:
    return fmpq_mat(len(array), array.shape[1], list(map(rational, array.ravel().tolist())))


def column(values: Sequence[fmpq]) -> fmpq_mat:
    return fmpq_mat(len(values), 1, list(values))


class ExactDual:
    """The dual problem in rationals, for a kernel whose values are rational."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lift = rational(problem.intercept_scaling) ** 2 if problem.lift else ZERO
        self.largest = max(float(problem.X.max()), -float(problem.X.min()))

    def box(self, row: int) -> tuple[fmpq | None, fmpq | None]:
        """The limits on β; None where there is none."""
        upper = float(self.problem.upper[row])
        limit = None if upper == math.inf else rational(upper)
        return (ZERO, limit) if self.problem.y[row] > 0 else (None if limit is None else -limit, ZERO)

    def ridge(self, row: int) -> fmpq:
        return 1 / (2 * rational(float(self.problem.costs[row]))) if self.problem.ridge[row] else ZERO

    def block(self, rows: list[int], columns: list[int]) -> fmpq_mat:
        """k(xᵢ, xⱼ) for these rows and columns."""
        kernel, X = self.problem.kernel, self.problem.X
        if isinstance(kernel, kernels.Precomputed):
            return _matrix(dense(X[rows][:, columns]))
        used = self._features(columns)
        products = self._rows(rows, used) * self._rows(columns, used).transpose()
        if isinstance(kernel, kernels.Linear):
            return products
        if not isinstance(kernel, kernels.Polynomial):
            raise UndecidedError(f"the {kernel} has no exact values")
        gamma, coef0 = rational(kernel.gamma), rational(kernel.coef0)
        powers = [(gamma * product + coef0) ** kernel.degree for product in products.entries()]
        return fmpq_mat(len(rows), len(columns), powers)

    def _features(self, rows: list[int]) -> "np.ndarray | slice":
        """The features in which these rows can be non-zero."""
        return np.unique(self.problem.X[rows].indices) if is_sparse(self.problem.X) else slice(None)

    def _rows(self, rows: list[int], features: "np.ndarray | slice") -> fmpq_mat:
        return _matrix(dense(self.problem.X[rows][:, features]))


class Function:
    """g = Σ βⱼ k(xⱼ, ·), without an intercept."""

    def __init__(self, dual: ExactDual, beta: Multipliers) -> None:
        self.dual, self.beta, self.support = dual, beta, list(beta)
        self.total = sum(beta.values(), ZERO)
        self.w: Array | None = None  # rounded
        self._values: dict[int, fmpq] = {}
        if dual.problem.is_linear:
            self._features = dual._features(self.support)
            rows = dual._rows(self.support, self._features)
            self._w = rows.transpose() * column(list(beta.values()))
            self._values = dict(zip(self.support, (rows * self._w).entries(), strict=True))
            self.w = np.zeros(dual.problem.n_features)
            self.w[self._features] = [nearest(entry) for entry in self._w.entries()]

    def at(self, rows: list[int]) -> list[fmpq]:
        if new := [row for row in rows if row not in self._values]:
            if self.w is None:
                values = self.dual.block(new, self.support) * column(list(self.beta.values()))
            else:
                values = self.dual._rows(new, self._features) * self._w
            self._values.update(zip(new, values.entries(), strict=True))
        return [self._values[row] for row in rows]

    def on_margin(self, rows: list[int]) -> list[fmpq]:
        """For each row, the b that puts it on its margin."""
        y, dual = self.dual.problem.y, self.dual
        return [
            int(y[row]) - value - dual.ridge(row) * self.beta.get(row, ZERO)
            for row, value in zip(rows, self.at(rows), strict=True)
        ]

    def limits(self) -> tuple[tuple[fmpq, int], tuple[fmpq, int]]:
        """(low, its row), (high, its row): the KKT conditions hold for just the b from low to high.

        A row whose β could rise needs b ≥ `on_margin`, and one whose β could fall needs b ≤ it.
        """
        problem = self.dual.problem
        unused = problem.upper > 0
        unused[self.support] = False
        rises, falls = self._extreme(unused & (problem.y > 0), unused & (problem.y < 0))
        for row, value in self.beta.items():
            lowest, highest = self.dual.box(row)
            if highest is None or value < highest:
                rises.append(row)
            if lowest is None or value > lowest:
                falls.append(row)
        far = fmpq(2) ** 20_000  # stands for infinity
        low = max(zip(self.on_margin(rises), rises, strict=True), default=(-far, -1))
        high = min(zip(self.on_margin(falls), falls, strict=True), default=(far, -1))
        return low, high

    def _extreme(self, positive: Mask, negative: Mask) -> tuple[list[int], list[int]]:
        """Of each set of rows, those that floats cannot rule out as having the least y·g(x)."""
        problem = self.dual.problem
        if self.w is not None:
            with np.errstate(all="ignore"):
                values = problem.y * (problem.X @ self.w)
                weight = float(np.abs(self.w).sum()) + 1e-290  # the small terms cover underflow
                error = (len(self.w) + 4) * EPS * (self.dual.largest * weight + 1e-290)
            if math.isfinite(error) and np.isfinite(values).all():
                positive = positive & (values <= values[positive].min(initial=math.inf) + 4 * error)
                negative = negative & (values <= values[negative].min(initial=math.inf) + 4 * error)
        return np.flatnonzero(positive).tolist(), np.flatnonzero(negative).tolist()


@dataclass(frozen=True)
class ExactOptimum:
    w: Array | None  # rounded
    squared_norm: fmpq
    b_interval: tuple[fmpq, fmpq]
    objective: fmpq


def prove_optimum(function: Function) -> ExactOptimum:
    """The KKT conditions hold exactly, and the problem is convex, so β is optimal."""
    dual, beta, problem = function.dual, function.beta, function.dual.problem
    if not definite_by_form(problem.kernel):
        raise UndecidedError(f"the {problem.kernel} is not known to be positive semidefinite")
    _require_feasible(dual, beta)
    if problem.intercept == "free" and function.total != 0:
        raise UndecidedError("Σαᵢyᵢ is not 0")
    (low, low_row), (high, high_row) = function.limits()
    if problem.intercept != "free":
        b = dual.lift * function.total
        low, high = max(low, b), min(high, b)
    if low > high:
        raise UndecidedError(f"the KKT conditions do not hold (see rows {low_row} and {high_row})")
    values = function.at(function.support)
    squared_norm = sum((beta[row] * value for row, value in zip(beta, values, strict=True)), ZERO)
    linear = sum((abs(value) - dual.ridge(row) * value**2 / 2 for row, value in beta.items()), ZERO)
    objective = linear - (squared_norm + dual.lift * function.total**2) / 2
    return ExactOptimum(function.w, squared_norm, (low, high), objective)


def prove_not_separable(dual: ExactDual, beta: Multipliers) -> None:
    """Σ βᵢf(xᵢ) = 0 for every f in the model, while yᵢf(xᵢ) ≥ 1 would make it at least Σαᵢ > 0."""
    problem, support = dual.problem, list(beta)
    if problem.C is not None:
        raise UndecidedError("a soft margin always has a solution")
    _require_feasible(dual, beta)
    if not any(beta.values()):
        raise UndecidedError("every multiplier is 0")
    if problem.intercept != "none" and sum(beta.values(), ZERO) != 0:
        raise UndecidedError("the two classes' weights do not have the same sum")
    net: dict[tuple[float, ...], fmpq] = {}
    for row in support:
        point = tuple(dense(problem.X[[row]]).ravel().tolist())
        net[point] = net.get(point, ZERO) + beta[row]
    if not isinstance(problem.kernel, kernels.Precomputed) and not any(net.values()):
        return  # equal rows cancel under any kernel
    # For a definite kernel, g = 0 on the support means ‖g‖ = 0. Otherwise look at every row.
    rows = support if definite_by_form(problem.kernel) else list(range(problem.n_rows))
    if any((column(list(beta.values())).transpose() * dual.block(support, rows)).entries()):
        raise UndecidedError("the two weighted means are not the same point")


def _require_feasible(dual: ExactDual, beta: Multipliers) -> None:
    for row, value in beta.items():
        lowest, highest = dual.box(row)
        if (lowest is not None and value < lowest) or (highest is not None and value > highest):
            raise UndecidedError(f"the multiplier of row {row} is outside its bounds")
