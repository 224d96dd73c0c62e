import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from rich.console import Console

from verify_margin import rendering
from verify_margin.errors import InputError
from verify_margin.results import Answer, Cause, Scoreboard

from . import samples

SCHEMA = Path(__file__).parents[2] / "docs" / "report.schema.json"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
every_kind = pytest.mark.parametrize("make", samples.EVERY_KIND)


def flat(report):
    return " ".join(rendering.to_text(report, verbose=True).split())


def test_a_failure_reads_in_order():
    parts = [
        "FAIL my_svm.py:SVM 20 of 120 cases fail",
        "seed 0",
        "Cause: wrong-intercept. The multipliers are optimal",
        "Fix: Average only over those with 0 < α < C.",
        "α optimal α y f(x) 0 3 3 +1 0.25 0.25 0.75 ← at fault 1 4 3 +1 0 0 1.25 2",
        "b = -2.25 optimal b = -2 ",
        "target a class with fit(X, y), given C",
        "Conditions, each at its worst over all cases",
        "FAIL complementary-slackness 0.25 0.005 αᵢ = 0 if yᵢf(xᵢ) > 1 worst at row 2",
        "skipped alpha-balance: no α was given",
        "FAIL optimal 20 of 40",
        "right up to an offset of 1e2",
        "kernels: the target takes no kernel",
        "Replay: verify-margin replay reports/failures/wrong-intercept.json",
    ]
    assert re.search(".*".join(map(re.escape, parts)), flat(samples.failing_solver()))


def test_a_failure_is_one_screen_that_ends_with_where_the_rest_is():
    text = " ".join(rendering.to_text(samples.failing_solver()).split())
    assert re.match(
        "FAIL.*wrong-intercept.*Fix:.*optimal α.*at fault.*optimal b = -2 .*Details.*Replay", text
    )
    assert "stationarity" not in text


@pytest.mark.parametrize("words", [1, 30, 3000])
@pytest.mark.parametrize("make", [samples.failing_solver, samples.failing_model, samples.hostile])
def test_no_failure_is_longer_than_a_screen(make, words):
    report, long = make(), "word " * words
    report.explanations = [Cause(id=f"cause-{i}", summary=long, fix=long) for i in range(5)]
    report.causes, report.warnings, report.case.output = [], [long] * 4, "printed\n" * words
    lines = rendering.to_text(report).splitlines()
    assert len(lines) < 40
    assert any(line.startswith("Cause: cause-0") for line in lines)
    assert any(line.startswith("Details") for line in lines)


@pytest.mark.parametrize("write", [rendering.to_text, rendering.to_markdown, rendering.to_html])
def test_two_targets_show_where_they_differ(write):
    before, after = samples.failing_solver(), samples.failing_solver()

    def differences():
        text = write(Scoreboard(status="fail", reports=[before, after]))
        return text.partition("Where they differ")[2].partition("Properties")[0]

    assert "Nowhere" in differences()
    after.properties[0].failures = 3
    assert [part in differences() for part in ("20 of 40", "3 of 40", "row-order")] == [True, True, False]


def test_only_an_unexplained_failure_says_cause_unknown():
    kinds = (samples.failing_model, samples.failing_solver, samples.inconclusive, samples.not_separable)
    assert ["cause unknown" in flat(make()) for make in kinds] == [True, False, False, False]


def test_an_interval_of_b_and_a_b_far_from_zero():
    report = samples.failing_solver()
    report.case.candidate, report.case.optimum = Answer(b=-1000000.25), Answer(b=0.0, b_interval=(-1.0, 0.5))
    assert "b = -1000000.25 optimal b = any in [-1, 0.5]" in flat(report)


def test_solve_gives_every_digit_the_support_and_the_proof():
    text = flat(replace(samples.solved(), b_interval=(-2.5, -1.5)))
    for part in (
        "SOLVED",
        "margin 1.4142135623730951",
        "w (1/2, 1/2) = (0.5, 0.5)",
        "[-2.5, -1.5]",
        "rows 0, 2",
        "kind exact",
    ):
        assert part in text
    assert flat(samples.not_separable()).startswith("NOT SEPARABLE")


def test_a_large_case_lists_its_worst_rows_first():
    report = samples.failing_model()
    listed = re.findall(r"^ +(\d+) .*at fault$", rendering.to_text(report), re.MULTILINE)
    assert list(map(int, listed)) == report.case.worst_rows[:5]


def test_text_fits_80_columns_even_for_many_implementations():
    many = Scoreboard(status="fail", reports=samples.scoreboard().reports * 5)
    for report in (samples.failing_solver(), samples.failing_model(), samples.solved(), many):
        assert max(map(len, rendering.to_text(report).splitlines())) <= 80
    assert "#15 INCONCLUSIVE sklearn.svm:NuSVC 0.00096 3.2 s" in flat(many)


def test_a_long_command_stays_whole_and_quoted():
    path, console = "my folder/" * 12 + "case.json", Console(file=io.StringIO(), width=60)
    rendering.print_report(replace(samples.failing_solver(), replay_file=path), console)
    assert f"verify-margin replay '{path}'\n" in console.file.getvalue()


