import json
import shlex
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_breast_cancer, load_iris

from tests.samples import DATA, EXAMPLES
from verify_margin.cli import main

pytestmark = pytest.mark.usefixtures("scratch")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def run_json(*arguments):
    result = run(*arguments, "--json")
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture
def iris(scratch):
    data = load_iris(as_frame=True)
    data.data.assign(species=data.target_names[data.target]).to_csv("iris.csv", index=False)
    return "iris.csv"


@pytest.mark.parametrize("target", ["smo", "perceptron", "sklearn.svm:SVC"])
def test_the_main_job_passes_and_writes_its_reports(scratch, target):
    result = run("check-solver", target)
    assert (result.exit_code, result.stdout.split()[0]) == (0, "PASS")
    folder = scratch / "verify-margin-reports"
    assert {path.suffix for path in folder.iterdir()} == {".html", ".md", ".json", ""}
    assert (folder / ".gitignore").read_text() == "*\n"


def test_a_wrong_b_is_found_shrunk_replayed_and_fixed(scratch, monkeypatch):
    shutil.copy(EXAMPLES / "my_svm.py", scratch)
    code, report = run_json("check-solver", "my_svm.py:SVM", "--examples", 40, "--report", "out/report.xml")
    assert (code, report["status"], report["causes"]) == (1, "fail", ["wrong-intercept"])
    assert report["case"]["n_rows"] <= 4
    saved = scratch / report["replay_file"]

    monkeypatch.chdir(scratch / "out")  # the source is no longer under the working folder
    assert "--target my_svm.py:SVM" in run("replay", saved).stderr
    monkeypatch.chdir(scratch.parent)  # the file knows where its run began
    code, again = run_json("replay", saved)
    assert (code, again["causes"], again["case"]["rows"]) == (1, ["wrong-intercept"], report["case"]["rows"])
    source = scratch / "my_svm.py"
    source.write_text(source.read_text().replace("gap[alpha > 1e-8].mean()", "(gap[i] + gap[j]) / 2"))
    assert run("replay", saved).exit_code == 0
    assert run("replay", saved, "--saved-output").exit_code == 1


def test_a_stored_failure_still_opens():
    code, report = run_json("replay", DATA / "failure-v1.json", "--saved-output")
    assert (code, report["causes"]) == (1, ["wrong-intercept"])
    assert run("replay", DATA / "failure-v1.json", "--target", "sklearn.svm:SVC").exit_code == 0


def test_the_envelope_changes_the_exit_code_only_under_strict():
    arguments = ("check-solver", "sklearn.svm:SVC", "--examples", 5, "--param", "max_iter=100000")
    code, report = run_json(*arguments)
    offset = next(reach for reach in report["envelope"] if reach["axis"] == "offset")
    assert (code, offset["right_up_to"], offset["fails_at"]) == (0, 100, 1000)
    assert run(*arguments, "--strict").exit_code == 1


def test_several_targets_give_a_scoreboard():
    code, board = run_json("check-solver", "smo", EXAMPLES / "my_svm.py", "--examples", 5, "--jobs", 2)
    assert (code, [report["status"] for report in board["reports"]]) == (1, ["pass", "fail"])
    assert all(report["seconds"] > 0 for report in board["reports"])


def test_the_users_own_data_counts():
    pd.DataFrame(np.column_stack(load_breast_cancer(return_X_y=True))).to_csv(
        "cancer.csv", index=False, header=False
    )
    code, report = run_json(
        "check-solver", "sklearn.svm:SVC", "--data", "cancer.csv", "--examples", 1, "--param", "kernel=linear"
    )
    assert (code, report["causes"]) == (1, ["float32-precision"])
    assert [one["name"] for one in report["properties"] if one["failures"]] == ["your-data"]


def test_solve_and_check_the_certificate(iris):
    code, report = run_json("solve", iris, "--classes", "setosa,versicolor", "--certificate", "proof.json")
    assert (code, report["separable"], report["margin"], len(report["w"])) == (0, True, 0.817555769288821, 4)
    assert run("check-certificate", "proof.json").exit_code == 0
    text = run("solve", iris, "--classes", "setosa,versicolor").stdout
    assert all(words in text for words in ("0.817555769288821", "exact", "upport vectors"))

    code, report = run_json("solve", iris, "--classes", "versicolor,virginica", "--certificate", "proof.json")
    assert (code, report["separable"], report["w"]) == (1, False, None)
    assert run_json("check-certificate", "proof.json")[1]["proof"]["kind"] == "not-separable"


def test_solve_with_a_kernel_and_class_weights(iris):
    arguments = ("solve", iris, "--classes", "versicolor,virginica", "-C", 1, "--kernel")
    plain, weighted = (
        run_json(*arguments, "rbf"),
        run_json(*arguments, "rbf", "--class-weight", "Virginica=3"),
    )
    assert (plain[0], plain[1]["proof"]["kind"]) == (0, "bound")
    assert weighted[1]["objective"] > plain[1]["objective"]
    assert run_json(*arguments, "sigmoid")[0] == 3


