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
from ..arrays import Array, Mask, Matrix, dense, is_sparse, row_key
from ..dual import Dual, dual_objective
from ..errors import InputError, UndecidedError
from .definite import definite_by_form
from .evaluator import EPS

Multipliers = dict[int, fmpq]
ZERO = fmpq(0)
MAX_BITS = 4e9  # of one matrix of rationals, each of which takes some 1,000 bits before it has any digits


class TooCostlyError(InputError):
    """Exact arithmetic would need more memory than is allowed."""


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


def column(values: Sequence[fmpq]) -> fmpq_mat:
    return fmpq_mat(len(values), 1, list(values))


def bits(X: Matrix) -> int:
    """How long a sum of products of these numbers can be, as a fraction."""
    exponents = np.frexp(X.data if is_sparse(X) else np.asarray(X))[1]
    return 4 * (53 + int(exponents.max(initial=0)) - int(exponents.min(initial=0)))


class ExactDual:
    """The dual in rationals, for a kernel whose values are rational."""

    def __init__(self, dual: Dual) -> None:
        self.floats = dual
        self.lift = rational(dual.constant) ** 2
        self.largest = max(float(dual.X.max()), -float(dual.X.min()))

    def target(self, row: int) -> fmpq:
        return rational(float(self.floats.target[row]))

    def box(self, row: int) -> list[fmpq | None]:
        """The limits on β; None where there is none."""
        ends = float(self.floats.low[row]), float(self.floats.high[row])
        return [rational(end) if math.isfinite(end) else None for end in ends]

    def ridge(self, row: int) -> fmpq:
        inverse = float(self.floats.inverse_ridge[row])
        return 1 / rational(inverse) if inverse < math.inf else ZERO

    def block(self, rows: list[int], columns: list[int]) -> fmpq_mat:
        """k(xᵢ, xⱼ) for these rows and columns."""
        kernel, X = self.floats.kernel, self.floats.X
        if isinstance(kernel, kernels.Precomputed):
            return self.rows(rows, np.array(columns, dtype=np.intp))
        if not isinstance(kernel, kernels.Linear | kernels.Polynomial):
            raise UndecidedError(f"the {kernel} has no exact values")
        settings = np.array(list(vars(kernel).values()))
        length = (bits(X[rows + columns]) + bits(settings) // 2) * getattr(kernel, "degree", 1)
        _require_room(len(rows) * len(columns), length)
        used = self.features(columns)
        products = self.rows(rows, used) * self.rows(columns, used).transpose()
        if isinstance(kernel, kernels.Linear):
            return products
        gamma, coef0 = rational(kernel.gamma), rational(kernel.coef0)
        powers = [(gamma * product + coef0) ** kernel.degree for product in products.entries()]
        return fmpq_mat(len(rows), len(columns), powers)

    def features(self, rows: list[int]) -> "np.ndarray | slice":
        """The features in which these rows can be non-zero."""
        return np.unique(self.floats.X[rows].indices) if is_sparse(self.floats.X) else slice(None)

    def rows(self, rows: list[int], features: "np.ndarray | slice") -> fmpq_mat:
        part = self.floats.X[rows][:, features]
        _require_room(math.prod(part.shape), 0)
        return fmpq_mat(len(rows), int(part.shape[1]), list(map(rational, dense(part).ravel().tolist())))


def _require_room(entries: int, length: int) -> None:
    if entries * (1000 + length) > MAX_BITS:
        raise TooCostlyError(
            f"an exact check would need {entries:,} fractions at once, in more than {MAX_BITS / 8e6:.0f} MB; "
            "solve the problem again for a bound"
        )


class ExactFunction:
    """g = Σ βⱼ k(xⱼ, ·), without an intercept."""

    def __init__(self, dual: ExactDual, beta: Multipliers) -> None:
        self.dual, self.beta, self.support = dual, beta, list(beta)
        self.total = sum(beta.values(), ZERO)
        self.w: Array | None = None  # rounded
        self._values: dict[int, fmpq] = {}
        if dual.floats.is_linear:
            self._features = dual.features(self.support)
            rows = dual.rows(self.support, self._features)
            self._w = rows.transpose() * column(list(beta.values()))
            self._values = dict(zip(self.support, (rows * self._w).entries(), strict=True))
            self.w = np.zeros(dual.floats.n_features)
            self.w[self._features] = [nearest(entry) for entry in self._w.entries()]

    def at(self, rows: list[int]) -> list[fmpq]:
        if new := [row for row in rows if row not in self._values]:
            if self.w is None:
                values = self.dual.block(new, self.support) * column(list(self.beta.values()))
            else:
                values = self.dual.rows(new, self._features) * self._w
            self._values.update(zip(new, values.entries(), strict=True))
        return [self._values[row] for row in rows]

    def scores(self, rows: list[int]) -> list[fmpq]:
        """For each row, the b that puts it on its margin."""
        return [
            self.dual.target(row) - value - self.dual.ridge(row) * self.beta.get(row, ZERO)
            for row, value in zip(rows, self.at(rows), strict=True)
        ]

    def limits(self) -> tuple[tuple[fmpq, int], tuple[fmpq, int]]:
        """(low, its row), (high, its row): the KKT conditions hold for just the b from low to high.

        A row whose β could rise needs b ≥ its score, and one whose β could fall needs b ≤ it.
        """
        floats, at_zero = self.dual.floats, np.ones(self.dual.floats.n_rows, dtype=bool)
        at_zero[self.support] = False
        rises, falls = self._extreme(at_zero & (floats.high > 0), at_zero & (floats.low < 0))
        for row, value in self.beta.items():
            lowest, highest = self.dual.box(row)
            if highest is None or value < highest:
                rises.append(row)
            if lowest is None or value > lowest:
                falls.append(row)
        far = fmpq(2) ** 20_000  # stands for infinity
        low = max(zip(self.scores(rises), rises, strict=True), default=(-far, -1))
        high = min(zip(self.scores(falls), falls, strict=True), default=(far, -1))
        return low, high

    def _extreme(self, rises: Mask, falls: Mask) -> tuple[list[int], list[int]]:
        """Of these rows at β = 0, those that floats cannot rule out as having the highest or lowest score."""
        floats = self.dual.floats
        if self.w is not None:
            with np.errstate(all="ignore"):
                scores = floats.target - floats.X @ self.w
                weight = float(np.abs(self.w).sum()) + 1e-290  # the small terms cover underflow
                error = (len(self.w) + 4) * EPS * (self.dual.largest * weight + 1e-290)
                error += EPS * float(np.abs(floats.target).max())
            if math.isfinite(error) and np.isfinite(scores).all():
                rises = rises & (scores >= scores[rises].max(initial=-math.inf) - 4 * error)
                falls = falls & (scores <= scores[falls].min(initial=math.inf) + 4 * error)
        return np.flatnonzero(rises).tolist(), np.flatnonzero(falls).tolist()


@dataclass(frozen=True)
class ExactOptimum:
    w: Array | None  # rounded
    squared_norm: fmpq
    b_interval: tuple[fmpq, fmpq]
    objective: fmpq


def prove_optimum(function: ExactFunction) -> ExactOptimum:
    """The KKT conditions hold exactly, and the problem is convex, so β is optimal."""
    dual, support, floats = function.dual, function.support, function.dual.floats
    if not definite_by_form(floats.kernel):
        raise UndecidedError(f"the {floats.kernel} is not known to be positive semidefinite")
    _require_feasible(dual, function.beta)
    if floats.balanced and function.total != 0:
        raise UndecidedError("Σαᵢyᵢ is not 0")
    (low, low_row), (high, high_row) = function.limits()
    if not floats.balanced:
        b = dual.lift * function.total
        low, high = max(low, b), min(high, b)
    if low > high:
        raise UndecidedError(f"the KKT conditions do not hold (see rows {low_row} and {high_row})")
    target, ridge, beta = (
        np.array([*map(at, support)]) for at in (dual.target, dual.ridge, function.beta.get)
    )
    squared_norm = fmpq(beta @ np.array(function.at(support))) if support else ZERO
    quadratic = squared_norm + dual.lift * function.total**2
    objective = dual_objective(target, ridge, beta, quadratic) if support else ZERO
    return ExactOptimum(function.w, squared_norm, (low, high), objective)


def prove_not_separable(dual: ExactDual, beta: Multipliers) -> None:
    """Σ βᵢf(xᵢ) = 0 for every f in the model, while meeting the targets would make it at least target·β > 0."""
    floats, support = dual.floats, list(beta)
    if not floats.is_hard:
        raise UndecidedError("a soft margin always has a solution")
    _require_feasible(dual, beta)
    if any(value and (dual.ridge(row) or None not in dual.box(row)) for row, value in beta.items()):
        raise UndecidedError("a row that need not meet its margin has a multiplier")
    if not sum((dual.target(row) * value for row, value in beta.items()), ZERO) > 0:
        raise UndecidedError("every multiplier is 0")
    if (floats.balanced or dual.lift) and sum(beta.values(), ZERO) != 0:
        raise UndecidedError("the two classes' weights do not have the same sum")
    net: dict[bytes, fmpq] = {}
    for row in support:
        point = row_key(floats.X, row)
        net[point] = net.get(point, ZERO) + beta[row]
    if not isinstance(floats.kernel, kernels.Precomputed) and not any(net.values()):
        return  # equal rows cancel under any kernel
    # For a definite kernel, g = 0 on the support means ‖g‖ = 0. Otherwise look at every row.
    rows = support if definite_by_form(floats.kernel) else list(range(floats.n_rows))
    if any((column(list(beta.values())).transpose() * dual.block(support, rows)).entries()):
        raise UndecidedError("the two weighted means are not the same point")


def _require_feasible(dual: ExactDual, beta: Multipliers) -> None:
    for row, value in beta.items():
        lowest, highest = dual.box(row)
        if (lowest is not None and value < lowest) or (highest is not None and value > highest):
            raise UndecidedError(f"the multiplier of row {row} is outside its bounds")
