"""Split each step into a shrink and a push:  w′ = (1 − s)w + Σ pᵢyᵢxᵢ.

Where the rows are independent, w = Σ aᵢyᵢxᵢ and so p = a′ − (1 − s)a. That leaves s, which is certain when
one value of it explains more equations than there are unknowns.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Array, Mask
from .walk import Walk

TOL = 1e-10


@dataclass(frozen=True)
class Pushes:
    s: Array  # for each step; NaN where w was 0
    p: Array  # for each step and row
    certain: Mask
    alien: Mask  # no method that is known takes such a step


def split(walk: Walk, pull: Array, shrinks: bool) -> Pushes | None:
    """`pull` is how hard each row should push, to within a factor for each step."""
    V = walk.y[:, None] * walk.pushes
    if np.linalg.matrix_rank(V, 1e-6) < len(V):
        return None if shrinks else _by_subsets(V, np.diff(walk.w, axis=0), pull)
    a = np.linalg.lstsq(V.T, walk.w.T)[0].T
    outside = walk.w - a @ V
    tol = TOL * np.maximum(np.abs(a[1:]), np.abs(a[:-1])).max(axis=1)[:, None, None] + 1e-300
    old, new = np.c_[a[:-1], outside[:-1]], np.c_[a[1:], outside[1:]]
    old, new = (np.where(np.abs(each) > tol[:, 0], each, 0) for each in (old, new))
    keeps = _keeps(old, new, pull) if shrinks else np.ones((len(old), 1))
    p = new[:, None] - keeps[:, :, None] * old[:, None]
    p = np.where(np.abs(p) <= tol, 0, p)
    spanned, p = ~p[:, :, len(V) :].any(axis=2), p[:, :, : len(V)]

    sizes = _count(np.abs(p) / np.where(pull > 0, pull, 1)[:, None], tol)
    forward = spanned & (keeps <= 1) & (p >= 0).all(axis=2)
    fair = forward & ~(p * (pull == 0)[:, None]).any(axis=2)
    alike = spanned & (sizes <= 1)
    simple = alike | (fair & _whole_multiples(np.abs(p)))
    equations = _count(np.abs(old) + np.pi * np.abs(new), tol[:, 0])[:, None]
    pinned = ~old.any(axis=1, keepdims=True) | (not shrinks)
    pinned = pinned | (fair & ((old[:, : len(V)] != 0) & (pull == 0)).any(axis=1)[:, None])
    certain = simple & (pinned | (equations > np.minimum(sizes, 1) + (keeps != 1)))
    certain &= np.abs(new - old).max(axis=1, keepdims=True) > 1e4 * tol[:, 0]  # not lost in rounding
    # Round rates make coincidences, so a right explanation beats a wrong one, however well that one fits.
    rank = (
        32 * (fair & alike) + 16 * (fair & simple) + 8 * (forward & alike) + 4 * certain + 2 * fair + simple
    )
    best = np.arange(len(old)), rank.argmax(axis=1)
    s = np.where(old.any(axis=1), 1 - keeps[best], np.nan)
    return Pushes(s, p[best], certain[best], ~(simple | fair).any(axis=1))


def first_stray(walk: Walk) -> int | None:
    """The first step that neither w nor the rows account for, if it changes every entry of w."""
    moves = np.diff(walk.w[:30], axis=0)
    k = next((k for k, move in enumerate(moves) if is_outside(walk, k, move)), None)
    return k if k is not None and moves[k].all() else None


def is_outside(walk: Walk, k: int, vector: Array) -> bool:
    basis = np.r_[walk.pushes, walk.w[k : k + 1]].T
    rest = vector - basis @ np.linalg.lstsq(basis, np.nan_to_num(vector, posinf=1, neginf=1))[0]
    return bool(np.linalg.norm(rest) > 1e-3 * np.linalg.norm(vector))


def _keeps(old: Array, new: Array, pull: Array) -> Array:
    """Values of 1 − s to try: 1, each entry's own ratio, and those that push two rows alike."""
    n = pull.shape[1]
    order = np.argsort(np.where(pull > 0, old[:, :n] / pull, np.nan), axis=1)
    before, after = (np.take_along_axis(each[:, :n] / pull, order, axis=1) for each in (old, new))
    keeps = np.c_[np.ones(len(old)), new / old, np.diff(after) / np.diff(before)]
    return np.where(np.isfinite(keeps) & (np.abs(keeps - 1) > 1e-11) & (np.abs(keeps) < 1e3), keeps, 1)


def _count(sizes: Array, tol: Array) -> Array:
    """How many different values other than 0 lie along the last axis."""
    return np.asarray((np.diff(np.sort(sizes), prepend=0) > 30 * tol).sum(axis=-1))


def _whole_multiples(p: Array) -> Mask:
    """Are the pushes whole multiples of one unit, as when rows are drawn with replacement?"""
    ratios = p / np.where(p > 0, p, np.inf).min(axis=-1, keepdims=True)
    whole, most = np.zeros(p.shape[:-1], bool), ratios.max(axis=-1)
    for least in range(1, 33):
        likely = (most > 1.001) & (most < 100) & (np.abs(most * least - np.round(most * least)) < 1e-6)
        whole[likely] |= (np.abs(ratios[likely] * least - np.round(ratios[likely] * least)) < 1e-6).all(
            axis=-1
        )
    return whole


def _by_subsets(V: Array, moves: Array, pull: Array) -> Pushes:
    """Where the rows are dependent: the fewest rows, pushed alike, whose sum is parallel to the move."""
    n = len(V)
    subsets = np.array(sorted(product((0.0, 1.0), repeat=n), key=sum)[1:]) if n <= 8 else np.eye(n)
    subsets = np.concatenate([np.broadcast_to(subsets, (len(moves), *subsets.shape)), pull[:, None]], axis=1)
    sums = subsets @ V
    sizes = np.einsum("thd,td->th", sums, moves) / (sums**2).sum(axis=2)
    fits = (
        np.abs(sizes[:, :, None] * sums - moves[:, None]).max(axis=2)
        <= 1e-9 * np.abs(moves).max(axis=1)[:, None]
    )
    best, found = (np.arange(len(moves)), fits.argmax(axis=1)), fits.any(axis=1)
    p = np.where(found[:, None], sizes[best][:, None] * subsets[best], 0)
    return Pushes(np.zeros(len(moves)), p, found, ~found)
