"""What a report that is no pass says on one screen: the verdict, the cause, the line and the case."""

from collections.abc import Iterator

from msgspec import structs

from ..results import Findings
from . import words
from .case_outline import TABLE_ROWS, case_section
from .document import Block, Document, Paragraph, Section, Verbatim
from .outline import ABOUT_PROOF, causes, commands, outline

LAST_LINES = 3  # of an error, and of what the target printed


def is_cut_to_a_screen(findings: Findings) -> bool:
    return findings.status != "pass" and findings.kind not in ABOUT_PROOF


def screens(findings: Findings, details: str) -> Iterator[Document]:
    """Each shorter than the one before. `details` says where the rest is."""
    missed = structs.replace(
        findings,
        checks=[one for one in findings.checks if one.status not in ("pass", "skipped")],
        properties=[one for one in findings.properties if one.status not in ("pass", "skipped")],
    )
    document = outline(missed, brief=True)
    replay = [one for one in commands(findings) if one.label == "Replay"]
    ending = Section("reproduce", "", [Verbatim("Details", details), *replay])

    def screen(*middle: Section) -> Document:
        return structs.replace(document, sections=[one for one in (*middle, ending) if one.blocks])

    def parts(*ids: str) -> list[Section]:
        return [one for one in document.sections if one.id in ids]

    def case(rows: int) -> Section:
        section = case_section(findings, brief=True, rows=rows)
        return structs.replace(section, blocks=[*map(_end_of, section.blocks)])

    opening, fails = parts("impact", "causes", "warnings"), Section("fails", "", _fails(missed))
    if findings.kind not in ("solver", "replay"):  # one answer: how it was read may be the whole story
        yield screen(*opening, case(TABLE_ROWS), *parts("understood", "conditions", "properties"))
        yield screen(*opening, case(5), *parts("understood"), fails)
    yield screen(*opening, case(TABLE_ROWS), fails)
    opening = [*parts("impact"), Section("causes", "", causes(findings, most=1))]
    yield screen(*opening, *parts("warnings"), case(5), fails)
    yield screen(*opening, case(3))


def _fails(missed: Findings) -> list[Block]:
    properties = [
        f"{one.name} ({one.failures:,} of {one.cases:,})" if one.cases > 1 else one.name
        for one in missed.properties
    ]
    conditions = [
        one.name if one.residual is None else f"{one.name} (by {words.residual(one.residual)})"
        for one in missed.checks
    ]
    names = properties if missed.kind == "solver" else conditions
    lead = "Stops short on:" if missed.status == "approximate" else "Not met:"
    return [Paragraph(f"{', '.join(names)}.", lead)] if names else []


def _end_of(block: Block) -> Block:
    if isinstance(block, Verbatim):
        return Verbatim(block.label, "\n".join(block.text.split("\n")[-LAST_LINES:]))
    return block