@every_kind
@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_the_terminal_gets_the_plain_text_in_colour_and_nothing_to_obey(make, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
    rendering.print_report(
        make(), Console(file=stream, width=80, force_terminal=True, color_system="standard")
    )
    stream.seek(0)
    text, styles = re.subn(r"\x1b\[[\d;]*m", "", stream.read())
    assert styles
    assert text == rendering.to_text(make(), encoding=encoding)
    assert not CONTROL.search(text)


def test_foreign_text_and_mathematics_stay_readable():
    assert r"\x1b[2J\x00\x9b [bold red]x[/]" in flat(samples.hostile())
    assert "0 <= alpha_i <= C_i" in rendering.to_text(
        samples.failing_solver(), encoding="ascii", verbose=True
    )


@pytest.mark.parametrize(
    "text", [samples.HOSTILE, "- item", "1. item", "---", "www.example.com ~~x~~", "a\\"]
)
def test_foreign_text_adds_no_markdown(text):
    def parsed(text):
        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        return parser.render(rendering.to_markdown(samples.hostile(text)))

    assert re.findall("<[^>]*>", parsed(text)) == re.findall("<[^>]*>", parsed("plain"))
    assert not CONTROL.search(parsed(text))


def test_markdown_holds_the_tables():
    text = rendering.to_markdown(samples.scoreboard())
    assert "| optimal | – | **FAIL** (20 of 40) | – |" in text
    assert "| 0 | 3 | 3 | +1 | 0.25 | 0.25 | 0.75 | **← at fault** |" in text


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_a_name_like_a_formula_stays_text(name):
    board = samples.marks()
    board.reports[1].subject = name
    assert list(csv.reader(io.StringIO(rendering.to_csv(board)))) == [
        ["submission", "status", "score", "causes", "location"],
        ["student #0?.py", "pass", "100", "calls-library: LIBSVM", ""],
        [f"'{name.strip()}", "fail", "40", "wrong-intercept", ""],
        ["student #2?.py", "error", "0", "SyntaxError at a.py:1", ""],
    ]


def test_the_marks_of_a_large_class_are_one_small_table():
    board = samples.marks(200)
    page = rendering.to_html(board)
    assert (page.count("<table"), page.count("<a href"), len(page) < 100_000) == (1, 200, True)
    assert max(map(len, rendering.to_text(board).splitlines())) <= 80


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text("utf-8")) == rendering.schema(), "regenerate it: see docs/reports.md"


@every_kind
def test_json_is_strict_valid_and_loads_again(make, tmp_path):
    rendering.save(make(), tmp_path / "report.json")
    text = (tmp_path / "report.json").read_text("ascii")
    jsonschema.Draft202012Validator(rendering.schema()).validate(json.loads(text, parse_constant=pytest.fail))
    assert rendering.to_json(rendering.load(tmp_path / "report.json")) == text


def test_the_schema_rejects_a_wrong_report():
    wrong = json.loads(rendering.to_json(samples.solved())) | {"status": "fine"}
    assert not jsonschema.Draft202012Validator(rendering.schema()).is_valid(wrong)


def test_json_takes_numpy_scalars():
    report = replace(samples.solved(), b=np.float64(-2), margin=np.float64("inf"), support=[np.int64(2)])
    written = json.loads(rendering.to_json(report))
    assert (written["b"], written["margin"], written["support"]) == (-2, None, [2])


@pytest.mark.parametrize(
    ("make", "counts"),
    [
        (samples.failing_solver, [8, 3, 0, 1]),
        (samples.passing_solver, [5, 0, 0, 0]),
        (samples.inconclusive, [2, 0, 2, 0]),
        (samples.failing_model, [1, 1, 0, 0]),
        (samples.hostile, [3, 3, 0, 0]),
        (samples.scoreboard, [18, 3, 1, 1]),
    ],
)
def test_junit_is_green_only_for_a_pass(make, counts):
    root = ElementTree.fromstring(rendering.to_junit(make()).encode())
    assert [int(root.get(name)) for name in ("tests", "failures", "errors")] == counts[:3]
    assert (root.get("skipped"), sum(int(suite.get("skipped")) for suite in root)) == (None, counts[3])
    assert [len(root.findall(f".//{tag}")) for tag in ("testcase", "failure", "error", "skipped")] == counts


@every_kind
def test_every_report_saves_in_every_format(make, tmp_path):
    starts = {
        ".HTML": "<!DOCTYPE html>",
        ".md": "# ",
        ".xml": "<?xml",
        ".csv": "submission,",
        ".txt": "",
        ".svg": "<svg",
    }
    for suffix, start in starts.items():
        rendering.save(make(), path := tmp_path / "new" / f"report{suffix}")
        text = path.read_text("utf-8")
        assert text.startswith(start)
        assert not CONTROL.search(text)
    assert ElementTree.parse(tmp_path / "new" / "report.svg").find(".//{*}script") is None
    assert len(list((tmp_path / "new").iterdir())) == len(starts) + (make is samples.marks)


def test_a_bad_path_is_refused_up_front(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"end it in one of \.html, \.md"):
        rendering.require_savable(tmp_path / "report.pdf")
    with pytest.raises(InputError, match="cannot write"):
        rendering.require_savable(tmp_path / "file" / "report.html")
    rendering.require_savable(tmp_path / "new" / "report.html")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_line_chart_places_its_points():
    series = {"a < b": ([0, 1, 2], [1, 10, 100])}
    root = ElementTree.fromstring(
        rendering.line_chart_svg(series, x_label="pass", y_label="loss", log_y=True)
    )
    steps = root.find("{*}path[@class='series s0']").get("d")[1:].split()
    assert [float(step.split(",")[1]) for step in steps] == [312, 162, 12]
    assert "a < b" in root.itertext()
    with pytest.raises(InputError, match="pass positive numbers"):
        rendering.line_chart_svg(series, x_label="pass", y_label="loss", log_x=True)


def test_importing_loads_no_heavy_library():
    heavy = "{'jinja2', 'rich', 'contourpy', 'scipy'}"
    code = (
        f"import sys, verify_margin.report, verify_margin.rendering.case; print({heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
