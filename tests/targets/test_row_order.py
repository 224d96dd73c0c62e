"""Which row each α belongs to, in targets that reorder rows, drop some, or keep no labels."""

from functools import partial

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import verify_margin as vm

check = partial(vm.check_solver, examples=40, envelope=False, failures=None)
TWINS = vm.Problem([[0], [0], [0], [1]], [1, -1, 1, 1], C=1)


def optimum(X, y, C, weights=None):
    return vm.smo(vm.Problem(X, y, C, sample_weight=weights), tol=1e-6)


class Shuffling:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        order = np.random.permutation(len(y))
        best = optimum(X[order], y[order], self.C)
        self.w, self.b, self.alpha = best.w, best.b, best.alpha
        self.keep(X[order], y[order])

    def keep(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return np.sign(X @ self.w + self.b)


class KeepsNoLabels(Shuffling):
    def keep(self, X, y):
        self.X = X


class KeepsNoRows(Shuffling):
    def keep(self, X, y):
        pass


class KeepsSignedAlpha:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        best = optimum(X, y, self.C)
        kept = best.alpha > 0
        self.alpha, self.support, self.beta, self.b = (
            best.alpha[kept],
            X[kept],
            (best.alpha * y)[kept],
            best.b,
        )

    def predict(self, X):
        return np.sign(X @ self.support.T @ self.beta + self.b)


class DropsWeightlessRows:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.X_train, self.y_train = X[weights > 0], y[weights > 0]
        best = optimum(self.X_train, self.y_train, self.C, weights[weights > 0])
        self.alphas, self.intercept = best.alpha, best.b

    def predict(self, X):
        return np.sign(X @ self.X_train.T @ (self.alphas * self.y_train) + self.intercept)


class KeepsIndicesByClass:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        best = optimum(X, y, self.C)
        self.support = np.array(sorted(np.flatnonzero(best.alpha), key=y.__getitem__))
        self.w, self.b, self.alpha = best.w, best.b, best.alpha[self.support]

    predict = Shuffling.predict


class MergesEqualRows(Shuffling):
    def fit(self, X, y):
        rows, counts = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
        self.X, self.y = rows[:, :-1], rows[:, -1]
        best = optimum(self.X, self.y, self.C, counts)
        self.w, self.b, self.alpha = best.w, best.b, best.alpha


@pytest.mark.parametrize(
    "target", [Shuffling, KeepsNoLabels, KeepsSignedAlpha, KeepsIndicesByClass, MergesEqualRows]
)
def test_alpha_is_judged_at_its_own_rows(target):
    report = check(target, data=TWINS)
    report.assert_passed()
    assert "α = alpha, for the rows in" in report.understood["linear kernel"]


def test_rows_of_weight_0_may_be_dropped():
    data = TWINS.replace(sample_weight=[0, 1, 2, 1])
    check(DropsWeightlessRows, data=data).assert_passed()


def test_an_order_that_nothing_shows_is_not_passed_over():
    assert check(KeepsNoRows).status == "inconclusive"
    check(KeepsNoRows, mapping={"alpha": "none"}).assert_passed()


@pytest.mark.parametrize("base", [Shuffling, KeepsNoRows])
def test_reordering_hides_no_fault(base):
    class WrongB(base):
        def keep(self, X, y):
            super().keep(X, y)
            self.b += 0.2

    class WrongAlpha(base):
        def keep(self, X, y):
            super().keep(X, y)
            self.alpha = self.alpha + 0.1

    assert check(WrongB, mapping={"alpha": "none"} if base is KeepsNoRows else {}).causes == [
        "wrong-intercept"
    ]
    assert check(WrongAlpha).status == "inconclusive"


def test_alpha_that_cannot_be_placed_is_inconclusive():
    def fit(X, y, C):
        best = optimum(X, y, C)
        return {"alpha": best.alpha[best.alpha > 0], "support_vectors": X[best.alpha > 0], "b": best.b}

    report = check(fit, data=TWINS)
    assert report.status == "inconclusive"
    assert "labels or indices" in str(report)


@pytest.mark.parametrize("kind", ["svm", "regression"])
def test_indices_that_count_only_the_rows_with_weight(kind):
    X = [[0.5, 2], [2, -3.5], [3.5, -3], [2, -0.5], [-1, -0.5]]
    estimator, make = (SVC, vm.Problem) if kind == "svm" else (SVR, vm.RegressionProblem)
    data = make(X, [-1, 1, 1, -1, -1], C=0.05, sample_weight=[0.5, 0, 2, 1, 0.5])
    report = vm.check_solver(estimator(kernel="linear", tol=1e-6), data=data, examples=1, envelope=False)
    assert {one.name: one.status for one in report.properties}["your-data"] == "pass"


def test_indices_that_equal_the_one_feature():
    data = vm.Problem([[1], [0]], [1, -1], C=0.5, kernel=vm.kernels.RBF(0.4))
    report = vm.check_solver(SVC(tol=1e-6), data=data, examples=1, envelope=False)
    assert {one.name: one.status for one in report.properties}["your-data"] == "pass"
