"""A from-scratch SVM with the commonest bug of its kind: verify-margin check-solver my_svm.py:SVM"""

import numpy as np


class SVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        K, alpha = X @ X.T, np.zeros(len(y))
        while True:
            gap = y - K @ (alpha * y)
            up, down = np.where(y > 0, self.C - alpha, alpha), np.where(y > 0, alpha, self.C - alpha)
            i, j = np.where(up > 1e-12, gap, -np.inf).argmax(), np.where(down > 1e-12, gap, np.inf).argmin()
            if gap[i] - gap[j] < 1e-4:
                break
            step = min((gap[i] - gap[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12), up[i], down[j])
            alpha[i] += step * y[i]
            alpha[j] -= step * y[j]
        self.alpha, self.w = alpha, X.T @ (alpha * y)
        self.b = gap[alpha > 1e-8].mean()  # the bug: right would be (gap[i] + gap[j]) / 2
        return self

    def predict(self, X):
        return np.sign(X @ self.w + self.b)
