import pickle
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from tests.models.kkt import claims
from verify_margin.errors import InputError
from verify_margin.formats.models import read_model

MODELS = Path(__file__).parents[2] / "data" / "models"
FILES = {
    "libsvm": (MODELS / "three_class.model").read_bytes(),
    "liblinear": (MODELS / "liblinear_s1_bias.model").read_bytes(),
    "json": b'{"version": 1, "w": [0.5, -1.25, 3e-2], "b": -2.5, "C": 4, "kernel": {"name": "linear"}}',
}
DATA = {
    kind: load_svmlight_file(MODELS / ("three_class.svm" if kind == "libsvm" else "binary.svm"))
    for kind in FILES
}
NASTY = [
    b"",
    b"\n",
    b" ",
    b":",
    b"-",
    b"0",
    b"nan",
    b"inf",
    b"1e308",
    b"2000000000",
    b"9" * 5000,
    b"\xff",
    b"\0",
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model"

    def save(content):
        path.write_bytes(content)
        return path

    return save


def test_libsvm():
    model = read_model(MODELS / "three_class.model")
    function = model.function
    assert (function.kernel, function.settings, model.labels) == ("rbf", {"gamma": 0.5}, [3, 1, 2])
    assert np.bincount(function.classes).tolist() == [14, 15, 16]
    assert function.b[2] == 0.0099175078460604568
    assert function.coefficients[:, 3].tolist() == [4, 0.99281408462650722]
    assert function.vectors.toarray()[3].tolist() == [0, 0.391103, -1.93339, 0.922134]


def test_liblinear(saved):
    model = read_model(saved(FILES["liblinear"].replace(b"bias 1", b"bias 2")))
    assert model.function.w.tolist() == [[0.34504387417270194, 0.72306168841932583, 0.42532554830416663]]
    assert (*model.losses, model.function.b.tolist()) == ("squared_hinge", [2 * -0.52264598981560573])


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(saved, kind, encoding):
    text = f"\n{FILES[kind].decode()}\n".replace("\n", "\r\n")
    clean, other = (list(claims(saved(c), *DATA[kind], C=4)) for c in (FILES[kind], text.encode(encoding)))
    np.testing.assert_equal(
        [vars(claim.solution) for claim in other], [vars(claim.solution) for claim in clean]
    )


@pytest.mark.parametrize("kind", FILES)
def test_every_truncation_is_refused(saved, kind):
    size = len(FILES[kind])
    for length in {*range(min(size, 250)), *range(0, size, 37), *range(max(0, size - 100), size)}:
        with pytest.raises(InputError):
            read_model(saved(FILES[kind][:length]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=100)
@given(data=st.data(), C=st.sampled_from([None, 4]))
def test_corruption_gives_claims_or_one_clear_line(saved, kind, data, C):
    content = bytearray(FILES[kind])
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, 150) | st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 12))] = data.draw(
            st.sampled_from(NASTY) | st.binary(max_size=4)
        )
    try:
        found, message = list(claims(saved(content), *DATA[kind], C=C)), ""
    except InputError as error:
        found, message = [], str(error)
    assert found or ("; " in message and "\n" not in message and len(message) < 500)
    assert all(claim.solution or claim.mismatch for claim in found)


@pytest.mark.parametrize(
    ("kind", "old", "new", "words"),
    [
        ("libsvm", b"c_svc", b"epsilon_svr", "rho has 3 values and needs 1"),
        ("libsvm", b"c_svc", b"svdd", "unknown kind"),
        ("libsvm", b"nr_class 3", b"nr_class 1", "fewer than two classes"),
        ("libsvm", b"nr_class 3", b"nr_class 2000000000", "line 7: label has 3 values"),
        ("libsvm", b"total_sv 45", b"total_sv 46", "add up to 45"),
        ("libsvm", b"label 3 1 2", b"label 3 1 1", "occurs twice"),
        ("libsvm", b"1:0.391103", b"2:0.391103", "line 13: a feature index occurs twice"),
        ("libsvm", b"1:0.391103", b"1:0,391103", "'0,391103' is not a number"),
        ("libsvm", b"1:0.391103", b"0.391103", "index:value"),
        ("liblinear", b"nr_feature 3", b"nr_feature 2000000000", "ends after 4 of its 2000000001"),
        ("liblinear", b"nr_feature 3", b"nr_feature 2", "more than the 3"),
        ("liblinear", b"L2R_L2LOSS_SVC_DUAL", b"L1R_L2LOSS_SVC", "L1"),
        ("liblinear", b"L2R_L2LOSS_SVC_DUAL", b"L2R_LR", "logistic"),
        ("liblinear", b"L2R_L2LOSS_SVC_DUAL", b"ONECLASS_SVM", "no rho|needs 1"),
        ("json", b'"version": 1', b'"version": 2, "new": 0', "upgrade"),
        ("json", b'"C"', b'"cost"', "unknown field `cost`"),
        ("json", b"[0.5, -1.25, 3e-2]", b"null", "neither w nor alpha"),
        pytest.param("json", b"[", b"[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_faults_are_named(saved, kind, old, new, words):
    with pytest.raises(InputError, match=words):
        read_model(saved(FILES[kind].replace(old, new, 1)))


def test_files_that_are_not_models(tmp_path):
    with zipfile.ZipFile(tmp_path / "sheet", "w") as archive:
        archive.writestr("a", "b")
    for path, words in [
        (MODELS / "binary.svm", "not a model"),
        (tmp_path, "a folder, but not of a Spark model"),
        (tmp_path / "absent", "cannot read"),
        (tmp_path / "sheet", "not a skops"),
    ]:
        with pytest.raises(InputError, match=words):
            read_model(path)


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.mkdir, (self.path,)


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_a_pickle_runs_only_if_trusted(tmp_path, compress):
    joblib.dump(MakesAFolder(tmp_path / "ran"), tmp_path / "model", compress=compress)
    with pytest.raises(InputError, match="--trust-pickle"):
        read_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()
    read_model(tmp_path / "model", trust_pickle=True)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("dumps", [pickle.dumps, skops.io.dumps, lambda model: pickle.dumps(model, 0)])
def test_damaged_objects(saved, dumps):
    content = dumps(SVC(C=3))
    assert read_model(saved(content), trust_pickle=True).C == 3
    for length in np.random.default_rng(0).integers(12, len(content) - 1, 10):
        with pytest.raises(InputError, match="cannot load"):
            read_model(saved(content[:length]), trust_pickle=True)


def test_skops_loads_unknown_types_only_if_trusted(saved):
    path = saved(skops.io.dumps(FunctionTransformer(load_svmlight_file)))
    with pytest.raises(InputError, match=r"does not trust.*load_svmlight_file"):
        read_model(path)
    assert read_model(path, trust_pickle=True).func is load_svmlight_file


def test_json_numbers_in_other_spellings(saved):
    model = read_model(saved(b'{"version": 1.0, "w": ["0.5", 2], "b": "-1", "positive_label": "07"}'))
    assert (model.w, model.b, model.positive_label) == ([0.5, 2], -1, "07")
