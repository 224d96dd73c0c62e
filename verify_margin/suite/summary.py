"""A run's outcomes, summed up by property and by condition."""

import math

from msgspec import structs

from ..checks.perceptron import CONTRACT
from ..results import Check, CheckStatus, Property, Trial, overall
from . import envelope
from .campaign import Campaign
from .cases import OWN_DATA, PROPERTIES
from .relations import RELATIONS
from .trials import Outcome

_OPTIONAL = {OWN_DATA: "right on the data given", envelope.PROPERTY: "right at every step of the envelope"}
_WHY_NOT = {
    "soft-margin": "it has no C, or one so large that only separable data is well-conditioned",
    "sample-weights": "it takes no sample_weight",
    "predict": "it has no predict or decision_function to compare with its parameters",
    "novikoff": "it shows no count of updates, or does not start from zero and take one row at a time",
}
_SEVERITY = {"skipped": 0, "pass": 1, "inconclusive": 2, "fail": 3}


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def residual_of(outcome: Outcome) -> float | None:
    return finite(outcome.verdict.residual) if outcome.verdict else None


def properties(run: Campaign) -> list[Property]:
    found = []
    for name, statement in (PROPERTIES[run.mapping.kind] | _OPTIONAL).items():
        results = [result for outcome in run.outcomes if (result := _result(name, outcome))]
        statuses = [status for status, _ in results]
        if not results and name in _OPTIONAL:
            continue
        found.append(
            Property(
                name=name,
                statement=statement,
                status=overall(statuses) if results else "skipped",
                cases=len(results),
                failures=statuses.count("fail"),
                residual=max((residual for _, residual in results if residual is not None), default=None),
                note="" if results else _why_not(name, run),
            )
        )
    return found


def _result(name: str, outcome: Outcome) -> tuple[CheckStatus, float | None] | None:
    """What one outcome says about one property."""
    checks = outcome.verdict.checks if outcome.verdict else []
    if name in ("predict", "cvxpy-agreement") or name in CONTRACT:
        for check in checks:
            if check.name == name and check.status != "skipped":
                return check.status, check.residual if name == "predict" else None
    if outcome.case.property != name:
        return None
    return overall(
        check.status for check in checks if check.name != "predict"
    ) if checks else "fail", residual_of(outcome)


def _why_not(name: str, run: Campaign) -> str:
    for line in run.not_tested:
        if line.startswith((f"the {name.replace('-', ' ')}:", "everything else")):
            return line.partition(": ")[2]
    return _WHY_NOT.get(
        name, "no case that it got right could be changed so" if name in RELATIONS else "no case applies"
    )


def conditions(run: Campaign) -> list[Check]:
    """Each condition at its worst."""
    worst: dict[str, Check] = {}
    for outcome in run.outcomes:
        for check in outcome.verdict.checks if outcome.verdict else ():
            worst[check.name] = max(worst.get(check.name, check), check, key=_badness)
    return [
        structs.replace(
            check, worst_row=None, note=check.note if check.status in ("skipped", "inconclusive") else ""
        )
        for check in worst.values()
    ]


def _badness(check: Check) -> tuple[int, float]:
    return _SEVERITY[check.status], check.residual or 0.0


def trials(run: Campaign) -> list[Trial]:
    return [
        Trial(
            property=o.case.property,
            family=o.case.family,
            n_rows=o.case.problem.n_rows,
            status=o.status,
            residual=residual_of(o),
        )
        for o in run.outcomes
    ]
