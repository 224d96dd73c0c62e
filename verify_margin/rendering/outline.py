"""What the report on one subject says, and in what order. `brief` is for the terminal."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from ..portable import command_line
from ..results import ByClass, Check, Findings, Interval, Location, Property, Trial
from . import words
from .case_outline import case_section
from .document import (
    Block,
    Bullets,
    Cell,
    Column,
    Document,
    Facts,
    Paragraph,
    Section,
    Table,
    Verbatim,
    badge,
)

ABOUT_PROOF = ("solve", "certificate")  # kinds of report that judge no candidate
_PROOFS = {"exact": "exact", "bound": "two-sided bound", "not-separable": "not separable"}


def outline(findings: Findings, *, brief: bool = False) -> Document:
    about_proof = findings.kind in ABOUT_PROOF
    proof = Section("proof", "Proof", _proof(findings))
    over_all = ", each at its worst over all cases" if findings.kind == "solver" else ""
    sections = [
        Section("impact", "", _impact(findings)),
        Section("causes", "", causes(findings)),
        Section("warnings", "Warnings", [Bullets(findings.warnings)] if findings.warnings else []),
        Section("answer", "Answer", _answer(findings, 12 if brief else 200)),
        *([proof] if about_proof else []),
        case_section(findings, brief),
        Section("understood", "Understood as", [Facts(findings.understood)] if findings.understood else []),
        Section("conditions", f"Conditions{over_all}", _conditions(findings.checks, brief)),
        _properties(findings, brief),
        *([] if about_proof else [proof]),
        Section("generated", "Generated cases", [] if brief else _generated(findings.trials)),
        Section("envelope", "Envelope", _envelope(findings)),
        Section("not-tested", "Not tested", [Bullets(findings.not_tested)] if findings.not_tested else []),
        Section(
            "reproduce", "" if brief else "To reproduce", [*commands(findings), *_setting(findings, brief)]
        ),
    ]
    return Document(
        status=findings.status,
        verdict=verdict(findings),
        subject=findings.subject,
        summary=findings.summary,
        figures=_figures(findings),
        sections=[section for section in sections if section.blocks],
    )


def verdict(findings: Findings) -> str:
    if findings.kind == "solve" and findings.status != "inconclusive":
        return "SOLVED" if findings.status == "pass" else "NOT SEPARABLE"
    return findings.status.upper()


def _impact(findings: Findings) -> list[Block]:
    if (impact := findings.impact) is None:
        return []
    rows = words.count(impact.rows, f"{impact.data} row")
    text = f"Its predictions differ from the optimum's on {impact.changed:,} of {rows}"
    if impact.largest_change is not None:
        text += (
            f" by more than the tolerance; the largest difference is {words.number(impact.largest_change, 2)}"
        )
    if impact.score is not None and impact.optimum_score is not None:
        form = ".4f" if impact.metric == "R²" else ".2%"
        text += (
            f". Its {impact.metric} is {impact.score:{form}}, and the optimum's {impact.optimum_score:{form}}"
        )
    if (gap := findings.objective_gap) is not None:
        whose = "The worst sub-problem's" if len(findings.properties) > 1 else "Its"
        size = f"{words.number(100 * gap, 2)}%" if gap < 0.1 or gap > 1e4 else f"{gap:,.0%}"
        text += f". {whose} objective is {size} above the optimum"
    return [Paragraph(f"{text}.", "Impact:")]


def causes(findings: Findings, most: int | None = None) -> list[Block]:
    """Past the `most` likeliest, they are only named."""
    explained = {cause.id: cause for cause in findings.explanations}
    blocks: list[Block] = []
    names = list(dict.fromkeys([*findings.causes, *explained]))
    for name in names[:most]:
        cause = explained.get(name)
        blocks.append(Paragraph(cause.summary if cause else "", f"Cause: {name}."))
        if len(blocks) == 1:
            blocks += locations(findings)[:most]
        if cause and cause.fix:
            blocks.append(Paragraph(cause.fix, "Fix:"))
    if most and names[most:]:
        blocks.append(Paragraph(f"{', '.join(names[most:])}.", "Other causes:"))
    if findings.status == "error":
        blocks += [one for one in locations(findings) if one.text]
    if not blocks and findings.status == "fail" and findings.kind not in ABOUT_PROOF:
        text = "No known mistake explains this failure, so start from what fails below."
        blocks.append(Paragraph(text, "Failed, cause unknown."))
        blocks += [Paragraph(findings.clue, "Clue:")] if findings.clue else []
    return blocks


def locations(findings: Findings) -> list[Verbatim]:
    def place(one: Location) -> str:
        return f"{one.file}:{one.line}" + (one.function and f", in {one.function}")

    return [
        Verbatim(f"{'Or at' if index else 'At'} {place(one)}", one.code)
        for index, one in enumerate(findings.locations[:3])
    ]


def commands(findings: Findings) -> list[Verbatim]:
    replay = findings.replay_command or (
        findings.replay_file and command_line(["verify-margin", "replay", findings.replay_file])
    )
    given = {"Replay": replay, "Run again": "" if findings.command == replay else findings.command}
    return [Verbatim(label, command) for label, command in given.items() if command]


def _figures(findings: Findings) -> list[str]:
    figures = [
        f"score {findings.score} of 100" if findings.submission and findings.score is not None else "",
        "" if findings.residual is None else f"worst residual {words.residual(findings.residual)}",
        "" if findings.tol is None else f"tol {words.number(findings.tol)}",
        "" if findings.seed is None else f"seed {findings.seed}",
        words.duration(findings.seconds),
    ]
    return [figure for figure in figures if figure]


def _answer(findings: Findings, limit: int) -> list[Block]:
    if findings.kind != "solve" or findings.status != "pass":
        return []
    is_exact = findings.proof is not None and findings.proof.kind == "exact"

    def both(write: Callable[[bool], str]) -> str:
        """In fractions, if there are any, and in every digit."""
        return f"{write(True)} = {write(False)}" if is_exact and "/" in write(True) else write(False)

    def value(number: ByClass) -> str:
        return both(partial(words.exact, number))

    facts = {"margin": "infinite, since w = 0" if findings.margin is None else value(findings.margin)}
    if (w := findings.w) is not None:
        facts["w"] = both(
            lambda small: f"({words.listing([words.exact(v, small) for v in w[:limit]], len(w))})"
        )
    facts["b"] = value(findings.b)
    if interval := words.proper(findings.b_interval):
        facts["b"] += f", or any b in {both(lambda small: f'[{_ends(interval, small)}]')}"
    facts["objective"] = value(findings.objective)
    if findings.support is not None:
        rows = [str(row) for row in findings.support[:limit]]
        facts["support vectors"] = f"rows {words.listing(rows, len(findings.support))}"
    if findings.separable is not None:
        facts["separable"] = "yes" if findings.separable else "no"
    return [Facts(facts)]


def _ends(interval: Interval, fractions: bool) -> str:
    return ", ".join(words.exact(end, fractions) for end in interval)


def _proof(findings: Findings) -> list[Block]:
    if (proof := findings.proof) is None:
        return []
    facts = {"kind": _PROOFS[proof.kind], "shows": proof.statement}
    if proof.kind == "bound" and proof.bounds:
        facts["bounds"] = " ≤ optimal objective ≤ ".join(map(words.exact, proof.bounds))
    return [Facts(facts)]


def _conditions(checks: list[Check], brief: bool) -> list[Block]:
    def row(check: Check) -> list[Cell]:
        where = "" if check.worst_row is None or check.status == "pass" else f"worst at row {check.worst_row}"
        note = "" if brief and check.status == "pass" else "; ".join(filter(None, [where, check.note]))
        measured = check.threshold is not None and check.status != "skipped"
        return [
            Cell(check.name),
            Cell(words.residual(check.residual) or ("not finite" if measured else "")),
            Cell(words.residual(check.threshold)),
            Cell(check.formula, note=note),
        ]

    numbers = [Column("residual", "number"), Column("limit" if brief else "threshold", "number")]
    return _listed(checks, row, [Column("condition"), *numbers, Column("formula", "prose")], brief)


def _properties(findings: Findings, brief: bool) -> Section:
    def row(found: Property) -> list[Cell]:
        quiet = brief and found.status == "pass"
        return [
            Cell(found.name),
            Cell(
                f"{found.failures:,} of {found.cases:,}" if found.cases and findings.kind != "model" else ""
            ),
            Cell(words.residual(found.residual)),
            Cell("") if quiet else Cell(found.statement, note=found.note),
        ]

    title, name = ("Sub-problems", "classes") if findings.kind == "model" else ("Properties", "property")
    numbers = [
        Column("failures", "number"),
        Column("worst residual" if findings.kind == "solver" else "residual", "number"),
    ]
    columns = [Column(name), *numbers, Column("statement", "prose")]
    # A two-class model is its own only sub-problem.
    lone = findings.kind == "model" and [found.note for found in findings.properties] == [""]
    said_below = brief and findings.not_tested
    shown = [found for found in findings.properties if not (said_below and found.status == "skipped")]
    return Section("properties", title, [] if lone else _listed(shown, row, columns, brief))


def _listed[Judged: Check | Property](
    items: list[Judged], row: Callable[[Judged], list[Cell]], columns: list[Column], brief: bool
) -> list[Block]:
    """A table that leads with each status. In brief, those skipped are named below it, by reason."""
    rows: list[list[Cell]] = []
    skipped: dict[str, list[str]] = defaultdict(list)
    for item in items:
        if brief and item.status == "skipped":
            skipped[item.note].append(item.name)
        else:
            rows.append([badge(item.status), *row(item)])
    table = Table([Column("" if brief else "status"), *columns], rows).without_empty_columns()
    notes = [Paragraph(f"skipped {', '.join(names)}{note and ': '}{note}") for note, names in skipped.items()]
    return [table, *notes] if rows else [*notes]


def _generated(trials: list[Trial]) -> list[Block]:
    families = defaultdict(list)
    for trial in trials:
        families[trial.family].append(trial)

    def row(family: str, members: list[Trial]) -> list[Cell]:
        sizes = sorted({trial.n_rows for trial in members})
        failures = sum(trial.status == "fail" for trial in members)
        residuals = [trial.residual for trial in members if trial.residual is not None]
        return [
            Cell(family),
            Cell(f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else "")),
            Cell(f"{failures:,} of {len(members):,}", "fail" if failures else None),
            Cell(words.residual(max(residuals, default=None))),
        ]

    columns = [Column("data"), *(Column(name, "number") for name in ("rows", "failures", "worst residual"))]
    return [Table(columns, [row(*family) for family in families.items()])] if trials else []


def _envelope(findings: Findings) -> list[Block]:
    return [Facts({reach.axis: reach.summary for reach in findings.envelope})] if findings.envelope else []


def _setting(findings: Findings, brief: bool) -> list[Block]:
    facts = {
        "seed": "" if findings.seed is None else str(findings.seed),
        "versions": ", ".join(f"{name} {version}" for name, version in findings.versions.items()),
    }
    known = {name: value for name, value in facts.items() if value}
    return [Facts(known)] if known and not brief else []
