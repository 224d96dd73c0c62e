"""The pictures of a report. Each is a whole SVG that follows the reader's light or dark scheme."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..results import Boundary, Case, Findings, Point, Row
from . import axes, words
from .case_outline import TABLE_ROWS, support
from .document import Reportable
from .geometry import padded
from .picture import LANES
from .plot import Plot, card
from .scoreboard import document_of

RESIDUALS = (1e-16, 1e4)  # anything beyond is drawn at the nearer end
HUGE = 1e150
LANE_HEIGHT = 44
MAX_RINGS = 150  # more would hide the rows


class Figure(NamedTuple):
    svg: str
    caption: str


LINES = {"regression": ("f(x)", "tube"), "multiclass": ("boundary", "lead = ±1")}
CLASS_STYLES = ("positive", "negative", "third", "fourth", "fifth")


def case_svg(case: Case) -> str:
    """The case's picture as a standalone SVG."""
    if (picture := case.picture) is None:
        raise InputError("this case has no picture; save the report as .html")
    left, right, bottom, top = picture.window
    lanes = axes.Axis(LANES, bottom, top, {-1: "-1", 1: "+1"})
    up = lanes if picture.y_label == LANES else axes.linear(picture.y_label, bottom, top)
    plot = Plot(picture.caption, axes.linear(picture.x_label, left, right), up)
    for hull, (style, sign) in zip(picture.hulls, [("positive", "+1"), ("negative", "−1")], strict=False):
        plot.lines([hull], f"hull {style}", f"hull of {sign}", closed=True)
    _boundary(plot, picture.optimum, "optimum", case.kind)
    _boundary(plot, picture.candidate, "candidate", case.kind)
    placed = list(zip(case.rows, picture.points, strict=True))
    size = _rows(plot, placed, case)
    if len(ringed := support(case)) <= MAX_RINGS:
        label = "contributing row" if any(row.hull_weight for row in case.rows) else "support vector"
        plot.marks([point for row, point in placed if row.index in ringed], "support", size * 1.8, label)
    label = (
        "at fault" if case.n_at_fault == len(case.worst_rows) else f"worst {len(case.worst_rows)} at fault"
    )
    plot.marks([point for row, point in placed if row.index in case.worst_rows], "fault", size * 2.8, label)
    if picture.common_point:
        plot.marks([picture.common_point], "common", 10, "common point")
    if case.n_rows <= TABLE_ROWS:
        _number_rows(plot, placed)
    return plot.svg()


def to_svg(report: Reportable) -> str:
    """The case's picture; failing that, the residuals; failing that, the verdict in words.

    So a path that was accepted before a run is never refused after it.
    """
    figures = [*case_figures(report), *residual_figures(report)] if isinstance(report, Findings) else []
    if figures:
        return figures[0].svg
    document = document_of(report)
    return card([f"{document.verdict}: {document.subject}", document.summary, "This report has no picture."])


def case_figures(findings: Findings) -> list[Figure]:
    if (case := findings.case) is None:
        return []
    picture = [Figure(case_svg(case), case.picture.caption)] if case.picture else []
    return picture + (
        [] if findings.kind == "solve" or case.kind != "classification" else _alpha_against_margin(case)
    )


def residual_figures(findings: Findings) -> list[Figure]:
    """Each case's residual, in a lane for its property."""
    trials = [
        trial for trial in findings.trials if trial.residual is not None and math.isfinite(trial.residual)
    ]
    if not trials:
        return []
    lanes = {name: -place for place, name in enumerate(dict.fromkeys(trial.property for trial in trials), 1)}
    sizes = [min(max(trial.residual or 0, RESIDUALS[0]), RESIDUALS[1]) for trial in trials]
    ends = [*sizes, findings.tol or sizes[0]]
    across = axes.logarithmic("residual", [min(ends) / 2, max(ends) * 2])
    title = "The residual of each case, by property."
    plot = Plot(title, across, axes.Axis("", -len(lanes), 0, {}), LANE_HEIGHT * len(lanes))
    plot.lines([[(across.low, lane), (across.high, lane)] for lane in lanes.values()], "grid")
    if findings.tol:
        limit = [(findings.tol, 0.0), (findings.tol, -len(lanes))]
        plot.lines([limit], "candidate margins", f"tol = {words.number(findings.tol)}")
    jitter = random.Random(0)
    for status, style in {
        "pass": "passed",
        "approximate": "undecided",
        "inconclusive": "undecided",
        "fail": "failed",
    }.items():
        chosen = [(size, trial) for size, trial in zip(sizes, trials, strict=True) if trial.status == status]
        plot.marks(
            [(size, lanes[t.property] + jitter.uniform(0.12, 0.46)) for size, t in chosen], style, 3, status
        )
    for name, lane in lanes.items():
        plot.note((across.low, lane + 1), name, (6, 16))
    notes = [
        title,
        f"Those below {words.number(RESIDUALS[0])} are drawn there." * (min(sizes) == RESIDUALS[0]),
        f"Those above {words.number(RESIDUALS[1])} are drawn there." * (max(sizes) == RESIDUALS[1]),
    ]
    if missing := len(findings.trials) - len(trials):
        notes.append(f"Not drawn: {words.count(missing, 'case')} with no finite residual.")
    return [Figure(plot.svg(), " ".join(filter(None, notes)))]


