"""The dual's Q in floats, variable by variable, with the error bounds of `rows`."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Array, Indices, Matrix
from ..dual import Dual
from .rows import EPS, SAFE, Expansion, RowEvaluator, Selection

NEGLIGIBLE = 0.01


class Evaluator:
    """For every pair of variables, |Q − lift| ≤ sizeₛ·sizeₜ. A w is flat: one output's, then the next."""

    def __init__(self, dual: Dual) -> None:
        self.dual, self.by_row = dual, RowEvaluator(dual)
        self.kernel, self.centre, self.eps = dual.kernel, self.by_row.centre, self.by_row.eps
        self.size = self.by_row.size if dual.per_row == 1 else np.repeat(self.by_row.size, dual.per_row)

    @cached_property
    def radius(self) -> float:
        """The largest size of a row that takes part."""
        return float(self.size[self.dual.used].max())

    @cached_property
    def in_range(self) -> bool:
        """Whether the error bounds are safe from overflow and underflow."""
        dual = self.dual
        return self.by_row.in_range and 1 / SAFE < dual.unit < SAFE and np.abs(dual.target).max() < SAFE

    @cached_property
    def negligible(self) -> float:
        """A Σ|β| that is as good as 0. It is the scale where the optimum has none of its own."""
        dual = self.dual
        limits = np.minimum(dual.upper, dual.unit * dual.inverse_ridge)[dual.used]
        least = min([float(limits.min()), *np.abs(dual.totals if dual.share else [])])
        return NEGLIGIBLE * min(least, dual.unit / (self.radius * self.radius + dual.lift or 1.0))

    @cached_property
    def reach(self) -> float:
        """The most that feasible multipliers can move f, in the dual's unit and up to 1.

        Under a tiny C every f is near b whatever w is, so the checks measure w against this.
        """
        dual = self.dual
        most = float(dual.pull(np.full(dual.n_variables, dual.level)) * dual.sign @ self.size) * self.radius
        if len(dual.groups):  # the heavier side can pull only as hard as the lighter and the total
            lighter = np.minimum(dual.by_group(dual.high).sum(axis=1), -dual.by_group(dual.low).sum(axis=1))
            most = min(most, float((2 * lighter + np.abs(dual.totals)).sum()) * self.radius**2)
        return most / dual.unit if 1e-150 < most < dual.unit else 1.0

    def rows(self, variables: Selection, features: Matrix = None) -> Matrix:
        """outputₛ ⊗ xₛ for these variables, where x is a row of the centred data or of `features`."""
        dual = self.dual
        take = self.by_row.rows if features is None else features.__getitem__
        if dual.per_row == 1:
            return take(variables)
        rows, columns = np.divmod(self._indices(variables), dual.per_row)
        X, outputs = take(rows), dual.outputs[columns]
        if dual.n_outputs == 1 and isinstance(X, np.ndarray):
            return X * outputs
        from scipy.sparse import csr_array, diags_array, hstack

        X = csr_array(X)
        return hstack([diags_array(output) @ X for output in outputs.T], format="csr")

    def block(self, first: Selection, second: Selection) -> Array:
        """Q between these variables, without the lift."""
        dual = self.dual
        if dual.per_row == 1:
            return self.by_row.block(first, second)
        first, second = self._indices(first), self._indices(second)
        return self.by_row.block(first // dual.per_row, second // dual.per_row) * dual.coupling(first, second)

    def apply(self, w: Array) -> tuple[Array, Array]:
        """What each variable sees of w·(x − centre), and its error."""
        if self.dual.per_row == 1:
            return self.by_row.apply(w)
        return self._unfolded([self.by_row.apply(part) for part in w.reshape(self.dual.n_outputs, -1)])

    def expand(self, beta: Array) -> Expansion:
        """The function that β gives. Folding rounds a coefficient once, for which `rows` has room."""
        if self.dual.per_row == 1:
            return self.by_row.expand(beta)
        parts = [self.by_row.expand(coefficients) for coefficients in self.dual.fold(beta).T]
        norm, low, high, w_error = (
            math.hypot(*(getattr(part, name) for part in parts))
            for name in ("norm", "norm_low", "norm_high", "w_error")
        )
        w = [part.w for part in parts if part.w is not None]
        values, error = self._unfolded([(part.values, part.error) for part in parts])
        low, high = low * (1 - 2 * EPS), high * (1 + 2 * EPS)
        return Expansion(values, error, norm, low, high, np.concatenate(w) if w else None, w_error)

    def _unfolded(self, by_output: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        values, error = (self.dual.unfold(np.column_stack(part)) for part in zip(*by_output, strict=True))
        return values, np.abs(error)

    def _indices(self, variables: Selection) -> Indices:
        return np.arange(self.dual.n_variables)[variables] if isinstance(variables, slice) else variables
