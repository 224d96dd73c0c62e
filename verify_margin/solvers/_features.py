"""Rows laid out for fast products."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Indices, Matrix, dense, is_sparse, squared_norms
from ..jit import jit

COMMON = 1 / 8  # a column this full is faster dense


@dataclass
class Features:
    """X − centre, split by column into a dense part and, if X is sparse, a sparse remainder."""

    common: Array
    rare: Matrix | None
    centre: Array
    order: Indices | slice  # where X's columns are in [common, rare]

    @staticmethod
    def of(X: Matrix, centred: bool) -> Features:
        """Only common columns can lie far from 0, so only they are centred, and sparse data stays sparse."""
        rare = None
        order: Indices | slice = slice(None)
        if is_sparse(X):
            full = np.bincount(X.indices, minlength=X.shape[1]) >= COMMON * X.shape[0]
            order = np.where(full, np.cumsum(full), full.sum() + np.cumsum(~full)) - 1
            X, rare = dense(X[:, full]), None if full.all() else X[:, ~full]
        if not centred:
            return Features(X, rare, np.zeros(X.shape[1]), order)
        sample = X[:: 1 + len(X) // 100]
        centre = np.sort(sample, axis=0)[len(sample) // 2]  # a median: no outlier moves it
        return Features(X - centre, rare, centre, order)

    def __getitem__(self, rows: Indices) -> Features:
        rare = None if self.rare is None else self.rare[rows]
        return Features(self.common.take(rows, axis=0), rare, self.centre, self.order)

    @cached_property
    def norms(self) -> Array:
        """‖x‖² of each row."""
        return squared_norms(self.common) + (0 if self.rare is None else squared_norms(self.rare))

    def combine(self, rows: Indices, weights: Array) -> Array:
        """Σ weightᵢ xᵢ over these rows, as [common, rare]."""
        parts = (part for part in (self.common, self.rare) if part is not None)
        return np.concatenate([weights @ part[rows] for part in parts])

    def times(self, w: Array) -> Array:
        """w·x for each row, with w as [common, rare]."""
        split = len(self.centre)
        return self.common @ w[:split] + (0 if self.rare is None else self.rare @ w[split:])

    def products(self, rows: Indices, out: Array) -> None:
        """Write x·z to `out`, for x in these rows and z in all."""
        whole = np.array_equal(rows, np.arange(len(self.common)))  # BLAS then computes only one triangle
        np.matmul(self.common if whole else self.common[rows], self.common.T, out=out)
        if self.rare is not None:
            _add_products(rows, *self._by_row, *self._by_column, out)

    @cached_property
    def _by_row(self) -> tuple[Array, Indices, Indices]:
        return compressed(self.rare)

    @cached_property
    def _by_column(self) -> tuple[Array, Indices, Indices]:
        return compressed(self.rare.tocsc())  # type: ignore[union-attr]


def compressed(X: Matrix) -> tuple[Array, Indices, Indices]:
    """A sparse matrix's three arrays, of the same types so that a loop over them compiles once."""
    index = np.int32 if max(X.shape) < 2**31 else np.intp
    return X.data, X.indices.astype(index, copy=False), X.indptr.astype(np.intp)


@jit
def _add_products(
    rows: Indices,
    row_values: Array,
    columns: Indices,
    row_starts: Indices,
    column_values: Array,
    others: Indices,
    column_starts: Indices,
    out: Array,
) -> None:
    for k in range(len(rows)):
        for entry in range(row_starts[rows[k]], row_starts[rows[k] + 1]):
            value, column = row_values[entry], columns[entry]
            for t in range(np.uintp(column_starts[column]), np.uintp(column_starts[column + 1])):
                out[k, np.uintp(others[t])] += value * column_values[t]
