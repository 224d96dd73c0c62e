import json
import shlex
import shutil
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.svm import SVC, LinearSVC, NuSVC

import verify_margin as vm
from tests.samples import EXAMPLES, clouds
from tests.zoo.kernel_functions import Trainer
from tests.zoo.linear import TextbookSVM
from verify_margin.targets import command

check = partial(vm.check_solver, examples=20, envelope=False, failures=None)
RIGHT_SOURCE = (
    (EXAMPLES / "my_svm.py").read_text().replace("gap[alpha > 1e-8].mean()", "(gap[i] + gap[j]) / 2")
)


def covered(report):
    return {one.name for one in report.properties if one.cases}


@pytest.mark.parametrize(
    ("target", "part", "words"),
    [
        (NuSVC, "C", "nu"),
        (LinearSVC(tol=1e-8, max_iter=100_000), "objective", "squared hinge loss, intercept: penalised"),
        (LinearSVC(tol=1e-8, dual=False, fit_intercept=False), "objective", "intercept: none"),
        (SVC(C=3, kernel="rbf", gamma=0.3), "C", "fixed at 3"),
        (SVC(C=1e6, kernel="linear"), "C", "fixed at 1e+06"),
        (Perceptron, "kind", "perceptron"),
    ],
    ids=str,
)
def test_scikit_learn_is_judged_by_its_own_objective(target, part, words):
    report = check(target)
    report.assert_passed()
    assert words in report.understood[part]


def test_sgd_aims_at_its_own_objective_and_stops_short():
    report = check(SGDClassifier)
    assert (report.causes, report.understood["C"]) == (["not-converged"], "1/(λn), λ = alpha")


@pytest.mark.parametrize(
    "target", [LogisticRegression, LinearSVC(penalty="l1"), SGDClassifier(loss="log_loss")], ids=str
)
def test_other_objectives_are_refused(target):
    with pytest.raises(vm.InputError, match=r"not an SVM|not covered"):
        check(target)


@pytest.mark.parametrize(
    ("library", "target", "kernels"),
    [
        ("libsvm", "libsvm_adapter.py:libsvm", 2),
        ("liblinear", "libsvm_adapter.py:liblinear", 1),
        ("cv2", "opencv_adapter.py", 2),
    ],
)
def test_the_documented_adapters(library, target, kernels):
    pytest.importorskip(library)
    report = check(str(EXAMPLES / target))
    report.assert_passed()
    assert len(covered(report) & {"soft-margin", "rbf-kernel"}) == kernels


@pytest.mark.skipif(not shutil.which("node"), reason="it needs Node.js")
def test_a_solver_in_another_language(scratch):
    report = check(command=shlex.join(["node", str(EXAMPLES / "svm.js")]))
    report.assert_passed()
    assert covered(report) >= {"hard-margin", "soft-margin", "rbf-kernel"}
    assert not covered(report) & {"polynomial-kernel", "sample-weights"}
    (scratch / "bad.js").write_text((EXAMPLES / "svm.js").read_text().replace("b: (gap", "b: 0.3 + (gap"))
    assert check(command="node bad.js").causes == ["wrong-intercept"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [("exit(3)", "exit code 3"), ("""print('{"error": "no"}')""", "no"), ("pass", "never finished")],
)
def test_a_program_that_misbehaves(scratch, reply, words):
    hello = json.dumps({"supports": ["linear", "hard-margin"]})
    (scratch / "program.py").write_text(
        f"input(); print('starting'); print({hello!r})\nwhile input(): {reply}"
    )
    with pytest.raises(vm.InputError, match=words):
        check(command=shlex.join([sys.executable, "-u", "program.py"]), timeout=0.2)


@pytest.mark.parametrize(
    "command", ["no-such-program", shlex.join([sys.executable, "-c", "print('{}')"]), "'"]
)
def test_a_program_that_does_not_speak_the_protocol_is_a_set_up_error(command):
    with pytest.raises(vm.InputError, match="cannot talk to"):
        check(command=command)


def test_a_file_with_siblings_and_a_demonstration(scratch):
    (scratch / "project").mkdir()
    (scratch / "project" / "base.py").write_text(RIGHT_SOURCE)
    (scratch / "project" / "script.py").write_text(
        "import base\nLIMIT = 1.0\ndata = open('missing.csv')\n"
        "class Mine(base.SVM):\n    def predict(self, X): return LIMIT * super().predict(X)\n"
        "if __name__ == '__main__': open('ran', 'w')\n"
    )
    check("project/script.py:Mine").assert_passed()
    assert not (scratch / "ran").exists()


def test_a_notebook_runs_only_what_the_solver_needs(scratch):
    cells = [
        "%matplotlib inline\n!ls\nimport not_installed",
        "open('ran', 'w')",
        RIGHT_SOURCE,
        "SVM().fit(X, y)",
        "?np.dot",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]}
    (scratch / "svm.ipynb").write_text(json.dumps(notebook))
    check("svm.ipynb").assert_passed()
    assert not (scratch / "ran").exists()


