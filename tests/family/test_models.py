import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_array
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVR, OneClassSVM

import verify_margin as vm
from tests.family.samples import LABELS, TARGETS, X
from tests.samples import DATA
from verify_margin.cli import main

TIGHT = {"tol": 1e-8, "max_iter": 1_000_000, "random_state": 0}
ESTIMATORS = [
    (SVR(C=3, epsilon=0.3), TARGETS),
    (SVR(kernel="linear"), TARGETS),
    (SVR(epsilon=50), TARGETS),
    (NuSVR(nu=0.3, kernel="poly", degree=2), TARGETS),
    (LinearSVR(epsilon=0.2, **TIGHT), TARGETS),
    (LinearSVR(loss="squared_epsilon_insensitive", fit_intercept=False, **TIGHT), TARGETS),
    (OneClassSVM(nu=0.2), None),
    (OneClassSVM(kernel="linear"), None),
    (LinearSVC(multi_class="crammer_singer", **TIGHT), LABELS),
    (LinearSVC(multi_class="crammer_singer", **TIGHT), LABELS == "bee"),
]


def command(*words):
    result = CliRunner().invoke(main, [*map(str, words), "--json"])
    return result.exit_code, json.loads(result.stdout) if result.exit_code < 2 else result.output


@pytest.mark.parametrize(("model", "y"), ESTIMATORS, ids=lambda value: type(value).__name__)
def test_a_fitted_estimator_passes_until_its_intercept_moves(model, y):
    assert vm.check_model(model.fit(X, y), X, y).passed
    assert vm.check_model(model, csr_array(X[::-1]), None if y is None else y[::-1]).passed
    model.intercept_ = model._intercept_ = model.intercept_ + 100
    assert vm.check_model(model, X, y).status == "fail"


@pytest.mark.parametrize(("model", "y"), [(SVR(), TARGETS), (NuSVR(), TARGETS), (OneClassSVM(), None)])
def test_equal_rows_with_their_own_targets_and_weights(model, y):
    rows, weight, order = np.tile(X[:8], (5, 1)), np.resize([1, 0.5, 0, 2, 1, 3, 1], 40), np.arange(40)[::-1]
    assert vm.check_model(model.fit(rows, y, weight), rows, y, sample_weight=weight).passed
    assert vm.check_model(
        model, rows[order], None if y is None else y[order], sample_weight=weight[order]
    ).passed


def test_pipelines():
    assert vm.check_model(make_pipeline(StandardScaler(), SVR()).fit(X, TARGETS), X, TARGETS).passed
    assert vm.check_model(make_pipeline(StandardScaler(), OneClassSVM()).fit(X), X).passed


def test_one_class_with_a_tiny_nu():
    rows = np.random.default_rng(0).random((300, 4))
    report = vm.check_model(OneClassSVM(nu=1e-6, gamma=0.25).fit(rows), rows)  # it takes no step
    assert (report.status, report.causes) == ("fail", ["not-converged"])
    assert vm.check_model(OneClassSVM(nu=1e-6, gamma=0.25, tol=1e-9).fit(rows), rows).passed


