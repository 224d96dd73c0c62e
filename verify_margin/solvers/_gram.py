"""The kernel matrix K of a set of rows, in float64, computed as it is needed."""

import math
from functools import cached_property

import numpy as np

from .. import kernels
from ..arrays import Array, Indices, blocks
from ..dual import Dual
from ..errors import InputError
from ..jit import jit
from ..threads import spread
from ._features import Features


def gram_of(dual: Dual, rows: Indices, cache_mb: float, centred: bool) -> Gram:
    """K on these rows, in ascending order. `centred` lets a linear kernel move its origin into the data."""
    room = int(min(cache_mb, 2**40) * 2**20 / 8)
    if not isinstance(dual.kernel, kernels.Linear | kernels.RBF):
        return _AnyGram(dual, rows, room)
    X = dual.X if len(rows) == dual.n_rows else dual.X[rows]
    if isinstance(dual.kernel, kernels.RBF):
        return _RBFGram(Features.of(X, centred=True), dual.kernel.gamma, room)
    return LinearGram(Features.of(X, centred))


class Gram:
    """Keeps the rows of K that it computes, dropping the oldest. It and its subsets share `room` numbers."""

    thread_safe = True

    def __init__(self, size: int, room: int) -> None:
        self.size = size
        self.capacity = max(1, min(size, room * 3 // 4 // size))
        self.spare = max(0, room - self.capacity * size)
        self._next = 0

    def subset(self, rows: Indices) -> Gram:
        """K[rows][:, rows]"""
        raise NotImplementedError

    def fill(self, rows: Indices, out: Array) -> None:
        """Write K[rows] to `out`."""
        raise NotImplementedError

    def whole(self) -> Array:
        K = np.empty((self.size, self.size))
        self.fill(np.arange(self.size), K)
        return K

    def combine(self, rows: Indices, weights: Array) -> Array:
        """Σ weightᵢ K[i] over these rows."""
        _, slot_of, row_in = self._cache
        kept = slot_of[rows] >= 0
        total = self._sum(slot_of[rows[kept]], weights[kept], new=False)
        rows, weights = rows[~kept], weights[~kept]
        while count := min(len(rows), self.capacity - self._next):
            slots = np.arange(self._next, self._next + count)
            slot_of[row_in[slots]] = -1
            slot_of[rows[:count]], row_in[slots] = slots, rows[:count]
            total += self._sum(slots, weights[:count], new=True)
            rows, weights, self._next = rows[count:], weights[count:], (self._next + count) % self.capacity
        return total

    def _sum(self, slots: Indices, weights: Array, new: bool) -> Array:
        """The weighted sum of these slots' rows. New slots are consecutive, and are filled first."""
        store, _, row_in = self._cache

        @np.errstate(all="ignore")
        def job(part: slice) -> Array:
            total, own = np.zeros(self.size), slots[part]
            if new:
                self.fill(row_in[own], store[own[0] : own[-1] + 1])
            _add_rows(store, own, weights[part], total)
            return total

        # An even number of equal parts, each of which fits the processor's cache.
        count = (
            2 * math.ceil(len(slots) / max(128, 2**21 // self.size)) if len(slots) * self.size > 2**16 else 1
        )
        parts = blocks(len(slots), 1, math.ceil(len(slots) / count))
        return sum(spread(job, parts) if self.thread_safe else map(job, parts), np.zeros(self.size))

    def times(self, vector: Array) -> Array:
        """K @ vector"""
        rows = np.flatnonzero(vector)
        return self.combine(rows, vector[rows])

    @cached_property
    def _cache(self) -> tuple[Array, Indices, Indices]:
        """The kept rows, each row's slot or −1, and each slot's row; an empty slot has the row `size`."""
        store = np.empty((self.capacity, self.size))
        return store, np.full(self.size + 1, -1), np.full(self.capacity, self.size)


class LinearGram(Gram):
    """Needs no cache: K v = X (Xᵀv)."""

    def __init__(self, X: Features) -> None:
        super().__init__(len(X.common), room=0)
        self.X = X

    def subset(self, rows: Indices) -> Gram:
        return LinearGram(self.X[rows])

    def fill(self, rows: Indices, out: Array) -> None:
        self.X.products(rows, out)

    def combine(self, rows: Indices, weights: Array) -> Array:
        return self.X.times(self.X.combine(rows, weights))


class VariableGram(Gram):
    """Q, where several variables share each row of K. Variable s is of row `places[s] // per_row`."""

    def __init__(self, by_row: Gram, dual: Dual, places: Indices) -> None:
        super().__init__(len(places), room=0)
        self.by_row, self.dual, self.places = by_row, dual, places

    def subset(self, rows: Indices) -> Gram:
        owners, columns = np.divmod(self.places[rows], self.dual.per_row)
        kept, owners = np.unique(owners, return_inverse=True)
        return VariableGram(self.by_row.subset(kept), self.dual, owners * self.dual.per_row + columns)

    def whole(self) -> Array:
        dual, own = self.dual, np.arange(self.dual.per_row)
        rows, columns = np.divmod(self.places.astype(np.uintp), dual.per_row)
        return _coupled(self.by_row.whole(), dual.lift, dual.coupling(own, own), rows, columns)

    def combine(self, rows: Indices, weights: Array) -> Array:
        beta = np.zeros(self.by_row.size * self.dual.per_row)
        beta[self.places[rows]] = weights
        values = [self.by_row.times(one) + self.dual.lift * one.sum() for one in self.dual.fold(beta).T]
        return self.dual.unfold(np.column_stack(values))[self.places]


class _RBFGram(Gram):
    def __init__(self, X: Features, gamma: float, room: int) -> None:
        super().__init__(len(X.common), room)
        self.X, self.gamma = X, gamma

    def subset(self, rows: Indices) -> Gram:
        return _RBFGram(self.X[rows], self.gamma, self.spare)

    def fill(self, rows: Indices, out: Array) -> None:
        X = self.X
        if not X.norms.max() < 1e300:  # a distance would overflow, which no gamma makes up for
            out[:] = np.nan
        elif X.rare is None and self.gamma * X.norms.max() > 1e4:  # ‖x‖² + ‖z‖² − 2x·z would lose digits
            from scipy.spatial.distance import cdist

            np.exp(-self.gamma * cdist(X.common[rows], X.common, "sqeuclidean", out=out), out=out)
        else:
            X.products(rows, out)
            _products_to_rbf(out, X.norms[rows], X.norms, self.gamma)
            out[np.arange(len(rows)), rows] = 1.0


class CompiledRBF(kernels.RBF):
    """The same values, several times sooner where NumPy's exp is not vectorised."""

    def of_products(self, products: Array, left: Array, right: Array) -> Array:
        _products_to_rbf(products := np.ascontiguousarray(products), left, right, self.gamma)
        return products


class _AnyGram(Gram):
    def __init__(self, dual: Dual, members: Indices, room: int) -> None:
        super().__init__(len(members), room)
        self.dual, self.members = dual, members
        self.thread_safe = not isinstance(dual.kernel, kernels.Custom)

    def subset(self, rows: Indices) -> Gram:
        return _AnyGram(self.dual, self.members[rows], self.spare)

    def fill(self, rows: Indices, out: Array) -> None:
        columns = slice(None) if self.size == self.dual.n_rows else self.members
        for part in blocks(len(rows), self.dual.n_rows, 2**22):
            out[part] = self.dual.gram(self.members[rows[part]], columns)

    def whole(self) -> Array:
        K = super().whole()
        if np.abs(K - K.T).max() > 1e-4 * np.abs(K).max():
            raise InputError("the kernel matrix is not symmetric; make k(x, z) equal k(z, x)")
        return K


@jit
def _coupled(K: Array, lift: float, coupling: Array, rows: Indices, columns: Indices) -> Array:
    """Q[s, t] = (k(x of s, x of t) + lift) ⟨output of s, output of t⟩"""
    Q = np.empty((len(rows), len(rows)))
    for s in range(len(rows)):
        for t in range(len(rows)):
            Q[s, t] = (K[rows[s], rows[t]] + lift) * coupling[columns[s], columns[t]]
    return Q


@jit
def _add_rows(store: Array, slots: Indices, weights: Array, total: Array) -> None:
    for k in range(len(slots)):
        row, weight = store[slots[k]], weights[k]
        for t in range(len(total)):
            total[t] += weight * row[t]


_LN2 = math.log(2)
_TAYLOR = tuple(_LN2**k / math.factorial(k) for k in range(13))  # of 2ʳ, to 3e-16 for |r| ≤ ½


@jit
def _products_to_rbf(out: Array, row_norms: Array, norms: Array, gamma: float) -> None:
    """Turn each x·z into exp(−γ‖x − z‖²) = 2ⁿ 2ʳ. Unlike a call to exp, this vectorises."""
    scale = gamma / _LN2
    for k in range(len(out)):
        row, norm = out[k], row_norms[k]
        for t in range(len(row)):
            power = max(min(scale * (2 * row[t] - norm - norms[t]), 0.0), -1023.0)
            n = np.rint(power)
            r, value = power - n, _TAYLOR[12]
            for j in range(10, -1, -2):  # Horner's rule in r², to halve the chain of dependent products
                value = value * (r * r) + (_TAYLOR[j] + _TAYLOR[j + 1] * r)
            row[t] = value * np.int64((np.int32(n) + 1023) << 52).view(np.float64)
