import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import verify_margin as vm
from tests.samples import DATA, EXAMPLES
from verify_margin.api.scoreboards import Entry, scoreboard_of
from verify_margin.cli import main
from verify_margin.suite import campaign

pytestmark = pytest.mark.usefixtures("scratch")

BORROWER = """from sklearn.svm import SVC

def fit(X, y, C):
    model = SVC(C=C, kernel="linear", tol=1e-6).fit(X, y)
    return model.coef_[0], model.intercept_[0]
"""
COMPARES = """
    def compare(self, X, y):
        return SVC().fit(X, y)

from sklearn.svm import SVC
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_class_is_marked_whole_in_processes_that_are_spawned():
    Path("class", "bo").mkdir(parents=True)
    Path("class", "bo", "svm.py").write_text((EXAMPLES / "my_svm.py").read_text("utf-8") + COMPARES, "utf-8")
    Path("class", "=al.py").write_text("import numpy\nclass SVM\n")
    Path("class", "cy.py").write_text(BORROWER)
    Path("class", "di.py").write_text("import absent\n\ndef fit(X, y):\n    return absent.fit(X, y)\n")
    options = ("--examples", 4, "--jobs", 2, "--no-envelope", "--report", "out/marks.csv")
    assert run("check-solver", "class", *options).exit_code == 1
    with open("out/marks.csv", encoding="utf-8", newline="") as file:
        al, bo, cy, di = (list(row.values()) for row in csv.DictReader(file))
    assert (al[:3], al[3][:11], al[4]) == (["'=al.py", "error", "0"], "SyntaxError", "class/=al.py:2")
    assert (bo[1], bo[3:], 0 < int(bo[2]) < 80) == ("fail", ["wrong-intercept", "class/bo/svm.py:22"], True)
    assert cy == ["cy.py", "pass", "100", "calls-library: scikit-learn", ""]
    assert (di[1], "absent" in di[3]) == ("error", True)
    assert "class/cy.py:4" in Path("out/feedback/cy.py.html").read_text("utf-8")
    assert len(list(Path("out/feedback").iterdir())) == 4

    Path("out/failures/other.json").write_text("{}")
    board = json.loads(run("replay", "out/failures", "--json").stdout)
    assert [one["status"] for one in board["reports"]] == ["error", "fail"]


def test_the_score_counts_only_cases_that_come_before_any_early_stop(monkeypatch):
    def flat(X, y, C):
        import numpy as np

        return np.zeros(X.shape[1]), float(np.sign(y.sum()))  # right only where w = 0

    monkeypatch.setattr(campaign._Runner, "explain", lambda *_, **__: None)
    monkeypatch.setattr(campaign._Runner, "excuse_misses", lambda self: setattr(self.run, "examined", True))
    options = {"examples": 40, "failures": None, "mapping": {"w": "result[0]", "b": "result[1]"}}
    report = vm.check_solver(flat, **options)
    generated = [done for done, trial in enumerate(report.trials, 1) if trial.family not in campaign.FIXED]
    marked = report.trials[: generated[campaign.ENOUGH - 1]]
    assert any("missed 20" in line for line in report.not_tested)
    assert 0 < report.score == 80 * sum(trial.status == "pass" for trial in marked) // len(marked)


def test_a_list_gives_a_scoreboard_even_if_none_can_be_run():
    board = vm.check_solver(["missing.py:SVM", 3])
    assert (board.status, bool(board), [one.status for one in board.reports]) == (
        "error",
        False,
        ["error"] * 2,
    )
    board.save("board.json")
    assert vm.Scoreboard.load("board.json") == board
    with pytest.raises(AssertionError, match="there is no file"):
        board.assert_passed()


def test_our_own_fault_costs_no_marks_and_ctrl_c_keeps_what_is_done():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as raised:
        scoreboard_of([Entry("a", lambda: 1 / 0), Entry("b", interrupt)])
    first, second = raised.value.report.reports
    assert (first.status, first.score, second.status) == ("error", None, "inconclusive")


def test_a_folder_of_saved_failures_is_replayed():
    shutil.copy(DATA / "failure-v1.json", "a.json")
    board = vm.replay(".", saved_output=True)
    assert [(one.subject, one.causes) for one in board.reports] == [("a.json", ["wrong-intercept"])]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check-solver .", "holds no submission"),
        ("check-solver . smo", "by itself"),
        ("check-solver smo --name SVM", "goes with a folder"),
        ("replay .", "holds no saved failure"),
    ],
)
def test_bad_input(arguments, words):
    result = run(*arguments.split())
    assert (result.exit_code, words in result.stderr) == (2, True)
