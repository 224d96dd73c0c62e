"""The programme that every problem compiles to. The proof, the reference, the checks and SMO know no other.

    max  target·β − ½ βᵀ(Q + ridge)β    subject to  low ≤ β ≤ high, and Σβ over each group = its total
    Q[s, t] = (k(x of s, x of t) + lift) ⟨output of s, output of t⟩

Each row has the same few variables, one after another; in classification it has one. The function is
F(x) = Σ βₜ outputₜ k(xₜ, x) + b, and fₛ = ⟨outputₛ, F(xₛ)⟩ is what variable s sees of it. If the dual is
balanced, b is the mean of the groups' multipliers; otherwise b = lift·Σ βₜ outputₜ. What else those
multipliers hold, such as the ε of a ν-SVR, is no part of the function: it is an offset. The primal is

    min  ½‖w‖² [+ ½‖b‖²/lift] + Σ multiplier·total
         + Σₛ max over lowₛ ≤ βₛ ≤ highₛ of  βₛ(targetₛ − fₛ − offsetₛ) − ½ ridgeₛβₛ²

Every number that defines it is stored exactly, so that a proof in rationals can start from it.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from . import kernels
from .arrays import Array, Indices, Mask, Matrix, dense, frozen

Bias = Any  # a float, or an array if there are several outputs
NO_GROUPS: Indices = frozen(np.zeros((0, 0), dtype=np.intp))
ONE_OUTPUT: Array = frozen(np.ones((1, 1)))


@dataclass(frozen=True, eq=False)
class Dual:
    X: Matrix
    kernel: kernels.Kernel
    aim: Array  # target = aim − sign·tube
    sign: Array  # ±1: sign·β runs from 0 to `upper`
    upper: Array
    inverse_ridge: Array  # ∞ where there is no ridge; there is none with a share or several groups
    constant: float  # a feature that every row has, so that lift = constant²
    balanced: bool  # with one group, or one for each sign
    groups: Indices  # groups × their variables; if there are any, every variable is in one
    share: float = 0.0  # a group's total is this share of its Σ sign·upper
    tube: float = 0.0
    # A row's variables × the outputs. It starts with the identity; any further variable has ±1 in an output
    # of its own.
    outputs: Array = field(default_factory=lambda: ONE_OUTPUT)
    # For tolerances, and never for a proof: the size of a change in f that matters, and where f lies.
    unit: float = 1.0
    level: float = 0.0

    @cached_property
    def target(self) -> Array:
        return frozen(self.aim - self.sign * self.tube) if self.tube else self.aim

    @cached_property
    def low(self) -> Array:
        return frozen(np.where(self.sign > 0, 0, -self.upper))

    @cached_property
    def high(self) -> Array:
        return frozen(np.where(self.sign > 0, self.upper, 0))

    @cached_property
    def ridge(self) -> Array:
        return frozen(1 / self.inverse_ridge)

    @cached_property
    def used(self) -> Mask:
        """The variables that take part. Those of a row all do, or none does."""
        return frozen(self.upper > 0)

    @property
    def used_rows(self) -> Mask:
        return self.used[:: self.per_row]

    @cached_property
    def is_hard(self) -> bool:
        """Whether some row must meet its target, so that there may be no solution."""
        return bool((np.isinf(self.upper) & np.isinf(self.inverse_ridge)).any())

    @cached_property
    def is_margin(self) -> bool:
        """Whether every variable asks for sign·f ≥ 1, so that stretching f makes up a shortfall."""
        return bool((self.sign == self.target).all()) and not (self.has_offsets or self.share)

    @property
    def is_translatable(self) -> bool:
        """Whether Σβ = 0, so that moving the origin of linear features changes only b."""
        return self.balanced and not (self.share and self.totals.sum())

    @property
    def lift(self) -> float:
        return self.constant**2

    @cached_property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def n_variables(self) -> int:
        return len(self.aim)

    @cached_property
    def n_outputs(self) -> int:
        return int(self.outputs.shape[1])

    @cached_property
    def per_row(self) -> int:
        """Variable s belongs to row s // per_row."""
        return len(self.outputs)

    @property
    def is_linear(self) -> bool:
        return isinstance(self.kernel, kernels.Linear)

    def gram(self, rows: Indices | slice = slice(None), columns: Indices | slice = slice(None)) -> Array:
        """k(xᵢ, xⱼ) for the given rows and columns."""
        if isinstance(self.kernel, kernels.Precomputed):
            return dense(self.X[rows][:, columns])
        return self.kernel(self.X[rows], self.X[columns])

    # Between variables and rows

    def fold(self, beta: Array) -> Array:
        """Rows × outputs: each row's coefficients in F."""
        return beta[:, None] if self.per_row == 1 else beta.reshape(-1, self.per_row) @ self.outputs

    def unfold(self, values: Array) -> Array:
        """What each variable sees of these values, which are rows × outputs."""
        return (values if self.per_row == 1 else values.reshape(-1, self.n_outputs) @ self.outputs.T).ravel()

    def at_rows(self, f: Array) -> Array:
        """F at each row, as a vector if there is one output."""
        return f[:: self.per_row] if self.n_outputs == 1 else f.reshape(self.n_rows, -1)[:, : self.n_outputs]

    def coupling(self, first: Indices, second: Indices) -> Array:
        """⟨outputₛ, outputₜ⟩ between these variables."""
        return np.asarray(self.outputs[first % self.per_row] @ self.outputs[second % self.per_row].T)

    def bias(self, beta: Array) -> Bias:
        """Σ βₜ outputₜ, rounded only once."""
        if self.per_row == 1:
            return total(beta)
        sums = [total(beta.reshape(self.n_rows, -1) * output) for output in self.outputs.T]
        return np.array(sums) if len(sums) > 1 else sums[0]

    def spread(self, b: Bias) -> Bias:
        """What each variable sees of an intercept."""
        return b if self.per_row == 1 else np.tile(self.outputs @ np.full(self.n_outputs, b), self.n_rows)

    def alpha_of(self, beta: Array) -> Array:
        """The multipliers as users see them: unsigned if a row has one variable, else its coefficients."""
        if self.per_row == 1:
            return np.abs(beta)
        return self.fold(beta) if self.n_outputs > 1 else self.fold(beta).ravel()

    def beta_of(self, alpha: Array) -> Array:
        """The way back. Two variables that share a coefficient overlap only as far as the totals demand."""
        if self.per_row == 1:
            return alpha * self.sign
        if self.per_row == self.n_outputs:
            return alpha.ravel()
        size = (self.sign * self.unfold(alpha)).clip(0)
        if (short := float(np.abs(self.totals).sum() - size.sum())) > 1e-9 * size.sum():
            room = (self.upper - np.repeat(np.abs(alpha), self.per_row)).clip(0)
            size += room * min(1, short / (room.sum() + 1e-300))
        return np.asarray(self.sign * size)

    # Groups

    @cached_property
    def group_of(self) -> Indices:
        """Each variable's group; 0 if there are none."""
        group = np.zeros(self.n_variables, dtype=np.intp)
        group[self.groups] = np.arange(len(self.groups))[:, None]
        return frozen(group)

    @cached_property
    def totals(self) -> Array:
        """Rounded twice."""
        if not self.share:
            return np.zeros(len(self.groups))
        return np.array([self.share * total(part) for part in self.by_group(self.sign * self.upper)])

    @cached_property
    def has_offsets(self) -> bool:
        return len(self.groups) > self.balanced

    def by_group[T: (Array, Mask)](self, values: T) -> T:
        """Groups × their variables."""
        return values[None] if len(self.groups) == 1 else values[self.groups]

    def excess(self, beta: Array) -> Array:
        """Σβ − total in each group, rounded only once."""
        return np.array([*map(total, self.by_group(beta), (-self.totals).tolist(), strict=True)])

    def offsets(self, f: Array) -> tuple[Array | float, float]:
        """The offsets that minimise the primal at these values of f, and their Σ offset·total.

        Each is the kink at which its slope turns. Two whose mean is b have opposite offsets.
        """
        if not self.has_offsets:
            return 0.0, 0.0
        lever: Any = self.sign if self.balanced else 1.0
        members = self.groups.reshape(1, -1) if self.balanced else self.groups
        totals = np.abs(self.totals).sum(keepdims=True) if self.balanced else self.totals
        kinks = lever * (self.target - f)
        order = np.take_along_axis(members, kinks[members].argsort(axis=1), axis=1)
        rising = np.where(lever * self.sign > 0, self.upper, 0)[order]
        slopes = totals[:, None] + np.cumsum(self.upper[order] - rising, axis=1)
        slopes[:, :-1] -= np.cumsum(rising[:, :0:-1], axis=1)[:, ::-1]
        best = kinks[order[np.arange(len(order)), (slopes >= 0).argmax(axis=1)]]
        return lever * (best[0] if self.balanced else best[self.group_of]), float(best @ totals)

    # The two objectives

    def free(self, beta: Array) -> Mask:
        return (self.low < beta) & (beta < self.high)

    def scores(self, beta: Array, f: Array) -> Array:
        """The gradient: how much f must rise to put each variable on its margin."""
        return self.target - f - self.ridge * beta

    def intercepts(self, beta: Array, values: Array) -> tuple[Bias, Bias]:
        """The b that go with β, where f − b has these values: an interval if some group has no free β.

        Where no multiplier suits a whole group, it is the one midway between the two worst.
        """
        if not self.balanced:
            return (self.lift * self.bias(beta),) * 2
        scores, rises, falls = self.scores(beta, values), beta < self.high, beta > self.low
        first = last = 0.0
        for members in self.groups if len(self.groups) > 1 else [slice(None)]:
            low = float(scores[members][rises[members]].max(initial=-math.inf))
            high = float(scores[members][falls[members]].min(initial=math.inf))
            low, high = (low, high) if low < high else ((low + high) / 2,) * 2
            first, last = first + low, last + high
        return first / len(self.groups), last / len(self.groups)

    def intercept(self, beta: Array, values: Array) -> Bias:
        return middle(*self.intercepts(beta, values))

    def objective(self, beta: Array, norm: float) -> float:
        """The dual objective, where ‖w‖ = `norm`."""
        lifted = self.constant * length(self.bias(beta)) if self.constant else 0.0
        return float(dual_objective(self.target, self.ridge, beta, norm * norm + lifted * lifted))

    @np.errstate(invalid="ignore", over="ignore")
    def pull(self, f: Array) -> Array:
        """The β that these values of f call for, offsets included: the slope of each loss, negated."""
        return self._pull(self.target - f)

    def _pull(self, miss: Array) -> Array:
        return np.clip(np.where(miss == 0, 0, miss * self.inverse_ridge), self.low, self.high)

    @np.errstate(invalid="ignore", over="ignore")
    def primal(self, norm: float, b: Bias, f: Array, fuzz: float = 0.0) -> float:
        """The primal objective, each term raised by the share `fuzz`; ∞ if a hard margin is violated."""
        offsets, linear = self.offsets(f)
        linear += b * float(self.totals.sum()) if self.balanced and self.share else 0.0
        miss = self.target - f - offsets
        pull = self._pull(miss)
        rows = np.flatnonzero((pull != 0) & self.used)
        pull, miss, ridge, size = pull[rows], miss[rows], self.ridge[rows], length(b)
        loss = pull @ (miss - np.where(ridge > 0, ridge * pull / 2, 0))
        value = (norm * norm + (size * size / self.lift if self.lift else 0)) / 2 + float(loss)
        value = value * (1 + fuzz) + (linear + fuzz * abs(linear))
        return math.inf if math.isnan(value) else value


def dual_objective(target: Any, ridge: Any, beta: Any, quadratic: Any) -> Any:
    """For arrays of floats or of rationals, where `quadratic` is βᵀQβ."""
    return (target - ridge * beta / 2) @ beta - quadratic / 2


def middle(low: Bias, high: Bias) -> Bias:
    """Of an interval; or its end, if it has only one."""
    return high if length(low) == math.inf else low if length(high) == math.inf else (low + high) / 2


def length(b: Bias) -> float:
    return math.hypot(*b) if isinstance(b, np.ndarray) else abs(float(b))


def total(beta: Array, start: float = 0.0) -> float:
    """start + Σβ, rounded only once; NaN if that overflows."""
    try:
        return math.fsum([start, *beta[beta != 0].tolist()])
    except OverflowError, ValueError:
        return math.nan
