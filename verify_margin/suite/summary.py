"""A run's outcomes, summed up: in one line, by property and by condition."""

from collections import Counter

from msgspec import structs

from ..checks import agreement, classes
from ..checks.perceptron import CONTRACT
from ..diagnosis.outcome import Outcome
from ..diagnosis.patterns import pattern
from ..results import Check, CheckStatus, Property, Status, Trial, finite, overall
from . import envelope
from .cases import OWN_DATA, PROPERTIES
from .record import Campaign
from .relations import RELATIONS

_OPTIONAL = {OWN_DATA: "right on the data given", envelope.PROPERTY: "right at every step of the envelope"}
_BY_CHECK = ("predict", agreement.NAME, *CONTRACT)  # properties that any case can bear on
_WHY_NOT = {
    "soft-margin": "it has no C, or one so large that only separable data is well-conditioned",
    "sample-weights": "it takes no sample_weight",
    "linear-kernel": "it offers no linear kernel",
    "predict": "it does not show both predictions and parameters",
    "novikoff": "it shows no count of updates, or does not start from zero and take one row at a time",
    agreement.NAME: "no answer to a hard margin could be compared",
    **dict.fromkeys(
        ("rbf-kernel", "polynomial-kernel"), "it offers no such kernel, or none with a known formula"
    ),
    **dict.fromkeys(RELATIONS, "no case that it got right could be changed so"),
}
_WHATEVER_THE_SETTINGS = {"wrong-step", "wrong-intercept", "predict-mismatch"}
_OF_ANY_NUMBERS = {"wrong-step", "unexplained", "infeasible-alpha", "never-moves"}
_SEVERITY = {"skipped": 0, "pass": 1, "approximate": 2, "inconclusive": 3, "fail": 4}


def headline(run: Campaign) -> tuple[Status, str]:
    """The status, and the verdict's line: the count, then all that qualifies it."""
    statuses = Counter(outcome.status for outcome in run.outcomes)
    status, total = overall(statuses), len(run.outcomes)
    count = (
        f"all {total} cases pass"
        if status == "pass"
        else f"{statuses[status]} of {total} cases {'fail' if status == 'fail' else 'are undecided'}"
    )
    if status == "approximate" and run.spec:
        objective = f" for C = {run.spec.cost}" if run.spec.cost.rule != "C" and not run.spec.caveats else ""
        count = f"the right algorithm{objective}, stopped short on {statuses[status]} of {total} cases"
    if total <= 1:
        count = (
            "its one case " + {"pass": "passes", "fail": "fails"}.get(status, "is undecided")
            if total
            else "no case was run"
        )
    if status == "inconclusive" and total:
        count += ": " + next(
            c.note for o in run.outcomes for c in o.verdict.checks if c.status == "inconclusive"
        )
    if status == "fail" and (doubt := _doubt(run)):
        return "inconclusive", f"{count}, but {doubt}"
    obstacles = [
        *filter(None, [run.cut_short]),
        *[f"it was too slow on {run.too_slow} more; pass --timeout {6 * run.plan.timeout:g}"]
        * bool(run.too_slow and status != "approximate"),
        *[_hurried(run)] * bool(_hurried(run) and status not in ("fail", "approximate")),
        *(run.spec.unsettled if run.spec and status != "fail" else ()),
    ]
    if obstacles and status != "fail":
        count += f"{', but' if status == 'pass' else ';'} {obstacles.pop(0)}"
        status = "inconclusive"
    return status, "; ".join(
        filter(None, [count, pattern(run.outcomes), *obstacles, *(run.spec.caveats if run.spec else ())])
    )


