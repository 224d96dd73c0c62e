"""No guess at the objective becomes a verdict silently, and any that is named can be declared."""

import re
from functools import partial

import numpy as np
import pytest

import verify_margin as vm
from tests.samples import lines
from verify_margin.checks.agreement import check_against_cvxpy

check = partial(vm.check_solver, examples=15, envelope=False, failures=None)
STRENGTH = 0.7


def plane(X, y, C, **objective):
    best = vm.solve(vm.Problem(X, y, C, **objective))
    return best.w, best.b


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (lambda X, y, mu=0.1: plane(X, y, 1 / (mu * len(y))), "C = 1/(λn), λ = mu"),
        (lambda X, y: plane(X, y, STRENGTH), "fixed at 0.7"),
        (lambda X, y, C: plane(X, y, C, intercept="none")[0], "it has no intercept"),
        (lambda X, y, C: vm.solve(vm.Problem(X, y, C)).alpha, "it gives no b"),
    ],
)
def test_what_was_found_stands_in_the_verdicts_line(target, words):
    report = check(target)
    assert (report.status, words in report.summary) == ("pass", True)


def test_an_argument_that_fits_no_rule_is_not_taken_for_a_hard_margin():
    with pytest.raises(vm.InputError, match="--map lambda=mu"):
        check(lambda X, y, mu=0.1: plane(X, y, np.e * mu))


@pytest.mark.parametrize(
    "target",
    [
        lambda X, y, C: plane(X, y, C / 2, loss="squared_hinge"),
        lambda X, y, C: plane(X, y, C / len(y)),
        lambda X, y, C: plane((X - X.mean(axis=0)) / np.where(X.std(axis=0), X.std(axis=0), 1), y, C),
    ],
    ids=["squared hinge and C/2", "C/n", "standardised"],
)
def test_the_options_in_the_advice_declare_its_objective(target):
    report = check(target)
    advice = " ".join(cause.fix for cause in report.explanations)
    assert report.status == "fail"
    check(target, mapping=dict(re.findall(r"--map ([\w-]+)=(\S+?)\.?(?:\s|$)", advice))).assert_passed()


def test_cvxpy_takes_part_in_the_verdict():
    def of_cvxpy(target):
        return next(one for one in check(target).properties if "cvxpy" in one.name)

    right, wrong = of_cvxpy(lambda X, y: plane(X, y, None)), of_cvxpy(lambda X, y: plane(X / 1.1, y, None))
    assert (right.status, right.cases > 15, wrong.status) == ("pass", True, "fail")


def test_a_miss_by_cvxpy_is_no_failure():
    statuses = set()
    for case in lines("hard_margin.jsonl")[::3]:
        if case["separable"]:
            best = vm.solve(vm.Problem(case["X"], case["y"]))
            statuses.add(check_against_cvxpy(best.problem, best, best, 5e-3).status)
    assert statuses == {"pass", "skipped"}


def test_labels_alone_can_name_a_cause():
    class Opaque:
        def __init__(self, C=1.0):
            self.C = C

        def fit(self, X, y):
            w, b = plane(X, y, self.C, intercept="penalised")
            self.predict = lambda X: np.sign(X @ w + b)

    report = check(Opaque)
    assert (report.causes, "do not show the scale" in report.summary) == (["penalised-intercept"], True)
