"""Residuals, their thresholds, and the verdict. docs/guarantees.md derives the thresholds."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..reference import Optimum
from ..reference.solving import Truth
from ..results import Check, CheckStatus, Status, overall

# name: (formula, threshold in units of tol). Those at 1 are in units of functional margin.
CONDITIONS = {
    "primal-feasibility": ("yᵢf(xᵢ) ≥ 1 unless αᵢ = Cᵢ", 1),
    "alpha-bounds": ("0 ≤ αᵢ ≤ Cᵢ", 1),
    "alpha-balance": ("Σαᵢyᵢ = 0", 1),
    "stationarity": ("w = Σαᵢyᵢxᵢ", 1),
    "complementary-slackness": ("αᵢ = 0 if yᵢf(xᵢ) > 1", 1),
    "support-margin": ("yᵢf(xᵢ) = 1 if 0 < αᵢ < Cᵢ", 1),
    "optimality": ("some feasible α gives this f and meets the conditions above", 1),
    "duality-gap": ("|primal − dual| / optimum, with (w, b) stretched by the residual if that helps", 5),
    "reference-objective": ("(primal − optimum) / optimum, stretched likewise", 5),
    "reference-margin": ("|margin / optimal margin − 1|", 2),
    "reference-w": ("‖w − w*‖² / optimum", 8),
    "reference-f": ("(f − f*)² / max(1, f²) at each row", 8),
}
_HARD = {
    "primal-feasibility": "yᵢf(xᵢ) ≥ 1",
    "alpha-bounds": "αᵢ ≥ 0",
    "support-margin": "yᵢf(xᵢ) = 1 if αᵢ > 0",
}
_WITH_RIDGE = {
    "primal-feasibility": "yᵢf(xᵢ) ≥ 1 − αᵢ/(2Cᵢ)",
    "alpha-bounds": "αᵢ ≥ 0",
    "complementary-slackness": "αᵢ = 0 if yᵢf(xᵢ) > 1 − αᵢ/(2Cᵢ)",
    "support-margin": "yᵢf(xᵢ) = 1 − αᵢ/(2Cᵢ) if αᵢ > 0",
}
_IN_GENERAL = {
    "primal-feasibility": "a row has no loss unless its α is at the bound",
    "alpha-bounds": "each α is within its bounds",
    "alpha-balance": "the α have the sums that the dual demands",
    "stationarity": "w = Σαᵢxᵢ, and b = s²Σαᵢ unless it is free",
    "complementary-slackness": "αᵢ = 0 if row i has room to spare",
    "support-margin": "row i is on the margin, or the tube, if αᵢ is free",
    "duality-gap": "|primal − dual| / scale, with each loss let off by the residual",
    "reference-objective": "(primal − optimum) / scale, let off likewise",
    "reference-w": "‖w − w*‖² / scale",
    "reference-f": "(f − f*)² at each row, in the problem's unit",
}
_SQUARED_IN_GENERAL = {
    "primal-feasibility": "a row is at most |αᵢ|/(2Cᵢ) outside the tube",
    "support-margin": "row i is |αᵢ|/(2Cᵢ) outside the tube if αᵢ ≠ 0",
}
TOO_COARSE = "rounding in float64 is too coarse here to decide; centre and scale the data"


@dataclass(frozen=True)
class Residual:
    """How far one condition is from holding: as computed, and the least and most that rounding allows."""

    value: float
    least: float
    most: float
    row: int | None = None  # where it is worst
    rows: Array | None = None  # the least at each row
    note: str = ""

    @classmethod
    def within(cls, value: float, error: float = 0.0, row: int | None = None, note: str = "") -> Residual:
        """A residual that overflowed belongs to an absurd answer, and counts as infinite."""
        if not value < math.inf:
            return cls(math.inf, math.inf, math.inf, row, note=note)
        error = error if error < math.inf else math.inf
        return cls(max(value, 0), max(value - error, 0), max(value + error, 0), row, note=note)

    @classmethod
    def of_rows(cls, values: Array, errors: Array | float = 0.0, cap: Array | float = math.inf) -> Residual:
        """The worst row's. A negative value means room to spare, and none counts for more than its `cap`."""
        ends = np.fmin([values, values - errors, values + errors], cap).clip(0)
        row = int(ends[0].argmax())
        value, least, most = ends.max(axis=1).tolist()
        return cls(value, least, most, row if value else None, ends[1])

    def or_worse(self, *others: Residual) -> Residual:
        if not others:
            return self
        every = (self, *others)
        least, most = max(one.least for one in every), max(one.most for one in every)
        return replace(max(every, key=lambda one: one.value), least=least, most=most)


def check(name: str, dual: Dual, tol: float, residual: Residual | str) -> Check:
    """A condition fails only past what rounding explains. Text says why there is no residual."""
    formula, factor = CONDITIONS[name]
    formula = (_HARD if dual.is_hard else _WITH_RIDGE if dual.ridge.any() else {}).get(name, formula)
    if name == "stationarity" and not dual.balanced:
        formula += " and b = s²Σαᵢyᵢ" if dual.lift else " and b = 0"
    if not dual.is_margin:
        formula = (_IN_GENERAL | (_SQUARED_IN_GENERAL if dual.ridge.any() else {})).get(name, formula)
    if isinstance(residual, str):
        return Check(name=name, formula=formula, status="skipped", note=residual)
    threshold = factor * tol
    status: CheckStatus = "fail" if residual.least > threshold else "pass"
    if status == "pass" and residual.value > threshold:
        return Check(name=name, formula=formula, status="skipped", note=TOO_COARSE)
    return Check(
        name=name,
        formula=formula,
        status=status,
        residual=residual.value if residual.value < math.inf else None,
        threshold=threshold,
        worst_row=None if residual.row is None else residual.row // dual.per_row,
        note=residual.note,
    )


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    truth: Truth | None = None  # None: the problem was not solved
    residual: float = math.inf  # the worst in units of functional margin
    margins: Array | None = None  # sign·f at each variable: y f(x) for a binary problem
    objective: float | None = None  # the answer's own, unstretched
    gap: float | None = None  # objective / optimum − 1; at most this, if the optimum is not known
    at_fault: list[int] = field(default_factory=list)  # rows, the worst first
    decision: Array | None = None  # f at each row; rows × classes if there are several outputs

    @property
    def status(self) -> Status:
        return overall(check.status for check in self.checks)

    @property
    def optimum(self) -> Optimum | None:
        return self.truth if isinstance(self.truth, Optimum) else None

    def failed(self, name: str) -> bool:
        return any(check.name == name and check.status == "fail" for check in self.checks)

    def plus(self, *checks: Check) -> Verdict:
        return replace(self, checks=[*self.checks, *checks])

    def without(self, *names: str) -> Verdict:
        return replace(self, checks=[check for check in self.checks if check.name not in names])
