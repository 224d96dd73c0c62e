import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from verify_margin.errors import InputError

from .kkt import TOL, blobs, claims, passing, worst

liblinearutil = pytest.importorskip("liblinear.liblinearutil")
svmutil = pytest.importorskip("libsvm.svmutil")

MODELS = Path(__file__).parents[1] / "data" / "models"
MANIFEST = [json.loads(line) for line in (MODELS / "manifest.jsonl").read_text().splitlines()]


def data(name):
    return load_svmlight_file(MODELS / name, zero_based=False)


@pytest.fixture
def libsvm(tmp_path):
    def train(X, y, options, first_index=1):
        rows = [dict(enumerate(row, first_index)) for row in X.tolist()]
        problem = svmutil.svm_problem(y.tolist(), rows, isKernel="-t 4" in options)
        with threadpool_limits(1):  # its threads crawl on a busy machine
            svmutil.svm_save_model(str(tmp_path / "model"), svmutil.svm_train(problem, f"{options} -q"))
        return tmp_path / "model"

    return train


@pytest.fixture
def liblinear(tmp_path):
    def train(X, y, options):
        model = liblinearutil.train(y.tolist(), X.tolist(), f"{options} -e 1e-8 -q")
        liblinearutil.save_model(str(tmp_path / "model"), model)
        return tmp_path / "model"

    return train


@pytest.fixture
def plain(tmp_path):
    def write(**content):
        (tmp_path / "model").write_text(json.dumps(content))
        return tmp_path / "model"

    return write


@pytest.mark.parametrize("case", MANIFEST, ids=lambda case: case["model"])
def test_manifest(case):
    found = worst(MODELS / case["model"], *data(case["data"]), C=case["C"], class_weight=case["class_weight"])
    assert ("pass" if found < TOL else "fail") == case["truth"]


@pytest.mark.parametrize(
    "case",
    [c for c in MANIFEST if c["format"] == "libsvm" and c["truth"] == "pass" and not c["class_weight"]],
    ids=lambda c: c["model"],
)
def test_inferred_costs_are_those_of_training(case):
    arguments = MODELS / case["model"], *data(case["data"])
    told = claims(*arguments, C=case["C"], class_weight=case["class_weight"])
    for inferred, known in zip(passing(*arguments), told, strict=True):
        np.testing.assert_allclose(inferred.problem.costs, known.problem.costs, rtol=1e-6)
        assert "inferred" in inferred.understood["C"]


def test_inference_excuses_no_fault():
    X, y = data("binary.svm")
    assert worst(MODELS / "bad_rho.model", X, y) > 0.4
    assert worst(MODELS / "bad_weights_not_used.model", *data("imbalanced.svm"), class_weight={"1": 4}) > 0.4
    (other,), (swapped,) = (
        claims(MODELS / "bad_other_data.model", X, y),
        claims(MODELS / "linear.model", X, -y),
    )
    assert (bool(other.mismatch), other.flipped, swapped.flipped) == (True, False, True)


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        ([0, 2], [0, 1], "-c 10", "no multiplier is at a bound"),  # equal by symmetry
        ([0, 3, 2], [0, 0, 1], "-c 1 -w0 0.75", "too few"),
        ([0, 0.1, 2], [0, 0, 1], "-c 100 -w0 0.001", "class 1 has no multiplier at its bound"),
    ],
)
def test_c_is_asked_for_where_the_multipliers_do_not_show_it(libsvm, x, y, options, words):
    X, y = np.array(x, dtype=float)[:, None], np.array(y)
    with pytest.raises(InputError, match=f"{words}.*pass -C"):
        claims(libsvm(X, y, f"-t 0 {options}"), X, y)


@pytest.mark.parametrize("kernel", ["-t 0", "-t 1 -d 2 -r 1", "-t 2 -b 1", "-t 3 -g 0.01"])
def test_libsvm_multiclass_with_weights_and_duplicates(libsvm, kernel):
    X, y = blobs(4, n_features=9)
    X, y = np.vstack([X, X[:20], X[:8]]), np.array([7, -2, 3, 0])[np.concatenate([y, y[:20], y[1:9]])]
    path = libsvm(X, y, f"{kernel} -c 0.5 -w3 2 -w-2 0.25")
    assert len(passing(path, X[::-1], y[::-1], C=0.5, class_weight={"3": 2, "-2.0": 0.25})) == 6
    assert "1 for class 3" in passing(path, csr_array(X), y)[0].understood["C"]
    assert worst(path, X, y, C=0.5) > 0.05


def test_nu_svc(libsvm):
    X, y = blobs(3)
    path = libsvm(X, y, "-s 1 -n 0.6 -e 1e-6")
    passing(path, X, y, nu=0.6)
    assert worst(path, X, y, nu=0.5) > 0.05
    with pytest.raises(InputError, match="pass --nu"):
        claims(path, X, y)


