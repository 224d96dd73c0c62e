"""Checking a trained model against its data."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from .. import progress
from ..adapters.claim import Claim
from ..adapters.models import claims
from ..checks import DEFAULT_TOL, Judge, Verdict
from ..checks.judge import require_tol
from ..checks.predictions import check_predictions
from ..diagnosis import cause
from ..problem import Intercept
from ..report import Report
from ..results import Check, Property, overall
from ..suite.summary import finite
from .provenance import versions
from .solutions import causes_of, findings

_SEVERITY = {"pass": 0, "inconclusive": 1, "fail": 2}


def check_model(
    model: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    tol: float = DEFAULT_TOL,
    C: float | None = None,
    class_weight: Mapping[Any, float] | None = None,
    nu: float | None = None,
    intercept: Intercept | None = None,
    trust_pickle: bool = False,
    feature_names: Sequence[str] | None = None,
    first_index: int = 1,
) -> Report:
    """Is this fitted estimator, or model file, the optimum that it claims to be on (X, y)?

    `C`, `class_weight`, `nu` and `intercept` say what a file does not record. A pickle runs code when it
    is loaded, so it needs `trust_pickle`. `first_index` is the svmlight index of X's first column.
    """
    require_tol(tol)
    parts = claims(
        model,
        X,
        y,
        sample_weight=sample_weight,
        C=C,
        class_weight=class_weight,
        nu=nu,
        intercept=intercept,
        trust_pickle=trust_pickle,
        feature_names=feature_names,
        first_index=first_index,
    )
    properties, worst = list[Property](), None
    for claim in parts:
        progress.advance("Checking sub-problems", len(properties), len(parts))
        judge, verdict = _judge(claim, tol)
        properties.append(
            Property(
                name=claim.name,
                statement=f"optimal on its {claim.problem.n_rows:,} rows",
                status=verdict.status,
                cases=1,
                failures=int(verdict.status == "fail"),
                residual=finite(verdict.residual),
            )
        )
        if worst is None or (_SEVERITY[verdict.status], verdict.residual) > (
            _SEVERITY[worst[2].status],
            worst[2].residual,
        ):
            worst = claim, judge, verdict
    assert worst is not None
    found = _findings(*worst)
    found["status"] = overall(one.status for one in properties)
    if len(properties) > 1:
        failures = sum(one.failures for one in properties)
        count = (
            f"{failures} of {len(properties)} sub-problems fail"
            if failures
            else f"{len(properties)} sub-problems"
        )
        found["summary"] = f"{count}; the worst, {worst[0].name}, is {found['summary']}"
    report = Report(
        kind="model",
        subject=os.fspath(model) if isinstance(model, str | os.PathLike) else type(model).__name__,
        understood=worst[0].understood
        | ({} if worst[0].mismatch else {"problem": worst[0].problem.describe()}),
        properties=properties,
        versions=versions("scikit-learn"),
        **found,
    )
    report.renumber(worst[0].rows.tolist())
    return report


def _judge(claim: Claim, tol: float) -> tuple[Judge, Verdict]:
    judge = Judge(claim.problem, tol)
    if claim.solution is None:
        formula = "the model was trained on these rows and labels"
        return judge, Verdict(
            [Check(name="training-data", formula=formula, status="fail", note=claim.mismatch)]
        )
    verdict = judge(claim.solution)
    if claim.probe_values is not None and verdict.margins is not None:
        expected = (verdict.margins * claim.problem.y)[claim.probe_rows]
        verdict = verdict.plus(
            check_predictions(expected, {"decision_function": (claim.probe_values, False)}, tol)
        )
    return judge, verdict


def _findings(claim: Claim, judge: Judge, verdict: Verdict) -> dict[str, Any]:
    if claim.solution is None:
        causes = [
            cause("flipped-sign", "The model fits once the two labels are swapped.", _FIXES["flipped-sign"])
        ] * claim.flipped
        causes.append(cause("wrong-data", f"It is of other data: {claim.mismatch.rstrip('.')}."))
        return {
            "summary": "not a model of this data",
            "causes": [one.id for one in causes],
            "explanations": causes,
            "checks": verdict.checks,
            "tol": judge.tol,
        }
    own = Verdict(
        [check for check in verdict.checks if check.name != "predict"],
        verdict.residual,
        verdict.margins,
        verdict.objective,
    )
    causes = causes_of(judge, claim.solution, own)
    if own.status == "fail":
        if claim.doubt and all(one.id == "not-converged" for one in causes):
            causes = [cause("wrong-data", f"It may belong to other data: {claim.doubt.rstrip('.')}.")]
        elif claim.stopped_early and not causes:
            causes = [
                cause(
                    "not-converged",
                    f"{claim.stopped_early.rstrip('.')}. The KKT residual reached is {own.residual:.2g}.",
                )
            ]
        causes = [structs.replace(one, fix=_FIXES.get(one.id, one.fix)) for one in causes]
    if verdict.failed("predict"):
        causes.append(
            cause("predict-mismatch", "The model's decision_function does not follow from its coefficients.")
        )
    found = findings(judge, claim.solution, verdict, causes)
    return found | (
        {"summary": "optimal, but it predicts with other numbers"}
        if own.status == "pass" != verdict.status
        else {}
    )


# Someone with a model can train again, but cannot mend the solver.
_FIXES = {
    "not-converged": "Train again with a tighter tolerance and more iterations, on scaled features.",
    "weights-ignored": "Train with weights that the library uses, or do not claim them.",
    "wrong-intercept": "Train again, or replace the intercept.",
    "flipped-sign": "Check which label the model takes as positive.",
    "penalised-intercept": "Claim a penalised intercept, or train with a solver that leaves b free.",
    "no-intercept": "Claim no intercept, or train with one.",
}