def test_check_model():
    files = DATA / "models" / "weighted.model", DATA / "models" / "imbalanced.svm"
    assert (
        run("check-model", *files, "-C", 2, "--class-weight", "1=4", "--class-weight", "-1=0.5").exit_code
        == 0
    )
    assert run("check-model", *files, "-C", 2).exit_code == 1


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        ("a,y\n1,0\nnan,1\n", "solve data.csv", "line 3"),
        ("a,y\n1,0\ninf,1\n", "solve data.csv", "line 3"),
        ("a,y\n1,0\n2,0\n", "solve data.csv", "one class"),
        ("a,y\n1,0\n2,1\n3,2\n", "solve data.csv", "--classes"),
        ("a,b,y\n1,2,0\n2,1\n3,4,1\n", "solve data.csv", "line 3"),
        ("", "solve data.csv", "empty"),
        ("", "solve missing.csv", "cannot read"),
        ("a,y\n1,0\n2,1\n", "solve data.csv -C -1", "positive"),
        ("a,y\n1,0\n2,1\n", "solve data.csv --gamma 1", "no gamma"),
        ("a,y\n1,0\n2,1\n", "solve data.csv --certificate data.csv", "would be lost"),
        ("", "check-solver nonsense", "unknown target"),
        ("", "check-solver no.module:X", "No module named"),
        ("", "check-solver missing.py:X", "no file"),
        ("", "check-solver json:Nothing", "has no 'Nothing'"),
        ("", "check-solver smo --examples 0", "from 1"),
        ("", "check-solver smo --tol 2", "between 0 and 1"),
        ("", "check-solver smo --param C", "NAME=VALUE"),
        ("", "check-solver smo --map what=x", "choose from"),
        ("", "check-solver smo --report data.csv/report.html", "cannot write"),
        ("", "check-solver smo --report report.pdf", "format"),
        ("{", "replay data.csv", "not a whole failure"),
        ("", "check-model", "MODEL"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(scratch, content, arguments, words):
    (scratch / "data.csv").write_text(content)
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert words in result.stderr
    assert (scratch / "data.csv").read_text() == content


def test_an_error_under_json_is_a_json_object():
    code, report = run_json("solve", "missing.csv")
    assert (code, report["status"]) == (2, "error")


def test_a_console_that_cannot_show_a_path(iris):
    arguments = ["solve", iris, "-C", "1", "--classes", "setosa,versicolor", "--report", "отчёт.md"]
    result = CliRunner(charset="cp1252").invoke(main, arguments)
    assert (result.exit_code, result.stdout.splitlines()[-1][:12]) == (0, r"Wrote \u043e")


def test_rows_keep_their_numbers_in_the_file(iris):
    _, found = run_json("solve", iris, "-C", "1", "--classes", "versicolor,virginica")
    X = load_iris().data
    assert min(found["support"]) >= 50
    assert all(row["x"] == list(X[row["index"]]) for row in found["case"]["rows"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sklearn.svm:SVC", "--param", "maxiter=1"], "did you mean 'max_iter'"),
        (["smo", "--param", "tolerance=1"], "no argument or attribute 'tolerance'"),
        ([f"{EXAMPLES / 'my_svm.py'}::SVM", "--map", "C=cost"], "no argument or attribute 'cost'"),
    ],
)
def test_a_misspelt_setting_is_refused(arguments, words):
    result = run("check-solver", *arguments)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_gamma_may_be_given_as_scale(iris):
    command = ("solve", iris, "--classes", "versicolor,virginica", "-C", 1, "--kernel", "rbf")
    assert run(*command, "--gamma", "scale").stdout == run(*command).stdout != ""
    assert run(*command, "--gamma", "wide").exit_code == 2


@pytest.mark.parametrize(
    "changes",
    [
        {"target": f"{sys.executable} -c \"open('ran', 'w')\"", "is_command": True},
        {"target": "sklearn.svm:SVC"},
        {"target": "../outside.py:SVM"},
        {"target": "outside.py:SVM", "directory": ".."},
        {"target": "venv/site-packages/outside.py:SVM"},
    ],
)
def test_a_saved_failure_alone_chooses_no_program_and_no_installed_module(scratch, monkeypatch, changes):
    for folder in (scratch, scratch / "work" / "venv" / "site-packages"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "outside.py").write_text(f"open({str(scratch / 'ran')!r}, 'w')")
    monkeypatch.chdir(scratch / "work")
    saved = json.loads((DATA / "failure-v1.json").read_text()) | {"directory": "."} | changes
    (scratch / "work" / "failure.json").write_text(json.dumps(saved))
    result = run("replay", "failure.json")
    assert (result.exit_code, "--command" in result.stderr or "--target" in result.stderr) == (2, True)
    assert not list(scratch.rglob("ran"))


def test_the_printed_replay_line_names_an_installed_target(scratch):
    arguments = ("sklearn.svm:SVC", "--examples", 1, "--map", "loss=squared_hinge", "--map", "kernel=linear")
    line = run_json("check-solver", *arguments)[1]["replay_command"]
    assert line.endswith("--target sklearn.svm:SVC")
    assert run(*shlex.split(line)[1:]).exit_code == 1
