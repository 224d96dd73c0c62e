"""The judge's own kernel evaluation: float64 values, each with a bound on its rounding error.

This repeats `kernels` on purpose, since a bug shared by solver and judge would pass everything.

The bounds assume IEEE 754 arithmetic rounded to nearest; matrix products that sum in any order, with or
without fused multiply-add, but use no Strassen-like scheme; and exp, tanh and pow right to 4 ulp.
A sum of m products is then off by at most m·u·Σ|terms| to first order. EPS is 2u, which covers the rest.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import kernels, progress
from ..arrays import Array, Indices, Matrix, append_columns, blocks, dense, is_sparse, squared_norms
from ..dual import Dual
from ..errors import InputError
from ..threads import own_threads, spread

EPS = 2.0**-52
SAFE = 1e60  # within 1/SAFE..SAFE nothing overflows, and all underflow together is below UNDERFLOW
UNDERFLOW = 1e-180
TILE = 512  # kernel values are summed this many at a time
MAX_STORED_ROWS = 20_000

Selection = Indices | slice


@dataclass(frozen=True)
class Expansion:
    """g = Σ βⱼ k(xⱼ, ·) at every row or variable, without an intercept, in centred coordinates."""

    values: Array
    error: Array  # of `values`, against the function that `w` stands for if there is a `w`
    norm: float  # ‖g‖
    norm_low: float  # at most ‖g‖
    norm_high: float  # at least ‖g‖, and at least ‖w‖
    w: Array | None = None
    w_error: float = 0.0  # at least ‖w − Σ βⱼxⱼ‖


class RowEvaluator:
    """For every pair of rows, |k(xᵢ, xⱼ)| ≤ sizeᵢ·sizeⱼ, and its error is at most `eps` times that."""

    def __init__(self, dual: Dual) -> None:
        self.dual = dual
        self.kernel = kernel = dual.kernel
        n = dual.n_rows
        nearly_full = is_sparse(dual.X) and 2 * dual.X.nnz > n * dual.n_features
        X: Matrix = dense(dual.X) if nearly_full else dual.X  # only dense rows can be centred
        self.X = X
        self.terms = int(np.diff(X.indptr).max()) if is_sparse(X) else dual.n_features
        self.centre = self._choose_centre()
        self.stored = self._stored_gram()
        self.by_differences, self.given, self.extent = False, self.stored, 0.0
        if self.stored is not None:
            if not np.array_equal(self.stored, self.stored.T):  # `definite` decides if that is rounding
                self.stored = self.stored / 2 + self.stored.T / 2
            largest = np.maximum(self.stored.max(axis=1), -self.stored.min(axis=1))
            self.size, self.eps = np.sqrt(largest) * (1 + EPS) + 1e-150, EPS
            return
        dot = (self.terms + 8) * EPS
        with np.errstate(over="ignore"):
            parts = [squared_norms(self.rows(block)) for block in blocks(n, self.terms)]
            self.squares = np.concatenate(parts)
            radius = np.sqrt(self.squares) * (1 + dot) + 1e-150
            self.extent, reach = float(radius.max()), float(radius.max() ** 2)
            self.size, self.eps = radius, dot
            if isinstance(kernel, kernels.Polynomial):
                self.size = (kernel.gamma * radius**2 + abs(kernel.coef0)) ** (kernel.degree / 2)
                self.eps = kernel.degree * dot
            elif isinstance(kernel, kernels.Sigmoid):
                self.size, self.eps = np.ones(n), dot * (kernel.gamma * reach + abs(kernel.coef0) + 1)
            elif isinstance(kernel, kernels.RBF):
                # Expanding ‖x − z‖² is fast, but cancels when the rows are many kernel widths apart.
                self.size, self.eps = np.ones(n), math.expm1(min(1, dot * (4 * kernel.gamma * reach + 1)))
                if self.eps > 1e-11 and not is_sparse(X):
                    self.by_differences, self.eps = True, dot

    @cached_property
    def in_range(self) -> bool:
        """Whether the error bounds are safe from overflow and underflow."""
        largest, gamma = float(self.size.max()), getattr(self.kernel, "gamma", 1.0)
        if not (self.eps < 1 and self.extent < SAFE and SAFE**-2 < gamma < SAFE**2 and self.dual.lift < SAFE):
            return False
        return 1 / SAFE < largest < SAFE or not abs(self.rows(slice(None))).max()

    def rows(self, index: Selection) -> Matrix:
        X = self.X[index]
        return X if self.centre is None else X - self.centre

    def block(self, rows: Selection, columns: Selection) -> Array:
        """k(xᵢ, xⱼ) for these rows and columns. Centring changes only the linear kernel's values."""
        return self._values(self._side(rows), self._side(columns, right=True))

    def _side(self, index: Selection, *, right: bool = False) -> Matrix:
        """Rows in the form that `_values` takes them."""
        if self.stored is not None:
            return np.arange(self.dual.n_rows)[index]
        if not isinstance(self.kernel, kernels.RBF) or self.by_differences:
            return self.X[index] if self.by_differences else self.rows(index)
        # (x, ‖x‖², 1) · γ(2z, −1, −‖z‖²) = −γ‖x − z‖²
        X, squares, gamma = self.rows(index), self.squares[index], self.kernel.gamma
        ones = np.ones(len(squares))
        if right:
            return append_columns(X * (2 * gamma), -gamma * ones, -gamma * squares)
        return append_columns(X, squares, ones)

    def _values(self, left: Matrix, right: Matrix) -> Array:
        kernel = self.kernel
        if self.stored is not None:
            return np.asarray(self.stored[left[:, None], right])
        if isinstance(kernel, kernels.RBF) and self.by_differences:
            from scipy.spatial.distance import cdist

            return np.asarray(np.exp(-kernel.gamma * cdist(left, right, "sqeuclidean")))
        products = dense(left @ right.T)
        if isinstance(kernel, kernels.RBF):
            return np.exp(products, out=products)
        if isinstance(kernel, kernels.Polynomial):
            return (kernel.gamma * products + kernel.coef0) ** kernel.degree
        if isinstance(kernel, kernels.Sigmoid):
            return np.tanh(kernel.gamma * products + kernel.coef0)
        return products

    def gram(self) -> Array:
        """The whole kernel matrix."""
        if self.stored is not None:
            return self.stored
        n = self.dual.n_rows
        gram = np.empty((n, n))
        parts, right = blocks(n, n, 1 << 20), self._side(slice(None), right=True)
        with own_threads(n):
            strips = spread(lambda rows: self._values(self._side(rows), right[rows.start :]), parts)
            for rows, strip in zip(parts, strips, strict=True):
                progress.advance("Computing the kernel", rows.start, n)
                gram[rows, rows.start :], gram[rows.start :, rows] = strip, strip.T
        return gram

    def apply(self, w: Array) -> tuple[Array, Array]:
        """w·(x − centre) at every row, and its error."""
        # Sparse rows need no centring, and a slice of them is a copy.
        parts = [self.X] if is_sparse(self.X) else map(self.rows, blocks(self.dual.n_rows, self.terms))
        values = np.concatenate([part @ w for part in parts])
        return values, self.eps * math.sqrt(w @ w) * self.size + UNDERFLOW

    def expand(self, beta: Array) -> Expansion:
        """Evaluate the function that has one coefficient for each row."""
        support = np.flatnonzero(beta)
        tiles = blocks(len(support), 1, TILE)
        additions = min(len(support), TILE) + len(tiles) + 4
        if self.dual.is_linear:
            w, mass = np.zeros((2, self.dual.n_features))
            for tile in tiles:
                rows, weights = self.rows(support[tile]).T, beta[support[tile]]
                w += rows @ weights
                mass += abs(rows) @ np.abs(weights)
            errors = additions * EPS * mass
            norm_high = float(np.linalg.norm(np.abs(w) + errors)) * (1 + (len(w) + 4) * EPS) + 1e-150
            norm, w_error = math.sqrt(w @ w), math.sqrt(errors @ errors) + 1e-150
            return Expansion(*self.apply(w), norm, max(norm - w_error, 0), norm_high, w, w_error)
        n = self.dual.n_rows
        columns = [(self._side(support[tile], right=True), beta[support[tile]]) for tile in tiles]

        def strip(rows: slice) -> Array:
            left = self._side(rows)
            terms = (self._values(left, right) @ weights for right, weights in columns)
            return sum(terms, np.zeros(left.shape[0]))

        values, parts = np.empty(n), blocks(n, 1, 256)
        with own_threads(n):
            for rows, part in zip(parts, spread(strip, parts), strict=True):
                progress.advance("Evaluating the kernel", rows.start, n)
                values[rows] = part
        error = (self.eps + additions * EPS) * float(np.abs(beta) @ self.size) * self.size + UNDERFLOW
        squared = float(beta @ values)
        slack = float(np.abs(beta) @ (error + (len(support) + 4) * EPS * np.abs(values))) + UNDERFLOW
        norm, low, high = (math.sqrt(max(squared + more, 0)) for more in (0, -slack, slack))
        return Expansion(values, error, norm, low, high)

    def _choose_centre(self) -> Array | None:
        """A point amid the rows, where moving the origin there is harmless and gains digits."""
        dual = self.dual
        movable = isinstance(self.kernel, kernels.RBF) or (dual.is_linear and dual.is_translatable)
        if not movable or is_sparse(self.X):
            return None
        used = np.flatnonzero(dual.used_rows)
        sample = self.X[used[:: max(1, len(used) // 256)]]
        with np.errstate(over="ignore", invalid="ignore"):
            centre = sample.mean(axis=0)
            worthwhile = self.X.size < 10_000 or centre @ centre > sample.var(axis=0).sum()
        return centre if worthwhile and np.isfinite(centre).all() else None

    def _stored_gram(self) -> Array | None:
        """The matrix itself, for a kernel that is known only by its values."""
        dual = self.dual
        if isinstance(self.kernel, kernels.Precomputed):
            return dense(dual.X)
        if not isinstance(self.kernel, kernels.Custom):
            return None
        if dual.n_rows > MAX_STORED_ROWS:
            raise InputError(
                f"a kernel function can be checked on at most {MAX_STORED_ROWS:,} rows, not "
                f"{dual.n_rows:,}; use fewer rows or a built-in kernel"
            )
        return dual.gram()
