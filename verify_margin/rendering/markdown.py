"""A report as GitHub-flavoured Markdown."""

import re

from ..results import Scoreboard
from . import words
from .document import Block, Bullets, Cell, Document, Facts, Paragraph, Reportable, Table, Verbatim
from .outline import outline
from .scoreboard import document_of

# What is markup anywhere, what makes an address a link, and what is markup at the start of a line
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.|^[-+=](?!\d)")
_ORDINAL = re.compile(r"^(\d+)([.)])(?= |$)")


def to_markdown(report: Reportable) -> str:
    parts = _document(document_of(report), "#")
    for each in report.reports if isinstance(report, Scoreboard) and not report.folder else []:
        parts += _document(outline(each), "##")
    return "\n\n".join(filter(None, parts)) + "\n"


def _document(document: Document, level: str) -> list[str]:
    parts = [f"{level} {document.verdict}: {_text(document.subject)}", _text(document.summary)]
    parts.append(" · ".join(document.figures))
    for section in document.sections:
        parts.append(section.title and f"{level}# {_text(section.title)}")
        parts += map(_block, section.blocks)
    return parts


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, lead):
            return f"**{_text(lead)}** {_text(text)}".rstrip() if lead else _text(text)
        case Bullets(items):
            return "\n".join(f"- {_text(item)}" for item in items)
        case Facts(items):
            return "\n".join(f"- **{_text(name)}**: {_text(value)}" for name, value in items.items())
        case Verbatim(label, text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{label}:\n\n{fence}\n{words.printable(text)}\n{fence}"
        case Table(columns, rows):
            rule = ["--:" if column.kind == "number" else "---" for column in columns]
            lines = [[_text(column.name) for column in columns], rule, *(map(_cell, row) for row in rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: Cell) -> str:
    text = (
        f"**{_text(cell.text)}**"
        if cell.status in ("fail", "approximate", "inconclusive", "error")
        else _text(cell.text)
    )
    return f"{text} ({_text(cell.note)})" if cell.note else text


def _text(text: str) -> str:
    return _ORDINAL.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", words.one_line(text)))
