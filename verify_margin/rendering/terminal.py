"""A report for the terminal, in colour or as plain text."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from msgspec import structs

from ..results import Findings
from . import words
from .document import Block, Bullets, Cell, Document, Facts, Paragraph, Reportable, Table, Verbatim
from .outline import outline
from .scoreboard import document_of
from .screen import is_cut_to_a_screen, screens

if TYPE_CHECKING:
    from rich.console import Console

Span = tuple[str, str]  # text and its style
Spans = list[Span]

MAX_WIDTH = 110
SCREEN = 39  # lines, which leaves one for a command to say what it wrote
DETAILS = 'print(report.text(verbose=True)), or report.save("report.html")'
_STYLES = {
    "pass": "green",
    "fail": "bold red",
    "inconclusive": "bold yellow",
    "approximate": "bold cyan",
    "error": "bold red",
    "skipped": "dim",
    None: "",
}
_SPELLED = str.maketrans(
    {
        "α": "alpha",
        "γ": "gamma",
        "ρ": "rho",
        "φ": "phi",
        "Σ": "sum ",
        "ᵢ": "_i ",
        "ⱼ": "_j ",
        "²": "^2",
        "‖": "||",
    }
    | {
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "≈": "~",
        "±": "+/-",
        "½": "1/2",
        "∞": "inf",
        "…": "...",
        "←": "<-",
        "→": "->",
    }
    | dict(zip("−–·×₀₁₂₃₄₅₆₇₈₉", "--.x0123456789", strict=True))
)


def print_report(
    report: Reportable, console: Console | None = None, *, verbose: bool = False, details: str = DETAILS
) -> None:
    from rich.console import Console
    from rich.text import Text

    console = console or Console()
    lines = _Layout(min(console.width, MAX_WIDTH), console.encoding).report(report, verbose, details)
    console.print(Text("\n").join(Text.assemble(*line) for line in lines), soft_wrap=True)


def to_text(report: Reportable, *, width: int = 80, encoding: str = "utf-8", verbose: bool = False) -> str:
    """The terminal's report without colour, in characters that `encoding` has."""
    lines = _Layout(width, encoding).report(report, verbose, DETAILS)
    return "".join("".join(text for text, _ in line) + "\n" for line in lines)


