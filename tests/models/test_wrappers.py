import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.sparse import csr_array
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

from verify_margin.errors import InputError

from .kkt import blobs, claims, passing, weights, worst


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


def test_a_randomised_pca_is_replayed_or_refused():
    X, y = blobs(n_features=40)
    seeded = make_pipeline(PCA(5, svd_solver="randomized", iterated_power=1, random_state=0), SVC()).fit(X, y)
    passing(seeded, X, y)
    with pytest.raises(InputError, match="PCA gave the SVM other rows"):
        claims(seeded.set_params(pca__random_state=None), X, y)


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
