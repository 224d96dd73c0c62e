"""SMO with a cache of errors, and partners in random order until one of them moves."""

import numpy as np


class Classifier:
    def __init__(self, C=1.0, tol=1e-4, max_sweeps=100):
        self.C = C
        self.tol = tol
        self.max_sweeps = max_sweeps

    def violates(self, k):
        r = self.cache[k] * self.t[k]
        if r < -self.tol:
            return self.alpha[k] < self.C - 1e-10
        return r > self.tol and self.alpha[k] > 1e-10

    def step(self, p, q):
        K, t, old = self.K, self.t, self.alpha.copy()
        s = t[p] * t[q]
        gamma = old[q] + s * old[p]
        lo = max(0, gamma - self.C * (s + 1) / 2)
        hi = min(self.C, gamma - self.C * (s - 1) / 2)
        eta = 2 * K[p, q] - K[p, p] - K[q, q]
        new = np.clip(old[q] - t[q] * (self.cache[p] - self.cache[q]) / min(eta, -1e-9), lo, hi)
        if abs(new - old[q]) < 1e-8:
            return 0
        self.alpha[q] = new
        self.alpha[p] = old[p] + s * (old[q] - new)
        self.cache = self.cache + K @ (t * (self.alpha - old))
        free = [k for k in (p, q) if 1e-8 < self.alpha[k] < self.C - 1e-8] or [p, q]
        shift = np.mean(self.cache[free])
        self.b -= shift
        self.cache = self.cache - shift
        return 1

    def fit(self, X, y):
        X = np.asarray(X, dtype=float)
        self.t = np.asarray(y, dtype=float)
        self.K = X @ X.T
        self.alpha = np.zeros(len(X))
        self.b = 0.0
        self.cache = -self.t
        sweeps, changed = 0, 1
        while changed > 0 and sweeps < self.max_sweeps:
            changed = 0
            for p in range(len(X)):
                for q in np.random.permutation(len(X)):
                    if q != p and self.violates(p):
                        changed += self.step(p, q)
            sweeps += 1
        self.w = (self.alpha * self.t) @ X

    def predict(self, X):
        return np.where(np.asarray(X) @ self.w + self.b >= 0, 1, -1)
