"""A model file's support vectors, among the rows and columns of the data."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import kernels
from ..arrays import Array, Indices, Mask, Matrix, dense, is_sparse
from ..errors import InputError
from ..formats.models.exported import Expansion
from ..inputs import as_matrix
from ..prediction import Functions
from .matching import Match, Matcher, by_position, used_columns
from .request import Request


class Vectors:
    """`by_index` if their columns are svmlight's indices. `request.X` is the data that the kernel takes."""

    def __init__(self, function: Expansion, request: Request, by_index: bool) -> None:
        self.function, self.serials, X = function, None, request.X
        self.weight = np.ones(X.shape[0]) if request.sample_weight is None else request.sample_weight
        if function.kernel == "precomputed":
            serials, self.serials = _serials(function.vectors, X)
            self.request = request.through(partial(_kernel_values, serials, X.shape[1]))
            return
        self.request, choices = request, [(function.vectors, np.zeros(len(function.classes), dtype=bool))]
        if by_index:  # tools count features from 0 or from 1, and no kernel minds
            firsts = dict.fromkeys([request.first_index, 1, 0])
            choices = [_in_columns(function.vectors, first, X.shape[1]) for first in firsts]
            choices = [one for one in choices if not one[1].any()] or choices
        self._choices = [
            (Matcher(X, vectors, slack=request.slack), vectors, outside) for vectors, outside in choices
        ]

    def kernel(self) -> kernels.Kernel:
        try:
            return kernels.named(self.function.kernel, self.request.X, **self.function.settings)
        except InputError as error:
            raise InputError(f"the model's {error} in training") from None

    def match(self, codes: Indices, vector_codes: Indices) -> Match:
        """Each vector's row of its own class."""
        if self.serials is not None:
            return by_position([self.serials], codes, vector_codes)
        return self._best(codes, vector_codes)[0]

    def rows(self) -> Indices:
        """Each vector's row of any class, or −1."""
        return self.match(*self._one_class()).rows

    def _best(self, codes: Indices, vector_codes: Indices) -> tuple[Match, Matrix]:
        found = []
        for matcher, vectors, outside in self._choices:
            found.append(
                (matcher.by_content(codes, np.where(outside, -1, vector_codes), self.weight), vectors)
            )
            if not found[-1][0].orphans:
                break
        return min(found, key=lambda one: one[0].orphans)

    def functions(self) -> Callable[[Matrix], Array]:
        """One for each pair, on the vectors as the file holds them: rounded a little off their rows."""
        from scipy.sparse import csr_array

        function = self.function
        lines, places = np.nonzero(function.coefficients)
        own, count = function.classes[places], len(function.coefficients) + 1
        pair = np.zeros((count, count), dtype=np.intp)
        pair[np.triu_indices(count, 1)] = np.arange(len(function.b))
        entries = function.coefficients[lines, places], ((pair + pair.T)[own, lines + (lines >= own)], places)
        coefficients = csr_array(entries, shape=(len(function.b), len(function.classes)))
        if self.serials is not None:
            return Functions(self.kernel(), coefficients, function.b, self.serials)
        vectors = (self._best(*self._one_class()) if self._choices[1:] else self._choices[0])[1]

        def values(X: Matrix) -> Array:
            X, own, _ = used_columns(X, vectors) if is_sparse(X) else (X, dense(vectors), None)
            return Functions(self.kernel(), coefficients, function.b, None, own)(X)

        return values

    def _one_class(self) -> tuple[Indices, Indices]:
        return np.zeros(len(self.weight), np.intp), np.zeros_like(self.function.classes)


def _in_columns(vectors: Matrix, first_index: int, width: int) -> tuple[Matrix, Mask]:
    """The vectors in the data's columns, and which of them have a feature that the data lacks."""
    from scipy.sparse import csr_array

    columns = vectors.indices.astype(np.int64) - first_index
    beyond = np.flatnonzero((columns < 0) | (columns >= width))
    outside = np.bincount(
        np.searchsorted(vectors.indptr, beyond, side="right") - 1, minlength=vectors.shape[0]
    )
    columns[beyond] = 0
    return csr_array((vectors.data, columns, vectors.indptr), shape=(vectors.shape[0], width)), outside > 0


def _serials(vectors: Matrix, X: Matrix) -> tuple[Indices, Indices]:
    """Each row's serial number, and each vector's row.

    A precomputed model names its rows by serial number, which LIBSVM's data has as feature 0.
    """
    n_rows, width = X.shape
    serials = np.arange(1.0, n_rows + 1)
    if width != n_rows:
        serials = dense(X[:, [0]]).ravel()
        if not ((serials % 1 == 0) & (serials >= 1) & (serials < width)).all():
            raise InputError(
                f"the model has a precomputed kernel but the data is {n_rows} × {width}; "
                "give the square matrix of kernel values, with or without serial numbers before it"
            )
    row_of = {serial: row for row, serial in enumerate(serials.tolist())}
    rows = [row_of.pop(serial, -1) for serial in dense(vectors[:, :1]).ravel().tolist()]
    return serials.astype(np.intp), np.array(rows, dtype=np.intp)


def _kernel_values(serials: Indices, width: int, X: Matrix) -> Matrix:
    """With a column for each training row."""
    X = as_matrix(X)
    return as_matrix(dense(X[:, serials] if X.shape[1] == width != len(serials) else X))
