"""The objective of a loss function, and whether a value is its value and a gradient its sub-gradient.

    L(W) = a Σ max(0, Δ + z₁, …, Δ + zₚ)^power + r‖W‖²

Each z is linear in one row's scores s = x·W, and the sum runs over groups of them:

    binary             one group for a row         −y s
    one-against-rest   one for each class m        −yₘ sₘ, with yₘ = ±1
    Weston–Watkins     one for each class m ≠ y    sₘ − s_y
    Crammer–Singer     one for a row               sₘ − s_y, for every m ≠ y

L is convex, so its sub-gradients are exactly these: in each group, any mixture of the largest pieces' slopes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..targets.loss_forms import Batch

TOL = 2e-5  # of the size of the terms, which leaves room for float32
MULTICLASS = ("Weston–Watkins", "Crammer–Singer", "one-against-rest")


@dataclass(frozen=True)
class Hinge:
    kind: str
    power: int = 1
    margin: float | None = None  # None: the batch's

    def directions(self, batch: Batch) -> Array:
        """z = direction·s, by row, group and piece."""
        n, K = len(batch.y), batch.W.shape[1]
        if self.kind == "binary":
            return np.where(batch.y, -1.0, 1.0).reshape(n, 1, 1, 1)
        unit, own = np.eye(K), np.eye(K)[batch.y]
        if self.kind == "one-against-rest":
            return (unit * (1 - 2 * own)[:, None])[:, :, None]
        others: Array = (unit - own[:, None])[own == 0].reshape(n, K - 1, K)
        return others[:, None] if self.kind == "Crammer–Singer" else others[:, :, None]

    def pieces(self, batch: Batch) -> tuple[Array, Array]:
        """Each piece's value, the 0 first, and the loss's slope in s where that piece is largest."""
        directions = self.directions(batch)
        directions = np.concatenate([0 * directions[:, :, :1], directions], 2)
        values = np.einsum("ngpk,nk->ngp", directions, batch.X @ batch.W)
        values[..., 1:] += batch.margin if self.margin is None else self.margin
        steepness = self.power * values.max(-1) ** (self.power - 1)
        return values, directions * steepness[..., None, None]

    def value(self, batch: Batch) -> float:
        return float((self.pieces(batch)[0].max(-1) ** self.power).sum())

    def slopes(self, batch: Batch) -> Array:
        """One sub-gradient in the scores."""
        values, slopes = self.pieces(batch)
        return np.asarray(np.take_along_axis(slopes, values.argmax(-1)[..., None, None], 2).sum((1, 2)))

    def __str__(self) -> str:
        margin = "" if self.margin in (None, 1) else f" (Δ = {self.margin:g})"
        return f"{self.kind} {'squared ' * (self.power == 2)}hinge{margin}"


@dataclass(frozen=True)
class Weight:
    """factor × reg^power / per"""

    factor: float
    power: int = 0
    per: str = "1"

    def of(self, batch: Batch) -> float:
        n, K = len(batch.y), batch.W.shape[1]
        sizes = {"1": 1, "n": n, "nK": n * K, "n(K − 1)": n * (K - 1), "size": batch.W.size}
        return float(self.factor * batch.reg**self.power / sizes[self.per])

    def times(self, term: str, reg: str) -> str:
        above = [f"{self.factor:g}"] * (self.factor not in (1, 0.5)) + [reg] * (self.power == 1)
        below = ["2"] * (self.factor == 0.5) + [self.per] * (self.per != "1") + [reg] * (self.power == -1)
        under = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'·'.join(below)})"
        return f"{'·'.join(above) or '1'}{under} × {term}" if above or below else term


@dataclass(frozen=True)
class Objective:
    hinge: Hinge
    a: Weight
    r: Weight
    free_bias: bool = False  # W's last row is not penalised

    def penalised(self, batch: Batch) -> Array:
        return np.vstack([batch.W[:-1], batch.W[-1:] * (not self.free_bias)])

    def value(self, batch: Batch) -> float:
        penalty = float((self.penalised(batch) ** 2).sum())
        return self.a.of(batch) * self.hinge.value(batch) + self.r.of(batch) * penalty

    def loss_error(self, batch: Batch, loss: float) -> float:
        """Relative to the loss, or to what rounding in the scores can add to a small one."""
        right = self.value(batch)
        return abs(loss - right) / (right + self.a.of(batch) * len(batch.y) * self._reach(batch) / 10)

    def largest(self, batch: Batch) -> NDArray[np.bool_]:
        """The pieces that are largest in their group, up to rounding. More than one is a kink."""
        values = self.hinge.pieces(batch)[0]
        return np.asarray(values >= values.max(-1, keepdims=True) - TOL / 10 * self._reach(batch))

    def nearest_gradient(self, batch: Batch, gradient: Array, given: Array) -> Array:
        """The sub-gradient nearest to `gradient` in the entries that are `given`."""
        from scipy.optimize import nnls

        slopes, largest = self.a.of(batch) * self.hinge.pieces(batch)[1], self.largest(batch)
        tied = largest & (largest.sum(-1, keepdims=True) > 1)
        fixed = batch.X.T @ (slopes * (largest & ~tied)[..., None]).sum((1, 2))
        fixed = fixed + 2 * self.r.of(batch) * self.penalised(batch)
        if not tied.any():
            return np.asarray(fixed)
        rows, groups, _ = np.nonzero(tied)
        choices = batch.X[rows, :, None] * slopes[tied][:, None]
        group = rows * tied.shape[1] + groups
        heavy = 1e4 * (np.abs(choices).max() or 1)  # each group's shares sum to 1
        members = np.unique(group)[:, None] == group
        shares = nnls(
            np.vstack([(choices * given).reshape(len(rows), -1).T, heavy * members]),
            np.append((gradient - fixed) * given, np.full(len(members), heavy)),
            maxiter=100 * len(rows),
        )[0]
        return np.asarray(fixed + np.tensordot(shares / (members @ shares @ members), choices, 1))

    def gradient_error(self, batch: Batch, gradient: Array, given: Array) -> float:
        """Relative to the size of the terms that a gradient sums."""
        steepest = (
            np.abs(self.hinge.pieces(batch)[1]).max() * np.abs(batch.X).max() + self._reach(batch) / 100
        )
        size = self.a.of(batch) * len(batch.y) * steepest + self.r.of(batch) * np.abs(batch.W).max()
        return float(np.abs((gradient - self.nearest_gradient(batch, gradient, given)) * given).max() / size)

    def _reach(self, batch: Batch) -> float:
        """The size of the numbers that make a piece."""
        return float((self.hinge.margin or batch.margin) + (np.abs(batch.X) @ np.abs(batch.W)).max())

    def describe(self, reg: str, W: str) -> str:
        mean = self.a.per == "n"
        a = Weight(self.a.factor, self.a.power) if mean else self.a
        words = a.times(f"{'mean' if mean else 'summed'} {self.hinge}", reg)
        if not self.r.factor:
            return f"{words}, with no penalty"
        return f"{words} + {self.r.times(f'‖{W}‖²', reg)}{', b not penalised' * self.free_bias}"


@dataclass(frozen=True)
class Errors:
    """Of one answer. NaN where a number is not finite, and None where there is no gradient to judge."""

    loss: float
    gradient: float | None
    at_kink: bool

    @classmethod
    def of(cls, objective: Objective, batch: Batch, answer: dict[str, Array]) -> Errors:
        loss, gradient = objective.loss_error(batch, float(answer["loss"])), answer.get("gradient")
        at_kink = bool(objective.largest(batch).sum(-1).max() > 1)
        if gradient is None:
            return cls(loss, 1.0 if "shape" in answer else None, at_kink)
        if not np.isfinite(gradient).all():
            return cls(loss, np.nan, at_kink)
        return cls(loss, objective.gradient_error(batch, gradient, answer["given"]), at_kink)

    @property
    def wrong_loss(self) -> bool:
        return not self.loss <= TOL

    @property
    def wrong_gradient(self) -> bool:
        return self.gradient is not None and not self.gradient <= TOL
