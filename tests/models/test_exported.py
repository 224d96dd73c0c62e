"""Other libraries' files: stored ones, whose verdicts are computed or model-labelled, and fresh ones."""

import json
import shutil

import cv2
import numpy as np
import onnx
import pandas as pd
import pytest
from click.testing import CliRunner
from nyoka import skl_to_pmml
from scipy.sparse import csr_array
from skl2onnx import to_onnx
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from sklearn.tree import DecisionTreeClassifier

import verify_margin as vm
from tests.samples import DATA, lines
from verify_margin.cli import main
from verify_margin.errors import InputError

from .kkt import blobs, claims

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # the writers read deprecated attributes
STORED = DATA / "exported"
TIGHT = {"tol": 1e-7, "max_iter": 100_000}


def table(name):
    frame = pd.read_csv(STORED / name)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def sample(n_classes):
    """Without classes, the targets of a regression."""
    X, y = blobs(n_classes or 2, n_rows=45)
    X = pd.DataFrame(X * [1, 2, 0.5] + [0, 1, -1], columns=["a", "b", "c"])
    return X, np.array(["pear", "apple", "fig"])[y] if n_classes else X.a - X.c**2 + y


def as_onnx(model, X):
    with open("model", "wb") as file:
        file.write(to_onnx(model, X[:1].astype(np.float32)).SerializeToString())
    return "model"


def as_pmml(model, X):
    skl_to_pmml(model if hasattr(model, "steps") else make_pipeline(model), ["a", "b", "c"], "y", "model")
    return "model"


@pytest.mark.parametrize("case", lines("exported/manifest.jsonl"), ids=lambda case: case["file"])
def test_stored(case):
    arguments = [str(STORED / case["file"]), str(STORED / case["data"]), *case["options"].split()]
    report = json.loads(CliRunner().invoke(main, ["check-model", *arguments, "--json"]).stdout)
    assert report["status"] == case["truth"]
    assert not {"wrong-data", "flipped-sign", "predict-mismatch"} & set(report["causes"])


@pytest.mark.parametrize("write", [as_onnx, as_pmml])
@pytest.mark.parametrize(
    ("model", "n_classes", "options"),
    [
        (SVC(C=0.7, **TIGHT), 2, {"C": 0.7}),
        (make_pipeline(StandardScaler(), SVC(kernel="poly", degree=2, coef0=1, **TIGHT)), 3, {}),
        (make_pipeline(MinMaxScaler(), SVR(C=2, epsilon=0.2, **TIGHT)), 0, {"C": 2, "epsilon": 0.2}),
        (make_pipeline(MaxAbsScaler(), OneClassSVM(nu=0.3, **TIGHT)), 0, {}),
        (LinearSVC(loss="hinge", random_state=0, **TIGHT), 2, {"C": 1}),
        (LinearSVC(C=0.3, **TIGHT), 3, {"C": 0.3}),
        (LinearSVC(multi_class="crammer_singer", random_state=0, **TIGHT), 3, {"C": 1}),
        (LinearSVR(loss="squared_epsilon_insensitive", epsilon=0.1, **TIGHT), 0, {"C": 1, "epsilon": 0.1}),
    ],
)
def test_fresh_exports(scratch, write, model, n_classes, options):
    X, y = sample(n_classes)
    path = write(model.fit(X.values, y), X.values)
    report = vm.check_model(path, X, y, **options)
    report.assert_passed()
    new = X.values[::-1] * 1.1
    assert report.optimum.predict(new).tolist() == pytest.approx(model.predict(new).tolist(), abs=1e-3)
    other = {"nu": 0.5} if report.case.kind == "one-class" else {"C": 3 * options.get("C", 1)}
    assert vm.check_model(path, X, y, **options | other).status == "fail"


def test_a_file_that_may_be_of_nu(scratch):
    X, y = sample(3)
    path = as_onnx(NuSVC(nu=0.5, **TIGHT).fit(X.values, y), X.values)
    vm.check_model(path, X, y, nu=0.5).assert_passed()
    with pytest.raises(InputError, match="--nu"):
        claims(path, X, y)
    X, y = sample(0)
    vm.check_model(as_onnx(NuSVR(**TIGHT).fit(X.values, y), X.values), X, y, C=1, nu=0.5).assert_passed()


