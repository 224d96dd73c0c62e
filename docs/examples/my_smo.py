"""Simplified SMO with one slip: verify-margin check-solver my_smo.py"""

import numpy as np


class SVM:
    def __init__(self, C=1.0, tol=1e-3, max_passes=10, max_iter=100):
        self.C, self.tol, self.max_passes, self.max_iter = C, tol, max_passes, max_iter

    def f(self, X):
        return X @ self.X.T @ (self.alpha * self.y) + self.b

    def fit(self, X, y):
        self.X, self.y, self.alpha, self.b = X, y, np.zeros(len(y)), 0.0
        idle = 0
        for _ in range(self.max_iter):
            idle = 0 if sum(self.step(X, y, i) for i in range(len(y))) else idle + 1
            if idle == self.max_passes:
                break
        return self

    def step(self, X, y, i):
        a, C = self.alpha, self.C
        Ei = self.f(X[i]) - y[i]
        if not ((y[i] * Ei < -self.tol and a[i] < C) or (y[i] * Ei > self.tol and a[i] > 0)):
            return False
        j = (i + np.random.randint(1, len(y))) % len(y)
        Ej = np.sign(self.f(X[j])) - y[j]
        ai, aj = a[i], a[j]
        if y[i] != y[j]:
            L, H = max(0, aj - ai), min(C, C + aj - ai)
        else:
            L, H = max(0, ai + aj - C), min(C, ai + aj)
        eta = (X[i] - X[j]) @ (X[i] - X[j])
        if L == H or eta <= 0:
            return False
        new = np.clip(aj + y[j] * (Ei - Ej) / eta, L, H)
        if abs(new - aj) < 1e-5:
            return False
        a[i], a[j] = ai + y[i] * y[j] * (aj - new), new
        bi, bj = self.b + y[i] - self.f(X[i]), self.b + y[j] - self.f(X[j])
        self.b = bi if 0 < a[i] < C else bj if 0 < a[j] < C else (bi + bj) / 2
        return True

    def predict(self, X):
        return np.sign(self.f(X))
