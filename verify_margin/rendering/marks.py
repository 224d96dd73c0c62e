"""A folder's reports as a table of marks, with a row for each."""

import csv
import io
from collections import Counter
from urllib.parse import quote

from ..results import Findings, Scoreboard
from . import words
from .document import Bullets, Cell, Column, Paragraph, Reportable, Section, Table, badge

COLUMNS = ("submission", "status", "score", "causes", "location")
FEEDBACK = "feedback"  # the folder, beside the table, that has a page for each submission
BRIEF_REASON = 100  # characters


def is_marked(report: Reportable) -> bool:
    return isinstance(report, Scoreboard) and any(one.submission for one in report.reports)


def page_of(report: Findings) -> str:
    return f"{FEEDBACK}/{report.subject}.html"


def to_csv(report: Reportable) -> str:
    table = io.StringIO()
    rows = (
        [one.subject, one.status, _score(one), reason(one), _location(one)]
        for one in (report.reports if isinstance(report, Scoreboard) else [report])
    )
    csv.writer(table).writerows([COLUMNS, *(map(_as_text, row) for row in rows)])
    return table.getvalue()


def folder_sections(board: Scoreboard, brief: bool) -> list[Section]:
    marked = is_marked(board)

    def row(one: Findings) -> list[Cell]:
        causes = words.clipped(reason(one), BRIEF_REASON) if brief else reason(one)
        return [
            badge(one.status),
            Cell(one.subject, link=quote(page_of(one), errors="replace") if marked else ""),
            Cell(_score(one) if marked else ""),
            Cell(causes, note="" if _location(one) in causes else _location(one)),
        ]

    name = Column("submission" if marked else "saved failure")
    columns = [Column("status"), name, Column("score", "number"), Column("causes", "prose")]
    tally = Counter(cause for one in board.reports for cause in one.causes)
    common = ", ".join(f"{cause} ({count})" for cause, count in tally.most_common(6))
    flagged = sum(bool(one.library) for one in board.reports)
    notes = [
        *[Paragraph(common, "Commonest causes:")] * bool(common),
        *[Paragraph(words.count(flagged, "submission"), "Calls a library's SVM:")] * bool(flagged),
    ]
    table = Section("marks", "", [Table(columns, [*map(row, board.reports)]).without_empty_columns()])
    summary = Section("causes", "", [*notes])
    ignored = Section("ignored", "Not marked: not Python", [Bullets(board.ignored)] if board.ignored else [])
    return [table, summary, ignored] if brief else [summary, table, ignored]  # a terminal shows its end


def _score(report: Findings) -> str:
    return "" if report.score is None else str(report.score)


def reason(report: Findings) -> str:
    """Its causes; with no verdict, why there is none."""
    flag = [f"calls-library: {report.library}"] * bool(report.library)
    if report.status in ("error", "inconclusive"):
        return "; ".join([*flag, report.summary])
    return "; ".join([*flag, *(report.causes or ["cause unknown"] * (report.status == "fail"))])


def _location(report: Findings) -> str:
    """Without a cause, a line only says where the answer was computed."""
    blamed = report.locations if report.causes or report.status == "error" else []
    return next((f"{one.file}:{one.line}" for one in blamed), "")


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = words.one_line(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