def test_a_loss_that_is_given_is_not_inferred(scratch):
    X, y = sample(2)
    path = as_onnx(LinearSVC(**TIGHT).fit(X.values, y), X.values)
    assert vm.check_model(path, X, y, C=1, loss="hinge").status == "fail"
    with pytest.raises(InputError, match="choose from squared_hinge"):
        claims(path, X, y, C=1, loss="epsilon_insensitive")


@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_float32_spoils_an_optimal_model(scratch, steps):
    X, y = blobs()
    model = make_pipeline(*steps, SVC(gamma=0.5, tol=1e-6)).fit(X + 1e6, y)
    vm.check_model(model, X + 1e6, y).assert_passed()
    assert vm.check_model(as_onnx(model, X), X + 1e6, y, C=1).causes == ["float32-precision"]


@pytest.mark.parametrize("by_name", [True, False])
def test_columns_that_a_graph_picks(scratch, by_name):
    X, y = sample(2)
    given = X if by_name else X.values
    steps = ColumnTransformer([("first", StandardScaler(), [2]), ("second", "passthrough", [0])])
    path = as_onnx(make_pipeline(steps, SVC(**TIGHT)).fit(given, y), given)
    vm.check_model(
        path, X[["c", "b", "a"]].assign(note="text") if by_name else csr_array(X), y
    ).assert_passed()
    with pytest.raises(InputError, match="no feature c" if by_name else "3 features but the data has 2"):
        claims(path, X[["a", "b"]], y)


def test_columns_that_a_writer_numbers_and_leaves_out(scratch):
    X, y = table("binary.csv")
    (scratch / "model").write_text((STORED / "svc_rbf.pmml").read_text().replace('"x3"', '"x4"'))
    vm.check_model("model", np.insert(X.values, 2, 0, axis=1), y).assert_passed()


@pytest.mark.parametrize(
    ("write", "model", "n_classes", "words"),
    [
        (as_onnx, LogisticRegression(), 2, "LogisticRegression"),
        (as_onnx, RidgeClassifier(), 2, "RidgeClassifier"),
        (as_onnx, DecisionTreeClassifier(), 2, "TreeEnsembleClassifier"),
        (as_onnx, OneVsRestClassifier(SVC()), 3, "3 operators SVMClassifier"),
        (as_onnx, make_pipeline(PCA(), SVC()), 2, "MatMul before its SVM"),
        (as_pmml, LogisticRegression(), 2, "LogisticRegression"),
        (as_pmml, DecisionTreeClassifier(), 2, "TreeModel"),
        (as_pmml, make_pipeline(PCA(), SVC()), 2, "the step 'sum'"),
    ],
)
def test_other_models_are_refused_by_name(scratch, write, model, n_classes, words):
    X, y = sample(n_classes)
    with pytest.raises(InputError, match=f"{words}.*not covered"):
        claims(write(model.fit(X.values, y), X.values), X, y, C=1)


def test_onnx_that_reaches_beyond_its_svm(scratch):
    X, y = sample(0)
    model = onnx.load(as_onnx(make_pipeline(MinMaxScaler(), SVR()).fit(X.values, y), X.values))
    model.graph.node[-1].op_type = "Exp"
    onnx.save(model, "changed")
    with pytest.raises(InputError, match="followed by Exp"):
        claims("changed", X, y)
    model = onnx.load("model")
    model.graph.initializer[0].external_data.add(key="location", value="changed")
    (scratch / "model").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="data in other files"):
        claims("model", X, y)


