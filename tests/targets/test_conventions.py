"""Right solvers with unusual bookkeeping must not fail, and the same bookkeeping must hide no fault."""

from functools import partial

import numpy as np
import pytest

import verify_margin as vm
from tests.zoo import WRONG

check = partial(vm.check_solver, examples=20, envelope=False, failures=None)


class Base:
    error = 0.0  # in b

    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        best = vm.smo(vm.Problem(X, y, self.C), tol=1e-6)
        self.keep(X, y, best.w, best.b + self.error, best.alpha)

    def keep(self, X, y, w, b, alpha):
        self.w, self.b = w, b

    def f(self, X):
        return X @ self.w + self.b

    def predict(self, X):
        return np.sign(self.f(X))


class FirstSeenIsPositive(Base):
    def keep(self, X, y, w, b, alpha):
        self.first, self.w, self.b, self.alpha = y[0], y[0] * w, y[0] * b, alpha

    def f(self, X):
        return self.first * super().f(X)


class ConstantInputOfMinusOne(Base):
    def keep(self, X, y, w, b, alpha):
        self.w = np.append(-b, w)

    def f(self, X):
        return X @ self.w[1:] - self.w[0]


class StartKeptAsW(Base):
    def keep(self, X, y, w, b, alpha):
        self.w, self.b, self.w_opt, self.b_opt = 0 * w, 0.0, w, b

    def f(self, X):
        return X @ self.w_opt + self.b_opt


class AlphaOverC(Base):
    def keep(self, X, y, w, b, alpha):
        self.w, self.b, self.alpha = w, b, alpha / self.C


class ConstraintKeptAsA(Base):
    def keep(self, X, y, w, b, alpha):
        self.w, self.b, self.A = w, b, y[None]


class GivesDistances(Base):
    def decision_function(self, X):
        return self.f(X) / np.linalg.norm(self.w)


class ScaledAlphaAlone(Base):
    def keep(self, X, y, w, b, alpha):
        self.X, self.y, self.b, self.alpha = X, y, b, alpha / self.C

    def f(self, X):
        return self.C * X @ self.X.T @ (self.alpha * self.y) + self.b

    decision_function = f


class HardUnlessTold(Base):
    def __init__(self, C=1.0, soft_margin=False):
        self.C = C if soft_margin else None


class UnitW(Base):
    def keep(self, X, y, w, b, alpha):
        length = np.linalg.norm(w)
        self.w, self.b = (w / length, b / length) if length > 1e-9 else (0 * w, b)


class OnlyPredicts(Base):
    def keep(self, X, y, w, b, alpha):
        self.f = lambda X: X @ w + b


class HistoryOfB(Base):
    def keep(self, X, y, w, b, alpha):
        self.w, self.b = w, [0.0] * 50 + [b]

    def f(self, X):
        return X @ self.w + self.b[-1]


class MinorityIsPositive(Base):
    def keep(self, X, y, w, b, alpha):
        self.sign = -1.0 if y[:2].sum() else 1.0
        self.w, self.b = self.sign * w, self.sign * b

    def f(self, X):
        return self.sign * super().f(X)


class WrittenKernel(Base):
    def fit(self, X, y):
        best = vm.smo(vm.Problem(X, y, self.C, vm.kernels.RBF(0.5)), tol=1e-6)
        self.X, self.y, self.alpha, self.b = X, y, best.alpha, best.b + self.error

    def f(self, X):
        return vm.kernels.RBF(0.5)(X, self.X) @ (self.alpha * self.y) + self.b


# Their behaviour is right, but an attribute is not what its name says.
SETTLED_BY = {AlphaOverC: "alpha", ScaledAlphaAlone: "alpha", HistoryOfB: "w", MinorityIsPositive: "w"}


@pytest.mark.parametrize("target", Base.__subclasses__(), ids=lambda target: target.__name__)
def test_it_passes_and_a_wrong_b_still_fails(target):
    report = check(target)
    if part := SETTLED_BY.get(target):
        assert (report.status, f"--map {part}=none" in report.summary) == ("inconclusive", True)
        report = check(target, mapping={part: "none"})
    report.assert_passed()

    class Wrong(target):
        error = 0.1

    assert check(Wrong).status == "fail"


@pytest.mark.parametrize(
    ("normal", "status"),
    [
        (lambda X, y, alpha: alpha @ X, "inconclusive"),
        (lambda X, y, alpha: 2 * (alpha * y) @ X, "inconclusive"),
        (lambda X, y, alpha: np.zeros(X.shape[1]), "pass"),
    ],
)
def test_a_w_that_predict_does_not_use_is_never_dropped_once_it_is_set(normal, status):
    class FromAlpha(Base):
        def keep(self, X, y, w, b, alpha):
            self.X, self.y, self.alpha, self.b, self.w = X, y, alpha, b, normal(X, y, alpha)

        def f(self, X):
            return X @ self.X.T @ (self.alpha * self.y) + self.b

    assert check(FromAlpha).status == status


def test_predicting_from_a_stale_copy_of_a_right_w():
    class Stale(Base):
        def keep(self, X, y, w, b, alpha):
            self.w, self.b, self.previous = w, b, w + 0.3

        def f(self, X):
            return X @ self.previous + self.b

    assert check(Stale).causes == ["predict-mismatch"]


