import pytest

import verify_margin as vm
from tests.samples import problem_of

THREE = problem_of([[3, 3], [4, 3]], [[1, 1]])
FIVE = problem_of([[1, 2], [2, 3], [3, 3]], [[2, 1], [3, 2]])


def test_a_perceptron_is_told_both_margins():
    (cause,) = vm.check_solution(THREE, vm.perceptron(THREE)).explanations
    assert cause.id == "other-separator"
    assert "is 0.7071, and the SVM's is 1.414." in cause.summary


@pytest.mark.parametrize("changes", [{}, {"C": 10}, {"C": 1}, {"kernel": vm.kernels.RBF(0.5)}])
def test_under_a_soft_margin_or_a_kernel(changes):
    problem = FIVE.replace(**changes)
    assert vm.check_solution(problem, vm.perceptron(problem.replace(C=None))).causes == ["other-separator"]


@pytest.mark.parametrize(
    ("solution", "causes"),
    [
        (vm.Solution([1, 1], -4), ["other-scale"]),
        (vm.Solution([0.5, 0.5], -2.25), ["wrong-intercept"]),
        (vm.Solution([1, -1], 0.5), []),
    ],
)
def test_what_is_no_other_separator(solution, causes):
    assert vm.check_solution(THREE, solution).causes == causes


def test_a_perceptron_handed_in_as_an_svm():
    def fit(X, y):
        w, b = 0 * X[0], 0.0
        for _ in range(300):
            if not (wrong := y * (X @ w + b) <= 0).any():
                break
            w, b = w + y[wrong.argmax()] * X[wrong.argmax()], b + y[wrong.argmax()]
        return w, b

    report = vm.check_solver(fit, kind="svm", examples=10, failures=None)
    assert (report.status, report.causes) == ("fail", ["other-separator"]), str(report)
