"""A case in words and tables."""

from collections.abc import Callable
from typing import Any

from ..results import Answer, Case, Findings, Row
from . import words
from .document import Block, Cell, Column, Facts, Paragraph, Section, Table, Verbatim

TABLE_ROWS = 12
NEGLIGIBLE = 1e-6  # of the largest α. An interior-point α is never exactly 0

Style = Callable[[Any, str], str]  # from a number, and its decimal, to what is shown


def case_section(findings: Findings, brief: bool, rows: int = TABLE_ROWS) -> Section:
    """A case of more than `rows` rows shows only those that matter most."""
    case = findings.case
    if case is None:
        return Section("case", "", [])
    blocks: list[Block] = []
    is_exact = findings.proof is not None and findings.proof.kind == "exact"
    proven = words.unrounded if is_exact else _as_written
    if not (brief and findings.status == "pass" and findings.kind != "solve"):
        own = _as_fraction if is_exact and findings.kind == "solve" else _as_written
        blocks += _rows(case, 3 if brief else 6, rows, 5 if brief else 8, own, proven)
    if findings.kind != "solve":
        blocks += _answers(case, proven)
    blocks += [Facts(case.values)] if case.values else []
    texts = {"Error": case.error, "Output": case.output}
    blocks += [Verbatim(label, text.rstrip()) for label, text in texts.items() if text.strip()]
    smallest = findings.kind == "solver" and findings.status == "fail"
    size = f"{words.count(case.n_rows, 'row')}, {words.count(case.n_features, 'feature')}"
    title = "Smallest failing case" if smallest else "The problem"
    return Section("case", title, [Paragraph(f"{size}; {case.problem}"), *blocks])


def support(case: Case) -> set[int]:
    """The rows that hold the answer up: support vectors, or the rows that make the hulls' common point."""
    weights = {row.index: abs(row.hull_weight or row.alpha or 0) for row in case.rows}
    floor = NEGLIGIBLE * max(weights.values(), default=0)
    return {index for index, weight in weights.items() if weight > floor}


def _as_written(value: Any, decimal: str) -> str:
    return decimal


def _as_fraction(value: float, decimal: str) -> str:
    return words.fraction(value) or decimal


def _rows(case: Case, features: int, room: int, limit: int, own: Style, proven: Style) -> list[Block]:
    rows, whole, limit = case.rows, case.n_rows <= room, min(limit, room)
    if not whole:
        by_index = {row.index: row for row in rows}
        rows = [by_index[index] for index in (case.worst_rows or sorted(support(case)))[:limit]]
    if not rows:
        return []
    width = min(features, len(rows[0].x)) if whole or case.n_features <= features else 0
    columns = {
        "row": [str(row.index) for row in rows],
        **{words.feature(j): words.column([row.x[j] for row in rows]) for j in range(width)},
        "…": ["…" if 0 < width < case.n_features else ""] * len(rows),
        "y": [_label(case, row) for row in rows],
        "C": _numbers(rows, "cost") if len({row.cost for row in case.rows}) > 1 else [""] * len(rows),
        "α": _numbers(rows, "alpha", own),
        "optimal α": _numbers(rows, "optimal_alpha", proven),
        "lead" if case.kind == "multiclass" else "y f(x)": _numbers(rows, "margin"),
        "f(x)": _numbers(rows, "value"),
        "hull weight": _numbers(rows, "hull_weight"),
    }
    cells = [
        [*map(Cell, texts), Cell("← at fault", "fail") if row.at_fault else Cell("")]
        for row, *texts in zip(rows, *columns.values(), strict=True)
    ]
    table = Table([*(Column(name, "number") for name in columns), Column("")], cells).without_empty_columns()
    if not whole:
        return [Paragraph(_selection(case, len(rows))), table]
    has_twins = len({(*row.x, row.y) for row in rows}) < len(rows) and len(rows[0].x) == case.n_features
    compared = has_twins and case.loss == "hinge" and None not in (rows[0].alpha, rows[0].optimal_alpha)
    return [table, *[Paragraph("Equal rows may divide their α in other ways.")] * compared]


def _label(case: Case, row: Row) -> str:
    if case.kind == "multiclass":
        return case.labels[int(row.y)]
    return {"classification": f"{row.y:+.0f}", "regression": words.number(row.y)}.get(case.kind, "")


def _selection(case: Case, shown: int) -> str:
    if case.n_at_fault:
        worst = f"The worst {shown} of " if shown < case.n_at_fault else ""
        return f"{worst}{words.count(case.n_at_fault, 'row')} at fault:"
    which = "The" if len(case.rows) == case.n_rows and shown == len(support(case)) else "Some of the"
    hulls = any(row.hull_weight for row in case.rows)
    return f"{which} {'rows that make the common point' if hulls else 'support vectors'}:"


def _numbers(rows: list[Row], name: str, style: Style = _as_written) -> list[str]:
    values = [getattr(row, name) for row in rows]
    return ["" if value is None else style(value, words.number(value, 5)) for value in values]


def _answers(case: Case, proven: Style) -> list[Block]:
    """The candidate's answer beside the proven one."""
    ours, best = _quantities(case.candidate, _as_written), _quantities(case.optimum, proven)
    rows = [
        [
            Cell(f"{name} = {ours[name]}" if name in ours else ""),
            Cell(f"optimal {name} = {best[name]}" if name in best else ""),
        ]
        for name in ("w", "b", "margin", "objective")
        if name in ours | best
    ]
    table = Table([Column("candidate", "prose"), Column("proven optimum", "prose")], rows)
    return [table.without_empty_columns()] if rows else []


def _quantities(answer: Answer | None, style: Style) -> dict[str, str]:
    if answer is None:
        return {}
    known = {}
    if answer.w is not None:
        entries = [style(value, words.number(value, 5)) for value in answer.w[:4]]
        known["w"] = f"({words.listing(entries, len(answer.w))})"
    if interval := words.proper(answer.b_interval):
        known["b"] = f"any in [{', '.join(style(end, words.on_margin_scale(end)) for end in interval)}]"
    elif answer.b is not None or answer.w is not None:
        known["b"] = style(answer.b, words.on_margin_scale(answer.b))
    scalars = {"margin": answer.margin, "objective": answer.objective}
    return known | {name: words.number(value) for name, value in scalars.items() if value is not None}
