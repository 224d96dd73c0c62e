"""Platt's SMO, with its state and error cache in a helper object."""

import numpy as np


class State:
    def __init__(self, X, y, C, tol):
        self.K, self.y, self.C, self.tol = X @ X.T, y, C, tol
        self.alpha, self.b, self.errors = np.zeros(len(y)), 0.0, -y

    def free(self):
        return np.flatnonzero((self.alpha > 0) & (self.alpha < self.C))


def take_step(s, i, j):
    ai, aj, yi, yj, Ei, Ej = s.alpha[i], s.alpha[j], s.y[i], s.y[j], s.errors[i], s.errors[j]
    L = max(0, aj - ai) if yi != yj else max(0, ai + aj - s.C)
    H = min(s.C, s.C + aj - ai) if yi != yj else min(s.C, ai + aj)
    if i == j or L == H:
        return False
    eta = s.K[i, i] + s.K[j, j] - 2 * s.K[i, j]
    slope = yj * (Ei - Ej)
    better_end = H if slope > 1e-8 else L if slope < -1e-8 else aj
    new_j = min(H, max(L, aj + slope / eta)) if eta > 0 else better_end
    if abs(new_j - aj) < 1e-5 * (new_j + aj + 1e-5):
        return False
    new_i = ai + yi * yj * (aj - new_j)
    new_i, new_j = (0.0 if a < 1e-10 else s.C if a > s.C - 1e-10 else a for a in (new_i, new_j))
    change = yi * (new_i - ai) * s.K[i] + yj * (new_j - aj) * s.K[j]
    b1 = s.b - Ei - change[i]
    b2 = s.b - Ej - change[j]
    b = b1 if 0 < new_i < s.C else b2 if 0 < new_j < s.C else (b1 + b2) / 2
    s.errors += change + b - s.b
    s.alpha[i], s.alpha[j], s.b = new_i, new_j, b
    return True


def examine(s, j):
    r = s.errors[j] * s.y[j]
    if not ((r < -s.tol and s.alpha[j] < s.C) or (r > s.tol and s.alpha[j] > 0)):
        return False
    free = s.free()
    if len(free) > 1 and take_step(s, free[np.abs(s.errors[free] - s.errors[j]).argmax()], j):
        return True
    start = np.random.randint(len(s.y))
    return any(take_step(s, i, j) for rows in (free, np.arange(len(s.y))) for i in np.roll(rows, start))


def train(X, y, C=1.0, tol=1e-3, max_iter=500):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    s = State(X, y, C, tol)
    examine_all = True
    for _ in range(max_iter):
        changed = sum(examine(s, j) for j in (range(len(y)) if examine_all else s.free()))
        if examine_all and changed == 0:
            break
        examine_all = changed == 0
    return {"w": (s.alpha * y) @ X, "b": s.b, "alpha": s.alpha}