def test_a_convention_comes_from_predict_and_not_from_what_would_pass():
    class Minus(TextbookSVM):
        def predict(self, X):
            return np.sign(X @ self.w - self.b)

    report = check(Minus)
    assert report.causes[0] == "wrong-intercept"
    assert "b = −b" in report.understood["linear kernel"]
    assert check(Minus, mapping={"b": "b"}).causes == ["predict-mismatch"]


def test_an_unclear_mapping_gets_the_option_that_settles_it():
    class Obscure:
        def __init__(self, k):
            self.k = k

        def go(self, rows, labels):
            inner = TextbookSVM(self.k).fit(rows, labels)
            self.p, self.q = inner.w, -inner.b

    with pytest.raises(vm.InputError, match="--map w=p --map b=q"):
        check(Obscure)
    report = check(Obscure, mapping={"w": "p", "b": "-q"})
    report.assert_passed()
    assert "judged with C = k" in report.summary


def test_a_result_that_only_has_the_size_of_alpha_is_no_verdict():
    def fit(X, y, C):
        return "losses", np.abs(X).sum(axis=1) + 1

    report = check(fit)
    assert report.status == "inconclusive"
    assert "pass --map alpha=result[1]" in report.summary
    assert check(fit, mapping={"alpha": "result[1]"}).status == "fail"


def test_a_failure_under_a_guessed_argument_is_no_verdict():
    def fit(X, y, C, stretch):
        inner = TextbookSVM(C).fit(X, y)
        return inner.w * stretch, inner.b

    report = check(fit)
    assert report.status == "inconclusive"
    assert "stretch=0.01 was a guess; pass --param stretch=VALUE" in report.summary
    check(fit, params={"stretch": 1}).assert_passed()


def test_without_predict_the_sign_of_b_is_not_guessed():
    class Silent:
        def fit(self, X, y, C=1.0):
            inner = TextbookSVM(C).fit(X, y)
            self.w, self.b = inner.w, -inner.b

    with pytest.raises(vm.InputError, match="b=-b"):
        check(Silent)


def test_a_missing_library_is_a_set_up_error_and_no_verdict():
    with pytest.raises(vm.InputError, match="not_installed"):
        check(lambda X, y: __import__("not_installed"))


def test_a_function_may_take_a_problem_and_decline_some():
    def fit(problem):
        if not problem.is_linear or problem.sample_weight is not None:
            raise NotImplementedError
        return vm.solve(problem)

    report = check(fit, examples=5, data=vm.Problem(*clouds(), C=2))
    report.assert_passed()
    assert "your-data" in covered(report)
    assert not covered(report) & {"rbf-kernel", "sample-weights"}


def test_a_file_in_a_package_with_a_relative_import(scratch):
    (scratch / "pkg").mkdir()
    (scratch / "pkg" / "__init__.py").write_text("from .model import Mine\n")
    (scratch / "pkg" / "base.py").write_text(RIGHT_SOURCE)
    (scratch / "pkg" / "model.py").write_text(
        "from .base import SVM\nclass Mine(SVM): ...\nclass Other(SVM): ...\n"
    )
    check("pkg/model.py:Mine", examples=1).assert_passed()
    with pytest.raises(vm.InputError, match=r"pkg/model.py:Mine or pkg/model.py:Other"):
        check("pkg/model.py")


def test_b_may_be_an_end_of_w_negated():
    def fit(X, y, C):
        best = vm.solve(vm.Problem(X, y, C))
        return np.append(-best.b, best.w)

    check(fit, examples=1, mapping={"b": "-first"}).assert_passed()


def gaussian(x, z, sigma=1.0):
    return np.exp(-np.linalg.norm(x - z) / (2 * sigma**2))  # the distance is not squared


def test_a_kernel_that_is_passed_in_is_judged():
    report = check(Trainer, params={"kernel": gaussian})
    assert (report.causes[0], report.locations[0].function) == ("wrong-kernel", "gaussian")


PREDICTING_PROGRAM = """
import json, sys, verify_margin as vm
input()
greeting = {"protocol": 2, "supports": ["soft-margin", "linear", "labels"], "objective": %s}
print(json.dumps(greeting), flush=True)
for request in map(json.loads, sys.stdin):
    if "points" in request:
        labels = 2 * (request["points"] @ best.w + best.b > 0) - 1
        print(json.dumps({"labels": labels.tolist()}), flush=True)
    else:
        best = vm.solve(vm.Problem(request["X"], request["y"], request["C"], loss="squared_hinge"))
        print("{}", flush=True)
"""


@pytest.mark.parametrize(("objective", "status"), [({"loss": "squared_hinge"}, "pass"), ({}, "fail")])
def test_a_program_may_only_predict_and_declare_its_objective(scratch, objective, status):
    (scratch / "program.py").write_text(PREDICTING_PROGRAM % objective)
    assert check(command=shlex.join([sys.executable, "program.py"]), examples=5).status == status


def test_a_silent_greeting_is_reported_with_its_likely_reason(monkeypatch):
    monkeypatch.setattr(command, "GREETING_SECONDS", 0.2)
    with pytest.raises(vm.InputError, match="does not flush"):
        command.Command(shlex.join([sys.executable, "-c", "import time; time.sleep(2)"]))
