import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.sparse import csr_array
from sklearn.datasets import load_diabetes, load_digits

import verify_margin as vm
from tests import family_campaign
from tests.family.samples import LABELS, PROBLEMS, TARGETS, X
from verify_margin.checks import examine
from verify_margin.formats.certificate import write_certificate
from verify_margin.solvers import _descent

each_problem = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)


def test_worked_examples_are_exact():
    # The flattest line within ½ of (0, 0) and (2, 4) has the slope 3/2.
    line = vm.solve(vm.RegressionProblem([[0], [2]], [0, 4], C=10, epsilon=0.5))
    assert (list(line.w), line.b, list(line.alpha), line.objective) == ([1.5], 0.5, [-0.75, 0.75], 1.125)
    # Σα = 1 goes to the row nearest the origin.
    near = vm.solve(vm.OneClassProblem([[2], [3], [4], [5]], nu=0.25))
    assert (list(near.w), near.b_interval, near.objective) == ([2], (-6, -4), -2)
    # Each row's own class leads by 1, and the classes sum to 0.
    three = vm.solve(vm.MulticlassProblem(np.eye(3), [0, 1, 2], C=10))
    assert three.w == pytest.approx(np.eye(3) - 1 / 3)
    assert (three.objective, three.proof) == (1, "exact")


def test_the_campaign_finds_no_false_alarm_and_misses_no_fault():
    tally = family_campaign.run(8, start=3)
    assert tally["passed: the primal"] >= 16
    assert tally["rejected: a forged certificate"] >= 32


@settings(max_examples=20)
@given(vm.strategies.family_problems().filter(lambda problem: len(problem.dual.groups)))
def test_smo_agrees_with_the_reference_through_working_sets_too(problem):
    with patch.multiple(_descent, WHOLE=24, BLOCK=18):
        solution = vm.smo(problem, tol=1e-5)
    assert solution.converged
    optimum = vm.solve(problem).objective
    assert family_campaign.objective(problem, solution) == pytest.approx(optimum, rel=1e-2, abs=1e-2)
    assert examine(problem, solution).status == "pass"


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_every_row_inside_the_tube_is_an_ordinary_case(kernel):
    problem = vm.RegressionProblem(X, TARGETS, epsilon=20, kernel=kernel)
    best = vm.solve(problem)
    assert (best.objective, best.proof, best.alpha.any()) == (0, "exact", False)
    assert best.b_interval == (TARGETS.max() - 20, TARGETS.min() + 20)
    assert vm.check_solution(problem, vm.reference.primal(problem)).passed
    assert vm.check_solution(problem, vm.Solution(b=TARGETS.min() + 21, alpha=np.zeros(40))).status == "fail"


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_a_residual_does_not_depend_on_the_scale_of_the_targets(scale, offset):
    def residual(scale, offset):
        problem = vm.RegressionProblem(X, TARGETS * scale + offset, C=scale, epsilon=0.5 * scale)
        best = vm.solve(problem)
        assert examine(problem, vm.smo(problem)).status == "pass"
        return examine(problem, vm.Solution(best.w, best.b + 0.1 * scale, best.alpha)).residual

    assert residual(scale, offset) == pytest.approx(residual(1, 0), rel=1e-4)
    assert residual(scale, offset) > 0.02


def test_one_wild_target_does_not_widen_the_tolerance():
    problem = vm.RegressionProblem(X, np.append(TARGETS[1:], 1e9))
    best = vm.solve(problem)
    assert examine(problem, vm.Solution(best.w, best.b + 0.5)).status == "fail"


@each_problem
def test_a_certificate_checks_until_its_problem_is_changed(problem, tmp_path):
    path = tmp_path / "proof.json"
    write_certificate(vm.solve(problem).certificate, path)
    assert vm.check_certificate(path).passed
    content = json.loads(path.read_text())
    assert (content["version"], content["problem"]["kind"]) == (2, problem.kind)
    content["problem"]["C" if "C" in content["problem"] else "nu"] *= 1.5
    path.write_text(json.dumps(content))
    assert vm.check_certificate(path).status == "fail"
    content["witness"]["columns"] = [3] * len(content["witness"]["rows"])
    path.write_text(json.dumps(content))
    with pytest.raises(vm.InputError, match="damaged"):
        vm.check_certificate(path)


@each_problem
def test_sparse_rows_and_a_precomputed_kernel_have_the_same_optimum(problem):
    best, gram = vm.solve(problem), problem.gram()
    for other, rows in [
        (problem.replace(X=csr_array(X)), csr_array(X[:5])),
        (problem.replace(X=gram, kernel="precomputed"), gram[:5]),
    ]:
        assert vm.solve(other).decision_function(rows) == pytest.approx(
            best.decision_function(X[:5]), abs=1e-5
        )


def test_the_two_forms_of_regression_share_an_optimum():
    problem = PROBLEMS["epsilon"].replace(nu=0.33)
    best = vm.solve(problem)
    assert examine(problem.replace(epsilon=problem.tube(best.predict(X))), best).status == "pass"


def test_the_optimum_predicts_in_the_terms_of_its_problem():
    assert list(vm.solve(vm.Problem([[0], [2]], ["no", "yes"])).predict([[3], [-1]])) == ["yes", "no"]
    assert (vm.solve(PROBLEMS["Crammer-Singer"]).predict(X) == LABELS).mean() > 0.6
    assert list(vm.solve(PROBLEMS["one class"]).predict([[1, 1], [9, 9]])) == [1, -1]
    best = vm.solve(PROBLEMS["epsilon"])
    assert best.predict([[1, 0]]) == pytest.approx(best.w[0] + best.b)
    with pytest.raises(vm.InputError, match="pass 2, as in training"):
        best.predict([[1, 2, 3]])


