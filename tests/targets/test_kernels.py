"""Kernels as published code offers them."""

from functools import partial

import numpy as np
import pytest

import verify_margin as vm

from .probing import Means, mapped

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")


def test_a_faulty_kernel_of_its_own_is_not_replaced_by_ours(monkeypatch):
    class Machine:
        def __init__(self, kernel):
            self.kernel = kernel

        def fit(self, X, y):
            self.pull, self.X, self.y, self.b = np.where(y > 0, 1.5, 1), X, y, 0.1

        def predict(self, X):
            return np.sign(self.kernel(X, self.X) @ (self.pull * self.y) + self.b)

    def rbf(A, B, gamma=1.0):
        return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))

    monkeypatch.setitem(globals(), "rbf", rbf)
    monkeypatch.setitem(globals(), "poly", lambda A, B: A @ B.T)
    mapping = mapped(Machine)
    assert mapping.kernels["rbf"].choice["kernel"].name == "rbf"
    assert "its polynomial kernel follows no formula" in mapping.unsettled[0]


def test_a_predict_that_raises_under_one_kernel_is_left_for_the_run_to_show():
    class Partial(Means):
        def __init__(self, kernel="linear", gamma=1.0):
            self.kernel = kernel

        def predict(self, X):
            return None if self.kernel == "rbf" else super().predict(X)

    assert list(mapped(Partial).kernels["rbf"].reading.methods) == ["predict"]


def test_a_kernel_is_confirmed_by_the_matrix_that_it_keeps():
    def fit(X, y, C):
        K = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / X.shape[1])
        found = vm.smo(vm.Problem(K, y, C, kernel="precomputed"))
        alpha, b = found.alpha, found.b
        return alpha, b

    assert {name: use.fixed for name, use in mapped(fit).kernels.items()} == {"rbf": {"gamma": "auto"}}


def test_our_kernel_stands_in_only_if_it_is_called():
    class Ignores:
        def __init__(self, kernel=None):
            pass

        def fit(self, X, y):
            self.alpha, self.w, self.b = np.ones(len(y)), y @ X, 0.5

    assert list(mapped(Ignores).kernels) == ["linear"]


def test_a_polynomial_that_takes_no_gamma_beside_an_rbf_that_does():
    class Kernels:
        def __init__(self, kernel="rbf", gamma=1.0, degree=3, coef=1.0):
            self.k = {
                "rbf": vm.kernels.RBF(gamma),
                "poly": vm.kernels.Polynomial(degree, 1.0, coef),
            }[kernel]

        def fit(self, X, y):
            found = vm.smo(vm.Problem(X, y, 1.0, self.k))
            self.X, self.y, self.alpha, self.b = X, y, found.alpha, found.b

        def decision_function(self, X):
            return self.k(X, self.X) @ (self.alpha * self.y) + self.b

    use = mapped(Kernels).kernels["polynomial"]
    assert (use.fixed, use.reading.claimed) == ({"gamma": 1.0}, None)


def test_keywords_that_go_on_to_the_kernel(monkeypatch):
    def gaussian_kernel(A, B, radius):
        return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / (2 * radius**2))

    class Parzen:
        def __init__(self, kernel="rbf"):
            self.kernel = {"rbf": gaussian_kernel}[kernel]

        def fit(self, X, y, **settings):
            self.k = partial(self.kernel, X, **settings)
            self.alpha, self.y = np.ones(len(y)), y

        def decision_function(self, X):
            return (self.alpha * self.y) @ self.k(X)

    monkeypatch.setitem(globals(), "gaussian_kernel", gaussian_kernel)
    assert "gamma = 1/(2σ²), σ = radius" in str(mapped(Parzen).kernels["rbf"])


def test_a_kernel_that_must_be_a_function_is_not_given_a_word():
    class Parzen:
        def __init__(self, kernel, name="linear"):
            self.kernel = kernel

        def fit(self, X, y):
            self.X, self.y, self.alpha = X - X.mean(axis=0), y, np.ones(len(y))
            self.mean = X.mean(axis=0)

        def decision_function(self, X):
            return self.y @ self.kernel(self.X, X - self.mean)

    assert "a function of ours" in str(mapped(Parzen).kernels["linear"])