def test_the_decision_function_of_a_target_that_follows_the_first_label():
    class ForTheFirstLabel(FirstSeenIsPositive):
        decision_function = Base.f

    class BNotTurned(FirstSeenIsPositive):
        def decision_function(self, X):
            return self.first * (X @ self.w) + self.b

    check(ForTheFirstLabel).assert_passed()
    assert check(BNotTurned).status == "fail"


@pytest.mark.parametrize(("in_w", "in_b"), [(0.3, 0), (0, 0.3)])
def test_a_right_decision_function_does_not_excuse_a_wrong_w_or_b(in_w, in_b):
    class Contradicted(Base):
        def keep(self, X, y, w, b, alpha):
            self.w, self.b = w + in_w, b + in_b
            self.f = self.decision_function = lambda X: X @ w + b

    assert check(Contradicted).status == "inconclusive"
    assert check(Contradicted, mapping={"w": "w", "b": "b"}).status == "fail"


class Width:
    def __init__(self, C=1.0, kernel="rbf", kernel_param=1.0):
        self.C, self.kernel, self.kernel_param = C, kernel, kernel_param

    def curved(self):
        return vm.kernels.RBF(0.5 / self.kernel_param**2)

    def fit(self, X, y):
        self.k = {"linear": vm.kernels.Linear(), "rbf": self.curved()}[self.kernel]
        best = vm.smo(vm.Problem(X, y, self.C, self.k), tol=1e-6)
        self.X, self.y, self.alpha, self.b = X, y, best.alpha, best.b

    def decision_function(self, X):
        return self.k(X, self.X) @ (self.alpha * self.y) + self.b


def test_a_width_by_another_name_is_confirmed_or_reported():
    class Unknown(Width):
        def curved(self):
            return vm.kernels.RBF(np.e * self.kernel_param)

    report = check(Width)
    report.assert_passed()
    assert "σ = kernel_param" in report.understood["rbf kernel"]
    assert check(Unknown).status == "inconclusive"
    check(Unknown, mapping={"kernel": "linear"}).assert_passed()


class DualPerceptron:
    def fit(self, X, y):
        self.X, self.y, self.alpha = X, y, np.zeros(len(y))
        for _ in range(5000):
            if not len(wrong := np.flatnonzero(y * self.f(X) <= 0)):
                break
            self.alpha[wrong[0]] += 1

    def f(self, X):
        return (X @ self.X.T + 1) @ (self.alpha * self.y)

    def predict(self, X):
        return np.sign(self.f(X))


class RadiusPerceptron:
    """b moves by R², for which the bound on updates is (2R/γ)²."""

    def fit(self, X, y):
        self.w, self.b, self.updates = np.zeros(X.shape[1]), 0.0, 0
        while self.updates < 20_000 and len(wrong := np.flatnonzero(y * (X @ self.w + self.b) <= 0)):
            self.w += y[wrong[0]] * X[wrong[0]]
            self.b += y[wrong[0]] * (X * X).sum(axis=1).max()
            self.updates += 1

    def predict(self, X):
        return np.sign(X @ self.w + self.b)


@pytest.mark.parametrize("target", [DualPerceptron, RadiusPerceptron])
def test_textbook_variants_of_the_perceptron(target):
    check(target).assert_passed()


def test_a_perceptron_may_break_a_tie_as_it_predicts():
    class TiesPerceptron(RadiusPerceptron):
        def fit(self, X, y):
            self.w, self.b = np.zeros(X.shape[1]), 0.0
            for _ in range(5000):
                if len(wrong := np.flatnonzero((X @ self.w + self.b >= 0) != (y > 0))):
                    self.w, self.b = self.w + y[wrong[0]] * X[wrong[0]], self.b + y[wrong[0]]
                else:
                    break

    class Consistent(TiesPerceptron):
        def predict(self, X):
            return np.where(X @ self.w + self.b >= 0, 1, -1)

    assert "on the boundary" in check(TiesPerceptron, examples=60).explanations[0].summary
    check(Consistent, examples=60).assert_passed()


def test_a_wrong_update_of_b_is_still_held_to_novikoffs_bound():
    (entry,) = (entry for entry in WRONG if entry.name == "BackwardsBiasPerceptron")
    report = check(entry.target, examples=200)
    assert "novikoff" in {one.name for one in report.properties if one.status == "fail"}


def test_right_decision_values_do_not_excuse_a_predict_that_returns_nothing():
    class Silent(Base):
        def decision_function(self, X):
            return self.f(X)

        def predict(self, X):
            np.sign(self.f(X))

    with pytest.raises(vm.InputError, match=r"cannot predict: .*returned NoneType"):
        check(Silent)
    check(Silent, mapping={"predict": "decision_function"}).assert_passed()


def test_a_function_that_takes_its_kernel_as_a_function_and_cannot_predict():
    def fit(X, y, C, kernel):
        K = np.array([[kernel(a, b) for a in X] for b in X])
        best = vm.smo(vm.Problem(K, y, C, "precomputed"), tol=1e-6)
        return (best.alpha * y) @ X, best.b

    report = check(fit)
    assert (report.status, "our linear kernel stood in" in report.summary) == ("pass", True)
