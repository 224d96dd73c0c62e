"""Causes that show only across a run's failures."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import verify_margin as vm


def check(target, **options):
    return vm.check_solver(target, failures=None, **{"examples": 60} | options)


def root_kernel(gamma):
    return lambda A, B: np.exp(-np.sqrt(gamma * ((A[:, None] - B) ** 2).sum(axis=2)))


def test_a_kernel_bug_beside_a_loose_stopping_rule():
    def fit(problem):
        if problem.kernel.name == "rbf":
            return vm.smo(problem.replace(kernel=root_kernel(problem.kernel.gamma)))
        return vm.smo(problem, max_iter=15)

    report = check(fit)
    assert set(report.causes) == {"wrong-kernel", "not-converged"}
    assert ("rbf" in report.case.problem) == (report.causes[0] == "wrong-kernel")


def test_a_wrong_kernel_is_not_also_a_mismatch_of_predictions():
    class Rooted:
        def __init__(self, C=1.0, gamma=1.0):
            self.C, self.gamma = C, gamma

        def fit(self, X, y):
            found = vm.smo(vm.Problem(X, y, self.C, root_kernel(self.gamma)))
            self.X, self.y, self.alpha, self.b = X, y, found.alpha, found.b

        def decision_function(self, X):
            return root_kernel(self.gamma)(X, self.X) @ (self.alpha * self.y) + self.b

    assert check(Rooted).causes == ["wrong-kernel"]


def test_a_w_that_is_not_that_of_its_alpha():
    def fit(X, y, C):
        found = vm.smo(vm.Problem(X, y, C))
        return replace(found, w=X.T @ found.alpha + 1)

    assert check(fit, examples=20).causes == ["wrong-w"]


def test_an_alpha_that_leaves_its_bounds():
    def fit(X, y, C):
        found = vm.smo(vm.Problem(X, y, C))
        return {"alpha": found.alpha + C * (np.arange(len(y)) % 2), "b": found.b}

    assert check(fit, examples=20).causes == ["infeasible-alpha"]


def test_a_solver_that_never_moves():
    assert check(lambda X, y, C: (np.zeros(X.shape[1]), 0.0), examples=10).causes == ["never-moves"]


def test_a_perceptron_that_never_leaves_zero():
    report = check(lambda X, y: (np.zeros(X.shape[1]), 0.0), kind="perceptron", examples=10)
    assert (report.causes, "≤ 0" in report.explanations[0].fix) == (["not-converged"], True)


def test_a_perceptron_that_needs_separable_data():
    def fit(X, y):
        rows, w = np.column_stack([X, np.ones(len(y))]) * y[:, None], np.zeros(X.shape[1] + 1)
        while (rows @ w).min() <= 0:
            w += rows[(rows @ w).argmin()]
        return w[:-1], w[-1]

    report = check(fit, kind="perceptron", examples=1, timeout=0.3)
    assert "not separable" in report.explanations[0].summary


def test_skipping_pairs_of_equal_rows():
    def fit(X, y, C):
        found = vm.smo(vm.Problem(X, y, C))
        twin = ((X[:, None] == X).all(axis=2) & (y[:, None] != y)).any(axis=1)
        return replace(found, w=None, alpha=0 * found.alpha if twin.any() else found.alpha)

    assert "η = 0" in check(fit).explanations[0].fix


class Polynomial:
    def __init__(self, C=1.0, kernel="linear", degree=2, gamma=1.0, coef0=1.0):
        self.C, self.kernel, self.degree, self.gamma, self.coef0 = C, kernel, degree, gamma, coef0

    def gram(self, A, B):
        return {"linear": lambda products: products, "poly": self.curved}[self.kernel](A @ B.T)

    def fit(self, X, y):
        found = vm.smo(vm.Problem(X, y, self.C, self.gram), tol=1e-5)
        self.X, self.y, self.alpha, self.b = X, y, found.alpha, found.b

    def decision_function(self, X):
        return self.gram(X, self.X) @ (self.alpha * self.y) + self.b


class GammaOutside(Polynomial):
    def curved(self, products):
        return (self.gamma * (products + self.coef0)) ** self.degree


class ConstantOutside(Polynomial):
    def curved(self, products):
        return (self.gamma * products) ** self.degree + self.coef0 * products


@pytest.mark.parametrize(
    ("target", "words"), [(GammaOutside, "coef0 too"), (ConstantOutside, "another formula")]
)
def test_another_polynomial(target, words):
    report = check(target, examples=200)
    assert report.causes == ["wrong-kernel"]
    assert words in report.explanations[0].summary


def test_a_polynomial_written_in_the_code_is_tested():
    class Fixed(Polynomial):
        def __init__(self, C=1.0, kernel="linear"):
            self.C, self.kernel = C, kernel

        def curved(self, products):
            return (products + 1) ** 2

    report = check(Fixed, envelope=False)
    report.assert_passed()
    assert "degree fixed at 2" in report.understood["polynomial kernel"]


def test_a_solver_with_no_b_is_judged_without_one():
    class Descent:
        def __init__(self, C=1.0, steps=20):
            self.C, self.steps = C, steps

        def fit(self, X, y):
            self.w = np.zeros(X.shape[1])
            for step in range(1, self.steps + 1):
                self.w -= (self.w - self.C * (y * (y * (X @ self.w) < 1)) @ X) / step

        def predict(self, X):
            return np.sign(X @ self.w)

    report = check(Descent)
    assert (report.causes, "no intercept" in report.summary) == (["not-converged"], True)


def test_one_stall_in_a_run_is_not_another_c():
    stalls = LinearSVC(loss="hinge")
    report = vm.check_solver(stalls, examples=30, envelope=False, failures=None)
    assert report.status != "pass"
    assert "wrong-c" not in report.causes
