"""One wrong answer at a time. The zoo tests causes across many cases."""

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.svm import SVC, LinearSVC, NuSVC

import verify_margin as vm
from tests.samples import DATA, clouds
from verify_margin.formats.data import read_data
from verify_margin.scalings import SCALINGS

X, y = clouds(60)
ASKED = vm.Problem(X, y, C=0.5)
CURVED = ASKED.replace(kernel=vm.kernels.RBF(0.3))


@pytest.mark.parametrize(
    ("asked", "solved", "cause", "words"),
    [
        (ASKED, ASKED.replace(C=0.04), "wrong-c", "C = 0.04"),
        (ASKED, ASKED.replace(loss="squared_hinge"), "wrong-loss", "squared hinge"),
        (ASKED, ASKED.replace(intercept="penalised"), "penalised-intercept", "½b²"),
        (ASKED, ASKED.replace(intercept="none"), "no-intercept", "without an intercept"),
        (ASKED, ASKED.replace(y=-y), "flipped-sign", "swapped"),
        (ASKED.replace(sample_weight=2 + 1.5 * y), ASKED, "weights-ignored", "weight 1"),
        (ASKED, ASKED.replace(X=(X - X.mean(0)) / X.std(0)), "wrong-data", "standardised"),
        (CURVED, CURVED.replace(kernel=vm.kernels.RBF(0.77)), "wrong-kernel", "gamma = 0.77"),
    ],
)
def test_the_optimum_of_another_problem(asked, solved, cause, words):
    best = vm.solve(solved)
    for alpha in [best.alpha, None] if asked.is_linear else [best.alpha]:
        report = vm.check_solution(asked, vm.Solution(best.w, best.b, alpha))
        assert (report.status, report.causes) == ("fail", [cause])
        assert words in report.explanations[0].summary


def test_two_causes_at_once():
    best = vm.solve(ASKED.replace(loss="squared_hinge", intercept="penalised"))
    assert vm.check_solution(ASKED, vm.Solution(best.w, best.b)).causes == [
        "wrong-loss",
        "penalised-intercept",
    ]


def test_a_wrong_b_alone():
    best = vm.solve(ASKED)
    report = vm.check_solution(ASKED, vm.Solution(best.w, best.b + 0.3, best.alpha))
    assert report.causes == ["wrong-intercept"]
    assert f"{best.b:.6g}" in report.explanations[0].summary


def test_stopping_early_gives_the_accuracy_reached():
    report = vm.check_solution(ASKED, vm.smo(ASKED, max_iter=8))
    assert report.causes == ["not-converged"]
    assert f"{report.residual:.2g}" in report.explanations[0].summary


@pytest.mark.parametrize("seed", range(5))
def test_no_cause_is_named_for_noise(seed):
    report = vm.check_solution(ASKED, vm.Solution(np.random.default_rng(seed).normal(size=3), 0.1))
    assert (report.status, report.causes) == ("fail", [])


def test_weights_that_only_select_rows():
    weight = np.resize([0, 0.2, 5, 1], 60)
    best = vm.solve(ASKED.replace(sample_weight=np.sign(weight)))
    assert vm.check_solution(ASKED.replace(sample_weight=weight), best).causes == ["weights-ignored"]


def test_a_constant_answer_is_not_taken_for_a_flipped_one():
    problem = vm.Problem([[0], [0], [0]], [1, -1, -1], C=1, sample_weight=[5, 1, 1])
    assert vm.check_solution(problem, vm.Solution([0], -1)).causes == ["wrong-intercept"]


def test_float32_is_not_blamed_for_a_fault_that_it_cannot_cause():
    problem = vm.Problem(np.column_stack([X * 100, np.zeros(60)]), y, C=0.5)
    best = vm.solve(problem)
    report = vm.check_solution(problem, vm.Solution(best.w + np.eye(4)[3], best.b, best.alpha))
    assert (report.status, report.causes) == ("fail", [])


def test_a_class_weight_that_was_not_claimed():
    report = vm.check_solution(ASKED, vm.solve(ASKED.replace(sample_weight=2 + y)))
    assert report.causes == ["wrong-c"]
    assert "0.5 in the negative class and 1.5 in the positive" in report.explanations[0].summary


def test_liblinear_stops_early_on_unscaled_data():
    X, y = load_wine(return_X_y=True)
    assert vm.check_model(LinearSVC().fit(X, y), X, y).causes == ["not-converged"]


