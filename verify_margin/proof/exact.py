"""Optimality and non-separability in exact rationals, on the floats as they were given.

Multipliers are the dual's β by variable, and only the non-zero ones are stored.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mat

from .. import kernels
from ..arrays import Array, Mask, Matrix, dense, is_sparse, row_key
from ..dual import Dual, dual_objective
from ..errors import InputError, UndecidedError
from .definite import definite_by_form
from .rows import EPS

Multipliers = dict[int, fmpq]
Limit = tuple[fmpq, int]  # on a group's multiplier, with the variable that sets it
ZERO = fmpq(0)
FAR = fmpq(2) ** 20_000  # stands for infinity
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
        self.tube = rational(dual.tube)
        self.outputs = [(int(np.abs(one).argmax()), int(one.sum())) for one in dual.outputs]  # which, and ±1

    def target(self, variable: int) -> fmpq:
        aim = rational(float(self.floats.aim[variable]))
        return aim - int(self.floats.sign[variable]) * self.tube if self.tube else aim

    def box(self, variable: int) -> list[fmpq | None]:
        """The limits on β; None where there is none."""
        ends = float(self.floats.low[variable]), float(self.floats.high[variable])
        return [rational(end) if math.isfinite(end) else None for end in ends]

    def ridge(self, variable: int) -> fmpq:
        inverse = float(self.floats.inverse_ridge[variable])
        return 1 / rational(inverse) if inverse < math.inf else ZERO

    @cached_property
    def totals(self) -> dict[int, fmpq]:
        """Those that are not 0."""
        floats = self.floats
        parts = floats.by_group(floats.sign * floats.upper).tolist() if floats.share else []
        return {g: rational(floats.share) * sum(map(rational, part), ZERO) for g, part in enumerate(parts)}

    def by_group(self, variables: list[int]) -> dict[int, list[int]]:
        """Without groups, all count as group 0."""
        if len(self.floats.groups) <= 1:
            return {0: variables} if variables else {}
        members: dict[int, list[int]] = {}
        for variable, group in zip(variables, self.floats.group_of[variables].tolist(), strict=True):
            members.setdefault(group, []).append(variable)
        return members

    def excess(self, beta: Multipliers) -> dict[int, fmpq]:
        """Σβ − total, in the groups where that is not 0."""
        excess = {group: -total for group, total in self.totals.items()}
        for group, members in self.by_group(list(beta) if len(self.floats.groups) else []).items():
            excess[group] = sum(map(beta.__getitem__, members), excess.get(group, ZERO))
        return {group: value for group, value in excess.items() if value}

    def hessian(self, variables: list[int]) -> list[list[fmpq]]:
        """Q + ridge on these variables."""
        rows, index = [variable // self.floats.per_row for variable in variables], np.array(variables)
        coupling = self.floats.coupling(index, index).astype(int).tolist()
        matrix = [
            [(value + self.lift) * factor for value, factor in zip(values, factors, strict=True)]
            for values, factors in zip(self.block(rows, rows).tolist(), coupling, strict=True)
        ]
        for place, variable in enumerate(variables):
            matrix[place][place] += self.ridge(variable)
        return matrix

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

    def features(self, rows: list[int]) -> np.ndarray | slice:
        """The features in which these rows can be non-zero."""
        return np.unique(self.floats.X[rows].indices) if is_sparse(self.floats.X) else slice(None)

    def rows(self, rows: list[int], features: np.ndarray | slice) -> fmpq_mat:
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
    """g = Σ βₜ outputₜ k(xₜ, ·), and the b that the lift adds to it."""

    def __init__(self, dual: ExactDual, beta: Multipliers) -> None:
        self.dual, self.beta, self.support = dual, beta, list(beta)
        per_row, width = dual.floats.per_row, dual.floats.n_outputs
        _require_room(len(beta) * width, 0)
        by_row: dict[int, list[fmpq]] = {}
        for variable, value in beta.items():
            output, facing = dual.outputs[variable % per_row]
            by_row.setdefault(variable // per_row, [ZERO] * width)[output] += value if facing > 0 else -value
        entries = [value for row in by_row.values() for value in row]
        self._rows, self._coefficients = list(by_row), fmpq_mat(len(by_row), width, entries)
        self.b = [dual.lift and dual.lift * sum(entries[output::width], ZERO) for output in range(width)]
        self.w: Array | None = None  # rounded; one output's, then the next
        self._values: dict[int, list[fmpq]] = {}
        if dual.floats.is_linear:
            self._features = dual.features(self._rows)
            rows = dual.rows(self._rows, self._features)
            self._w = rows.transpose() * self._coefficients
            self._values = dict(zip(self._rows, (rows * self._w).tolist(), strict=True))
            w = np.zeros((dual.floats.n_features, width))
            w[self._features] = np.reshape([nearest(entry) for entry in self._w.entries()], (-1, width))
            self.w = w.T.ravel()

    def at(self, variables: list[int], *, with_b: bool = False) -> list[fmpq]:
        """What these variables see of g."""
        dual, per_row = self.dual, self.dual.floats.per_row
        if new := list({variable // per_row for variable in variables} - self._values.keys()):
            _require_room(len(new) * len(self.b), 0)
            if not self.beta:  # 0 under any kernel
                values = fmpq_mat(len(new), len(self.b))
            elif self.w is None:
                values = dual.block(new, self._rows) * self._coefficients
            else:
                values = dual.rows(new, self._features) * self._w
            self._values.update(zip(new, values.tolist(), strict=True))
        seen = []
        for variable in variables:
            output, facing = dual.outputs[variable % per_row]
            value = self._values[variable // per_row][output]
            value = value + self.b[output] if with_b and dual.lift else value
            seen.append(value if facing > 0 else -value)
        return seen

    def scores(self, variables: list[int]) -> list[fmpq]:
        """For each variable, the multiplier of its group that puts it on its margin."""
        return [
            self.dual.target(variable) - value - self.dual.ridge(variable) * self.beta.get(variable, ZERO)
            for variable, value in zip(variables, self.at(variables, with_b=True), strict=True)
        ]

    @cached_property
    def limits(self) -> dict[int, tuple[Limit, Limit]]:
        """By group: the KKT conditions hold for just the multipliers from the first limit to the second.

        A β that could rise needs a multiplier ≥ its score, and one that could fall needs one ≤ it.
        """
        floats, at_zero = self.dual.floats, np.ones(self.dual.floats.n_variables, dtype=bool)
        at_zero[self.support] = False
        rises, falls = self._extreme(at_zero & (floats.high > 0), at_zero & (floats.low < 0))
        for variable, value in self.beta.items():
            lowest, highest = self.dual.box(variable)
            if highest is None or value < highest:
                rises.append(variable)
            if lowest is None or value > lowest:
                falls.append(variable)
        both = list({*rises, *falls})
        scores = dict(zip(both, self.scores(both), strict=True))
        lows, highs = (
            {
                group: pick((scores[one], one) for one in some)
                for group, some in self.dual.by_group(side).items()
            }
            for pick, side in ((max, rises), (min, falls))
        )
        return {group: (lows.get(group, (-FAR, -1)), highs.get(group, (FAR, -1))) for group in lows | highs}

    def _extreme(self, rises: Mask, falls: Mask) -> tuple[list[int], list[int]]:
        """Of these variables at β = 0, those that floats cannot rule out as a group's extreme score."""
        floats = self.dual.floats
        if self.w is not None:
            with np.errstate(all="ignore"):
                w, b = self.w.reshape(len(self.b), -1), np.array([*map(nearest, self.b)])
                scores = floats.target - floats.unfold(floats.X @ w.T + b)
                weight = float(np.abs(w).sum()) + 1e-290  # the small terms cover underflow
                error = (w.shape[1] + 4) * EPS * (self.dual.largest * weight + 1e-290)
                error += 2 * EPS * float(np.abs(floats.target).max() + np.abs(b).max())

            def near_top(values: Array, among: Mask) -> Mask:
                values = np.where(among, values, -np.inf)
                several = len(floats.groups) > 1
                top = floats.by_group(values).max(axis=1)[floats.group_of] if several else values.max()
                return np.asarray(among & (values >= top - 4 * error))

            if math.isfinite(error) and np.isfinite(scores).all():
                rises, falls = near_top(scores, rises), near_top(-scores, falls)
        return np.flatnonzero(rises).tolist(), np.flatnonzero(falls).tolist()


