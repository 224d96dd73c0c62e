"""Spreadsheets, Parquet, ARFF, npz and MATLAB files."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

X = np.array([[0.1, 1.234], [3, -4.5], [5, 6]])


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(file := io.BytesIO())
    return file.getvalue()


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def test_a_sheet_with_a_title_a_margin_and_numbers_as_text(read):
    rows = [["Survey"], [], [None, "a", "b", "ok"], [None, 0.1, 1.234, True], [], [None, 3, "-4,5", False]]
    data = read(workbook(Notes=[["Read me"]], Data=[*rows, [None, 5, 6, True]]), "data.xlsx")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), ["True", "False", "True"])
    assert data.understood["skipped"] == "row 1 ('Survey')"


def test_choosing_a_sheet(read, refusal):
    book = workbook(Train=[[1, 5], [2, 6]], Test=[[3, 5], [4, 6]])
    assert "sheets 'Train', 'Test' each hold data; choose one with --sheet" in refusal(book)
    assert "choose from 'Sheet', 'Train', 'Test'" in refusal(book, sheet="x")
    assert read(book, sheet="test").X.tolist() == read(book, sheet="3").X.tolist() == [[3], [4]]


@pytest.mark.parametrize("cell", [None, "#DIV/0!", datetime.date(2024, 5, 1)])
def test_a_bad_cell_has_the_row_number_of_the_sheet(refusal, cell):
    assert "row 4, column 'b'" in refusal(workbook(Data=[[], ["a", "b", "y"], [1, 2, 0], [3, cell, 1]]))


def test_a_row_of_errors_does_not_vanish(refusal):
    assert "row 3, column 'a': the value is missing ('#N/A')" in refusal(
        workbook(Data=[["a", "b", "y"], [1, 2, 0], ["#N/A"] * 3, [2, 3, 1]])
    )


ARFF = """% About
@RELATION toy
@attribute 'petal length' numeric
@attribute class {yes,'not so'}
@attribute b {0,1}
@data
1.234,yes,0
% between
-2,'not so',1
"""


def test_arff(read):
    data = read(ARFF)
    assert (data.X.tolist(), data.y.tolist()) == ([[1.234, 0], [-2, 1]], ["yes", "not so"])
    assert data.feature_names == ["petal length", "b"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("?,yes,0", "row 3, column 'petal length': the value is missing"),
        ("1,?,0", "row 3, column 'class': the label is missing"),
        ("1,yes,0,{5}", "sparse, weighted or too long"),
        ("{0 1, 1 yes}", "sparse, weighted or too long"),
        ("1,yes,0,1", "sparse, weighted or too long"),
        ("1,maybe,0", "cannot be read as ARFF"),
    ],
)
def test_bad_arff(refusal, row, message):
    assert message in refusal(ARFF + row)


def mat(**arrays):
    scipy.io.savemat(file := io.BytesIO(), arrays, do_compression=True)
    return file.getvalue()


def test_matlab(read, refusal):
    content = mat(X=X, y=np.uint8([1, 0, 1]), Xval=scipy.sparse.csc_array(2 * X), yval=[[0.5], [1], [2]])
    data, other = read(content), read(content, features="Xval", label="yval")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), [1, 0, 1])
    assert (other.X.toarray().tolist(), other.y.tolist()) == ((2 * X).tolist(), [0.5, 1, 2])
    assert not read(mat(X=X), label="none").labelled
    assert "only 'data'; name one with --features" in refusal(mat(data=X))
    assert "save it with -v7" in refusal(b"MATLAB 7.3 MAT-file" + bytes(600))


def test_parquet(read, refusal):
    values = np.random.default_rng(0).normal(size=9000).astype(np.float32)
    labels = pl.Series(np.where(values > 0, "up", "down")).cast(pl.Categorical)
    data = read(parquet(a=values, b=values > 1, kind=labels, __index_level_0__=range(9000)))
    assert (np.column_stack([values, values > 1]) == data.X).all()
    assert data.y.tolist() == labels.to_list()
    assert "row 9000, column 'a': the value is missing" in refusal(parquet(a=[1.5] * 8999 + [None], y=labels))


def test_a_pandas_index_in_parquet_is_no_feature(read):
    frame = pd.DataFrame({"a": [0.5, 1.5, 2.5], "subject": [7, 3, 9], "label": [0, 1, 0]})
    data = read(frame.set_index("subject").to_parquet())
    assert (data.feature_names, data.understood["index columns"]) == (["a"], "'subject' (left out)")
    assert read(frame.set_index("label").to_parquet()).y.tolist() == [0, 1, 0]
    assert read(frame.to_parquet()).feature_names == ["a", "subject"]


def test_npz(read):
    data = read(npz(x=X, y=[["a"], ["b"], ["a"]], w=[1, 2, 0], extra=[0]), weight="w")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), ["a", "b", "a"])
    assert (data.sample_weight.tolist(), data.understood["skipped"]) == ([1, 2, 0], "array 'extra'")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"data": X}, "it has no array 'X', only 'data'"),
        ({"X": X, "y": np.array([1, "a", 1], object)}, "array 'y' is pickled"),
        ({"X": X, "y": [1, 0]}, "X has 3 rows but y"),
        ({"X": X[0], "y": [1, 0]}, "X has shape (2,)"),
        ({"X": X + 1j, "y": [1, 0, 1]}, "not real numbers"),
        ({"X": np.where(X == 3, np.nan, X), "y": [1, 0, 1]}, "X[1, 0] is nan"),
        ({"X": X, "y": [1, 0, np.nan]}, "y[2]: the label is missing"),
    ],
)
def test_bad_npz(refusal, arrays, message):
    assert message in refusal(npz(**arrays))


def test_truncated_files(refusal):
    for content in (
        workbook(Data=[[1, 2]]),
        parquet(a=[1], y=[2]),
        npz(X=X),
        mat(X=X, y=[1, 0, 1]),
        b"\xd0\xcf\x11\xe0" + bytes(600),
    ):
        assert "save it again" in refusal(content[:-30])
