"""The line that is named made the fault. One that only used the faulty value is not named."""

from functools import partial

import numpy as np
import pytest

from tests.samples import ROOT
from verify_margin.diagnosis.steps import cases_to_watch, watch
from verify_margin.problem import Problem
from verify_margin.tracing import record

from .running import load, trace

NARROW, OTHER, _, LONG = cases_to_watch("svm")

SMO = """
import numpy as np

class Cached:
    def __init__(self):
        self.b = None

    def label(self, k, b):
        return np.sign((self.a * self.y) @ self.K[k] + b)

    def error(self, k, b):
        return self.cache[k]

    def fit(self, X, y, C):
        n = len(y)
        self.K, self.y, self.a = X @ X.T, y, np.zeros(n)
        self.b = 0.0
        self.cache = -y
        for _ in range(40):
            for k in np.random.permutation(n)[:2]:
                if k >= 0:
                    i = k
            self.step(i, (i + np.random.randint(1, n)) % n, self.a, y, self.K, C)

    def step(self, i, j, a, y, K, C):
        Ei, Ej = self.error(i, self.b), self.error(j, self.b)
        if y[i] == y[j]:
            L = max(0, a[i] + a[j] - C)
            H = min(C, a[i] + a[j])
        else:
            L = max(0, a[j] - a[i])
            H = min(C, C + a[j] - a[i])
        best = a[j] + y[j] * (Ei - Ej) / (K[i, i] + K[j, j] - 2 * K[i, j])
        if best > H:
            aj = H
        elif best < L:
            aj = L
        else:
            aj = best
        if abs(aj - a[j]) < 1e-7:
            return
        ai = a[i] + y[i] * y[j] * (a[j] - aj)
        a[i] = ai
        a[j] = aj
        r = y - (a * y) @ K
        self.b = r[i] if 1e-9 < ai < C - 1e-9 else r[j] if 1e-9 < aj < C - 1e-9 else (r[i] + r[j]) / 2
        for k in range(len(y)):
            if a[k] > -1:
                self.cache[k] = self.b - r[k]

    def decision_function(self, X):
        return X
"""

DESCENT = """
import numpy as np

class Logged:
    def fit(self, X, y, C):
        self.w, self.b, self.losses = np.zeros(X.shape[1]), 0.0, []
        for _ in range(60):
            self.log(X, y)
            dw, db = self.w.copy(), 0.0
            for x, label in zip(X, y):
                margin = label * (self.w @ x + self.b)
                if margin < 1:
                    dw -= C * label * x
                    db -= C * label
            self.w = self.w - 0.01 * dw
            self.b = self.b - 0.01 * db
        self.log(X, y)

    def log(self, X, y):
        loss = np.maximum(0, 1 - y * (X @ self.w + self.b)).sum()
        self.losses.append(loss)

    def decision_function(self, X):
        return X @ self.w + self.b
"""

DIRECT = """
import numpy as np

class Direct:
    def fit(self, X, y, C):
        self.X, self.beta = X, np.linalg.solve(X @ X.T + np.eye(len(y)) / C, y)

    def decision_function(self, X):
        scores = np.zeros(len(X))
        for beta, row in zip(self.beta, self.X):
            for i in range(len(X)):
                scores[i] += beta * (X[i] @ row)
            largest = np.abs(scores).max() * row.sum()
        return scores
"""


def after_edit(source, old, new, problem):
    """The wrong step that an edit causes, and the edit's line."""
    name = source.split("class ")[1].partition(":")[0]
    found = watch(problem, trace(load(source.replace(old, new, 1), name), problem), "svm")
    return found.wrong, source[: source.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("source", "problem"), [(SMO, NARROW), (SMO, OTHER), (DESCENT, LONG)], ids=["smo", "smo-2", "descent"]
)
def test_the_bases_are_not_blamed(source, problem):
    assert after_edit(source, "", "", problem)[0] is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return self.cache[k]", "return self.label(k, b / 3) - self.y[k]"),
        ("a[k] > -1", "0 < a[k] < C"),
        ("min(C, a[i] + a[j])", "max(C, a[i] + a[j])"),
        ("best < L", "best > L"),
        ("aj = L", "aj = H"),
        ("best = a[j] + ", "best = "),
    ],
)
def test_an_smo_is_blamed_where_the_value_was_made(old, new):
    wrong, line = after_edit(SMO, old, new, NARROW)
    assert wrong.locations[0].line == line


def test_an_old_copy_of_alpha_is_blamed_where_it_is_taken_for_the_present_one():
    source = SMO.replace("self.cache = -y", "self.cache, self.old = -y, np.copy(self.a)")
    source = source.replace("ai = a[i] +", "a[i] = ai = a[i] +").replace("a[i] = ai\n", "\n")
    wrong, line = after_edit(source, "(a[j] - aj)", "(self.old[j] - aj)", NARROW)
    assert wrong.locations[0].line == line


def test_a_test_of_a_computed_zero_is_not_blamed():
    wrong, _ = after_edit(SMO, "self.cache = -y", "self.cache = 0 * y", NARROW)
    assert wrong.locations == []


def test_a_logged_loss_does_not_hide_the_margin():
    wrong, line = after_edit(DESCENT, "(self.w @ x + self.b)", "(self.w @ (x + self.b))", LONG)
    assert wrong.locations[0].line == line


def test_labels_of_0_and_1_blame_no_line():
    run = partial(load(SMO, "Cached")().fit, NARROW.X.copy(), (NARROW.y > 0) * 1.0, NARROW.C)
    np.random.seed(0)
    assert watch(NARROW, record(run), "svm").wrong is None


@pytest.mark.parametrize("features", [2, 3, 12])
def test_a_prediction_is_no_training_step(features):
    problem = Problem(LONG.X[:, :features], LONG.y, 1.0)
    model = load(DIRECT, "Direct")()
    points = np.random.default_rng(0).normal(size=(features, features))
    seen = record(lambda: (model.fit(problem.X, problem.y, 1.0), model.decision_function(points)))
    assert watch(problem, seen, "svm").method is None


def test_a_wrong_curvature_is_blamed_at_the_first_step():
    source = (ROOT / "tests" / "mutation" / "bases" / "pair_smo.py").read_text(encoding="utf-8")
    source = source.replace("K[j, j]", "K[i, j]")
    run = partial(load(source, "SVM")(LONG.C, max_iter=20).fit, LONG.X, LONG.y)
    assert watch(LONG, record(run), "svm").wrong.locations[0].code.startswith("eta =")


def test_the_call_that_renews_too_few_errors_is_blamed():
    renew = "self.renew([i, j], r)\n\n    def renew(self, rows, r):\n        for k in rows:"
    source = SMO.replace("for k in range(len(y)):", renew).replace("if a[k] > -1:\n    ", "")
    source = source.replace("                    self.cache[k]", "            self.cache[k]")
    assert after_edit(source, "", "", NARROW)[0].locations[0].code == "self.renew([i, j], r)"


def test_counts_are_not_the_multipliers_of_an_smo():
    source = """
import numpy as np

class Counting:
    def fit(self, X, y, C):
        self.alpha, K = np.zeros(len(y)), X @ X.T
        for t, i in enumerate([0, 1, 2, 3], 1):
            if y[i] * (self.alpha * y) @ K[i] * C / t < 100:
                self.alpha[i] += 1

    def decision_function(self, X):
        return X
"""
    assert watch(NARROW, trace(load(source, "Counting"), NARROW), "svm").method != "smo"
