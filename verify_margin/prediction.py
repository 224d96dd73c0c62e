"""Decision functions at new rows, and the vote among those of each pair of classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Indices, Matrix, blocks, dense, is_sparse
from .kernels import Custom, Kernel
from .threads import own_threads, spread


@dataclass(frozen=True, eq=False)
class Functions:
    """fₖ(x) = Σᵥ coefficients[k, v] · kernel(vectors[v], x) + b[k]. They share each value of the kernel.

    Under the linear kernel there are no vectors, and the coefficients are the w.
    """

    kernel: Kernel
    coefficients: Matrix
    b: Array
    support: Indices | None = None  # the vectors' positions among the training rows
    vectors: Matrix | None = None  # a precomputed kernel needs only their positions

    @staticmethod
    def merged(parts: Iterable[Functions]) -> Functions:
        """Those of one kernel and one set of training rows, with each vector kept once."""
        place = dict[int, int]()  # of a training row among the vectors
        coefficients, b, vectors = [], [], []
        for part in parts:
            b.append(part.b)
            if part.support is None:
                coefficients.append(part.coefficients)
                continue
            known = len(place)
            columns = np.array([place.setdefault(row, len(place)) for row in part.support.tolist()], np.intp)
            coefficients.append((part.coefficients, columns))
            vectors += [] if part.vectors is None else [part.vectors[columns >= known]]
        if len(b) == 1:
            return part
        if part.support is None:
            return Functions(part.kernel, np.vstack(coefficients), np.concatenate(b))
        from scipy.sparse import vstack

        stack = vstack if is_sparse(part.vectors) else np.vstack
        return Functions(
            part.kernel,
            _stacked(coefficients, len(place)),
            np.concatenate(b),
            np.array(list(place), np.intp),
            stack(vectors) if vectors else None,
        )

    def __call__(self, X: Matrix) -> Array:
        """Rows × functions."""
        if self.vectors is None:
            return dense((X if self.support is None else X[:, self.support]) @ self.coefficients.T) + self.b
        n_vectors, vectors = self.vectors.shape[0], self.vectors
        if not n_vectors:
            return np.zeros((X.shape[0], 1)) + self.b

        def values(rows: slice) -> Array:
            return dense(self.coefficients @ self.kernel(vectors, X[rows])).T

        parts = blocks(X.shape[0], n_vectors, 1 << 20)
        with own_threads(X.shape[0] if len(parts) > 1 else 0):
            each = map if isinstance(self.kernel, Custom) else spread  # a user's function gets one thread
            return np.asarray(np.concatenate(list(each(values, parts))) + self.b)


def _stacked(parts: list[tuple[Matrix, Indices]], width: int) -> Matrix:
    """One below another, each at its own columns. It is sparse, as each may have few of them."""
    from scipy.sparse import csr_array

    rows, columns, entries, height = [], [], [], 0
    for coefficients, places in parts:
        row, column = coefficients.nonzero()
        rows.append(height + row)
        columns.append(places[column])
        entries.append(coefficients[row, column] if len(row) else np.zeros(0))
        height += coefficients.shape[0]
    return csr_array(
        (np.concatenate(entries), (np.concatenate(rows), np.concatenate(columns))), (height, width)
    )


def votes(values: Array, pairs: Sequence[tuple[int, int]]) -> tuple[Array, Array]:
    """Rows × classes: the pairs that each class wins, and its lead, which is within ±⅓ and can break a tie.

    Column p of `values` is positive for the first of `pairs[p]`. The lead is scikit-learn's.
    """
    wins, lead = np.zeros((2, np.max(pairs) + 1, len(values)))
    for (first, second), f in zip(pairs, values.T, strict=True):
        wins[first] += f > 0
        wins[second] += f <= 0
        lead[first] += f
        lead[second] -= f
    return wins.T, (lead / (3 * (np.abs(lead) + 1))).T
