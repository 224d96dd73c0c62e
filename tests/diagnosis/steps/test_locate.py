import pytest

from verify_margin.diagnosis.steps import cases_to_watch, locate

from .running import fitted, load, trace

PROBLEM = cases_to_watch("svm")[0]
SOLVER = load(
    """
import numpy as np

def rbf(u, v):
    value = np.exp(-np.sum((u - v) ** 2))
    return value

def intercept(X, y, w):
    b = np.mean(y - X @ w)
    return b

class Solver:
    def fit(self, X, y, C):
        K = np.array([[rbf(u, v) for u in X] for v in X])
        alpha = np.linalg.solve(K + np.eye(len(y)), y)
        w = alpha @ X
        self.w, self.b = w.copy(), float(intercept(X, y, w))

    def decision_function(self, X):
        scores = X @ self.w - self.b
        return np.sign(scores)
""",
    "Solver",
)


@pytest.mark.parametrize(
    ("what", "code"),
    [
        ("b", "b = np.mean(y - X @ w)"),
        ("w", "w = alpha @ X"),
        ("kernel", "value = np.exp(-np.sum((u - v) ** 2))"),
        ("prediction", "scores = X @ self.w - self.b"),
    ],
)
def test_a_value_is_followed_to_the_line_that_computed_it(what, code):
    value = getattr(fitted(SOLVER, PROBLEM), what, None)
    assert locate(PROBLEM, trace(SOLVER, PROBLEM), what, value)[0].code == code


def test_a_value_that_was_never_seen_has_no_line():
    assert locate(PROBLEM, trace(SOLVER, PROBLEM), "b", 12.34) == []
