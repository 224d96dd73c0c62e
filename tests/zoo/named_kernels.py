"""Right SVMs whose kernel is chosen by name."""

import numpy as np

from tests.zoo import algorithms
from tests.zoo.algorithms import DualSteps, squared_distances


class PairwiseSVC(DualSteps):
    """Maximal-violating-pair SMO, stopped where LIBSVM stops, behind scikit-learn's names."""

    def __init__(self, C=1.0, kernel="linear", gamma=1.0, degree=2, coef0=1.0):
        self.C, self.kernel, self.gamma, self.degree, self.coef0 = C, kernel, gamma, degree, coef0

    def get_params(self, deep=True):
        return {name: getattr(self, name) for name in ("C", "kernel", "gamma", "degree", "coef0")}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def _gram(self, A, B):
        kernels = {"linear": super()._gram, "poly": self._poly, "rbf": self._rbf}
        if self.kernel not in kernels:
            raise ValueError(f"unknown kernel {self.kernel!r}")
        return kernels[self.kernel](A, B)

    def _poly(self, A, B):
        return (self.gamma * A @ B.T + self.coef0) ** self.degree

    def _rbf(self, A, B):
        return np.exp(-self.gamma * squared_distances(A, B))

    def _multipliers(self, K, y, upper):
        return algorithms.smo(K, y, upper, tol=1e-3, settle_every=25)

    def fit(self, X, y, sample_weight=None):
        X, self.classes_ = np.asarray(X, dtype=float), np.unique(y)
        signs = np.where(np.asarray(y) == self.classes_[1], 1.0, -1.0)
        weight = 1.0 if sample_weight is None else np.asarray(sample_weight, dtype=float)
        alpha, b = self._train(X, signs, self.C * weight)
        self.support_ = np.flatnonzero(alpha)
        self.support_vectors_ = X[self.support_]
        self.dual_coef_, self.intercept_ = (alpha * signs)[None, self.support_], np.array([b])
        if self.kernel == "linear":
            self.coef_ = self.dual_coef_ @ self.support_vectors_
        return self

    def decision_function(self, X):
        K = self._gram(np.asarray(X, dtype=float), self.support_vectors_)
        return K @ self.dual_coef_[0] + self.intercept_[0]

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


class PlattSMO(DualSteps):
    """Platt's SMO, with his f(x) = Σαyk − b and a Gaussian kernel of width sigma. It has no w."""

    _max_sweeps = 5000
    _settles = True

    def __init__(self, C=1.0, kernel="linear", sigma=1.0, tol=5e-4):
        self.C, self.kernel, self.sigma, self.tol = C, kernel, sigma, tol

    def _gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "gaussian":
            return np.exp(-squared_distances(A, B) / self._width())
        raise ValueError("kernel must be 'linear' or 'gaussian'")

    def _width(self):
        return 2 * self.sigma**2

    def fit(self, X, y):
        self.X, self.y = np.array(X, dtype=float), np.array(y, dtype=float)
        self.alphas, b = self._train(self.X, self.y, self.C)
        self.b = -b

    def predict(self, X):
        return np.sign(self._gram(np.asarray(X), self.X) @ (self.alphas * self.y) - self.b)

    def _multipliers(self, K, y, upper):
        """Sweep all rows, then the free ones until they rest, until a full sweep changes nothing."""
        low, high = algorithms.box(y, upper)
        beta, everything = np.zeros(len(y)), True
        self._threshold, self._errors = 0.0, -y
        for _ in range(self._max_sweeps):
            rows = np.flatnonzero(everything | ((beta > low) & (beta < high)))
            changed = sum(self._examine(i, K, y, beta, low, high) for i in rows)
            if everything and not changed:
                break
            if changed and self._settles:
                beta = algorithms.settle(K, y, beta, low, high)
                self._refresh(K, y, beta, slice(None))
            everything = not changed
        return np.abs(beta)

    def _examine(self, i, K, y, beta, low, high):
        """If row i breaks KKT, step with the best free partner, or else with any that can move."""
        errors = self._errors
        if not ((errors[i] < -self.tol and beta[i] < high[i]) or (errors[i] > self.tol and beta[i] > low[i])):
            return False
        pull = errors - errors[i]
        curvature = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], 1e-12)
        least, most = self._limits(i, beta, low, high)
        steps = np.minimum(np.maximum(pull / curvature, least), most)
        merit = np.abs(pull) * (steps != 0) * (np.abs(pull) > self.tol)
        free_merit = merit * (beta > low) * (beta < high)
        j = (free_merit if free_merit.any() else merit).argmax()
        if not merit[j]:
            return False
        beta[i] += steps[j]
        beta[j] -= steps[j]
        beta[:] = algorithms.snap(beta, low, high)
        thresholds = {k: K[k] @ beta - y[k] for k in (i, j)}
        chosen = [thresholds[k] for k in (i, j) if low[k] < beta[k] < high[k]] or list(thresholds.values())
        self._threshold = sum(chosen) / len(chosen)
        self._refresh(K, y, beta, [i, j])
        return True

    def _limits(self, i, beta, low, high):
        """How far βᵢ may move with each partner: Platt's L and H."""
        return np.maximum(low[i] - beta[i], beta - high), np.minimum(high[i] - beta[i], beta - low)

    def _refresh(self, K, y, beta, moved):
        self._errors = K @ beta - self._threshold - y


class OpaqueSVM(DualSteps):
    """Shows nothing but a decision function."""

    def __init__(self, C=1.0, kernel="rbf", gamma=0.5):
        self.C, self.kernel, self.gamma = C, kernel, gamma

    def _gram(self, A, B):
        if self.kernel not in ("linear", "rbf"):
            raise ValueError(f"unknown kernel {self.kernel!r}")
        return A @ B.T if self.kernel == "linear" else np.exp(-self.gamma * self._distances(A, B))

    def _distances(self, A, B):
        return squared_distances(A, B)

    def fit(self, X, y):
        alpha, b = self._train(X, y, self.C)
        self._score = lambda rows: self._gram(rows, X) @ (alpha * y) + b
        return self

    def decision_function(self, X):
        return self._score(X)