@pytest.mark.parametrize(
    ("name", "change", "cause", "words"),
    [
        ("epsilon", {"epsilon": 1.3}, "wrong-epsilon", "epsilon = 1.3"),
        ("epsilon", {"epsilon": 0}, "wrong-epsilon", "epsilon = 0"),
        ("epsilon", {"C": 0.07}, "wrong-c", "C = 0.07"),
        ("epsilon", {"loss": "squared_epsilon_insensitive"}, "wrong-loss", "squared"),
        ("squared", {"C": 0.37}, "wrong-c", "C = 0.37"),
        ("squared", {"intercept": "none"}, "no-intercept", "without"),
        ("nu", {"nu": 0.6}, "wrong-nu", "nu = 0.6"),
        ("one class", {"nu": 0.12}, "wrong-nu", "nu = 0.12"),
        ("Crammer-Singer", {"loss": "weston_watkins"}, "wrong-loss", "Weston–Watkins"),
        ("Weston-Watkins", {"loss": "crammer_singer"}, "wrong-loss", "Crammer–Singer"),
        ("Weston-Watkins", {"C": 0.03}, "wrong-c", "C = 0.03"),
    ],
)
def test_the_rival_objective_is_named(name, change, cause, words):
    other = vm.solve(PROBLEMS[name].replace(**change))
    report = vm.check_solution(PROBLEMS[name], vm.Solution(other.w, other.b, other.alpha))
    assert (report.status, report.causes) == ("fail", [cause])
    assert words in report.explanations[0].summary


def test_slips_of_convention_are_named():
    problem = PROBLEMS["one class"]
    best, total = vm.solve(problem), 0.33 * 40
    assert vm.check_solution(problem, vm.Solution(None, -best.b, best.alpha)).causes == ["wrong-intercept"]
    assert vm.check_solution(problem, vm.Solution(None, best.b / total, best.alpha / total)).causes == [
        "other-scale"
    ]


@each_problem
def test_a_report_has_a_picture_and_survives_json(problem, tmp_path):
    best = vm.solve(problem)
    report = vm.check_solution(problem, vm.Solution(best.w, best.b + 0.5, best.alpha))
    assert (report.status, report.case.kind) == ("fail", problem.kind)
    assert report.case.picture.candidate.zero
    assert max(report.case.worst_rows, default=0) < problem.n_rows
    for suffix in ("json", "html", "svg", "txt"):
        report.save(tmp_path / f"report.{suffix}")
    assert str(vm.Report.load(tmp_path / "report.json")) == str(report)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: vm.RegressionProblem(X, LABELS), "numeric target"),
        (lambda: vm.RegressionProblem(X, TARGETS * np.nan), "NaN"),
        (lambda: vm.RegressionProblem(X, TARGETS, epsilon=-1), "0 or more"),
        (lambda: vm.RegressionProblem(X, TARGETS, epsilon=1, nu=0.5), "only one"),
        (lambda: PROBLEMS["nu"].replace(loss="squared_epsilon_insensitive"), "not covered"),
        (lambda: vm.OneClassProblem(X, nu=1.5), "at most 1"),
        (lambda: vm.OneClassProblem(X, sample_weight=np.zeros(40)), "weight zero"),
        (lambda: vm.MulticlassProblem(X, LABELS, intercept="free"), "not covered"),
        (lambda: vm.MulticlassProblem(X, LABELS, loss="logistic"), "logistic.*crammer_singer"),
        (lambda: vm.smo(PROBLEMS["squared"]), "free intercept"),
        (lambda: vm.perceptron(PROBLEMS["epsilon"]), "binary Problem"),
        (
            lambda: vm.check_solution(PROBLEMS["Crammer-Singer"], vm.Solution(np.ones((2, 3)))),
            "classes × features",
        ),
        (lambda: vm.check_solution(PROBLEMS["epsilon"], vm.Solution([1, 1], [1, 2])), "one number"),
    ],
)
def test_bad_input_gets_one_line(call, words):
    with pytest.raises(vm.InputError, match=words):
        call()


def test_diabetes_and_digits_end_with_a_tight_bound():
    diabetes = vm.RegressionProblem(*load_diabetes(return_X_y=True), C=100, epsilon=5, kernel="rbf")
    for problem in (diabetes, vm.MulticlassProblem(*load_digits(return_X_y=True))):
        best = vm.solve(problem)
        assert best.width <= 1e-7
        best.certificate.verify()


@pytest.mark.parametrize(
    "problem",
    [
        vm.RegressionProblem(X, TARGETS, C=1e12, kernel=vm.kernels.RBF(5)),
        vm.OneClassProblem(X, 1e-12, "rbf"),
        vm.OneClassProblem(X, 1, "rbf"),
    ],
    ids=["huge C", "tiny nu", "nu = 1"],
)
def test_extreme_settings_end_with_a_tight_bound(problem):
    best = vm.solve(problem)
    assert best.width <= 1e-7
    assert examine(problem, best).status == "pass"
    assert examine(problem, vm.Solution(None, best.b + problem.dual.unit / 10, best.alpha)).status == "fail"
