"""Which training row is each support vector?"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Mask, Matrix, blocks, dense, is_sparse

ROUNDING = 2e-7  # of a column's largest value: LIBSVM's 8 digits, after a trip through float32
SKETCH_WIDTH = 6


@dataclass(frozen=True, eq=False)
class Match:
    """Vector v is row `rows[v]`, or −1 if it has none.

    Vectors of one group are identical, so they may trade rows. A group lists its heaviest row first.
    """

    rows: Indices
    groups: Indices

    @classmethod
    def fixed(cls, rows: Indices) -> Match:
        return cls(rows, np.arange(len(rows)))

    @property
    def orphans(self) -> int:
        return int((self.rows < 0).sum())

    def rows_for(self, vectors: Indices, alpha: Array) -> Indices:
        """A row for each of these vectors. Among duplicates, a larger α takes a heavier row.

        Duplicates share one margin, so if any placing meets the KKT conditions, this one does.
        """
        groups, rows = self.groups[vectors], np.empty_like(vectors)
        rows[np.lexsort((-alpha, groups))] = self.rows[vectors][np.argsort(groups, kind="stable")]
        return rows


def by_position(candidates: Iterable[Indices], codes: Indices, vector_codes: Indices) -> Match:
    """The best of some lists of rows, where only the labels can confirm it."""
    checked = []
    for rows in candidates:
        known = (rows >= 0) & (rows < len(codes))
        checked.append(Match.fixed(np.where(known & (codes[rows * known] == vector_codes), rows, -1)))
    return min(checked, key=lambda match: match.orphans)


class Matcher:
    """Compares vectors with rows, allowing in each column for rounding and for a share of its range.

    `noise` is that share of the column's own range, and `shared_noise` of the widest column's. `slack` is
    in each column's own units.
    """

    def __init__(
        self, X: Matrix, vectors: Matrix, noise: float = 0, shared_noise: float = 0, slack: Array | float = 0
    ) -> None:
        self.X, self.vectors, used = used_columns(X, vectors) if is_sparse(X) else (X, vectors, slice(None))
        slack = slack[used] if isinstance(slack, np.ndarray) else slack
        low, high = dense(self.X.min(axis=0)).ravel(), dense(self.X.max(axis=0)).ravel()
        self.slack = noise * (high - low) + shared_noise * (high - low).max() + slack + 1e-300
        self.tolerance = self.slack + ROUNDING * np.maximum(high, -low)

    def confirms(self, match: Match) -> bool:
        """Whether each vector equals the row that it is said to be."""
        return not match.orphans and bool(
            self._close(match.rows, np.arange(len(match.rows)), self.slack).all()
        )

    def by_content(self, codes: Indices, vector_codes: Indices, weight: Array) -> Match:
        """Each row joins the nearest group of identical vectors; each vector takes a row of its group."""
        from scipy.spatial import KDTree

        if not len(vector_codes):
            return Match.fixed(vector_codes)
        reach = len(self.tolerance) + 1.0  # the sketches of a row and its vector are closer than this
        row_sketch, vector_sketch = self._sketches
        points = np.column_stack([vector_sketch, 2 * reach * vector_codes])
        _, leaders, groups = np.unique(points.round(4), axis=0, return_index=True, return_inverse=True)
        distance, nearest = KDTree(points[leaders]).query(
            np.column_stack([row_sketch, 2 * reach * codes]), p=np.inf, distance_upper_bound=reach
        )
        rows = np.flatnonzero(np.isfinite(distance))
        rows = rows[self._close(rows, leaders[nearest[rows]], self.tolerance)]
        rows = rows[np.lexsort((-weight[rows], distance[rows].round(2), nearest[rows]))]

        order = np.argsort(groups := groups.ravel(), kind="stable")
        wanted = groups[order]
        rank = np.arange(len(order)) - np.searchsorted(wanted, wanted)
        slot = np.searchsorted(nearest[rows], wanted) + rank
        found = slot < np.searchsorted(nearest[rows], wanted, side="right")
        matched = np.full(len(order), -1)
        matched[order[found]] = rows[slot[found]]
        return Match(matched, groups)

    @cached_property
    def _sketches(self) -> list[Array]:
        """The rows and the vectors in a few dimensions, in units of the tolerance."""
        width = len(self.tolerance)
        random = np.random.default_rng(0)
        mix = np.eye(width) if width <= SKETCH_WIDTH else random.uniform(-1, 1, (SKETCH_WIDTH, width))
        mix /= self.tolerance
        with np.errstate(all="ignore"):  # a vector far outside the data may overflow
            # einsum, unlike BLAS, gives identical rows identical results
            sketches = [
                A @ mix.T if is_sparse(A) else np.einsum("ij,kj->ik", A, mix) for A in (self.X, self.vectors)
            ]
        return [np.nan_to_num(sketch).clip(-1e100, 1e100) for sketch in sketches]

    def _close(self, rows: Indices, vectors: Indices, tolerance: Array) -> Mask:
        close = np.ones(len(rows), dtype=bool)
        width = self.X.nnz // self.X.shape[0] if is_sparse(self.X) else self.X.shape[1]
        for block in blocks(len(rows), width):
            progress.advance("Matching support vectors", block.stop, len(rows))
            A, B = self.X[rows[block]], self.vectors[vectors[block]]
            if is_sparse(A):
                gaps = (A - B).tocoo()
                close[block][gaps.row[np.abs(gaps.data) > tolerance[gaps.col]]] = False
            else:
                close[block] = (np.abs(A - dense(B)) <= tolerance).all(axis=1)
        return close


def used_columns(X: Matrix, vectors: Matrix) -> list[Matrix]:
    """Both as CSR, without the columns that are 0 throughout if those may be very many, and those kept."""
    from scipy.sparse import csr_array

    both = [X, csr_array(vectors)]
    if X.shape[1] <= X.nnz:
        return [*both, slice(None)]
    used = np.unique(np.concatenate([[0], *(A.indices for A in both)]))
    return [
        csr_array((A.data, np.searchsorted(used, A.indices), A.indptr), shape=(A.shape[0], len(used)))
        for A in both
    ] + [used]