def _doubt(run: Campaign) -> str:
    """Why its failures may not be its fault."""
    first = {one.id for each in run.explanations[:1] for one in each.causes[:1]}
    if run.spec and (guesses := run.spec.guesses) and not first & _WHATEVER_THE_SETTINGS:
        values = " and ".join(f"{name}={value!r}" for name, value in guesses.items())
        return f"{values} was a guess; pass {' '.join(f'--param {name}=VALUE' for name in guesses)}"
    placed = run.spec and next(iter(run.spec.kernels.values())).reading.unconfirmed_alpha
    explained = {one.id for each in run.explanations for one in each.causes} - _OF_ANY_NUMBERS
    solved = any(one.status == "pass" and one.problem.n_rows > 3 for one in run.outcomes)  # not by chance
    if placed and not (explained or solved or "alpha" in run.plan.options.mapping):
        return f"nothing confirms that {placed} is α; if it is, pass --map alpha={placed}"
    if _hurried(run) and first <= {"not-converged"}:
        return _hurried(run)
    if not run.examined and all(outcome.symptom == "wrong" for outcome in run.failures):
        return f"{run.cut_short} before it was clear whether it only stops short"
    return ""


def _hurried(run: Campaign) -> str:
    fewer = " ".join(f"--param {name}={n}" for name, n in run.spec.fewer_steps.items()) if run.spec else ""
    return fewer and f"it took too long with its own number of steps; pass {fewer} or a larger --timeout"


def warnings(run: Campaign) -> list[str]:
    overwrites = any(outcome.overwrote for outcome in run.outcomes)
    return ["It overwrites the caller's X or y."] * overwrites + run.warnings


def not_tested(run: Campaign, found: list[Property]) -> list[str]:
    """Properties that were left out for one reason share a line."""
    by_reason: dict[str, list[str]] = {}
    slow = {f"{run.too_slow} of the cases": "it was too slow on them"} if run.too_slow else {}
    for name, reason in (
        run.skipped | slow | {one.name: one.note for one in found if one.status == "skipped"}
    ).items():
        by_reason.setdefault(reason, []).append(name)
    notes = {
        check.note
        for o in run.outcomes
        for check in o.verdict.checks
        if (check.name, check.status) == (agreement.NAME, "skipped")
    }
    return [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items()] + [
        f"{agreement.NAME}, on some cases: {note}" for note in sorted(notes)[:1]
    ]


def properties(run: Campaign) -> list[Property]:
    found = []
    otherwise = run.cut_short or ("it fails before that" if run.failures else "no case applies")
    why_not = _WHY_NOT | ({} if run.spec and run.spec.classes else {classes.NAME: "it takes two classes"})
    for name, statement in (PROPERTIES[run.spec.kind] | _OPTIONAL).items() if run.spec else ():
        results = [result for outcome in run.outcomes if (result := _result(name, outcome))]
        statuses = [status for status, _ in results]
        if results or name not in _OPTIONAL:
            found.append(
                Property(
                    name=name,
                    statement=statement,
                    status=overall(statuses) if results else "skipped",
                    cases=len(results),
                    failures=statuses.count("fail") + statuses.count("approximate"),
                    residual=max((residual for _, residual in results if residual is not None), default=None),
                    note=""
                    if results
                    else run.skipped.get(name) or run.cut_short or why_not.get(name, otherwise),
                )
            )
    return found


def _result(name: str, outcome: Outcome) -> tuple[CheckStatus, float | None] | None:
    """What one outcome says about one property."""
    for check in outcome.verdict.checks if name in _BY_CHECK else ():
        if check.name == name and check.status != "skipped":
            return check.status, None if name in CONTRACT else check.residual
    if outcome.exercise.property != name:
        return None
    own = outcome.verdict.without("predict") if name in ("hard-margin", "soft-margin") else outcome.verdict
    return "fail" if outcome.trouble else own.status, finite(outcome.verdict.residual)


def conditions(run: Campaign) -> list[Check]:
    """Each condition at its worst."""
    worst: dict[str, Check] = {}
    for check in (check for outcome in run.outcomes for check in outcome.verdict.checks):
        worst[check.name] = max(
            worst.get(check.name, check), check, key=lambda one: (_SEVERITY[one.status], one.residual or 0)
        )
    return [
        structs.replace(
            check, worst_row=None, note=check.note if check.status in ("skipped", "inconclusive") else ""
        )
        for check in worst.values()
    ]


def trials(run: Campaign) -> list[Trial]:
    return [
        Trial(
            property=o.exercise.property,
            family=o.exercise.family,
            n_rows=o.problem.n_rows,
            status=o.status,
            residual=finite(o.verdict.residual),
        )
        for o in run.outcomes
    ]
