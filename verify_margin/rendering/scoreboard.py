"""What the report on several solvers says."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from ..results import Findings, Property, Reach, ReportStatus, Scoreboard
from . import words
from .document import Block, Cell, Column, Document, Paragraph, Reportable, Section, Table, badge
from .marks import BRIEF_REASON, folder_sections, is_marked, reason
from .outline import causes, commands, outline

BRIEF_WIDTH = 78  # a wider grid is split, so that it fits a terminal


def document_of(report: Reportable, *, brief: bool = False) -> Document:
    return _scoreboard(report, brief) if isinstance(report, Scoreboard) else outline(report, brief=brief)


def _scoreboard(board: Scoreboard, brief: bool) -> Document:
    reports, tally = board.reports, Counter(report.status for report in board.reports)
    sections = folder_sections(board, brief) if board.folder else _side_by_side(reports, brief)
    noun = "submission" if is_marked(board) else "saved failure" if board.folder else "implementation"
    return Document(
        status=board.status,
        verdict=board.status.upper(),
        subject=words.count(len(reports), noun) + (board.folder and f" in {board.folder}"),
        summary=", ".join(f"{tally[name]} {name}" for name in get_args(ReportStatus) if tally[name]),
        figures=[f"seed {seed}" for seed in sorted({r.seed for r in reports if r.seed is not None})],
        sections=[section for section in sections if section.blocks],
    )


def _side_by_side(reports: list[Findings], brief: bool) -> list[Section]:
    properties = [{found.name: _outcome(found, brief) for found in report.properties} for report in reports]
    envelopes = [{reach.axis: _reach(reach) for reach in report.envelope} for report in reports]
    names = [f"#{place}" if brief else report.subject for place, report in enumerate(reports, 1)]
    envelope = _grid("axis", names, envelopes, brief)
    key = Paragraph("The last step at which each was right, then the first at which it was wrong.")
    sections = [
        Section("verdicts", "Verdicts", [_verdicts(reports, brief)] if reports else []),
        Section(
            "differences", "Where they differ", _differences(reports, names) if len(reports) == 2 else []
        ),
        Section("properties", "Properties", _grid("property", names, properties, brief)),
        Section("envelope", "Envelope", [key, *envelope] if envelope else []),
    ]
    if brief:  # the other formats go on to give each report in full
        sections += [
            Section(
                "detail",
                f"{name} {report.subject}",
                [Paragraph(report.summary), *causes(report), *commands(report)],
            )
            for name, report in zip(names, reports, strict=True)
            if report.status != "pass"
        ]
    return sections


def _differences(reports: list[Findings], names: list[str]) -> list[Block]:
    first, second = map(_traits, reports)
    rows = [[Cell(key), cell, second[key]] for key, cell in first.items() if second.get(key, cell) != cell]
    columns = [Column(""), *(Column(name, "prose") for name in names)]
    return [Table(columns, rows) if rows else Paragraph("Nowhere that both were tested.")]


def _traits(report: Findings) -> dict[str, Cell]:
    """What two commits of one solver have in common, unless their behaviour has changed."""
    return {
        "verdict": badge(report.status),
        "causes": Cell(", ".join(report.causes) or "–"),
        "line at fault": Cell(next((one.code for one in report.locations if report.causes), "–")),
        "worst residual": Cell(words.residual(report.residual) or "–"),
        **{one.name: _outcome(one, brief=False) for one in report.properties if one.status != "skipped"},
        **{f"envelope: {one.axis}": Cell(one.summary) for one in report.envelope},
        **{f"read as: {name}": Cell(text) for name, text in report.understood.items()},
    }


def _verdicts(reports: list[Findings], brief: bool) -> Table:
    numbers = [Column("worst residual", "number"), Column("time", "number")]
    columns = [Column(""), Column("verdict"), Column("implementation"), *numbers, Column("cause", "prose")]
    rows = [
        [
            Cell(f"#{place}" if brief else ""),
            badge(report.status),
            Cell(report.subject),
            Cell(words.residual(report.residual)),
            Cell(words.duration(report.seconds)),
            Cell(words.clipped(reason(report), BRIEF_REASON) if brief else reason(report)),
        ]
        for place, report in enumerate(reports, 1)
    ]
    return Table(columns, rows).without_empty_columns()


def _outcome(found: Property, brief: bool) -> Cell:
    return badge(
        found.status, f"{found.failures:,} of {found.cases:,}" if found.failures and not brief else ""
    )


def _reach(reach: Reach) -> Cell:
    right = "none" if reach.right_up_to is None else words.number(reach.right_up_to, 3)
    return Cell(right, note="" if reach.fails_at is None else f"fails {words.number(reach.fails_at, 3)}")


def _grid(title: str, names: list[str], cells: list[dict[str, Cell]], brief: bool) -> list[Block]:
    """One row for each key of `cells`, and one column for each name."""
    shown = (key for column in cells for key, cell in column.items() if not brief or cell.status != "skipped")
    keys = list(dict.fromkeys(shown))
    if not keys:
        return []
    runs = _fitting(cells, BRIEF_WIDTH - max(map(len, [title, *keys]))) if brief else [range(len(names))]
    return [
        Table(
            [Column(title), *(Column(names[i]) for i in run)],
            [[Cell(key), *(cells[i].get(key, Cell("–")) for i in run)] for key in keys],
        )
        for run in runs
    ]


def _fitting(columns: list[dict[str, Cell]], room: int) -> Iterator[range]:
    start, used = 0, 0
    for i, column in enumerate(columns):
        width = 2 + max([3, *(len(text) for cell in column.values() for text in (cell.text, cell.note))])
        if used and used + width > room:
            yield range(start, i)
            start, used = i, 0
        used += width
    yield range(start, len(columns))
