import io
import json
import pickle
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from msgspec.structs import asdict

from verify_margin import rendering
from verify_margin.errors import InputError
from verify_margin.report import Report

from .rendering import samples

VERSION_1 = Path(__file__).parent / "data" / "report-v1.json"


def report_of(make):
    return Report(**asdict(make()))


def test_a_pass_is_true():
    report = report_of(samples.passing_solver)
    assert report.passed is bool(report) is True
    report.assert_passed()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (samples.failing_solver, "(?s)^FAIL.*wrong-intercept"),
        (samples.inconclusive, "(?s)^INCONCLUSIVE.*indefinite"),
    ],
)
def test_anything_else_is_false_and_says_why(make, words):
    report = report_of(make)
    assert report.passed is bool(report) is False
    with pytest.raises(AssertionError, match=words):
        report.assert_passed()


def test_it_prints_on_an_ascii_console():
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii")) as stream:
        print(report_of(samples.failing_solver), flush=True)
    assert b"0 < alpha < C" in stream.buffer.getvalue()


def test_it_is_short_in_a_prompt_and_framed_in_a_notebook():
    report = report_of(samples.failing_solver)
    assert repr(report) == (
        "Report(status='fail', subject='my_svm.py:SVM', summary='20 of 120 cases fail', "
        "causes=['wrong-intercept'])"
    )
    assert report._repr_html_().startswith("<iframe sandbox")


@pytest.mark.parametrize("make", [samples.failing_solver, samples.failing_model, samples.not_separable])
def test_it_loads_and_unpickles_whole(make, tmp_path):
    report = report_of(make)
    report.save(tmp_path / "report.json")
    assert Report.load(tmp_path / "report.json") == pickle.loads(pickle.dumps(report)) == report


def test_a_version_1_report_always_loads():
    report = Report.load(VERSION_1)
    assert (report.version, report.status, report.causes) == (1, "fail", ["wrong-intercept"])
    assert (report.case.candidate.b, report.case.optimum.b) == (-2.25, -2)
    assert rendering.to_html(report).count("<figure>") == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps({"format": "verify-margin-report", "version": 3}).encode(), "version 3 report.*upgrade"),
        (rendering.to_json(samples.scoreboard()).encode(), "is a scoreboard"),
        (b'{"format": "other", "version": 1}', "not a report.*other"),
        (b'{"format": "verify-margin-report", "version": 1}', "not a report.*kind"),
        (b'{"format": "\xff"}', "not a report"),
        (b"<html>", "not a report"),
    ],
    ids=["newer", "scoreboard", "foreign", "partial", "binary", "html"],
)
def test_anything_else_is_refused(content, words, tmp_path):
    (tmp_path / "report.json").write_bytes(content)
    with pytest.raises(InputError, match=words):
        Report.load(tmp_path / "report.json")
