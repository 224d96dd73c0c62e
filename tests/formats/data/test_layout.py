"""Titles, headers, index columns and totals."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from verify_margin.formats.data import read_data

ROWS = "1.5,2,1\n3,4.5,0\n5,6,1\n7,8,0\n"
WORDS = "1.5,2,p\n3,4.5,q\n5,6,p\n7,8,q\n"
X = [[1.5, 2], [3, 4.5], [5, 6], [7, 8]]


def indexed(rows, start=0, form="{},"):
    return "".join(form.format(index) + row for index, row in enumerate(rows.splitlines(True), start))


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (ROWS, None),
        (WORDS, None),
        ("Survey\n" + WORDS, None),
        ("Survey, wave 2\n\nRows:,4\na,b,c\n" + ROWS, ["a", "b"]),
        ("Survey,,\nSize,,Outcome\na,b,c\n" + ROWS, ["a", "b"]),
        ("# made by a script\n# a b c\n" + ROWS.replace(",", " "), ["a", "b"]),
        ("# label is last\n" + ROWS, None),
        ("0,1,2\n" + ROWS, ["0", "1"]),
        ("0,1,2\n" + WORDS, ["0", "1"]),
        ("0,1,kind\n" + ROWS, ["0", "1"]),
        (",0,1,2\n" + indexed(ROWS), ["0", "1"]),
        ("400,410,class\n" + WORDS, ["400", "410"]),
        (",a,b,c\n" + indexed(ROWS), ["a", "b"]),
        ("Unnamed: 0,a,b,c\n" + indexed(ROWS), ["a", "b"]),
        (",,a,b,c\n" + indexed(ROWS, form="train,{},"), ["a", "b"]),
        ("Unnamed: 0,Unnamed: 1,a,b,c\n" + indexed(ROWS, form="7,{},"), ["a", "b"]),
        ("patient_id,a,b,c\n" + indexed(ROWS, 70), ["a", "b"]),
        ('"a" "b" "c"\n' + indexed(ROWS.replace(",", " "), 1, '"{}" '), ["a", "b"]),
        ("a,b,c\n" + indexed(ROWS, 1, "car {},"), ["a", "b"]),
    ],
)
def test_the_table_is_found(read, content, names):
    data = read(content)
    assert (data.X.tolist(), data.feature_names) == (X, names)


@pytest.mark.parametrize(
    "content",
    ["1,2,p\n2,3,p\n2,1,q\n", "0,1,q\n2,3,p\n2,1,p\n", "3,1,y\n2,3,n\n2,1,n\n", "0,1,1\n1,0,1\n0,0,0\n"],
)
def test_a_first_row_of_small_numbers_is_data(read, content):
    assert len(read(content).y) == 3


@pytest.mark.parametrize("content", ["400,410,kind\n" + WORDS, "0,1,2\n" + ROWS.replace(",0", ",2")])
def test_a_first_row_that_could_be_either(read, refusal, content):
    assert "pass --header yes or --header no" in refusal(content)
    assert len(read(content, header="yes").y) == 4
    assert len(read(content, header="no").y) == 5


@pytest.mark.parametrize("first", ["NA,NA,p", ",,p", "1.5x,2,p", "inf,2,p", "1.5,p", "1.5", "(1.5),(2),p"])
def test_a_damaged_first_row_is_not_taken_for_a_title_or_header(refusal, first):
    assert "line 1" in refusal(f"{first}\n{WORDS}")


def test_a_header_that_does_not_fit(read, refusal):
    assert "line 1 has 4 names for 3 columns" in refusal("label,a,b,c\n" + ROWS)
    assert read("label,a,b,c\n" + ROWS, header="no").X.tolist() == X


def test_two_header_rows(read, refusal):
    content = "u,v,w\na,b,c\n" + ROWS
    assert "pass --header 2" in refusal(content)
    assert read(content, header="2").feature_names == ["a", "b"]
    assert "delete it if it holds units" in refusal("a,b,c\ncm,kg,-\n" + ROWS)


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c\n" + ROWS + "Total,20.5,2\n",
        "a,b,c\n" + ROWS + "16.5,20.5,2\n",
        "a,b,c\n" + WORDS + "4.1,5.1,Mean\n",
        "id,a,b,c\n" + indexed(ROWS) + "Sum,1,1,1\n",
    ],
)
def test_totals_are_not_data(refusal, content):
    assert "looks like a row of totals" in refusal(content)


def test_what_was_understood(read):
    data = read("Survey\n,a,b,Class\n" + indexed(WORDS) + "4,9,9,P \n")
    assert data.understood == {
        "format": "comma-separated text, ASCII",
        "rows": "5",
        "features": "2 ('a', 'b')",
        "label column": "'Class'",
        "classes": "'p' (3), 'q' (2); 'q' is positive",
        "merged labels": "'p' = 'P'",
        "skipped": "line 1 ('Survey')",
        "index columns": "1 (left out)",
    }


@pytest.mark.parametrize(
    ("name", "shape", "first"), [("iris", (150, 4), 5.1), ("breast_cancer", (569, 30), 17.99)]
)
def test_the_files_in_scikit_learn(name, shape, first):
    data = read_data(Path(find_spec("sklearn").origin).parent / "datasets" / "data" / f"{name}.csv")
    assert (data.X.shape, data.X[0, 0]) == (shape, first)
