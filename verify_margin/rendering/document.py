"""What a report says, apart from how a format writes it. All text in it is plain, never markup."""

from typing import Literal

from msgspec import Struct

from ..results import CheckStatus, Findings, ReportStatus, Scoreboard

Reportable = Findings | Scoreboard
AnyStatus = CheckStatus | ReportStatus


class Cell(Struct):
    text: str
    status: AnyStatus | None = None  # colours the text, which must say the same in words
    note: str = ""  # a quieter second line
    link: str = ""  # to a page of ours, from a page


class Paragraph(Struct):
    text: str
    lead: str = ""  # the first words, in bold


class Bullets(Struct):
    items: list[str]


class Facts(Struct):
    items: dict[str, str]


class Verbatim(Struct):
    """A command or captured output, which is never rewrapped."""

    label: str
    text: str


class Column(Struct):
    name: str
    kind: Literal["name", "number", "prose"] = "name"  # only prose may be wrapped


class Table(Struct):
    columns: list[Column]
    rows: list[list[Cell]]

    def without_empty_columns(self) -> Table:
        kept = [i for i in range(len(self.columns)) if any(row[i].text or row[i].note for row in self.rows)]
        return Table([self.columns[i] for i in kept], [[row[i] for i in kept] for row in self.rows])


Block = Paragraph | Bullets | Facts | Verbatim | Table


class Section(Struct):
    id: str
    title: str
    blocks: list[Block]


class Document(Struct, kw_only=True):
    status: AnyStatus
    verdict: str
    subject: str
    summary: str
    figures: list[str]  # "seed 0", "1.2 s"
    sections: list[Section]


def badge(status: AnyStatus, note: str = "") -> Cell:
    """A status in words. Those that need attention are in capitals."""
    return Cell(status if status in ("pass", "skipped") else status.upper(), status, note)
