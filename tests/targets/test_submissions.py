import json
from pathlib import Path

import pytest

import verify_margin as vm
from verify_margin.targets.submissions import solver_in, submissions_in

FIT = "    def fit(self, X, y): ...\n"
SVM = f"class SVM:\n{FIT}"
SCALER = f"class Scaler:\n{FIT}    def transform(self, X): ...\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]})


def written(files):
    for name, text in files.items():
        Path("ann", name).parent.mkdir(parents=True, exist_ok=True)
        Path("ann", name).write_text(text)
    return Path("ann")


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({"a.py": SCALER + SVM + "def train_test_split(X, y): ..."}, "a.py:SVM"),
        (
            {"a.py": f"class BaseSVM:\n{FIT}class Mine(BaseSVM):\n{FIT}class MySVM(BaseSVM): ..."},
            "a.py:MySVM",
        ),
        ({"a.py": f"class Perceptron:\n{FIT}{SVM}"}, "a.py:SVM"),
        ({"a.py": "def plot_svm(w): ...\ndef smo_step(i): ...\ndef fit(X, y): ..."}, "a.py:fit"),
        ({"src/b.py": SVM, "util.py": SCALER, "notes.py": "print 1", ".old/b.py": SVM}, "src/b.py:SVM"),
        ({"a.ipynb": notebook("%matplotlib inline", "to do: tidy up", SVM, SVM)}, "a.ipynb:SVM"),
    ],
)
def test_the_solver_is_found(scratch, files, target):
    assert solver_in(written(files)) == str(Path("ann", target))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"svm.py": "\nclass SVM\n", "util.py": "def run(task): ..."}, r"SyntaxError.*svm\.py:2"),
        ({"a.ipynb": notebook("import numpy", "class SVM")}, "SyntaxError.*cell 2:1"),
        ({"a.ipynb": "{"}, "cannot be read"),
        ({"a.ipynb": "[]"}, "cannot be read"),
        ({"a.py": "\0"}, "null bytes"),
        ({"a.py": ""}, "defines no class with fit"),
        ({"svm.m": ""}, "holds no .py"),
        ({"a.py": SVM, "b.py": SVM}, r"a\.py:SVM or .*b\.py:SVM"),
    ],
)
def test_otherwise_the_reason_is_given(scratch, files, words):
    with pytest.raises(vm.InputError, match=words):
        solver_in(written(files))


def test_a_name_settles_it(scratch):
    folder = written({"a.py": f"{SVM}def mine(X, y): ..."})
    assert solver_in(folder / "a.py", "mine").endswith("a.py:mine")
    with pytest.raises(vm.InputError, match="defines no yours"):
        solver_in(folder, "yours")


def test_what_counts_as_a_submission(scratch):
    names = "b.py a.ipynb c/x.m d.zip .DS_Store __MACOSX/b.py feedback/b.py.html env/pyvenv.cfg"
    found, ignored = submissions_in(written(dict.fromkeys(names.split(), "")))
    assert ([path.name for path in found], ignored) == (["a.ipynb", "b.py", "c"], ["d.zip"])
