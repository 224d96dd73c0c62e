"""Answers that a less careful judge passes, or cannot decide."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

import verify_margin as vm
from tests.samples import answer_of, clouds


@pytest.mark.parametrize("scale", [1, 1e3, 1e6])
def test_rows_at_their_bound_do_not_hide_an_imbalance(scale):
    problem = vm.Problem(np.array([[0], [0], [2000], [-6000], [4000]]) * scale, [1, -1, 1, -1, 1], C=1)
    wrong = vm.solve(problem.replace(intercept="none"))
    for alpha in (wrong.alpha, None):
        assert vm.check_solution(problem, vm.Solution(wrong.w, 0, alpha)).status == "fail"


@pytest.mark.parametrize("scale", [1e-8, 1e-20])
def test_the_opposite_answer_fails_on_tiny_features(scale):
    X, y = clouds(200, apart=3)
    problem = vm.Problem(X * scale, np.resize([1, -1], 200), C=1, loss="squared_hinge", intercept="penalised")
    assert vm.check_solution(problem, vm.solve(problem)).passed
    assert vm.check_solution(problem, vm.solve(problem.replace(y=-problem.y))).status == "fail"
    assert not vm.check_model(LinearSVC().fit(X * scale, -y), X * scale, y).passed


@pytest.mark.parametrize("make", [SVC, LinearSVC, lambda: OneVsRestClassifier(SVC())])
@pytest.mark.parametrize("rows", [slice(None), slice(50, None)], ids=["three classes", "two"])
def test_a_models_own_predict_is_checked(make, rows):
    X, y = (part[rows] for part in load_iris(return_X_y=True))
    model = make().fit(X, y)
    assert vm.check_model(model, X, y, tol=0.05).passed
    right = model.predict
    model.predict = lambda X: np.roll(model.classes_, 1)[np.searchsorted(model.classes_, right(X))]
    assert vm.check_model(model, X, y, tol=0.05).causes == ["predict-mismatch"]


@pytest.mark.parametrize(("lost", "status"), [(0, "fail"), (1, "fail"), (2, "pass")])
def test_a_class_of_weight_zero_breaks_the_labels_after_it(lost, status):
    y = np.arange(60) % 3
    X, weight = np.random.default_rng(0).normal(size=(60, 3)) + 2.5 * np.eye(3)[y], (y != lost) * 1.0
    model = SVC(kernel="linear").fit(X, y, sample_weight=weight)
    assert (model.score(X, y, sample_weight=weight) > 0.9) == (status == "pass")
    assert vm.check_model(model, X, y, sample_weight=weight).status == status


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_decision_values_must_be_those_of_the_parameters(kernel):
    problem = vm.Problem(*clouds(), C=1, kernel=kernel)
    best = vm.solve(problem)
    f = problem.gram() @ (best.alpha * problem.y) + best.b
    assert vm.check_solution(problem, vm.Solution(best.w, best.b, best.alpha, decision=f)).passed
    report = vm.check_solution(problem, vm.Solution(best.w, best.b, best.alpha, decision=-f))
    assert (report.status, report.causes) == ("fail", ["predict-mismatch"])


@pytest.mark.filterwarnings("ignore:Solver terminated early")
def test_rounding_does_not_excuse_many_times_the_proven_objective():
    y = np.where(np.arange(60) % 3, 1, -1)
    X = (np.random.default_rng(11).normal(size=(60, 3)) + 0.7 * y[:, None]) * [7e4, 1, 1]
    assert vm.check_model(SVC(kernel="poly", gamma=1.0, max_iter=10**5).fit(X, y), X, y).status == "fail"


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_the_residual_of_a_w_is_a_fact_about_it(loss, rows):
    problem = vm.Problem(*clouds(rows), C=1, loss=loss, intercept="penalised")
    best = vm.solve(problem)
    for change, (least, most) in ((0, (0, 1e-5)), (3e-4, (1e-4, 2e-3))):
        answer = vm.Solution(best.w * (1 + change), best.b)
        (residual,) = {vm.check_solution(problem, answer, tol=tol).residual for tol in (5e-3, 2e-2, 0.3)}
        assert least <= residual <= most


def test_a_pass_gives_the_true_objective_gap():
    problem = vm.Problem(*clouds(apart=3), C=1e10)
    answer = answer_of(SVC(kernel="linear", C=1e10).fit(problem.X, problem.y), 40)
    objective = (
        answer.w @ answer.w / 2 + 1e10 * (1 - problem.y * (problem.X @ answer.w + answer.b)).clip(0).sum()
    )
    report = vm.check_solution(problem, answer)
    assert (report.status, report.objective_gap) == (
        "pass",
        pytest.approx(objective / vm.solve(problem).objective - 1),
    )
    assert f"{1 + report.objective_gap:,.1f} times the optimum" in report.summary


def test_the_optimum_passes_where_rounding_its_alpha_leaves_nothing_of_their_sum():
    X, y = clouds()
    problem = vm.Problem(X * 1e-10, y, C=2.0**103, loss="squared_hinge", intercept="penalised")
    best = vm.solve(problem)
    assert vm.check_solution(problem, vm.Solution(best.w, best.b)).passed
