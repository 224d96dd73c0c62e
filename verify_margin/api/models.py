"""Checking a trained model against its data."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import progress
from ..checks import DEFAULT_TOL, Verdict, examine
from ..checks.judge import require_tol
from ..checks.predictions import check_decisions, check_labels
from ..diagnosis.models import CLUE, diagnose_claim
from ..models import Request, claims
from ..models.claim import Claim
from ..problem import Intercept
from ..report import Report
from ..results import Check, Property, finite, overall
from .provenance import versions
from .solutions import findings

_SEVERITY = {"pass": 0, "inconclusive": 1, "fail": 2}


def check_model(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    tol: float = DEFAULT_TOL,
    C: float | None = None,
    class_weight: Mapping[Any, float] | None = None,
    nu: float | None = None,
    epsilon: float | None = None,
    intercept: Intercept | None = None,
    trust_pickle: bool = False,
    feature_names: Sequence[str] | None = None,
    first_index: int = 1,
) -> Report:
    """Is this fitted estimator, or model file, the optimum that it claims to be on (X, y)?

    A one-class model needs no y. `C`, `class_weight`, `nu`, `epsilon` and `intercept` say what a file does
    not record. A pickle runs code when it is loaded, so it needs `trust_pickle`.
    `first_index` is the svmlight index of X's first column.
    """
    require_tol(tol)
    request = Request.checked(
        X,
        y,
        sample_weight=sample_weight,
        C=C,
        class_weight=class_weight,
        nu=nu,
        epsilon=epsilon,
        intercept=intercept,
        trust_pickle=trust_pickle,
        feature_names=feature_names,
        first_index=first_index,
    )
    parts = claims(model, request)
    properties, worst = list[Property](), None
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    least, most = (
        np.full(n_rows, np.inf),
        np.full(n_rows, -np.inf),
    )  # each row's margins over its sub-problems
    for claim in parts:
        progress.advance("Checking sub-problems", len(properties), len(parts))
        verdict = _judge(claim, tol)
        margins = np.nan if verdict.decision is None else claim.problem.margins(verdict.decision)
        least[claim.rows], most[claim.rows] = (
            np.minimum(least[claim.rows], margins),
            np.maximum(most[claim.rows], margins),
        )
        properties.append(_property(claim, verdict))
        if worst is None or _badness(verdict) > _badness(worst[1]):
            worst = claim, verdict
    assert worst is not None
    claim, verdict = worst
    if parts.predicts_own_label and not verdict.failed("predict"):
        labels = check_labels(least, most, parts.predicts_own_label, tol)
        verdict = verdict.without("predict").plus(labels) if labels.status == "fail" else verdict
    causes = diagnose_claim(claim, verdict, tol)
    found = findings(claim.problem, claim.solution, verdict, causes, tol)
    found["clue"] = CLUE if verdict.status == "fail" and not causes else ""
    found["status"] = overall([verdict.status, *(one.status for one in properties)])
    failures = sum(one.failures for one in properties)
    if claim.solution is None:
        found.update(summary="not a model of this data", case=None)
    elif len(properties) > 1:
        count = (
            f"{failures} of {len(properties)} sub-problems fail"
            if failures
            else f"{len(properties)} sub-problems"
        )
        found["summary"] = f"{count}; the worst, {claim.name}, is {found['summary']}"
    report = Report(
        kind="model",
        subject=os.fspath(model) if isinstance(model, str | os.PathLike) else type(model).__name__,
        understood=claim.understood | ({} if claim.mismatch else {"problem": claim.problem.describe()}),
        properties=properties,
        versions=versions("scikit-learn"),
        **found,
    )
    report.renumber(claim.rows.tolist())
    return report


def _judge(claim: Claim, tol: float) -> Verdict:
    if claim.solution is None:
        formula = "the model was trained on these rows and labels"
        return Verdict([Check(name="training-data", formula=formula, status="fail", note=claim.mismatch)])
    verdict = examine(claim.problem, claim.solution, tol)
    if claim.probe_values is None or verdict.decision is None:
        return verdict
    method = "predict" if claim.problem.kind == "regression" else "decision_function"
    expected = verdict.decision[claim.probe_rows]
    return verdict.plus(check_decisions(claim.problem.dual, expected, claim.probe_values, tol, name=method))


def _property(claim: Claim, verdict: Verdict) -> Property:
    return Property(
        name=claim.name,
        statement=f"optimal on its {claim.problem.n_rows:,} rows",
        status=verdict.status,
        cases=1,
        failures=int(verdict.status == "fail"),
        residual=finite(verdict.residual),
    )


def _badness(verdict: Verdict) -> tuple[int, float]:
    return _SEVERITY[verdict.status], verdict.residual
