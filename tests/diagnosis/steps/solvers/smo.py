"""Faithful SMOs, in several styles."""

import random

import numpy as np


class Simplified:
    """A random partner, and a stop after idle passes. α is a local."""

    def fit(self, X, y, C):
        n = len(y)
        K = X @ X.T
        a = np.zeros(n)
        b = 0.0
        passes = 0
        while passes < 10:
            changed = 0
            for i in range(n):
                Ei = (a * y) @ K[i] + b - y[i]
                if (y[i] * Ei < -1e-3 and a[i] < C) or (y[i] * Ei > 1e-3 and a[i] > 0):
                    j = (i + random.randrange(1, n)) % n
                    Ej = (a * y) @ K[j] + b - y[j]
                    ai, aj = a[i], a[j]
                    if y[i] != y[j]:
                        L = max(0, aj - ai)
                        H = min(C, C + aj - ai)
                    else:
                        L = max(0, ai + aj - C)
                        H = min(C, ai + aj)
                    eta = 2 * K[i, j] - K[i, i] - K[j, j]
                    if L == H or eta >= 0:
                        continue
                    a[j] = aj - y[j] * (Ei - Ej) / eta
                    a[j] = min(H, max(L, a[j]))
                    if abs(a[j] - aj) < 1e-5:
                        continue
                    a[i] = ai + y[i] * y[j] * (aj - a[j])
                    b1 = b - Ei - y[i] * (a[i] - ai) * K[i, i] - y[j] * (a[j] - aj) * K[i, j]
                    b2 = b - Ej - y[i] * (a[i] - ai) * K[i, j] - y[j] * (a[j] - aj) * K[j, j]
                    if 0 < a[i] < C:
                        b = b1
                    elif 0 < a[j] < C:
                        b = b2
                    else:
                        b = (b1 + b2) / 2
                    changed += 1
            passes = 0 if changed else passes + 1
        self.w = (a * y) @ X
        self.b = b

    def decision_function(self, X):
        return X @ self.w + self.b


class Platt:
    """The paper's heuristics, a cache of errors, and f = w·x − b."""

    def fit(self, X, y, C):
        self.y, self.C = y, C
        self.K = X @ X.T
        self.alpha = np.zeros(len(y))
        self.b = 0.0
        self.errors = -y
        for _ in range(200):
            if not sum(self.examine(i) for i in range(len(y))):
                break
        self.w = (self.alpha * y) @ X

    def examine(self, i2):
        r2 = self.errors[i2] * self.y[i2]
        if (r2 < -1e-3 and self.alpha[i2] < self.C) or (r2 > 1e-3 and self.alpha[i2] > 0):
            for i1 in np.argsort(-abs(self.errors - self.errors[i2])):
                if i1 != i2 and self.take_step(i1, i2):
                    return 1
        return 0

    def take_step(self, i1, i2):
        alph1 = self.alpha[i1]
        alph2 = self.alpha[i2]
        y1, y2 = self.y[i1], self.y[i2]
        E1 = self.errors[i1]
        E2 = self.errors[i2]
        s = y1 * y2
        if s < 0:
            L, H = max(0, alph2 - alph1), min(self.C, self.C + alph2 - alph1)
        else:
            L, H = max(0, alph2 + alph1 - self.C), min(self.C, alph2 + alph1)
        k11 = self.K[i1, i1]
        k12 = self.K[i1, i2]
        k22 = self.K[i2, i2]
        eta = k11 + k22 - 2 * k12
        if eta <= 0:
            return False
        a2 = alph2 + y2 * (E1 - E2) / eta
        if a2 < L:
            a2 = L
        elif a2 > H:
            a2 = H
        if abs(a2 - alph2) < 1e-3 * (a2 + alph2 + 1e-3):
            return False
        a1 = alph1 + s * (alph2 - a2)
        t1 = y1 * (a1 - alph1)
        t2 = y2 * (a2 - alph2)
        b1 = E1 + t1 * k11 + t2 * k12 + self.b
        b2 = E2 + t1 * k12 + t2 * k22 + self.b
        b = b1 if 1e-9 < a1 < self.C - 1e-9 else b2 if 1e-9 < a2 < self.C - 1e-9 else (b1 + b2) / 2
        self.errors += t1 * self.K[i1] + t2 * self.K[i2] + self.b - b
        self.b = b
        self.alpha[i1] = a1
        self.alpha[i2] = a2
        return True

    def decision_function(self, X):
        return X @ self.w - self.b


