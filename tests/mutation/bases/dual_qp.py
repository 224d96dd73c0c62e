"""The soft margin's dual, handed to a QP solver."""

import clarabel
import numpy as np
from scipy import sparse


class SVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        n = X.shape[0]
        P = sparse.csc_matrix(np.triu(np.outer(y, y) * (X @ X.T)))
        q = -np.ones(n)
        A = sparse.csc_matrix(np.vstack([y, -np.eye(n), np.eye(n)]))
        h = np.hstack([0, np.zeros(n), self.C * np.ones(n)])
        cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(2 * n)]
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
        settings.static_regularization_constant = 1e-12
        self.alpha = np.array(clarabel.DefaultSolver(P, q, A, h, cones, settings).solve().x)
        self.w = (self.alpha * y) @ X

        residual = y - X @ self.w
        cutoff = 1e-5 * self.alpha.max()
        at_zero = self.alpha < cutoff
        at_C = self.alpha > self.C - cutoff
        free = ~(at_zero | at_C)
        if free.any():
            self.b = residual[free].mean()
        else:  # the bounded rows leave an interval for b
            below = np.where(y > 0, at_zero, at_C)
            self.b = (residual[below].max() + residual[~below].min()) / 2
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.w + self.b

    def predict(self, X):
        return np.sign(self.decision_function(X))