@dataclass(frozen=True)
class ExactOptimum:
    w: Array | None  # rounded
    squared_norm: fmpq
    b_intervals: list[tuple[fmpq, fmpq]]  # one for each output
    objective: fmpq


def prove_optimum(function: ExactFunction) -> ExactOptimum:
    """The KKT conditions hold exactly, and the problem is convex, so β is optimal."""
    dual, support, floats = function.dual, function.support, function.dual.floats
    if not definite_by_form(floats.kernel):
        raise UndecidedError(f"the {floats.kernel} is not known to be positive semidefinite")
    _require_feasible(dual, function.beta)
    if dual.excess(function.beta):
        raise UndecidedError("Σαᵢyᵢ is not 0" if floats.is_margin else "the multipliers miss their totals")
    limits = function.limits.values()
    for (low, first), (high, second) in limits:
        if not (low <= high if len(floats.groups) else low <= 0 <= high):
            rows = f"{first // floats.per_row} and {second // floats.per_row}"
            raise UndecidedError(f"the KKT conditions do not hold (see rows {rows})")
    intervals = [(b, b) for b in function.b]
    if floats.balanced:
        low, high = (sum((end for end, _ in ends), ZERO) / len(limits) for ends in zip(*limits, strict=True))
        intervals = [(low, high)]
    target, ridge, beta = (
        np.array([*map(at, support)]) for at in (dual.target, dual.ridge, function.beta.get)
    )
    squared_norm = fmpq(beta @ np.array(function.at(support))) if support else ZERO
    quadratic = squared_norm + (dual.lift and sum((b * b for b in function.b), ZERO) / dual.lift)
    objective = dual_objective(target, ridge, beta, quadratic) if support else ZERO
    return ExactOptimum(function.w, squared_norm, intervals, objective)


def prove_not_separable(dual: ExactDual, beta: Multipliers) -> None:
    """Σ βᵢf(xᵢ) = 0 for every f in the model, while meeting the targets makes it at least target·β > 0."""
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
    for variable, value in beta.items():
        lowest, highest = dual.box(variable)
        if (lowest is not None and value < lowest) or (highest is not None and value > highest):
            row = variable // dual.floats.per_row
            raise UndecidedError(f"the multiplier of row {row} is outside its bounds")
