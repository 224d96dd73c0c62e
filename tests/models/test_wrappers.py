import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.decomposition import NMF, PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_approximation import RBFSampler
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

from verify_margin import check_model
from verify_margin.errors import InputError

from .kkt import blobs, claims, passing, weights, worst

SHUFFLED = KFold(3, shuffle=True, random_state=0)


class Jittered(TransformerMixin, BaseEstimator):
    """Adds noise in training only."""

    def fit_transform(self, X, y=None):
        self.n_features_in_ = X.shape[1]
        return X + np.random.default_rng(0).normal(0, 0.1, X.shape)

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X


def test_a_search_over_a_nested_pipeline():
    X, y = blobs(3)
    inner = make_pipeline("passthrough", PCA(2), SVC())
    search = GridSearchCV(make_pipeline(StandardScaler(), inner), {"pipeline__svc__C": [0.3, 3]}, cv=2)
    with pytest.raises(InputError, match="GridSearchCV is not fitted"):
        claims(search, X, y)
    first = passing(search.fit(X, y), X[::-1], y[::-1])[0]
    assert (first.problem.C, first.problem.n_features) == (search.best_params_["pipeline__svc__C"], 2)
    assert first.understood["model"] == "SVC in Pipeline in Pipeline in GridSearchCV"


def test_a_step_that_works_in_place_leaves_the_data_alone():
    (X, y), weight = blobs(), weights()
    model = make_pipeline(StandardScaler(copy=False), SVC()).fit(X.copy(), y, svc__sample_weight=weight)
    passing(model, X, y, sample_weight=weight)
    assert X.tolist() == blobs()[0].tolist()


def test_float32_through_pca():
    X, y = blobs(n_features=8)
    X = (X * np.logspace(0, -4, 8)).astype(np.float32)
    passing(make_pipeline(PCA(), SVC()).fit(X, y), X[::-1], y[::-1])


@pytest.mark.parametrize(
    "step",
    [
        PCA(5, svd_solver="randomized", iterated_power=1, random_state=0),
        NMF(5, max_iter=5, tol=1, random_state=0),
        make_column_transformer((make_pipeline(Jittered()), [0, 1, 2])),
    ],
    ids=["pca", "nmf", "own"],
)
def test_a_step_that_trains_on_other_rows_is_found_by_its_behaviour(step):
    X, y = blobs(n_features=40)
    X = abs(X)
    model = make_pipeline(step, SVC()).fit(X, y)
    assert next(iter(claims(model, X, y))).mismatch
    check_model(model, X, y).assert_passed()
    assert check_model(model, X, y, C=3).causes == ["wrong-c"]


def test_whitening_the_empty_directions_of_digits():
    X, digit = load_digits(return_X_y=True)
    X, digit = X[np.isin(digit, [3, 8])], digit[np.isin(digit, [3, 8])]
    check_model(make_pipeline(PCA(whiten=True), SVC()).fit(X, digit), X, digit).assert_passed()


def test_a_step_that_cannot_be_replayed_is_refused():
    X, y = blobs(n_features=40)
    model = make_pipeline(PCA(5, svd_solver="randomized", iterated_power=1), SVC()).fit(X, y)
    with pytest.raises(InputError, match="PCA gave the SVM other rows"):
        check_model(model, X, y)


@pytest.mark.parametrize(
    "step", [PCA(svd_solver="full"), RBFSampler(), FrozenEstimator(PCA().fit(blobs()[0]))]
)
def test_other_steps_do_not_turn_a_failure_into_a_refusal(step):
    X, y = blobs()
    X = X.astype(np.float32)
    assert check_model(make_pipeline(step, SVC()).fit(X, y), X[::-1], y[::-1], C=3).causes == ["wrong-c"]


@pytest.mark.parametrize(
    ("model", "count", "unchecked"),
    [
        (CalibratedClassifierCV(SVC(), ensemble=False), 1, "probabilities"),
        (CalibratedClassifierCV(FrozenEstimator(SVC().fit(*blobs()))), 1, "probabilities"),
        (CalibratedClassifierCV(SVC()), 5, "probabilities"),
        (
            CalibratedClassifierCV(make_pipeline(StandardScaler(), LinearSVC(tol=1e-8)), cv=SHUFFLED),
            3,
            "prob",
        ),
        (make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), cv=2)), 2, "probabilities"),
        (FrozenEstimator(SVC().fit(*blobs())), 1, ""),
        (FixedThresholdClassifier(SVC(), threshold=0.8), 1, "threshold"),
        (TunedThresholdClassifierCV(SVC(), cv=2), 1, "threshold"),
        (TunedThresholdClassifierCV(SVC(), cv=0.3, refit=False, random_state=0), 1, "threshold"),
        (TunedThresholdClassifierCV(SVC().fit(*blobs()), cv="prefit", refit=False), 1, "threshold"),
        (make_pipeline(FrozenEstimator(PCA(2, svd_solver="randomized").fit(blobs()[0])), SVC()), 1, ""),
    ],
)
def test_calibrated_frozen_and_threshold_wrappers(model, count, unchecked):
    X, y = blobs()
    report = check_model(model.fit(X, y), X, y)
    assert (report.status, len(report.properties), report.impact.changed) == ("pass", count, 0)
    assert [unchecked in line for line in report.not_tested] == [True] * bool(unchecked)
    assert check_model(model, X, y, C=0.05).causes == ["wrong-c"]


