"""Array types, and the few operations that must treat dense and sparse rows alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Matrix = Any  # a 2-D float64 ndarray or a scipy.sparse.csr_array


def frozen[T](X: T) -> T:
    """X itself, made read-only."""
    matrix: Matrix = X
    for part in (matrix.data, matrix.indices, matrix.indptr) if is_sparse(X) else (matrix,):
        part.flags.writeable = False
    return X


def is_sparse(X: object) -> bool:
    return hasattr(X, "tocsr")  # asks without importing SciPy


def dense(X: Matrix) -> Array:
    return np.asarray(X.toarray() if is_sparse(X) else X)


def squared_norms(X: Matrix) -> Array:
    """‖x‖² of each row."""
    return np.asarray(X.power(2).sum(axis=1) if is_sparse(X) else np.einsum("ij,ij->i", X, X))


def append_columns(X: Matrix, *columns: Array) -> Matrix:
    if not is_sparse(X):
        return np.column_stack([X, *columns])
    from scipy.sparse import csr_array, hstack

    return hstack([X, csr_array(np.column_stack(columns))], format="csr")


def without_empty_columns(X: Matrix) -> Matrix:
    """Sparse X on the columns that it uses, at a cost that does not depend on how many others there are."""
    columns, positions = np.unique(X.indices, return_inverse=True)
    return type(X)((X.data, positions, X.indptr), shape=(X.shape[0], max(1, len(columns))))


def row_key(X: Matrix, row: int) -> bytes:
    """The same for equal rows, and only for those."""
    if not is_sparse(X):
        return bytes((X[row] + 0.0).tobytes())  # −0.0 becomes 0.0
    part = slice(X.indptr[row], X.indptr[row + 1])
    kept = X.data[part] != 0
    return bytes(X.indices[part][kept].tobytes() + X.data[part][kept].tobytes())


def group_means(values: Array, groups: Indices) -> Array:
    """For each entry or row of `values`, the mean over its group."""
    if not groups.any():
        return np.asarray(values.sum(axis=0) / max(1, len(values)))
    order = np.argsort(groups, kind="stable")
    _, places, counts = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(values[order], np.cumsum(counts) - counts)
    return np.asarray((sums.T / counts).T[places])


def blocks(count: int, width: int, entries: int = 1 << 18) -> list[slice]:
    """Split `count` rows of `width` numbers into runs of about `entries` numbers."""
    step = max(1, entries // max(1, width))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]