def test_a_wrong_alpha_alone_is_not_put_down_to_other_data():
    problem = vm.Problem(np.ones((12, 2)), np.resize([1, -1], 12), C=1)
    report = vm.check_solution(problem, vm.Solution([0, 0], 0, np.zeros(12)))
    assert (report.status, report.causes) == ("fail", [])


def test_a_row_relabelled_after_training():
    model, changed = SVC(tol=1e-8).fit(X, y), y.copy()
    changed[np.setdiff1d(range(len(y)), model.support_)[0]] *= -1
    assert vm.check_model(model, X, changed).causes == ["wrong-data"]


@pytest.mark.filterwarnings("ignore:Solver terminated early")
@pytest.mark.parametrize("steps", [1, 2, 4, 8, 16, 32])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_stopping_early_is_not_taken_for_other_data(kernel, steps):
    X, y = make_classification(300, random_state=0)
    assert "wrong-data" not in vm.check_model(SVC(kernel=kernel, max_iter=steps).fit(X, y), X, y).causes


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_a_moved_b_under_a_penalised_intercept(loss):
    best = vm.solve(problem := ASKED.replace(loss=loss, intercept="penalised"))
    assert vm.check_solution(problem, vm.Solution(best.w, best.b + 0.1)).causes == ["wrong-intercept"]


def test_another_C_on_many_rows_without_alpha():
    X, y = make_classification(12_000, flip_y=0.05, random_state=1)
    best = vm.solve(problem := vm.Problem(X, y, 0.1, intercept="penalised"))
    (cause,) = vm.check_solution(problem.replace(C=0.01), vm.Solution(best.w, best.b)).explanations
    assert cause.id == "wrong-c"
    named = float(cause.summary.split()[-1].rstrip("."))  # one w is optimal over a short range of C
    assert vm.solve(problem.replace(C=named)).w == pytest.approx(best.w, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("standardised", "standardised"),
        ("standardised-n-1", "standardised"),
        ("min-max", "0..1"),
        ("symmetric", "−1..1"),
    ],
)
def test_rescaled_features_with_w_in_either_units(name, words):
    scale = SCALINGS[name].of(X * [1, 3, 9])
    asked = ASKED.replace(X=X * [1, 3, 9])
    best = vm.solve(asked.replace(X=scale(asked.X)))
    b = scale(np.zeros(3)) @ best.w + best.b
    w = scale(np.eye(3)) @ best.w + best.b - b
    for answer in (
        best,
        vm.Solution(best.w, best.b),
        vm.Solution(None, best.b, best.alpha),
        vm.Solution(w, b),
        vm.Solution(w, b, best.alpha),
    ):
        report = vm.check_solution(asked, answer)
        assert (report.causes, words in report.explanations[0].summary) == (
            ["wrong-data"],
            True,
        )


def test_the_optimum_written_down_in_another_way():
    best = vm.solve(ASKED)
    for answer, causes in [
        (vm.Solution(None, best.b, best.alpha * y), ["signed-alpha"]),
        (vm.Solution(best.w, -best.b), ["wrong-intercept", "flipped-sign"]),
        (vm.Solution(best.w.round(1), round(best.b, 1)), ["rounded-output"]),
    ]:
        assert vm.check_solution(ASKED, answer).causes == causes


@pytest.mark.parametrize("seed", range(3))
def test_a_feasible_alpha_is_no_evidence_of_stopping_early(seed):
    alpha = np.random.default_rng(seed).random(60)
    alpha /= np.where(y > 0, alpha[y > 0].sum(), alpha[y < 0].sum()) / 3
    report = vm.check_solution(ASKED, vm.Solution(None, 0.1, alpha))
    assert (report.status, report.causes) == ("fail", [])


def test_a_nu_too_small_for_any_margin():
    X, y = clouds(60, apart=0.3)
    assert vm.check_model(NuSVC(kernel="linear", nu=0.3).fit(X, y), X, y).causes == ["nu-too-small"]


def test_the_advice_is_what_the_library_offers():
    data = read_data(DATA / "models" / "binary.svm")
    (cause,) = vm.check_model(DATA / "models" / "bad_early_stop.model", data.X, data.y, C=4).explanations
    assert (cause.id, "smaller -e" in cause.fix, "iterations" in cause.fix) == ("not-converged", True, False)