def test_each_fold_of_a_calibrated_ensemble_is_judged_on_its_own_rows():
    (X, y), weight = blobs(3), 1 + weights()
    model = CalibratedClassifierCV(SVC(), cv=SHUFFLED).fit(X, y, sample_weight=weight)
    optimum = check_model(model, X, y, sample_weight=weight).optimum
    members = [member.estimator for member in model.calibrated_classifiers_]
    assert (optimum.predict(X) == members[0].predict(X)).mean() > 0.8
    members[1].intercept_[2] = members[1]._intercept_[2] = members[1].intercept_[2] + 0.5
    report = check_model(model, X, y, sample_weight=weight)
    assert [one.name for one in report.properties if one.failures] == ["fold 2: 1 against 2"]
    assert len(passing(OneVsRestClassifier(CalibratedClassifierCV(SVC(), cv=2)).fit(X, y), X, y)) == 6


def test_folds_that_cannot_be_made_again():
    X, y = blobs()
    with pytest.raises(InputError, match="CalibratedClassifierCV is not fitted"):
        claims(CalibratedClassifierCV(SVC()), X, y)
    with pytest.raises(InputError, match="cannot be made again"):
        claims(CalibratedClassifierCV(SVC(), cv=KFold(3, shuffle=True)).fit(X, y), X, y)
    model = CalibratedClassifierCV(SVC()).fit(X, y)
    assert "training order" in check_model(model, X[::-1], y[::-1]).explanations[0].summary


def test_text():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(["red", "green", "blue", "cat", "dog"], 3)) for _ in range(45)]
    y = np.array(["a", "b", "c"] * 15)
    passing(make_pipeline(TfidfVectorizer(), SVC()).fit(texts, y), texts[::-1], y[::-1])
    passing(OneVsRestClassifier(make_pipeline(TfidfVectorizer(), SVC())).fit(texts, y), texts, y)


@pytest.mark.parametrize("wrapper", [OneVsOneClassifier, OneVsRestClassifier])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "inner",
    [SVC(class_weight={1: 3}), make_pipeline(StandardScaler(), LinearSVC(tol=1e-8))],
    ids=["svc", "pipe"],
)
def test_multiclass_wrappers(wrapper, n_classes, inner):
    X, y = blobs(n_classes)
    model = wrapper(inner).fit(X, (y + 9).astype(str))  # "9" sorts last, and 9 first
    found = passing(model, X, y + 9)
    if wrapper is OneVsRestClassifier and n_classes == 4:
        assert [claim.name for claim in found] == [f"{label} against the rest" for label in (10, 11, 12, 9)]
    else:
        assert found[-1].name == f"9 against {8 + n_classes}"
        assert found[-1].rows.tolist() == np.flatnonzero(y % (n_classes - 1) == 0).tolist()
    assert worst(model, X, y + 9, class_weight={"9": 7}) > 0.05
    assert next(iter(claims(model, X, y))).mismatch


@pytest.mark.parametrize("wrapper", [OneVsOneClassifier, OneVsRestClassifier])
def test_multiclass_wrappers_of_a_precomputed_kernel(wrapper):
    X, y = blobs(3)
    assert len(passing(wrapper(SVC(kernel="precomputed")).fit(rbf_kernel(X), y), rbf_kernel(X), y)) == 3


@pytest.mark.parametrize("by_name", [False, True])
def test_columns_are_found_by_name(by_name):
    X, y = blobs()
    frame = pd.DataFrame(X, columns=["a", "b", "c"], index=np.arange(60) * 7)
    picker = make_column_transformer((StandardScaler(), ["c", "a"]))
    model = (make_pipeline(picker, SVC()) if by_name else SVC()).fit(frame, y)
    passing(model, frame[["c", "a", "b"]], pd.Series(y))
    passing(model, np.column_stack([y, X[:, ::-1]]), y, feature_names=["id", "C", "b", "a"])
    passing(model, X, y)
    with pytest.raises(InputError, match="no feature b"):
        claims(model, X, y, feature_names=["a", "x", "c"])


def test_a_frame_with_a_text_column():
    X, y = blobs()
    frame = pd.DataFrame({"size": X[:, 0], "colour": np.where(X[:, 1] > 0, "red", "blue")})
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    model = make_pipeline(encoder, SVC()).fit(frame, y)
    passing(model, frame, y)
    with pytest.raises(InputError, match=r"ColumnTransformer\.transform raised ValueError"):
        claims(model, frame.assign(colour="green"), y)


def test_estimators_in_files(tmp_path):
    X, y = blobs()
    model = make_pipeline(StandardScaler(), SVC()).fit(X, y)
    skops.io.dump(model, tmp_path / "a")
    joblib.dump(model, tmp_path / "b")
    skops.io.dump(GridSearchCV(SVC(), {"C": [1, 2]}, cv=2).fit(csr_array(X), y), tmp_path / "search")
    passing(tmp_path / "a", csr_array(X), y)
    passing(tmp_path / "search", X, y)
    passing(str(tmp_path / "b"), X, y, trust_pickle=True)
