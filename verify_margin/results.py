"""Plain data: checks, causes, cases and reports. The JSON report is `Findings`, field for field.

A number that is not finite is stored as None. Rows are counted from 0.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

REPORT_VERSION = 2

Status = Literal["pass", "approximate", "fail", "inconclusive"]
ReportStatus = Literal["pass", "approximate", "fail", "inconclusive", "error"]  # error: it could not be run
CheckStatus = Literal["pass", "approximate", "fail", "inconclusive", "skipped"]
Accept = Literal["approximate"]
Point = tuple[float, float]
Line = list[Point]
Interval = tuple[float | None, float | None]
ByClass = float | list[float | None] | None  # a multiclass b is a list, and so is each entry of its w


class Check(Struct, kw_only=True):
    """One condition on one answer. "skipped" means that it could not be evaluated; `note` says why."""

    name: str
    formula: str
    status: CheckStatus
    residual: float | None = None
    threshold: float | None = None
    worst_row: int | None = None
    note: str = ""


class Cause(Struct, kw_only=True):
    """A hypothesis that was tested and held. It explains a verdict and never changes it."""

    id: str
    summary: str
    fix: str


class Location(Struct, kw_only=True, frozen=True):
    """A line of the target's own code. In a notebook, `file` names the cell too."""

    file: str
    line: int
    function: str = ""
    code: str = ""


class Answer(Struct, kw_only=True):
    """A candidate's answer, or the proven optimum."""

    w: list[ByClass] | None = None
    b: ByClass = None
    b_interval: Interval | None = None  # the optimum's, where more than one b is optimal
    margin: float | None = None
    objective: float | None = None


class Row(Struct, kw_only=True):
    """One training row under the candidate's answer (under the optimum, for `solve`)."""

    index: int
    x: list[float]  # the first few features
    y: int | float  # ±1; in regression the target; of several classes, the position in the case's `labels`
    cost: float | None = None  # Cᵢ; None for a hard margin
    alpha: float | None = None
    optimal_alpha: float | None = None  # one optimum's, beside a candidate's answer
    margin: float | None = None  # y f(x); of several classes, its own class's lead
    value: float | None = None  # f(x), in regression and for one class
    at_fault: bool = False
    hull_weight: float | None = None  # its share of the point common to both hulls


class Boundary(Struct, kw_only=True):
    """Where one decision function is 0 and ±1, in a picture's coordinates; in regression, f and its tube."""

    zero: list[Line]
    margins: list[Line]


class Picture(Struct, kw_only=True):
    """A case in two dimensions. `points` goes with the case's `rows`."""

    caption: str
    x_label: str
    y_label: str
    window: tuple[float, float, float, float]  # left, right, bottom, top
    points: list[Point]
    candidate: Boundary | None = None
    optimum: Boundary | None = None
    hulls: list[Line] = []  # of the two classes, where they are not separable
    common_point: Point | None = None


class Case(Struct, kw_only=True):
    """One problem with an answer to it, ready to be shown."""

    problem: str  # the objective in words
    kind: Literal["classification", "regression", "one-class", "multiclass"] = "classification"
    labels: list[str] = []  # of a multiclass problem
    n_rows: int
    n_features: int
    rows: list[Row]  # all of a small problem; of a large one, the rows at fault and a sample
    n_at_fault: int = 0
    worst_rows: list[int] = []  # the first few rows at fault, the worst first
    loss: Literal["hinge", "squared_hinge"] = "hinge"
    candidate: Answer | None = None
    optimum: Answer | None = None
    picture: Picture | None = None
    values: dict[str, str] = {}  # of a loss function, in place of rows: its arguments and its answer
    error: str = ""  # the exception, exit or timeout, if there was no answer
    output: str = ""  # the end of what the target printed


class Property(Struct, kw_only=True):
    """One property of a solver over many cases, or one sub-problem of a multiclass model."""

    name: str
    statement: str
    status: CheckStatus
    cases: int = 0
    failures: int = 0
    residual: float | None = None  # the worst
    note: str = ""


class Trial(Struct, kw_only=True):
    """One case of a run."""

    property: str
    family: str  # the kind of data
    n_rows: int
    status: Status
    residual: float | None = None


