"""A report as JUnit XML: a suite for each subject, with its verdict, conditions and properties as tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import structs

from ..results import Findings, Scoreboard
from . import words
from .document import AnyStatus, Reportable
from .terminal import to_text

# CI tools show a skipped test as green, so an inconclusive one is an error.
_TAGS = {
    "fail": "failure",
    "approximate": "failure",
    "inconclusive": "error",
    "error": "error",
    "skipped": "skipped",
}


def to_junit(report: Reportable) -> str:
    root = Element("testsuites", name="verify-margin")
    root.extend(map(_suite, report.reports if isinstance(report, Scoreboard) else [report]))
    _count(root)
    del root.attrib["skipped"]  # Jenkins' schema allows it only on a suite
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(findings: Findings) -> Element:
    subject = words.one_line(findings.subject)
    suite = Element("testsuite", name=subject, time=f"{findings.seconds or 0:.3f}")

    if findings.impact:
        properties = SubElement(suite, "properties")
        for field, value in structs.asdict(findings.impact).items():
            if value is not None:
                SubElement(properties, "property", name=f"impact.{field}", value=str(value))

    def test(name: str, status: AnyStatus, parts: list[str], detail: str | None = None) -> None:
        case = SubElement(suite, "testcase", classname=subject, name=words.one_line(name))
        if status not in ("pass", findings.accept):
            message = words.one_line("; ".join(filter(None, parts)))
            SubElement(case, _TAGS[status], message=message, type=status).text = detail

    test("verdict", findings.status, [findings.summary, *findings.causes], to_text(findings, verbose=True))
    for check in findings.checks:
        measured = f"residual {words.residual(check.residual)}, threshold {words.residual(check.threshold)}"
        parts = [check.formula, "" if check.residual is None else measured, check.note]
        test(f"condition: {check.name}", check.status, parts)
    for found in findings.properties:
        tally = f"{found.failures} of {found.cases} cases fail" if found.failures else ""
        test(f"property: {found.name}", found.status, [found.statement, tally, found.note])
    _count(suite)
    return suite


def _count(element: Element) -> None:
    for name, tag in {
        "tests": "testcase",
        "failures": "failure",
        "errors": "error",
        "skipped": "skipped",
    }.items():
        element.set(name, str(len(list(element.iter(tag)))))
