"""A case in words and tables."""

from ..results import Answer, Case, Findings, Row
from . import words
from .document import Block, Cell, Column, Facts, Paragraph, Section, Table, Verbatim

TABLE_ROWS = 12
NEGLIGIBLE = 1e-6  # of the largest α. An interior-point α is never exactly 0


def case_section(findings: Findings, brief: bool) -> Section:
    case = findings.case
    if case is None:
        return Section("case", "", [])
    blocks: list[Block] = []
    if not (brief and findings.status == "pass" and findings.kind != "solve"):
        blocks += _rows(case, features=3 if brief else 6, limit=5 if brief else 8)
    if findings.kind != "solve":
        blocks += _answers(case)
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


def _rows(case: Case, features: int, limit: int) -> list[Block]:
    rows, whole = case.rows, case.n_rows <= TABLE_ROWS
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
        "α": _numbers(rows, "alpha"),
        "lead" if case.kind == "multiclass" else "y f(x)": _numbers(rows, "margin"),
        "f(x)": _numbers(rows, "value"),
        "hull weight": _numbers(rows, "hull_weight"),
    }
    cells = [
        [*map(Cell, texts), Cell("← at fault", "fail") if row.at_fault else Cell("")]
        for row, *texts in zip(rows, *columns.values(), strict=True)
    ]
    table = Table([*(Column(name, "number") for name in columns), Column("")], cells).without_empty_columns()
    return [table] if whole else [Paragraph(_selection(case, len(rows))), table]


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


def _numbers(rows: list[Row], name: str) -> list[str]:
    return ["" if (value := getattr(row, name)) is None else words.number(value, 5) for row in rows]


def _answers(case: Case) -> list[Block]:
    """The candidate's answer beside the proven one."""
    ours, best = _quantities(case.candidate), _quantities(case.optimum)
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


def _quantities(answer: Answer | None) -> dict[str, str]:
    if answer is None:
        return {}
    known = {}
    if answer.w is not None:
        known["w"] = f"({words.listing([words.number(value, 5) for value in answer.w[:4]], len(answer.w))})"
    if interval := words.proper(answer.b_interval):
        known["b"] = f"any in [{', '.join(map(words.on_margin_scale, interval))}]"
    elif answer.b is not None or answer.w is not None:
        known["b"] = words.on_margin_scale(answer.b)
    scalars = {"margin": answer.margin, "objective": answer.objective}
    return known | {name: words.number(value) for name, value in scalars.items() if value is not None}
