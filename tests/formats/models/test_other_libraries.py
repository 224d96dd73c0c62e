"""Whatever is wrong with another library's file, the user gets one line that says so."""

import gzip
import io
import shutil
import sys
import zipfile

import numpy as np
import pytest
import scipy.io

from tests.models.kkt import claims
from tests.samples import DATA
from verify_margin.errors import InputError
from verify_margin.formats import models
from verify_margin.formats.models import read_model
from verify_margin.formats.models.scales import read_scale

STORED = DATA / "exported"
FILES = {
    "svc_rbf_3class.onnx": "three.csv",
    "linearsvc.onnx": "binary.csv",
    "svc_rbf_stop5.pmml": "binary.csv",
    "linearsvc.pmml": "binary.csv",
    "opencv_rbf_stop5.xml": "binary.csv",
    "opencv_rbf.yml": "binary.csv",
    "opencv5_weighted.yml": "three.csv",
    "e1071_rbf_scaled.rds": "binary.csv",
    "kernlab_rbf.rds": "binary.csv",
    "LiblineaR_type2.rds": "binary.csv",
}
NASTY = [b"", b"-", b"0", b"nan", b"1e308", b"2000000000", b"\xff\xff\xff\x7f", b"\0", b"\n"]


def is_one_line(error):
    return "; " in str(error) and "\n" not in str(error) and len(str(error)) < 500


def unpacked(name):
    content = (STORED / name).read_bytes()
    return gzip.decompress(content) if name.endswith(".rds") else content


@pytest.mark.parametrize("name", FILES)
def test_a_cut_is_refused(scratch, name):
    for content in {(STORED / name).read_bytes(), unpacked(name)}:
        size = len(content.rstrip()) - 12 * (name == "linearsvc.onnx")  # it ends with unused operator sets
        for length in {*range(12, size, size // 25), *range(size - 8, size)}:
            (scratch / "model").write_bytes(content[:length])
            with pytest.raises(InputError, match="cut short") as caught:
                read_model("model")
            assert is_one_line(caught.value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_damage_gives_claims_or_one_line(scratch, name):
    random, data = np.random.default_rng(0), np.loadtxt(STORED / FILES[name], delimiter=",", skiprows=1)
    for _ in range(30):
        content = bytearray(unpacked(name))
        start, new = random.integers(len(content)), NASTY[random.integers(len(NASTY))]
        content[start : start + random.choice([len(new), random.integers(8)])] = new
        (scratch / "model").write_bytes(content)
        try:
            found, refusal = list(claims("model", data[:, :-1], data[:, -1], C=1)), None
        except InputError as error:
            found, refusal = [], error
        assert found or is_one_line(refusal)


@pytest.mark.parametrize("part", ["data", "metadata"])
def test_a_damaged_spark_folder(scratch, part):
    shutil.copytree(STORED / "spark_default", "model")
    (path,) = (scratch / "model" / part).glob("part-*")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="a Spark model that is damaged or cut short"):
        read_model("model")
    path.unlink()
    with pytest.raises(InputError, match="has 0 parts"):
        read_model("model")


@pytest.mark.parametrize("name", ["svm_scale.range", "e1071_rbf_scaled.scale"])
def test_a_cut_scale_file(scratch, name):
    (scratch / "scale").write_bytes((STORED / name).read_bytes()[:-3])
    with pytest.raises(InputError, match="a scale file that is damaged or cut short"):
        read_scale("scale", 3, 1)


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def archive(file):
    with zipfile.ZipFile(file, "w") as opened:
        opened.writestr("model/data.pkl", "")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (unpacked("data_frame.rds"), "an R file of 'data.frame'"),
        (unpacked("kernlab_spoc.rds"), "a kernlab spoc-svc"),
        (unpacked("LiblineaR_logistic.rds"), "logistic regression"),
        (unpacked("opencv_rbf.yml").replace(b"RBF", b"CHI2"), "the kernel 'CHI2'"),
        (b"%YAML:1.0\nopencv_ml_rtrees:\n  format: 3\n", "opencv_ml_rtrees"),
        (b'<!DOCTYPE PMML [<!ENTITY a "aa">]><PMML>&a;</PMML>', "declares entities"),
        (b"\xac\xed\x00\x05sr\x00", "Weka"),
        (b'{"learner": {}}', "XGBoost"),
        (b"<html></html>", "an XML file of 'html'"),
        (written(lambda file: np.savez(file, w=[1])), "a NumPy archive"),
        (written(lambda file: scipy.io.savemat(file, {"w": [1]})), "a MATLAB file"),
        (written(archive), "a PyTorch file"),
        (next(STORED.glob("spark_nostd/data/part*")).read_bytes(), "a Parquet file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_by_name(scratch, content, words):
    (scratch / "model").write_bytes(content)
    with pytest.raises(InputError, match=f"{words}.*not covered; "):
        read_model("model")


@pytest.mark.parametrize("text", ["a: &x [1]\nb: [*x, *x]", "a: " + "[" * 100])
def test_yaml_is_not_expanded(scratch, text):
    (scratch / "model").write_text(f"%YAML:1.0\n{text}\n")
    with pytest.raises(InputError, match="OpenCV did not write it"):
        read_model("model")


def test_the_limit_holds_once_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(models, "SIZE_LIMIT", 5000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_model(STORED / "kernlab_rbf.rds")


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("svc_rbf.onnx", "onnx"),
        ("svc_rbf.pmml", "defusedxml.ElementTree"),
        ("opencv_rbf.yml", "yaml"),
        ("kernlab_rbf.rds", "rdata"),
    ],
)
def test_a_missing_parser_is_named(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"needs {module[:4]}.*pip install .*\[models\]"):
        read_model(STORED / name)