def test_a_claim_that_differs_from_training_is_named():
    model = SVR(epsilon=0.8).fit(X, TARGETS)
    assert vm.check_model(model, X, TARGETS, epsilon=0.1).causes == ["wrong-epsilon"]
    assert vm.check_model(model, X + 1, TARGETS).causes == ["wrong-data"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: vm.check_model(SVR().fit(X, TARGETS), X), "only a one-class model has no y"),
        (lambda: vm.check_model(SVC().fit(X, LABELS), X), "only a one-class model has no y"),
        (lambda: vm.check_model(SVC().fit(X, LABELS), X, LABELS, epsilon=1), "--epsilon does not apply"),
        (lambda: vm.check_model(NuSVR().fit(X, TARGETS), X, TARGETS, epsilon=1), "--epsilon does not apply"),
        (lambda: vm.check_model(OneClassSVM().fit(X), X, C=1), "-C does not apply"),
        (lambda: vm.check_model(SVR(), X, TARGETS), "not fitted"),
        (lambda: vm.check_model(OneVsRestClassifier(SVR()).fit(X, LABELS), X, LABELS), "not covered"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(vm.InputError, match=words):
        call()


@pytest.mark.parametrize(
    ("model", "data", "options", "code"),
    [
        ("libsvm_epsilon_svr", "regress", "-C 1 --epsilon 0.1", 0),
        ("libsvm_epsilon_svr", "regress", "-C 1 --epsilon 0.3", 1),
        ("libsvm_epsilon_svr", "regress", "-C 1", 2),
        ("libsvm_epsilon_svr_loose", "regress", "-C 1 --epsilon 0.1", 1),
        ("libsvm_one_class", "binary", "--nu 0.2", 0),
        ("libsvm_one_class", "binary", "--label none --drop y", 0),
        ("libsvm_one_class", "binary", "--nu 0.3", 1),
        ("libsvm_one_class", "three", "--nu 0.2", 1),
        ("liblinear_svr_l2loss", "regress", "-C 1 --epsilon 0.1", 0),
        ("liblinear_svr_l2loss", "regress", "-C 0.1 --epsilon 0.1", 1),
        ("liblinear_crammer_singer", "three", "-C 1", 0),
        ("liblinear_crammer_singer", "three", "-C 0.1", 1),
    ],
)
def test_model_files(model, data, options, code):
    folder = DATA / "family"
    assert (
        command("check-model", folder / f"{model}.model", folder / f"{data}.csv", *options.split())[0] == code
    )


def test_files_that_the_libraries_write(tmp_path):
    svm, linear = (pytest.importorskip(name) for name in ("libsvm.svmutil", "liblinear.liblinearutil"))
    path, signs = str(tmp_path / "model"), np.where(LABELS == "bee", 7, 2)
    svm.svm_save_model(path, svm.svm_train(TARGETS, X, "-s 4 -n 0.3 -c 2 -q"))
    assert vm.check_model(path, X, TARGETS, C=2, nu=0.3).passed
    for flags, y, options in [
        ("-s 13 -p 0.2 -B 2", TARGETS, {"C": 1, "epsilon": 0.2}),
        ("-s 12 -p 0 -c 0.1", TARGETS, {"C": 0.1, "epsilon": 0}),
        ("-s 21 -n 0.33", signs, {"nu": 0.33}),
        ("-s 4 -w7 3", signs, {"C": 1, "class_weight": {7: 3}}),
    ]:
        linear.save_model(path, linear.train(y, X, f"{flags} -e 1e-8 -q"))
        assert vm.check_model(path, X, y, **options).passed, flags


@pytest.mark.parametrize(
    ("data", "options", "problem"),
    [
        ("regress", "--epsilon 0.2 --kernel rbf", "regression, C = 1, epsilon = 0.2, rbf"),
        ("regress", "--kind regression --nu 0.5 -C 2", "regression, C = 2, nu = 0.5"),
        ("binary", "--kind one-class --label none --nu 1", "one class, nu = 1"),
        ("three", "--loss weston_watkins --intercept penalised", "Weston–Watkins, 3 classes"),
    ],
)
def test_solving_a_data_file(data, options, problem, tmp_path):
    proof, page = tmp_path / "proof.json", tmp_path / "report.html"
    words = [DATA / "family" / f"{data}.csv", *options.split(), "--certificate", proof, "--report", page]
    code, report = command("solve", *words)
    assert (code, report["understood"]["problem"][: len(problem)]) == (0, problem)
    assert "<svg" in page.read_text("utf-8")
    assert command("check-certificate", proof)[0] == 0


def test_an_option_of_another_kind_is_refused():
    code, text = command("solve", DATA / "family" / "binary.csv", "--nu", "0.5")
    assert code == 2
    assert "--nu does not apply to a classification problem" in text


def test_a_target_with_two_readings_needs_the_decimal_mark(tmp_path):
    path = tmp_path / "prices.tsv"
    path.write_text("size\ttarget\n1\t1,250\n2\t2,250\n3\t3,250\n", encoding="utf-8")
    words = ("solve", path, "--kind", "regression", "--epsilon", "0", "-C", "1e6")
    code, text = command(*words)
    assert code == 2
    assert "'1,250' has two readings" in text
    assert command(*words, "--decimal", ",")[1]["w"] == pytest.approx([1])
    assert command(*words, "--decimal", ".")[1]["w"] == pytest.approx([1000])
