import json
from functools import partial
from pathlib import Path

import pytest

import verify_margin as vm
from verify_margin.targets.loss import is_loss

from . import functions

SOURCE = Path(functions.__file__).read_text("utf-8")


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Check one of the functions, after replacing some of its text."""
    monkeypatch.chdir(tmp_path)

    def run(name, old="", new="", **options):
        assert old in SOURCE
        Path("mine.py").write_text(SOURCE.replace(old, new, 1), "utf-8")
        return vm.check_solver(f"mine.py:{name}", examples=56, **{"kind": "loss"} | options)

    return run


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("vectorised", "mean Weston–Watkins hinge + reg × ‖W‖²; W is d × K, X is n × d, labels from 0"),
        (
            "by_columns_loss",
            "summed Weston–Watkins hinge + lam/2 × ‖theta‖²; theta is K × d, X is d × n, labels from 1",
        ),
        ("worst_rival_loss", "C × summed Crammer–Singer hinge + 1/2 × ‖W‖², b not penalised"),
        ("against_rest_loss", "1/nK × summed one-against-rest squared hinge"),
        ("binary_cost", "labels −1 and 1, b subtracted"),
        ("ones_column_loss", "w is d × 1, X is n × d, labels 0 and 1, b first in W, for a column of ones"),
        ("wide_margin_loss", "(Δ = 7.5) + 0.001 × ‖W‖², b not penalised"),
        ("wide_margin_loss", "not tested: the gradient"),
        ("scores_loss", "it holds the scores"),
        ("plane_cost", "only 2 features"),
        ("one_row_loss", "x is one row"),
    ],
)
def test_a_right_loss_passes_with_its_convention(check, name, words):
    report = check(name)
    assert report.passed, str(report)
    assert words in report.summary
    assert not report.warnings


def test_unknown_names_are_tried_in_each_order_and_float32_is_enough(check):
    report = check("unnamed_loss")
    assert report.passed, str(report)
    assert report.understood["arguments"] == "X = p, y = q, W = r, reg = s"


@pytest.mark.parametrize(
    ("old", "new", "cause", "words", "line"),
    [
        ("dW += 2 * reg", "dW += reg", "wrong-gradient", "regulariser's term is 0.5 times", "dW += reg * W"),
        ("dW += 2 * reg * W", "", "wrong-gradient", "regulariser's term is missing", None),
        ("pushes / len(y)", "pushes", "wrong-gradient", "hinge term is n times", None),
        (
            "-pushes.sum(axis=1)",
            "pushes.sum(axis=1)",
            "wrong-gradient",
            "true class's term has the wrong sign",
            "pushes[rows, y] = pushes.sum(axis=1)",
        ),
        (
            "-pushes.sum(axis=1)",
            "-pushes.max(axis=1)",
            "wrong-gradient",
            "pushed once",
            "pushes[rows, y] = -pushes.max(axis=1)",
        ),
        ("(margins > 0) * 1.0", "(margins > 1) * 1.0", "wrong-gradient", "margin of 0", None),
        ("return loss, dW", "return loss, dW.T", "wrong-gradient", "shape (4, 5)", None),
        (
            "-pushes.sum(axis=1)",
            "1 - (scores - scores[rows, y][:, None] >= -1).sum(1)",
            "wrong-gradient",
            "at a kink",
            None,
        ),
        ("margins.sum() / len(y)", "margins.sum() / len(y) + 1", "wrong-loss", "own class", None),
        (
            "reg * np.sum(W * W)",
            "reg * np.linalg.norm(W)",
            "wrong-loss",
            "not squared",
            "loss += reg * np.linalg.norm(W)",
        ),
        (
            "loss += reg",
            "loss += 2 * reg",
            "wrong-loss",
            "regulariser's term is 2 times",
            "loss += 2 * reg * np.sum(W * W)",
        ),
        ("[:, None] + 1)", "[:, None])", "wrong-loss", "margin of 0", None),
        ("    rows = np", "    reg = 0\n    rows = np", "wrong-loss", "regulariser's term is missing", None),
        ("dW += 2 * reg * W", "dW += 2 * reg * W * W.std() / W.std()", "not-finite", "NaN", None),
    ],
)
def test_a_fault_is_named(check, old, new, cause, words, line):
    report = check("vectorised", old, new)
    assert (report.status, report.causes) == ("fail", [cause])
    assert words in report.explanations[0].summary
    assert [one.code for one in report.locations] == [line] * bool(line)
    assert report.case.n_rows <= 2


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("binary_cost", " (violates * y).mean()", " -(violates * y).mean()", "for b has the wrong sign"),
        ("ones_column_loss", "shrunk - 2", "w - 2", "for b should not be there"),
        ("by_columns_loss", "+ delta", "+ 1", "whatever Δ is"),
        ("worst_rival_loss", "worst / worst.sum(axis=1, keepdims=True)", "worst", "at a kink"),
    ],
)
def test_faults_under_other_conventions(check, name, old, new, words):
    report = check(name, old, new)
    assert report.status == "fail"
    assert words in report.explanations[0].summary


@pytest.mark.parametrize(
    ("name", "words"),
    [("softmax_like", "softmax loss"), ("log_likelihood", "logistic loss"), ("sparse_loss", "L1 penalty")],
)
def test_other_objectives_are_refused_by_name(check, name, words):
    with pytest.raises(vm.InputError, match=words):
        check(name, kind=None)


def test_a_wrong_softmax_is_refused_too(check):
    with pytest.raises(vm.InputError, match="not covered"):
        check("softmax_like", ".sum(axis=1, keepdims=True)", ".sum()")


def test_a_function_that_never_runs_gets_its_line(check):
    with pytest.raises(vm.InputError, match=r"NameError.*mine\.py:15"):
        check("vectorised", "X.T @ pushes", "X.T @ pushed")


def test_a_hang_and_a_budget(check):
    report = check("vectorised", "    rows = np", "    while not W.any(): pass\n    rows = np", timeout=0.5)
    assert (report.causes, report.locations[0].line) == (["timeout"], 7)
    assert check("vectorised", budget=1e-3).status == "inconclusive"


def test_a_failure_is_saved_shown_and_replayed(check):
    report = check("vectorised", "dW += 2 * reg", "dW += reg", kind=None)
    assert report.case.values["its gradient"] != report.case.values["nearest right one"]
    for suffix in ("html", "md", "json", "xml", "txt"):
        report.save(f"report.{suffix}")
        assert "nearest right one" in Path(f"report.{suffix}").read_text("utf-8")
    assert vm.replay(report.replay_file).causes == ["wrong-gradient"]
    Path("mine.py").write_text(SOURCE.replace("loss += reg", "loss += reg / 2").replace("dW += 2 *", "dW +="))
    assert vm.replay(report.replay_file).passed
    assert vm.replay(report.replay_file, saved_output=True).status == "fail"
    saved = json.loads(Path(report.replay_file).read_bytes())
    Path("cut.json").write_text(json.dumps(saved | {"y": [9]}))
    with pytest.raises(vm.InputError, match="do not fit"):
        vm.replay("cut.json", saved_output=True)


def test_kind_overrides_the_names(check):
    assert check("fit_error", "def vectorised", "def fit_error", params={"reg": 0.25}).passed


def test_solvers_are_not_taken_for_losses():
    def descend(w, X, y, epochs): ...
    def train(w, X, y): ...
    def hinge_loss_svm(X, y, C): ...
    def svm(X, y, w): ...

    assert not any(map(is_loss, [descend, train, hinge_loss_svm, svm]))
    assert is_loss(partial(functions.vectorised, reg=1))


@vm.parametrize_with_checks([functions.vectorised], examples=14)
def test_the_pytest_helper(check):
    check()
