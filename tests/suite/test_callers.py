"""Faults that only a real caller, or a larger table, brings out."""

from functools import partial

import numpy as np
import pytest

import verify_margin as vm

check = partial(vm.check_solver, examples=5, envelope=False, failures=None)


class Right:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        best = vm.solve(vm.Problem(*self.given(X, np.asarray(y)), self.C))
        self.keep(X, best.w, best.b)

    def given(self, X, y):
        return X, y

    def keep(self, X, w, b):
        self.w, self.b = w, b

    def predict(self, X):
        return self.classes_[(np.asarray(X @ self.w + self.b) > 0).astype(int)]


class TakesTheTypeOfX(Right):
    def keep(self, X, w, b):
        self.w, self.b = w.astype(X.dtype), b


class ReadsMemoryInOrder(Right):
    def given(self, X, y):
        return X.ravel("K").reshape(X.shape), y


class ZeroIsPositive(Right):
    def given(self, X, y):
        return X, (y >= 0) ^ (np.arange(len(y)) == 0) if y.min() == 0 else y


class KeepsItsFirstRows(Right):
    def given(self, X, y):
        return vars(self).setdefault("rows", X), y


class SharesItsWeights(Right):
    def keep(self, X, w, b):
        type(self).w, type(self).b = w, b


class TenFeatures(Right):
    def keep(self, X, w, b):
        self.w, self.b = w * (np.arange(len(w)) < 10), b


class SixtyFourRows(Right):
    def given(self, X, y):
        return X[:64], y[:64]


@pytest.mark.parametrize(
    ("target", "name", "causes"),
    [
        (TakesTheTypeOfX, "integer-input", ["input-dependent"]),
        (ReadsMemoryInOrder, "fortran-order", ["input-dependent"]),
        (ZeroIsPositive, "zero-one-labels", ["input-dependent"]),
        (KeepsItsFirstRows, "second-fit", ["stale-state"]),
        (SharesItsWeights, "two-instances", ["stale-state"]),
        (TenFeatures, "many-features", []),
        (SixtyFourRows, "many-rows", []),
    ],
)
def test_a_silently_wrong_answer_fails(target, name, causes):
    report = check(target)
    assert ([one.name for one in report.properties if one.status == "fail"], report.causes) == (
        [name],
        causes,
    )


def test_a_refusal_and_an_overwritten_x_are_warnings():
    class Strict(Right):
        def fit(self, X, y):
            if X.dtype != np.float64:
                raise TypeError("pass float64")
            super().fit(X, y)
            X *= 0

    report = check(Strict)
    assert (report.status, "overwrites" in report.warnings[0]) == ("pass", True)
    assert "on an array of integers: TypeError: pass float64" in report.warnings[1]
    assert any(line.startswith("integer-input") for line in report.not_tested)


def test_a_target_is_tested_within_its_own_sizes():
    class Narrow(Right):
        def given(self, X, y):
            first, second = X.T
            return np.column_stack([first, second]), y + 0 * y[31]

    report = check(Narrow)
    assert (report.status, report.summary.split("; ")[1:]) == (
        "pass",
        ["it takes exactly 2 features", "it needs at least 32 rows"],
    )


def test_a_pattern_is_named_and_a_rare_crash_hides_nothing():
    class ThreeRows(Right):
        def keep(self, X, w, b):
            self.w, self.b = w, b + (len(X) == 3)

    class Both(Right):
        def keep(self, X, w, b):
            self.w, self.b = w + 1 / bool(X.shape != (3, 5)), b

    assert "all have exactly 3 rows" in check(ThreeRows, examples=30).summary
    assert check(Both).causes == ["unexplained", "crash"]
