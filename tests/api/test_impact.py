import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVR, OneClassSVM

import verify_margin as vm
from tests.models.kkt import blobs
from tests.samples import DATA, lines
from verify_margin.formats.data import read_data

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def halves(n_classes=2, n_rows=90):
    X, y = blobs(n_classes, n_rows + 300)
    y = np.array(["d", "b", "c", "a"])[y]
    return X[:n_rows] + 2, y[:n_rows], X[n_rows:] + 2, y[n_rows:]


def trained(model, X, y, **settings):
    model = clone(model)
    names = {name: settings[key] for name in model.get_params() if (key := name.split("__")[-1]) in settings}
    return model.set_params(**names).fit(X, y)


def stopped_and_finished(model, X, y, steps=3):
    return trained(model, X, y, max_iter=steps), trained(model, X, y, max_iter=10**6, tol=1e-10)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        SVC(kernel="linear", break_ties=True),
        make_pipeline(StandardScaler(), SVC(kernel="poly", coef0=1)),
        LinearSVC(dual=True, random_state=0),
        OneVsRestClassifier(make_pipeline(StandardScaler(), SVC())),
        OneVsOneClassifier(make_pipeline(StandardScaler(), SVC())),
    ],
    ids=["svc", "ties", "pipeline", "linear", "rest", "pairs"],
)
def test_a_classifier_against_the_same_one_trained_to_the_end(model, n_classes):
    X, y, new, truth = halves(n_classes)
    stopped, finished = stopped_and_finished(model, X, y)
    report = vm.check_model(stopped, X, y, test=(new, truth))
    assert report.optimum.predict(new).tolist() == finished.predict(new).tolist()
    if n_classes > 2 or not isinstance(model, OneVsOneClassifier):  # which gives votes for two classes too
        values = report.optimum.decision_function(new)
        np.testing.assert_allclose(values, finished.decision_function(new), atol=1e-4)
    impact = report.impact
    assert (impact.data, impact.rows, impact.metric) == ("test", 300, "accuracy")
    assert impact.changed == (stopped.predict(new) != finished.predict(new)).sum() > 0
    assert (impact.score, impact.optimum_score) == (stopped.score(new, truth), finished.score(new, truth))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_crammer_singer(n_classes):
    X, y, new, _ = halves(n_classes)
    model = LinearSVC(multi_class="crammer_singer", random_state=0)
    rough, finished = trained(model, X, y, tol=3), trained(model, X, y, tol=1e-9)
    report = vm.check_model(rough, X, y, test=new)
    np.testing.assert_allclose(
        report.optimum.decision_function(new), finished.decision_function(new), atol=1e-4
    )
    assert report.impact.changed == (rough.predict(new) != finished.predict(new)).sum() > 0
    assert report.impact.score is None


@pytest.mark.parametrize("model", [SVR(), NuSVR(), LinearSVR(random_state=0)])
def test_regression(model):
    X, _, new, _ = halves()
    y, truth = (np.sin(rows[:, 0]) + rows[:, 1] for rows in (X, new))
    stopped, finished = stopped_and_finished(model, X, y)
    impact = vm.check_model(stopped, X, y, test=(new, truth)).impact
    changes = abs(stopped.predict(new) - finished.predict(new))
    assert (impact.metric, impact.changed > 250) == ("R²", True)
    expected = changes.max(), stopped.score(new, truth), finished.score(new, truth)
    assert (impact.largest_change, impact.score, impact.optimum_score) == pytest.approx(expected, abs=1e-4)
    assert vm.check_model(finished, X, y).impact.changed == 0


def test_one_class():
    X, _, new, _ = halves()
    stopped, finished = stopped_and_finished(OneClassSVM(nu=0.3), X, None)
    report = vm.check_model(stopped, X, test=new)
    assert report.optimum.predict(new).tolist() == finished.predict(new).tolist()
    assert report.impact.changed == (stopped.predict(new) != finished.predict(new)).sum() > 0
    assert (report.impact.metric, report.impact.score) == ("share inside", np.mean(stopped.predict(new) == 1))
    assert vm.check_model(OneClassSVM(nu=0.3).fit(X), X).impact.changed == 0  # some rows lie on the boundary


def test_one_class_with_a_tiny_nu_never_left_its_start():
    X = np.random.default_rng(0).random((300, 4))
    assert vm.check_model(OneClassSVM(nu=1e-6, gamma=0.25).fit(X), X).status == "fail"