@pytest.mark.parametrize("trained_from", [0, 1])
@pytest.mark.parametrize("given_from", [0, 1])
def test_features_counted_from_0_or_1(libsvm, trained_from, given_from):
    X, y = blobs()
    passing(libsvm(X + 100, y + 1.5, "-g 0.5", trained_from), X + 100, y + 1.5, first_index=given_from)


def test_precomputed_kernel_with_and_without_serial_numbers(libsvm):
    X, y = blobs(3)
    numbered = np.column_stack([np.arange(1, 61), rbf_kernel(X)])
    path = libsvm(numbered, y, "-t 4", first_index=0)
    passing(path, rbf_kernel(X), y)
    passing(path, csr_array(numbered[::-1]), y[::-1], C=1, first_index=0)
    with pytest.raises(InputError, match="square matrix"):
        claims(path, X, y)


def test_huge_feature_indices_allocate_nothing(tmp_path):
    path, width = tmp_path / "model", 2_000_000_000
    header = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\nSV\n"
    path.write_text(f"{header}0.5 {width}:1\n-0.5 {width}:-1\n")
    X = csr_array(([-1.0, 1], [width - 1] * 2, [0, 1, 2]), shape=(2, width))
    (wide,), (narrow,) = claims(path, X, [-1, 1], C=1), claims(path, [[-1], [1]], [-1, 1], C=1)
    assert wide.solution.alpha.tolist() == [0.5, 0.5]
    assert narrow.mismatch.startswith("2 of the model's 2")


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("weighted", "-0.19652119988641276"),
        ("weighted", "4.690515238513643"),
        ("weighted", "-0.389019"),
        ("rbf", "0.5"),
    ],
)
def test_nan_reaches_the_judge(tmp_path, name, number):
    (tmp_path / "model").write_text((MODELS / f"{name}.model").read_text().replace(number, "-nan", 1))
    (claim,) = claims(tmp_path / "model", *data("imbalanced.svm"))
    assert np.isnan(claim.solution.b)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("options", "intercept"), [("-s 1", None), ("-s 2 -B 0.3", None), ("-s 2 -B 1 -R", "free")]
)
def test_liblinear(liblinear, n_classes, options, intercept):
    X, y = blobs(n_classes)
    path = liblinear(X, y, f"{options} -c 0.2 -w1 3")
    passing(path, X, y, C=0.2, class_weight={"1": 3}, intercept=intercept)
    assert worst(path, X, y, C=0.2, intercept=intercept) > 0.05


def test_liblinear_widths(liblinear):
    X, y = blobs()
    path, padded = liblinear(X, y, "-s 2"), np.column_stack([X, np.zeros(60)])
    passing(path, csr_array(padded), y, C=1)
    passing(path, X, y, C=1, first_index=0)
    for other in (X[:, :2], padded + 1):
        (claim,) = claims(path, other, y, C=1)
        assert claim.mismatch == f"the model has 3 features but the data has {other.shape[1]}"
    with pytest.raises(InputError, match="pass -C"):
        claims(path, X, y)
    with pytest.raises(InputError, match="without -B"):
        claims(path, X, y, C=1, intercept="free")


def test_json(plain):
    X, y = [[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"]
    passing(plain(w=[0.5, 0.5], b=-2), X, y, C=1)
    (hard,) = passing(
        plain(version=1, w=[-0.5, -0.5], b=2, alpha=[0.25, 0, 0.25], C=None, positive_label="No"), X, y
    )
    assert (hard.problem.C, hard.solution.b) == (None, -2)
    assert worst(plain(w=[0.5, 0.5], b=-2, C=1), X, y, C=0.1) > 0.05
    (broken,) = claims(plain(w=[None, float("nan")], b=0, C=1), X, y)
    assert np.isnan(broken.solution.w).all()
    assert next(iter(claims(plain(w=[1, 1], b=0, C=1, positive_label=3), X, y))).mismatch


def test_json_with_a_kernel(plain):
    X, y = blobs()
    model, alpha = SVC(gamma=0.5).fit(X, y), np.zeros(60)
    alpha[model.support_] = abs(model.dual_coef_[0])
    passing(
        plain(alpha=alpha.tolist(), b=model.intercept_[0], C=1, kernel={"name": "rbf", "gamma": 0.5}), X, y
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"w": [1]}, "pass -C"),
        ({"w": [1, 2], "C": 1}, "w has 2 entries"),
        ({"alpha": [1], "C": 1}, "alpha has 1 entries"),
        ({"alpha": [1, 1], "C": 1, "kernel": "rbf"}, "no gamma"),
        ({"w": [1], "C": 1, "kernel": {"name": "rbf", "gamma": 1}}, "has no w"),
        ({"w": [1], "C": -1}, "positive number"),
    ],
)
def test_json_that_does_not_fit(plain, content, words):
    with pytest.raises(InputError, match=words):
        claims(plain(b=0, **content), [[0], [1]], [0, 1])
