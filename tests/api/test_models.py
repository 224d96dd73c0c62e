import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC

import verify_margin as vm
from tests.samples import DATA, clouds, lines
from verify_margin import progress
from verify_margin.formats.data import read_data

CAUSES = {
    "bad_early_stop": "not-converged",
    "bad_rho": "wrong-intercept",
    "bad_label_order": "flipped-sign",
    "bad_c_claimed_higher": "wrong-c",
    "bad_weights_not_used": "weights-ignored",
    "bad_other_data": "wrong-data",
}


@pytest.mark.parametrize("entry", lines("models/manifest.jsonl"), ids=lambda entry: entry["model"])
def test_model_files(entry):
    data = read_data(DATA / "models" / entry["data"])
    report = vm.check_model(
        DATA / "models" / entry["model"], data.X, data.y, C=entry["C"], class_weight=entry["class_weight"]
    )
    assert report.status == entry["truth"]
    assert next(iter(report.causes), None) == CAUSES.get(entry["model"].removesuffix(".model"))


def test_the_breast_cancer_model_fails_unscaled_and_passes_scaled():
    X, y = load_breast_cancer(return_X_y=True)
    report = vm.check_model(SVC(kernel="linear").fit(X, y), X, y)
    assert (report.status, report.causes, report.residual > 0.1) == ("fail", ["float32-precision"], True)
    assert "Centre and scale" in report.explanations[0].fix
    vm.check_model(make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y), X, y).assert_passed()


def test_ten_classes_have_45_sub_problems():
    X, y = load_digits(return_X_y=True)
    report = vm.check_model(SVC().fit(X, y), X, y)
    assert [one.status for one in report.properties] == ["pass"] * 45


def test_one_bad_sub_problem_fails_the_model_and_is_shown_in_the_users_rows():
    X, y = load_iris(return_X_y=True)
    model = SVC(kernel="linear").fit(X, y)
    model.intercept_[2] += 0.5
    model._intercept_[2] = model.intercept_[2]
    report = vm.check_model(model, X, y)
    assert ([one.status for one in report.properties], report.causes) == (
        ["pass", "pass", "fail"],
        ["wrong-intercept"],
    )
    assert [row.index for row in report.case.rows] == list(range(50, 150))
    assert min(check.worst_row for check in report.checks if check.worst_row is not None) >= 50


def test_a_class_weight_that_the_library_ignores_is_a_failure():
    X, y = clouds(90)
    assert vm.check_model(NuSVC(nu=0.4, tol=1e-6, class_weight={1: 3}).fit(X, y), X, y).causes[:1] == [
        "weights-ignored"
    ]


def test_a_decision_function_that_does_not_follow_from_the_coefficients():
    X, y = clouds()
    model = SVC().fit(X, y)
    model._intercept_ = model._intercept_ + 1
    assert vm.check_model(model, X, y).causes == ["predict-mismatch"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_model_that_reached_its_iteration_limit():
    X, y = clouds()
    assert vm.check_model(LinearSVC(loss="hinge", max_iter=2, random_state=0).fit(X, y), X, y).causes == [
        "not-converged"
    ]


def test_a_kernel_model_on_100_000_rows_is_checked_in_blocks():
    X, y = clouds(100_000, 4, apart=3)
    model, steps = SVC().fit(X, y), []
    tracemalloc.start()
    with progress.sent_to(lambda *step: steps.append(step[0])):
        report = vm.check_model(model, X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    report.assert_passed()
    assert peak < min(1e8, 8 * len(X) * np.sum(model.n_support_) / 4)
    assert "Evaluating the kernel" in steps


@pytest.mark.parametrize(("gamma", "words"), [(2.0, "2·gamma"), (1.37, "gamma = 1.37")])
def test_another_gamma_is_found_where_many_rows_are_free(gamma, words):
    X, y = clouds(200, 4)
    model = SVC(gamma=gamma, C=3).fit(X, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = abs(model.dual_coef_[0])
    assert ((alpha > 0.3) & (alpha < 2.7)).sum() > 16
    problem = vm.Problem(X, y, 3, vm.kernels.RBF(1.0))
    report = vm.check_solution(problem, vm.Solution(b=model.intercept_, alpha=alpha))
    assert (report.causes, words in report.explanations[0].summary) == (["wrong-kernel"], True)