def test_a_large_kernel_model_is_solved_only_if_it_fails_or_is_asked():
    X, y, new, truth = halves(n_rows=2400)
    stopped, finished = stopped_and_finished(SVC(), X, y, steps=300)
    report = vm.check_model(finished, X, y)
    assert (report.impact, "only on test data" in report.not_tested[0]) == (None, True)
    assert report.optimum.predict(new).tolist() == finished.predict(new).tolist()
    assert vm.check_model(finished, X, y, test=(new, truth)).impact.changed == 0
    report = vm.check_model(stopped, X, y)
    assert report.impact.changed == (stopped.predict(X) != finished.predict(X)).sum()
    best = vm.solve(vm.Problem(X, y, C=1, kernel="rbf")).objective
    assert report.objective_gap == pytest.approx(report.case.candidate.objective / best - 1, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (SVC(), csr_array),
        (SVC(kernel=rbf_kernel), np.array),
        (SVC(kernel="precomputed"), lambda rows: rbf_kernel(rows, halves(3)[0])),
        (OneVsOneClassifier(SVC(kernel="precomputed")), lambda rows: rbf_kernel(rows, halves(3)[0])),
        (make_pipeline(TfidfVectorizer(), SVC()), lambda rows: [f"a{a:.0f} b{b:.0f}" for a, b, _ in rows]),
    ],
    ids=["sparse", "function", "precomputed", "pairs", "text"],
)
def test_other_forms_of_rows(model, form):
    X, y, new, _ = halves(3)
    finished = trained(model, form(X), y, tol=1e-10)
    optimum = pickle.loads(pickle.dumps(vm.check_model(finished, form(X), y).optimum))
    assert optimum.predict(form(new)).tolist() == finished.predict(form(new)).tolist()


def test_the_optimum_outlasts_another_fit_of_the_model():
    X, y = blobs()
    model = make_pipeline(StandardScaler(), SVC(tol=1e-8)).fit(X, y)
    report, before = vm.check_model(model, X, y), model.predict(X).tolist()
    model.fit(X + 5, y)
    assert report.optimum.predict(X).tolist() == before


def test_columns_go_by_name_and_labels_by_meaning():
    X, y = blobs()
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = make_pipeline(StandardScaler(), SVC()).fit(frame, y)
    impact = vm.check_model(model, frame, y, test=(frame[["c", "a", "b"]].assign(id=1), y.astype(str))).impact
    assert impact.score == model.score(frame, y)
    with pytest.raises(vm.InputError, match="the test data: the data has no feature c"):
        vm.check_model(model, frame, y, test=frame[["a", "b"]])


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ((np.ones((5, 2)), np.ones(5)), "X has 2 columns; pass 3"),
        ((np.ones((5, 3)), np.ones(4)), "X has 5 rows but y"),
        ((np.ones((2, 3)), ["yes", "no"]), "its labels are yes, no; use those of training, 0, 1"),
        ((np.ones((2, 3)), [0, 1], [1, 1], 3), "pass test="),
        ([np.ones((2, 3)), [0, 1]], "pass test="),
        ("test.csv", "pass test="),
        (np.full((2, 3), np.nan), r"X\[0, 0\] is nan"),
    ],
)
def test_bad_test_data(test, words):
    X, y = blobs()
    with pytest.raises(vm.InputError, match=f"the test data: {words}"):
        vm.check_model(SVC().fit(X, y), X, y, test=test)


def test_any_of_several_optimal_intercepts_changes_nothing(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({"w": [0.02], "b": 0.9, "C": 0.01}))
    report = vm.check_model(tmp_path / "m.json", [[-1], [1]], [0, 1])
    assert (report.status, report.impact.changed) == ("pass", 0)


def test_a_model_that_predicts_with_other_numbers_is_asked_itself():
    X, y = blobs()
    model = SVC(tol=1e-8).fit(X, y)
    right = model.predict(X)
    model._intercept_ = model._intercept_ + 1
    assert vm.check_model(model, X, y).impact.changed == (model.predict(X) != right).sum() > 0


def test_without_an_optimum_there_is_no_impact():
    X, y = blobs()
    for report in (
        vm.check_model(SVC(kernel="sigmoid").fit(X, y), X, y),
        vm.check_model(SVC().fit(X, y), -X, y),
    ):
        assert (report.impact, report.optimum) == (None, None)


@pytest.mark.parametrize("entry", lines("models/manifest.jsonl"), ids=lambda entry: entry["model"])
def test_model_files(entry):
    data = read_data(DATA / "models" / entry["data"])
    settings = {"C": entry["C"], "class_weight": entry["class_weight"]}
    report = vm.check_model(DATA / "models" / entry["model"], data.X, data.y, **settings)
    if report.passed:
        assert report.impact.changed == 0
        assert np.mean(report.optimum.predict(data.X) == data.y) == report.impact.score > 0.6


def test_every_format_leads_with_it(tmp_path):
    X, y, _, _ = halves()
    report = vm.check_model(SVC(max_iter=3).fit(X, y), X, y)
    sentence = f"on {report.impact.changed} of 90 training rows"
    for suffix in ("txt", "md", "html", "xml", "json"):
        report.save(path := tmp_path / f"report.{suffix}")
        text = path.read_text("utf-8")
        assert suffix == "json" or 0 < text.index(sentence) < text.index("Cause:")
    assert vm.Report.load(path).impact == pickle.loads(pickle.dumps(report)).impact == report.impact
    junit = ElementTree.parse(tmp_path / "report.xml")
    assert junit.find(".//property[@name='impact.changed']").get("value") == str(report.impact.changed)
