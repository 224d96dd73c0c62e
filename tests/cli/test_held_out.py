import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC

from tests.models.kkt import blobs

from .test_commands import run, run_json

pytestmark = pytest.mark.usefixtures("scratch")
X, y = blobs(3, 120)
COMMAND = "check-model", "model.joblib", "--trust-pickle"


@pytest.fixture
def model(scratch):
    joblib.dump(model := SVC().fit(X[:60], y[:60]), "model.joblib")
    return model


def test_a_table_with_its_columns_in_another_order_and_no_weights(model):
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=y)
    table[:60].assign(cost=1).to_csv("train.csv", index=False)
    table[60:][["label", "c", "b", "a"]].to_csv("test.csv", index=False)
    code, report = run_json(*COMMAND, "train.csv", "--weight", "cost", "--test", "test.csv")
    impact = report["impact"]
    assert (code, impact["data"], impact["changed"]) == (0, "test", 0)
    assert impact["score"] == model.score(X[60:], y[60:])
    table[["a", "b", "label"]].to_csv("narrow.csv", index=False)
    result = run(*COMMAND, "train.csv", "--weight", "cost", "--test", "narrow.csv")
    assert (result.exit_code, "narrow.csv has no feature 'c'" in result.output) == (2, True)


@pytest.mark.parametrize("extra", [False, True])
def test_svmlight_files_that_use_other_features(model, extra):
    new = X[60:] * [0, 1, 0]
    dump_svmlight_file(X[:60], y[:60], "train.svm")
    dump_svmlight_file(np.column_stack([new, np.full(60, 1.0 * extra)]), y[60:], "test.svm")
    _, report = run_json(*COMMAND, "train.svm", "--test", "test.svm")
    assert report["impact"]["score"] == model.score(new, y[60:])
    assert ("test data" in report["understood"]) == extra