@pytest.mark.parametrize("kernel", ["LINEAR", "POLY", "RBF"])
@pytest.mark.parametrize(
    ("svm_type", "suffix"),
    [("C_SVC", "json"), ("NU_SVC", "yml"), ("ONE_CLASS", "xml.gz"), ("EPS_SVR", "yml"), ("NU_SVR", "xml")],
)
def test_fresh_from_opencv(scratch, svm_type, suffix, kernel):
    X, y = blobs(3, n_rows=40)
    X, y = X.astype(np.float32) + 2, y.astype(np.float32 if "SVR" in svm_type else np.int32)
    for iterations, truth in [(1_000_000, "pass"), (2, "fail")]:
        svm = cv2.ml.SVM_create()
        svm.setType(getattr(cv2.ml, f"SVM_{svm_type}"))
        svm.setKernel(getattr(cv2.ml, f"SVM_{kernel}"))
        for name, value in {"Gamma": 0.3, "Degree": 2, "Coef0": 1, "Nu": 0.9, "P": 0.2}.items():
            getattr(svm, f"set{name}")(value)
        svm.setClassWeights(np.array([1, 3, 0.5]))
        svm.setTermCriteria((3, iterations, 1e-6))
        svm.train(X, cv2.ml.ROW_SAMPLE, y)
        svm.save(f"model.{suffix}")
        assert vm.check_model(f"model.{suffix}", X, y).status == truth


def test_sparks_objective_is_the_one_that_it_reports():
    X = pd.read_csv(STORED / "spark_weighted.csv")
    y, weight = X.pop("target"), X.pop("w")
    with pytest.raises(InputError, match="--weight"):
        claims(STORED / "spark_weighted", X, y)
    (claim,) = claims(STORED / "spark_weighted", X, y, sample_weight=weight)
    problem, w, b = claim.problem, claim.solution.w, claim.solution.b
    objective = w @ w / 2 + problem.costs @ np.maximum(0, 1 - problem.y * (problem.X @ w + b))
    assert objective / problem.costs.sum() == pytest.approx(0.19864091343433538, rel=1e-12)


@pytest.mark.parametrize("name", ["e1071_svr.svm", "e1071_svr.RData"])
def test_the_optimum_predicts_in_the_units_of_y(name):
    X, y = table("regress.csv")
    optimum = vm.check_model(STORED / name, X, y, C=2, epsilon=0.1).optimum
    assert optimum.predict(X[:3]) == pytest.approx([3.127598, -0.8569547, -1.254884], abs=1e-4)  # R's


def test_a_failure_with_no_known_cause_has_its_librarys_advice():
    assert "setTermCriteria" in vm.check_model(STORED / "opencv_rbf_stop5.xml", *table("binary.csv")).clue


def test_class_weights_that_r_does_not_keep():
    with pytest.raises(InputError, match="pass --class-weight"):
        claims(STORED / "e1071_weighted.rds", *table("words.csv"))


def test_class_numbers():
    X, y = table("words.csv")
    report = vm.check_model(STORED / "e1071_words.svm", X, y)
    assert report.understood["class numbers"] == "2 is pear, 3 is fig, 4 is Apple"
    X, y = table("binary.csv")
    assert vm.check_model(STORED / "e1071_rbf.svm", X, -y).causes[0] == "flipped-sign"
    X, y = table("spark_3class.csv")
    words = np.array(["z", "a", "m"])[np.unique(y, return_inverse=True)[1]]
    assert (
        vm.check_model(STORED / "spark_3class", X, words).understood["class numbers"]
        == "0 is z, 1 is a, 2 is m"
    )


def test_scale_files(scratch):
    X, y = table("binary.csv")
    model, scale = STORED / "e1071_rbf_scaled.svm", STORED / "e1071_rbf_scaled.scale"
    vm.check_model(model, (X - X.mean()) / X.std(), y).assert_passed()  # it is not scaled twice
    shutil.copy(model, "alone.svm")
    (scratch / "alone.scale").write_text("1 1:0.5\n")  # data, under the usual name
    assert vm.check_model("alone.svm", X, y).causes == ["wrong-data"]
    vm.check_model("alone.svm", X, y, scale=scale).assert_passed()
    for other, given, words in [
        (model, "alone.scale", "not a scale file"),
        (STORED / "svc_rbf.onnx", scale, "--scale does not apply"),
    ]:
        with pytest.raises(InputError, match=words):
            claims(other, X, y, scale=given)
    with pytest.raises(InputError, match="scales 3 features but the data has 2"):
        claims(model, X.values[:, :2], y, scale=scale)