class Store:
    def __init__(self, X, y, C):
        self.X, self.labels, self.C = np.asmatrix(X), np.asmatrix(y).T, C
        self.alphas = np.asmatrix(np.zeros((len(y), 1)))
        self.b = 0


def error(store, k):
    f = np.multiply(store.alphas, store.labels).T * (store.X * store.X[k].T) + store.b
    return f - store.labels[k]


def clip(value, high, low):
    if value > high:
        value = high
    if low > value:
        value = low
    return value


def improve(s, i):
    Ei = error(s, i)
    if (s.labels[i] * Ei < -1e-3 and s.alphas[i] < s.C) or (s.labels[i] * Ei > 1e-3 and s.alphas[i] > 0):
        j = (i + random.randrange(1, len(s.X))) % len(s.X)
        Ej = error(s, j)
        old_i = s.alphas[i].copy()
        old_j = s.alphas[j].copy()
        if s.labels[i] == s.labels[j]:
            L = max(0, old_j + old_i - s.C)
            H = min(s.C, old_j + old_i)
        else:
            L = max(0, old_j - old_i)
            H = min(s.C, s.C + old_j - old_i)
        eta = 2.0 * s.X[i] * s.X[j].T - s.X[i] * s.X[i].T - s.X[j] * s.X[j].T
        if L == H or eta >= 0:
            return
        s.alphas[j] -= s.labels[j] * (Ei - Ej) / eta
        s.alphas[j] = clip(s.alphas[j], H, L)
        s.alphas[i] += s.labels[j] * s.labels[i] * (old_j - s.alphas[j])
        move = s.labels[i] * (s.alphas[i] - old_i) * s.X[i] + s.labels[j] * (s.alphas[j] - old_j) * s.X[j]
        b1 = s.b - Ei - move * s.X[i].T
        b2 = s.b - Ej - move * s.X[j].T
        s.b = b1 if 0 < s.alphas[i] < s.C else b2 if 0 < s.alphas[j] < s.C else (b1 + b2) / 2


class Matrices:
    """np.matrix, in a helper object that functions pass around."""

    def fit(self, X, y, C):
        self.store = Store(X, y, C)
        for _ in range(60):
            for i in range(len(y)):
                improve(self.store, i)

    def decision_function(self, X):
        s = self.store
        return np.ravel(X * (s.X.T * np.multiply(s.alphas, s.labels)) + s.b)


class Lists:
    """No NumPy. It takes the pair that breaks KKT most, and finds b at the end."""

    def kernel(self, x, z):
        total = 0.0
        for p, q in zip(x, z, strict=True):
            total += p * q
        return total

    def gradient(self, k):
        total = 0.0
        for m, x in enumerate(self.X):
            total += self.alpha[m] * self.y[m] * self.kernel(x, self.X[k])
        return total - self.y[k]

    def bounds(self, i, j, C):
        if self.y[i] * self.y[j] > 0:
            gamma = self.alpha[i] + self.alpha[j]
            return max(0.0, gamma - C), min(C, gamma)
        gamma = self.alpha[j] - self.alpha[i]
        return max(0.0, gamma), min(C, C + gamma)

    def fit(self, X, y, C):
        self.X, self.y, rows = X.tolist(), y.tolist(), range(len(y))
        self.alpha = [0.0] * len(y)
        for _ in range(200):
            F = [self.gradient(k) for k in rows]
            room = [(a > 1e-12, a < C - 1e-12) for a in self.alpha]
            i = min((k for k in rows if room[k][self.y[k] > 0]), key=F.__getitem__)
            j = max((k for k in rows if room[k][self.y[k] < 0]), key=F.__getitem__)
            if F[j] - F[i] < 1e-3:
                break
            xi, xj = self.X[i], self.X[j]
            eta = self.kernel(xi, xi) + self.kernel(xj, xj) - 2 * self.kernel(xi, xj)
            low, high = self.bounds(i, j, C)
            best = self.alpha[j] + self.y[j] * (F[i] - F[j]) / eta
            new_j = max(low, min(high, best))
            new_i = self.alpha[i] + self.y[i] * self.y[j] * (self.alpha[j] - new_j)
            self.alpha[i], self.alpha[j] = new_i, new_j
        self.b = -(F[i] + F[j]) / 2

    def decision_function(self, X):
        return X @ (np.multiply(self.alpha, self.y) @ self.X) + self.b
