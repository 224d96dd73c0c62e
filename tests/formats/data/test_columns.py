"""Choosing columns and classes, and what labels mean."""

import pytest

TABLE = "a,Target,b,w\n1,p,2,0.5\n3,q,4,0\n5,r,6,2\n"


@pytest.mark.parametrize(
    ("options", "row", "label"),
    [
        ({}, [1, 2, 0.5], "p"),
        ({"label": "A", "drop": ["2"]}, [2, 0.5], 1),
        ({"label": "3", "features": ["w", "a"]}, [0.5, 1], 2),
        ({"features": ["a,3-4"]}, [1, 2, 0.5], "p"),
        ({"drop": ["Target", "w"]}, [1], 2),
    ],
)
def test_choosing_columns(read, options, row, label):
    data = read(TABLE, **options)
    assert (data.X[0].tolist(), data.y[0]) == (row, label)


def test_two_classes_out_of_many_with_weights(read):
    data = read(TABLE, classes=("R", "p"), weight="w")
    assert data.X.tolist() == [[1, 2], [5, 6]]
    assert (data.y.tolist(), data.sample_weight.tolist()) == (["p", "r"], [0.5, 2])
    assert data.understood["rows"] == "2 of 3, chosen by --classes"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TABLE, {"label": "z"}, "--label 'z' is not a column; pass a position from 1 to 4 or one of 'a',"),
        (TABLE, {"drop": ["0"]}, "--drop '0' is not a column"),
        (TABLE, {"label": "a", "features": ["1-3"]}, "column 'a' is chosen twice"),
        (
            TABLE,
            {"label": "a"},
            "line 2, column 'Target': 'p' is not a number; write it as one, or pass --drop",
        ),
        (TABLE, {"classes": ("p", "z")}, "--classes names 'z', which no row has; choose from 'p', 'q', 'r'"),
        (TABLE, {"classes": ("p", "P")}, "two different labels"),
        (TABLE.replace(",0\n", ",-1\n"), {"weight": "w"}, "line 3, column 'w': the weight -1 is negative"),
        ("a,a,b\n1,2,3\n", {"label": "a"}, "names columns 1, 2"),
        ("class,a,label\n1,2,3\n", {}, "could each be the label"),
    ],
)
def test_bad_choices(refusal, content, options, message):
    assert message in refusal(content, **options)


def test_y_is_an_axis_beside_a_label(read):
    assert read("label,x,y\n1,2,3\n0,4,5\n").feature_names == ["x", "y"]


def test_y_beside_x_is_not_taken_for_the_label_unless_it_is_last(read, refusal):
    assert "pass --label output or --label y" in refusal("x,y,output\n0,0,0\n0,1,0\n1,1,1\n")
    assert read("x,z,y\n1,2,3\n0,4,5\n").y.tolist() == read("y,x\n3,1\n5,0\n").y.tolist() == [3, 5]


def test_an_id_is_a_feature_only_on_request(read):
    content = "a,c,ID\n1.5,0,11\n2.5,1,12\n"
    assert read(content).X.tolist() == [[1.5], [2.5]]
    assert read(content, features=["a,ID"]).X.tolist() == [[1.5, 11], [2.5, 12]]


def test_a_column_that_counts_the_rows_is_pointed_out(read):
    data = read("".join(f"{row + 5},{row * row},{row % 2}\n" for row in range(12)))
    assert data.understood["note"] == "column 1 counts the rows; pass --drop 1 if it is an index"


def test_true_and_false_features(read):
    assert read("a,b,y\nTrue,2,p\nFALSE,3,q\n").X.tolist() == [[1, 2], [0, 3]]


@pytest.mark.parametrize(
    ("spelled", "labels", "positive"),
    [
        (["1", "1.0", "+1", "−1"], [1, 1, 1, -1], "1"),
        (["10", "9"], [10, 9], "10"),
        (["0.5", "-0", "0"], [0.5, 0, 0], "0.5"),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"], "'TRUE'"),
        (["Yes", "Yes", " yes", "no"], ["yes", "yes", "yes", "no"], "'yes'"),
        (["Big  cat", "Big cat", "Big cat", "None"], ["Big cat"] * 3 + ["None"], "'None'"),
        (["é", "é", "e\u0301", "猫"], ["é", "é", "é", "猫"], "'猫'"),
        (["Zoé", "Zoé", "Zoe\u0301", "al"], ["Zoé", "Zoé", "Zoé", "al"], "'al'"),
        (["1", "other"], ["1", "other"], "'other'"),
    ],
)
def test_labels(read, spelled, labels, positive):
    data = read("a,label\n" + "".join(f"7,{label}\n" for label in spelled))
    assert data.y.tolist() == labels
    assert data.understood["classes"].endswith(f"; {positive} is positive")
