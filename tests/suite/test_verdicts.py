"""Telling a right solver that stops short, or is slow, from a wrong one."""

from functools import partial

import pytest
from click.testing import CliRunner
from sklearn.svm import SVC

import verify_margin as vm
from verify_margin.cli import main

from .solvers import DESCENT, FAITHFUL, base, check, written


@pytest.mark.parametrize(
    "source",
    [
        DESCENT.replace("return w, b", "return w, b * (X.shape[1] > 1)"),
        FAITHFUL.replace("return self\n", "self.alpha /= 1 + (X.shape[1] == 1)\n        return self\n"),
    ],
    ids=["descent", "SMO"],
)
def test_right_steps_do_not_excuse_a_rare_fault(scratch, source):
    assert source not in (DESCENT, FAITHFUL)
    assert check(written(scratch, source)).status == "fail"


@pytest.mark.parametrize(
    ("source", "words"), [(FAITHFUL, "SMO's"), (DESCENT, "1/(2λn)")], ids=["SMO", "descent"]
)
def test_a_faithful_solver_is_approximate(scratch, source, words):
    report = check(written(scratch, source))
    assert (report.status, report.passed, words in str(report)) == ("approximate", False, True)
    with pytest.raises(AssertionError):
        report.assert_passed()
    report.assert_passed(accept="approximate")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("b + pull.sum()", "b + (y * (y * (X @ (w - gradient / t**0.5) + b) < 1)).mean()", "falls towards 0"),
        ("b + pull.sum()", "b + (pull.sum() - 2 * lam * b)", "penalised intercept"),
        ("lam", "c", "λ = c"),
    ],
    ids=["b sees the new w", "b is penalised", "λ is called c"],
)
def test_a_harmless_departure_is_approximate(scratch, old, new, words):
    report = check(written(scratch, DESCENT.replace(old, new)))
    assert (report.status, words in report.explanations[0].summary) == ("approximate", True)


def test_a_loose_compiled_solver_is_approximate_and_has_its_own_exit_code(scratch):
    arguments = ["check-solver", "sklearn.svm:SVC", "--param", "tol=0.3", "--examples", "10"]
    assert [
        CliRunner().invoke(main, arguments + more).exit_code for more in ([], ["--accept", "approximate"])
    ] == [4, 0]


def test_a_loose_solver_that_heads_elsewhere_fails():
    def fit(X, y, C, tol=0.3):
        model = SVC(C=C, kernel="linear", tol=tol).fit(X, y)
        return model.coef_[0] * 1.02, model.intercept_[0]

    assert check(fit).status == "fail"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("max_epochs=2000", "max_epochs=3", "approximate"), ("mistakes == 0", "mistakes != 0", "fail")],
)
def test_only_its_budget_excuses_a_perceptron(scratch, old, new, status):
    source = base("perceptron")
    assert old in source
    assert check(written(scratch, source.replace(old, new)), examples=60).status == status


def test_where_a_descent_that_cannot_be_watched_heads(scratch):
    source = """import numpy as np
def fit(X, y, C, steps=300):
    X, w, speed = np.c_[X, np.ones(len(y))], np.zeros(X.shape[1] + 1), 0
    for t in range(1, steps + 1):
        speed = 0.5 * speed + w - C * (y * (y * (X @ w) < 1)) @ X
        w = w - speed / (t + 10)
    return w
"""
    assert check(written(scratch, source)).causes == ["penalised-intercept"]


def test_an_smo_that_never_ends_is_run_with_fewer_steps(scratch):
    source = base("pair_smo").replace("alpha[j] -= y[j] * step", "alpha[j] += y[j] * step")
    source = source.replace("gap < self.tol", "False")
    assert check(written(scratch, source), timeout=1).status == "fail"
    right = check(written(scratch, base("pair_smo").replace("break", "continue")), timeout=1, examples=1)
    assert (right.status, "--param max_iter=2000" in right.summary) == ("inconclusive", True)


def test_the_report_does_not_depend_on_the_number_of_workers(scratch):
    target = written(scratch, DESCENT.replace("steps=150", "steps=2000"))
    one, three = (check(target, jobs=jobs) for jobs in (1, 3))
    assert (one.summary, one.trials, one.explanations) == (three.summary, three.trials, three.explanations)


def test_a_b_that_its_steps_leave_is_not_taken_for_a_spoilt_one(scratch):
    assert check(written(scratch, base("method_smo")), examples=40).status == "approximate"


def test_a_hang_is_told_from_slowness_by_fewer_steps(scratch):
    source = """import time
import numpy as np
def fit(X, y, epochs=1000):
    time.sleep(epochs / 3000)
    while len(y) == 2:
        pass
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y):
            if label * (w @ x + b) <= 0:
                w, b = w + label * x, b + label
    return w, b
"""
    check_it = partial(check, kind="perceptron", timeout=1, examples=1)
    report = check_it(written(scratch, source))
    assert (report.status, report.causes[0], report.locations[0].line) == ("fail", "timeout", 5)


def test_a_function_may_mean_either_sign_of_b(scratch):
    wrapper = (
        "def train(X, y, C):\n    model = SVM(C).fit(X, y)\n    w, b = model.w, -model.b\n    return w, b\n"
    )
    target = f"{written(scratch, base('dual_qp') + wrapper)}:train"
    with pytest.raises(vm.InputError, match="--map b=-b"):
        check(target)
    check(target, mapping={"b": "-b"}).assert_passed()


KERNEL_PEGASOS = """import numpy as np
class Pegasos:
    def __init__(self, lam=0.1, n_iter=300, gamma=0.5):
        self.lam, self.n_iter, self.gamma = lam, n_iter, gamma

    def gram(self, X):
        return np.exp(-self.gamma * ((X[:, None] - self.X) ** 2).sum(axis=2))

    def fit(self, X, y):
        self.X, self.y, self.alpha = X, y, np.zeros(len(y))
        Q = self.gram(X) * np.outer(y, y) / self.lam
        for t, i in enumerate(np.random.randint(len(y), size=self.n_iter), 1):
            if self.alpha @ Q[i] / t < 1:
                self.alpha[i] += 1

    def predict(self, X):
        return np.sign(self.gram(X) @ (self.alpha * self.y))
"""


@pytest.mark.parametrize(("test", "status"), [("/ t < 1", "approximate"), ("< 1", "fail")])
def test_the_counts_of_kernel_pegasos_are_not_its_multipliers(scratch, test, status):
    report = check(written(scratch, KERNEL_PEGASOS.replace("/ t < 1", test)))
    assert (report.status, report.locations, "infeasible-alpha" in report.causes) == (status, [], False)


def test_counts_alone_are_refused(scratch):
    with pytest.raises(vm.InputError, match="only counts in alpha"):
        check(written(scratch, KERNEL_PEGASOS.replace("def predict", "def other")))