class _Layout:
    """Lays a document out in styled lines. Names, numbers and commands are never cut or broken."""

    def __init__(self, width: int, encoding: str) -> None:
        self.width, self.encoding = width, encoding

    def report(self, report: Reportable, verbose: bool, details: str) -> list[Spans]:
        if isinstance(report, Findings) and is_cut_to_a_screen(report) and not verbose:
            return self._screen(report, details)
        document = document_of(report, brief=True)
        lines = self._lines(document)
        for member in getattr(report, "reports", []) if verbose else []:
            lines += [[], *self._lines(outline(member, brief=True))]
        # The verdict may have scrolled away, so it is said again.
        return [*lines, [], *self._headline(document)] if len(lines) > SCREEN else lines

    def _screen(self, findings: Findings, details: str) -> list[Spans]:
        """The fullest that fits; failing that, the start of the shortest, and where the rest is."""
        for document in screens(findings, details):
            if len(lines := self._lines(document)) <= SCREEN:
                return lines
        ending = len(lines) - len(self._lines(structs.replace(document, sections=document.sections[:-1])))
        return [*lines[: SCREEN - ending - 1], [(self._fit("…"), "")], *lines[-ending:]]

    def _headline(self, document: Document) -> list[Spans]:
        verdict = (document.verdict, f"bold {_STYLES[document.status]}")
        subject = (self._fit(document.subject), "bold")
        summary = self._wrap(document.summary, self.width)
        headline: list[Spans] = [[verdict, ("  ", ""), subject], *([(text, "")] for text in summary)]
        if (
            len(summary) == 1
            and sum(_width(text) for text, _ in headline[0]) + 3 + _width(summary[0]) <= self.width
        ):
            return [[*headline[0], (f"   {summary[0]}", "")]]
        return headline

    def _lines(self, document: Document) -> list[Spans]:
        lines = [
            *self._headline(document),
            *([(text, "dim")] for text in self._wrap(", ".join(document.figures), self.width)),
        ]
        for section in document.sections:
            indent = "  " if section.title else ""
            lines += [[], [(self._fit(section.title), "bold")]] if section.title else [[]]
            for previous, block in zip([None, *section.blocks], section.blocks, strict=False):
                lines += [[]] if isinstance(previous, Table) and not isinstance(block, Paragraph) else []
                lines += [[(indent, ""), *line] for line in self._block(block, self.width - len(indent))]
        return lines

    def _block(self, block: Block, width: int) -> Iterator[Spans]:
        match block:
            case Paragraph(text, lead):
                for position, line in enumerate(self._wrap(f"{lead} {text}", width)):
                    bold = 0 if position else len(self._fit(lead))
                    yield [(line[:bold], "bold"), (line[bold:], "")]
            case Bullets(items):
                yield from self._grid(
                    [[Cell("-"), Cell(item)] for item in items], ["name", "prose"], width, 1
                )
            case Facts(items):
                rows = [[Cell("", note=name), Cell(value)] for name, value in items.items()]
                yield from self._grid(rows, ["name", "prose"], width)
            case Verbatim(label, text):
                first, *rest = self._encodable(words.printable(text)).split("\n")
                yield [(f"{label}:", "bold"), ("" if rest else f" {first}", "")]
                yield from ([(f"  {line}", "")] for line in ([first, *rest] if rest else []))
            case Table(columns, rows):
                header = [Cell("", note=column.name) for column in columns]
                yield from self._grid([header, *rows], [column.kind for column in columns], width)

    def _grid(self, rows: list[list[Cell]], kinds: list[str], width: int, gap: int = 2) -> Iterator[Spans]:
        widths = [
            max(_width(self._fit(text)) for cell in column for text in (cell.text, cell.note))
            for column in zip(*rows, strict=True)
        ]
        prose = [i for i, kind in enumerate(kinds) if kind == "prose"]
        room = width - gap * (len(kinds) - 1) - sum(size for i, size in enumerate(widths) if i not in prose)
        for done, i in enumerate(sorted(prose, key=widths.__getitem__)):
            widths[i] = min(widths[i], max(16, room // (len(prose) - done)))
            room -= widths[i]
        for row in rows:
            cells = [
                [(text, _STYLES[cell.status]) for text in self._wrap(cell.text, size)]
                + [(text, "dim") for text in self._wrap(cell.note, size)]
                for cell, size in zip(row, widths, strict=True)
            ]
            for spans in zip_longest(*cells, fillvalue=("", "")):
                yield _aligned(spans, widths, kinds, gap)

    def _wrap(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(self._fit(text), max(1, width), break_long_words=False, break_on_hyphens=False)

    def _fit(self, text: str) -> str:
        return self._encodable(words.one_line(text))

    def _encodable(self, text: str) -> str:
        if not self.encoding.lower().startswith("utf"):
            text = text.translate(_SPELLED).replace("_i  ", "_i ").replace("_i )", "_i)")
        return text.encode(self.encoding, "backslashreplace").decode(self.encoding)


def _aligned(spans: tuple[Span, ...], widths: list[int], kinds: list[str], gap: int) -> Spans:
    line: Spans = []
    owed = 0  # spaces are written only before text, so that no line ends in them
    for (text, style), width, kind in zip(spans, widths, kinds, strict=True):
        spare = max(0, width - _width(text))
        before = spare if kind == "number" else 0
        if text:
            line += [(" " * (owed + before), ""), (text, style)]
        owed = (spare - before if text else owed + width) + gap
    return line


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)