def line_chart_svg(
    series: Mapping[str, tuple[Sequence[float], Sequence[float]]],
    *,
    x_label: str,
    y_label: str,
    log_x: bool = False,
    log_y: bool = False,
) -> str:
    """Named series of (xs, ys) as a standalone SVG. Up to five look different."""

    def axis(label: str, which: int, logarithmic: bool) -> axes.Axis:
        values = [float(value) for pair in series.values() for value in pair[which]]
        if not (values and all((0 if logarithmic else -HUGE) < value < HUGE for value in values)):
            raise InputError(f"cannot chart {label}; pass {'positive' if logarithmic else 'finite'} numbers")
        if logarithmic:
            return axes.logarithmic(label, values)
        return axes.linear(label, *padded(min(values), max(values), 0.03))

    plot = Plot(f"{y_label} against {x_label}", axis(x_label, 0, log_x), axis(y_label, 1, log_y))
    for place, (name, (xs, ys)) in enumerate(series.items()):
        plot.lines([zip(xs, ys, strict=True)], f"series s{place % 5}", name)
    return plot.svg()


def _alpha_against_margin(case: Case) -> list[Figure]:
    soft = all(row.cost is not None for row in case.rows)
    placed = [
        (row, (row.margin, row.alpha / (row.cost or 1)))
        for row in case.rows
        if row.margin is not None and row.alpha is not None and row.cost != 0
    ]
    if not (placed and all(abs(value) < HUGE for _, point in placed for value in point)):
        return []
    margins, heights = zip(*(point for _, point in placed), strict=True)
    across = axes.around_one("margin y f(x), stretched near 1", margins)
    top = max(*heights, 1.0 if soft and case.loss == "hinge" else 0.0) or 1.0
    up = axes.linear("α / C" if soft else "α", *padded(min(*heights, 0), top, 0.08))
    if not soft:
        ideal = [(1.0, up.high), (1.0, 0.0)]
    elif case.loss == "hinge":
        ideal = [(across.low, 1.0), (1.0, 1.0), (1.0, 0.0)]
    else:  # α = 2C(1 − y f(x)), which the stretched axis bends
        start = min(1 - across.low, up.high / 2)
        ideal = [(1 - start * (k / 40) ** 3, 2 * start * (k / 40) ** 3) for k in range(40, -1, -1)]
    caption = "Each row's α against its margin. At the optimum every row lies on the line."
    plot = Plot(caption, across, up)
    plot.lines([[*ideal, (across.high, 0.0)]], "optimum", "where the conditions hold")
    size = _rows(plot, placed, case)
    plot.marks([point for row, point in placed if row.at_fault], "fault", size * 2.8, "at fault")
    if case.n_rows <= TABLE_ROWS:
        _number_rows(plot, placed)
    return [Figure(plot.svg(), caption)]


def _boundary(plot: Plot, boundary: Boundary | None, name: str, kind: str) -> None:
    if boundary is None:
        return
    zero, margins = LINES.get(kind, ("f = 0", "f = ±1"))
    plot.lines(boundary.zero, name, f"{name}: {zero}")
    if not boundary.zero:
        plot.mention(f"{name}: no boundary in view")
    plot.lines(boundary.margins, f"{name} margins", f"{name}: {margins}")


def _rows(plot: Plot, placed: list[tuple[Row, Point]], case: Case) -> float:
    """Draw the rows by class, and return the size of their marks."""
    size = 5 if len(placed) <= 40 else 3 if len(placed) <= 300 else 2
    if case.kind == "classification":
        plot.marks([point for row, point in placed if row.y > 0], "positive", size, "y = +1")
        plot.marks([point for row, point in placed if row.y < 0], "negative", size, "y = −1")
    elif 0 < len(case.labels) <= len(CLASS_STYLES):
        for code, (label, style) in enumerate(zip(case.labels, CLASS_STYLES, strict=False)):
            plot.marks([point for row, point in placed if row.y == code], style, size, f"y = {label[:12]}")
    else:
        plot.marks([point for _, point in placed], "positive", size, "row")
    return size


def _number_rows(plot: Plot, placed: list[tuple[Row, Point]]) -> None:
    """Write each row's index beside it. Rows that nearly coincide share a label."""
    groups: dict[Point, list[int]] = {}
    for row, (x, y) in placed:
        across, up = plot.x.share(x), plot.y.share(y)
        near = (p for p in groups if math.hypot(plot.x.share(p[0]) - across, plot.y.share(p[1]) - up) < 0.04)
        groups.setdefault(next(near, (x, y)), []).append(row.index)
    for point, indices in groups.items():
        below = plot.y.share(point[1]) > 0.9
        plot.note(point, ",".join(map(str, indices)), (0, 28 if below else -17), "middle")
