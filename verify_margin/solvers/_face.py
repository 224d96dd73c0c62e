"""Newton steps on the free multipliers, for where pair steps zigzag: a large C, a thin margin, bad scaling.

With the other multipliers held at their bounds, the best move d solves K d = score − b with Σd = 0.
"""

import numpy as np

from ..arrays import Array, Indices, group_means
from ..jit import EPS, jit


def face_steps(K: Array, beta: Array, score: Array, low: Array, high: Array) -> None:
    """Move `beta` to the best point of its face of the box, or of a face that it meets on the way."""
    free = np.flatnonzero((low < beta) & (beta < high))
    if len(free) < 3:
        return
    rows = K[free]
    face = rows.take(free, axis=1)
    # A constant added to K changes nothing while Σd = 0. The trace of ridge lets a singular K be factored.
    shifted = face + np.sort(face.diagonal())[len(free) // 2]
    shifted.flat[:: len(free) + 1] *= 1 + 4 * len(free) * EPS
    try:
        U = np.ascontiguousarray(np.linalg.cholesky(shifted).T)
    except np.linalg.LinAlgError:  # an indefinite kernel: pair steps must do
        return
    moved = beta[free]
    _newton_steps(face, U, moved, score[free], low[free], high[free])
    score -= (moved - beta[free]) @ rows
    beta[free] = moved


def grouped_face_steps(groups: Indices, K: Array, beta: Array, score: Array, low: Array, high: Array) -> None:
    """The same with Σd = 0 in each group. A bound in the way holds its multiplier, by one more equation."""
    inside = (low < beta) & (beta < high)
    free = np.flatnonzero(inside & (np.bincount(groups, inside)[groups] > 1))
    if len(free) < 3:
        return
    groups, face, moved, left = groups[free], K[np.ix_(free, free)], beta[free], score[free]
    same = groups[:, None] == groups
    shifted = face + same * np.sort(face.diagonal())[len(free) // 2]
    shifted.flat[:: len(free) + 1] *= 1 + 1e-10
    try:  # d = inverse @ score, among the d that keep every sum
        inverse, sums = np.linalg.inv(shifted), 1.0 * (np.unique(groups)[:, None] == groups)
        across = sums @ inverse
        inverse -= across.T @ np.linalg.solve(across @ sums.T, across)
    except np.linalg.LinAlgError:
        return
    moving = np.arange(len(free))
    while len(moving) > len(sums):
        left[moving] -= group_means(left[moving], groups[moving])
        d = np.zeros(len(free))
        d[moving] = (inverse @ left)[moving]
        d[moving] -= group_means(d[moving], groups[moving])  # what rounding left of the sums
        Kd, ends = face @ d, np.where(d > 0, high[free], low[free])
        step = (left @ d) / max(d @ Kd, EPS * np.abs(face.diagonal()) @ d**2)
        room = np.where(d != 0, (ends - moved) / d, np.inf)
        if not 0 < step < np.inf:
            break
        blocker = int(room.argmin())
        moved = np.clip(moved + min(step, room[blocker]) * d, low[free], high[free])
        if step < room[blocker]:
            break
        moved[blocker], left, moving = ends[blocker], left - room[blocker] * Kd, moving[moving != blocker]
        inverse -= np.outer(inverse[blocker], inverse[blocker] / inverse[blocker, blocker])
    score -= (moved - beta[free]) @ K[free]
    beta[free] = moved


@jit
def _newton_steps(K: Array, U: Array, beta: Array, score: Array, low: Array, high: Array) -> None:
    """Step until no bound is in the way. A multiplier that meets one stays there and leaves the factor U."""
    size = len(beta)
    free, d, e, Kd = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for t in range(size):
        free[t] = 1.0
    for count in range(size, 1, -1):
        mean = _dot(score, free) / count
        for t in range(size):
            score[t] -= mean
            d[t], e[t] = score[t] * free[t], free[t]
        _solve(U, d)
        _solve(U, e)
        _add(d, -_dot(d, free) / _dot(e, free), e)
        _add(d, -_dot(d, free) / count, free)  # what rounding left of Σd

        blur = 0.0
        for t in range(size):
            Kd[t] = _dot(K[t], d)
            blur += EPS * abs(K[t, t]) * d[t] * d[t]
        step, blocker = _dot(score, d) / max(_dot(d, Kd), blur), -1
        if not 0 < step < np.inf:
            return
        for t in range(size):
            room = ((high[t] if d[t] > 0 else low[t]) - beta[t]) / d[t]
            if d[t] != 0 and room <= step:
                step, blocker = room, t
        for t in range(size):
            beta[t] = min(max(beta[t] + step * d[t], low[t]), high[t])
        if blocker < 0:
            return
        beta[blocker] = high[blocker] if d[blocker] > 0 else low[blocker]
        _add(score, -step, Kd)
        free[blocker] = 0.0
        _remove(U, int(blocker))  # int() keeps Numba from compiling it for the constant −1 too


@jit
def _solve(U: Array, x: Array) -> None:
    """x ← (UᵀU)⁻¹ x"""
    for t in range(len(x)):
        x[t] /= U[t, t]
        _add(x[t + 1 :], -x[t], U[t, t + 1 :])
    for t in range(len(x) - 1, -1, -1):
        x[t] = (x[t] - _dot(U[t, t + 1 :], x[t + 1 :])) / U[t, t]


@jit
def _remove(U: Array, k: int) -> None:
    """Make row and column k of UᵀU those of the identity, by rotating row k of U into the rows below."""
    for t in range(k + 1, len(U)):
        row, spare = U[t, t:], U[k, t:]
        length = np.sqrt(row[0] * row[0] + spare[0] * spare[0])
        cos, sin = row[0] / length, spare[0] / length
        for s in range(len(row)):
            row[s], spare[s] = cos * row[s] + sin * spare[s], cos * spare[s] - sin * row[s]
    for t in range(len(U)):
        U[t, k] = U[k, t] = 0.0
    U[k, k] = 1.0


@jit
def _dot(x: Array, z: Array) -> float:
    total = 0.0
    for t in range(len(x)):
        total += x[t] * z[t]
    return total


@jit
def _add(x: Array, factor: float, z: Array) -> None:
    for t in range(len(x)):
        x[t] += factor * z[t]