class Reach(Struct, kw_only=True):
    """How far along one axis a solver stays right."""

    axis: str
    right_up_to: float | None  # None: wrong at the first step
    fails_at: float | None  # None: right at every step tried
    summary: str  # "right up to an offset of 1e2"


class Proof(Struct, kw_only=True):
    """What was proved about a problem."""

    kind: Literal["exact", "bound", "not-separable"]
    statement: str
    bounds: Interval | None = None  # on the optimal objective


class Impact(Struct, kw_only=True):
    """A model's predictions against those of the optimum that it claims to be."""

    data: Literal["training", "test"]
    rows: int
    changed: (
        int  # rows on which its prediction is not the optimum's; in regression, by more than the tolerance
    )
    metric: Literal["accuracy", "R²", "share inside"]
    score: float | None  # None without labels
    optimum_score: float | None
    largest_change: float | None = None  # in regression


class Findings(Struct, kw_only=True):
    """Everything that one command found out about one subject."""

    format: Literal["verify-margin-report"] = "verify-margin-report"
    version: int = REPORT_VERSION
    kind: Literal["solution", "solver", "model", "certificate", "solve", "replay"]
    subject: str  # the target, model or file
    status: ReportStatus  # for `solve`: pass is solved, fail is not separable
    summary: str  # one line: "41 of 200 cases fail"
    accept: Accept | None = None  # a status that the user allows beside "pass"
    score: int | None = None  # of a solver, out of 100
    submission: bool = False  # whether it was marked as one of a folder
    library: str = ""  # of a submission: the library whose SVM trains for it
    impact: Impact | None = None  # of a model
    causes: list[str] = []  # cause ids, likeliest first
    explanations: list[Cause] = []  # the same causes in words
    locations: list[Location] = []  # the lines at fault, likeliest first
    warnings: list[str] = []  # what callers should know, though it is no failure
    clue: str = ""  # where to start if no cause is known
    residual: float | None = None  # the worst KKT residual, in units of functional margin
    objective_gap: float | None = None  # objective / optimum − 1, unstretched; at most this without a proof
    tol: float | None = None
    understood: dict[str, str] = {}  # what was loaded and how it was read: the mapping, the data
    checks: list[Check] = []  # for a solver, each condition's worst over all cases
    properties: list[Property] = []
    trials: list[Trial] = []
    envelope: list[Reach] = []
    not_tested: list[str] = []
    case: Case | None = None  # a solver's smallest failing case; otherwise the problem itself
    proof: Proof | None = None
    # For `solve` only:
    separable: bool | None = None  # None where a soft margin's optimum leaves it open
    w: list[ByClass] | None = None
    b: ByClass = None
    b_interval: Interval | None = None
    margin: float | None = None
    objective: float | None = None
    support: list[int] | None = None  # rows with α > 0
    # To do it again:
    seed: int | None = None
    command: str = ""
    replay_file: str = ""
    replay_command: str = ""
    versions: dict[str, str] = {}
    seconds: float | None = None

    def renumber(self, rows: Sequence[int]) -> None:
        """Where the problem is a part of the user's data, give each row its position there."""
        for check in self.checks:
            check.worst_row = None if check.worst_row is None else rows[check.worst_row]
        self.support = self.support and [rows[row] for row in self.support]
        if self.case:
            self.case.worst_rows = [rows[row] for row in self.case.worst_rows]
            for row in self.case.rows:
                row.index = rows[row.index]


class Scoreboard(Struct, kw_only=True):
    """Several solvers side by side."""

    format: Literal["verify-margin-scoreboard"] = "verify-margin-scoreboard"
    version: int = REPORT_VERSION
    status: ReportStatus
    reports: list[Findings]
    folder: str = ""  # of submissions or saved failures, if the reports are on those
    ignored: list[str] = []  # the other files among the submissions


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def overall(statuses: Iterable[CheckStatus]) -> Status:
    """One failure fails all; a pass needs a pass and nothing less."""
    seen = set(statuses)
    if "fail" in seen:
        return "fail"
    if "inconclusive" in seen or not seen & {"pass", "approximate"}:
        return "inconclusive"
    return "approximate" if "approximate" in seen else "pass"
