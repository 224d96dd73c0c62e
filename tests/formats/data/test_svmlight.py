import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

import verify_margin as vm
from verify_margin.formats.data import read_data

CLEAN = "+1 1:0.5 3:-2\n-1\n1.0 2:1e-3\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", " \r\n").encode("utf-8-sig"),
        CLEAN.replace(" ", "\t").encode("utf-16"),
        "# about: this, that\n\n+1 qid:4 3:−2 1:.5 # 9:9\n-1 qid:4\n1 2:0.001",
    ],
)
@pytest.mark.parametrize("name", ["data", "data.txt", "data.svm"])
def test_it_is_known_by_its_content(read, content, name):
    data = read(content, name)
    assert data.X.toarray().tolist() == [[0.5, 0, -2], [0, 0, 0], [0, 0.001, 0]]
    assert (data.y.tolist(), data.first_index, data.feature_names) == ([1, -1, 1], 1, None)


def test_indices_stay_literal(read):
    zero, late = read("1 0:1 2:3\n2 1:2\n"), read("1 3:1\n2 2:2\n")
    assert (zero.first_index, zero.X.toarray().tolist()) == (0, [[1, 0, 3], [0, 2, 0]])
    assert (late.first_index, late.X.toarray().tolist()) == (1, [[0, 0, 1], [0, 2, 0]])


@pytest.mark.parametrize("name", ["sparse", "full_precision", "three_class", "binary_crlf"])
def test_it_agrees_with_libsvm(name):
    path = next((Path(__file__).parents[2] / "data").rglob(f"{name}.svm"))
    labels, rows = pytest.importorskip("libsvm.commonutil").svm_read_problem(str(path))
    data = read_data(path)
    columns = range(data.first_index, max(max(row, default=0) for row in rows) + 1)
    assert data.X.toarray().tolist() == [[row.get(index, 0) for index in columns] for row in rows]
    assert data.y.tolist() == labels


def test_two_classes_out_of_many(read):
    data = read("1 1:1\n2 1:2\n3 1:3\n", classes=("+1", "3.0"))
    assert (data.X.toarray().tolist(), data.y.tolist()) == ([[1], [3]], [1, 3])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1 99999999999999:1", "line 3, feature 99999999999999: the largest index allowed is 20,000,000"),
        ("1 2:1 1:1 2:3", "line 3, feature 2: the index occurs twice"),
        ("1 2:nan", "line 3, feature 2: 'nan' is not a finite number"),
        ("1 2:1e999", "line 3, feature 2: the value is not finite"),
        ("1 2:1,5", "line 3: '2:1,5' is not index:value"),
        ("1 -2:1", "line 3: '-2:1' is not index:value"),
        ("1,2 1:1", "line 3 starts with '1,2'; give each row one label"),
        ("1:1 2:1", "line 3 has no label"),
        ("nan 1:1", "line 3: the label is missing"),
    ],
)
def test_faults(refusal, row, message):
    assert message in refusal(f"1 1:1 2:2\n\n{row}\n-1 2:3\n")


def test_columns_cannot_be_chosen(refusal):
    assert "--drop does not apply to an svmlight file" in refusal(CLEAN, drop=["1"])


@pytest.mark.parametrize("zero_based", [True, False])
@pytest.mark.parametrize("empty", [(1, 0), (0, 1), (2, 1)])
def test_w_shows_whether_a_file_hides_an_empty_first_column(tmp_path, zero_based, empty):
    X, w = np.pad([[3.0, 3], [4, 3], [1, 1]], [(0, 0), empty]), np.pad([0.5, 0.5], empty)
    dump_svmlight_file(X, [1, 1, -1], str(tmp_path / "d.svm"), zero_based=zero_based)
    (tmp_path / "m.json").write_text(json.dumps({"w": w.tolist(), "b": -2, "C": 1}))
    data = read_data(tmp_path / "d.svm")
    assert vm.check_model(tmp_path / "m.json", data.X, data.y, first_index=data.first_index).passed
