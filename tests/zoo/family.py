"""Regression, one-class and multiclass solvers: right ones, each with wrong twins."""

from itertools import combinations

import numpy as np
from sklearn import svm


class Tube:
    """Its name does not say that it regresses."""

    def __init__(self, C=1.0, epsilon=0.1):
        self.C, self.epsilon = C, epsilon

    def half_width(self):
        return self.epsilon

    def fit(self, X, y):
        fitted = svm.SVR(kernel="linear", C=self.C, epsilon=self.half_width(), tol=1e-8).fit(X, y)
        self.w, self.b = fitted.coef_[0], fitted.intercept_[0]

    def predict(self, X):
        return X @ self.w + self.b


class WholeWidthSVR(Tube):
    def half_width(self):
        return self.epsilon / 2


class MeanInterceptSVR(Tube):
    def fit(self, X, y):
        super().fit(X, y)
        self.b = np.mean(y - X @ self.w)


def svr_by_descent(X, y, lam=0.1, epsilon=0.1, n_iters=300):
    w = np.zeros(X.shape[1])
    for t in range(1, n_iters + 1):
        miss = y - X @ w
        w -= (lam * w - (np.sign(miss) * (np.abs(miss) > epsilon)) @ X / len(y)) / (lam * t)
    return w


def svr_of_mean_loss(X, y, C=1.0, epsilon=0.1, n_iters=100):
    return svr_by_descent(X, y, 1 / C, epsilon, n_iters)


class PaperOneClass:
    """On the paper's scale, where the multipliers sum to 1."""

    def __init__(self, nu=0.5, gamma=1.0):
        self.nu, self.gamma = nu, gamma

    def share(self):
        return self.nu

    def fit(self, X):
        self._fitted = svm.OneClassSVM(nu=self.share(), gamma=self.gamma, tol=1e-9).fit(X)
        self._total = self.share() * len(X)

    def decision_function(self, X):
        return self._fitted.decision_function(X) / self._total


class InsideShareOneClass(PaperOneClass):
    def share(self):
        return 1 - self.nu


class AgainstTheRest:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.models = [svm.SVC(kernel="linear", C=self.C, tol=1e-8).fit(X, y == one) for one in self.classes]

    def scores(self, X):
        return np.array([model.decision_function(X) for model in self.models])

    def predict(self, X):
        return self.classes[self.scores(X).argmax(axis=0)]


class FirstToClaim(AgainstTheRest):
    def scores(self, X):
        return np.sign(super().scores(X))


class InPairs:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.classes, y = np.unique(y, return_inverse=True)
        self.models = {
            pair: svm.SVC(kernel="linear", C=self.C, tol=1e-8).fit(X[np.isin(y, pair)], y[np.isin(y, pair)])
            for pair in combinations(range(len(self.classes)), 2)
        }

    def vote(self, pair, positive):
        return np.where(positive, pair[1], pair[0])

    def predict(self, X):
        votes = np.array([self.vote(pair, one.decision_function(X) > 0) for pair, one in self.models.items()])
        return self.classes[[np.bincount(column).argmax() for column in votes.T]]


class VotesForNeighbour(InPairs):
    def vote(self, pair, positive):
        return pair[0] + positive


class JointDescent:
    """Weston–Watkins, with λ‖W‖² and the mean loss."""

    own_share = 1.0

    def __init__(self, reg=0.1, n_iters=60):
        self.reg, self.n_iters = reg, n_iters

    def fit(self, X, y):
        own = y[:, None] == np.arange(y.max() + 1)
        self.W = np.zeros((X.shape[1], own.shape[1]))
        for t in range(1, self.n_iters + 1):
            scores = X @ self.W
            push = 1.0 * ((scores - scores[own][:, None] + 1 > 0) & ~own)
            push[own] = -self.own_share * push.sum(axis=1)
            self.W -= (X.T @ push / len(y) + 2 * self.reg * self.W) / (2 * self.reg * t)

    def predict(self, X):
        return (X @ self.W).argmax(axis=1)


class OwnClassNotPulled(JointDescent):
    own_share = 0.0


class ClassesPerceptron:
    def __init__(self, epochs=200):
        self.epochs = epochs

    def lowered(self, own, chosen):
        return chosen

    def fit(self, X, y):
        self.classes_, y = np.unique(y, return_inverse=True)
        self.W = np.zeros((len(self.classes_), X.shape[1] + 1))
        for _ in range(self.epochs):
            before = self.W.copy()
            for x, own in zip(np.c_[X, np.ones(len(X))], y, strict=True):
                chosen = np.where(np.arange(len(self.W)) == own, -np.inf, self.W @ x).argmax()
                if self.W[chosen] @ x >= self.W[own] @ x:
                    self.W[own] += x
                    self.W[self.lowered(own, chosen)] -= x
            if np.array_equal(before, self.W):
                break

    def predict(self, X):
        return self.classes_[(np.c_[X, np.ones(len(X))] @ self.W.T).argmax(axis=1)]


class TwoClassHabitPerceptron(ClassesPerceptron):
    def lowered(self, own, chosen):
        return 1 - own
