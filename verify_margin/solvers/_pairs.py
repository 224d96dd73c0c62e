"""SMO on one block of rows, whose kernel matrix K is at hand. `_smo` states the problem and the names.

R.-E. Fan, P.-H. Chen and C.-J. Lin, "Working set selection using second order information for training
support vector machines", JMLR 6 (2005): `pair_steps` is their Algorithm 2 with the selection WSS 3.
"""

import math

import numpy as np

from ..arrays import Array, Indices
from ..jit import EPS, jit

HUGE = 1e290  # multipliers this large have diverged


@jit
def pair_steps(K: Array, beta: Array, score: Array, low: Array, high: Array, tol: float, limit: int) -> int:
    """Move weight from a row j to a row i, at most `limit` times, and return how often."""
    size = len(beta)
    for steps in range(limit):
        # i has the highest score in I_up.
        i, m = -1, -np.inf
        for t in range(size):
            if beta[t] < high[t] and score[t] > m:
                i, m = t, score[t]

        # j is the row of I_low with which a full step would gain most: b² / 2a.
        j, M, best, wanted = -1, np.inf, 0.0, 0.0
        for t in range(size):
            if beta[t] > low[t] and score[t] < m:
                M = min(M, score[t])
                tau = EPS * (abs(K[i, i]) + abs(K[t, t])) + 1e-300
                a = max(K[i, i] + K[t, t] - 2 * K[i, t], tau)
                b = m - score[t]
                if b * b / a > best:
                    j, best, wanted = t, b * b / a, b / a
        if j < 0 or m - M <= tol:
            return steps

        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min(wanted, room_i, room_j)
        reach = step * (1 + 8 * EPS)  # a bound missed only by rounding is met
        beta[i] = high[i] if room_i <= reach else beta[i] + step
        beta[j] = low[j] if room_j <= reach else beta[j] - step
        for t in range(size):
            score[t] -= step * (K[i, t] - K[j, t])
        if step > HUGE:
            return steps + 1
    return limit


@jit
def grouped_pair_steps(
    groups: Indices, K: Array, beta: Array, score: Array, low: Array, high: Array, tol: float, limit: int
) -> int:
    """The same, each in the group whose gap is widest, while the others are held where they are."""
    size, count = len(beta), groups.max() + 1
    m, M, floor, ceiling = np.empty(count), np.empty(count), np.empty(size), np.empty(size)
    for steps in range(limit):
        m[:], M[:] = -np.inf, np.inf
        for t in range(size):
            if beta[t] < high[t]:
                m[groups[t]] = max(m[groups[t]], score[t])
            if beta[t] > low[t]:
                M[groups[t]] = min(M[groups[t]], score[t])
        widest = 0
        for group in range(count):
            widest = group if m[group] - M[group] > m[widest] - M[widest] else widest
        for t in range(size):
            floor[t], ceiling[t] = (low[t], high[t]) if groups[t] == widest else (beta[t], beta[t])
        if not pair_steps(K, beta, score, floor, ceiling, tol, min(limit, 1)):
            return steps
    return limit


@jit
def rounding(K: Array, beta: Array) -> float:
    """The size of the rounding error in a support vector's score: ε ‖(Kᵢⱼ βⱼ)ⱼ‖."""
    worst = 0.0
    for i in range(len(beta)):
        if beta[i] != 0:
            total = 0.0
            for j in range(len(beta)):
                total += (K[i, j] * beta[j]) ** 2
            worst = max(worst, total)
    return EPS * math.sqrt(worst)
