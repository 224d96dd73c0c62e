"""Checking a trained model against its data."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from .. import progress
from ..checks import DEFAULT_TOL, Verdict, examine
from ..checks.judge import require_tol
from ..checks.predictions import check_decisions, check_labels
from ..diagnosis.models import CLUE, diagnose_claim
from ..errors import InputError
from ..files import PathLike
from ..models import Claims, Request, claims
from ..models.claim import Claim
from ..problem import Intercept
from ..report import Report
from ..results import Check, Property, finite, overall
from .impact import Comparison
from .provenance import versions
from .solutions import findings

ALWAYS_COMPARED = 2000  # rows
UNCOMPARED = "Its predictions against the optimum's"
_SEVERITY = {"pass": 0, "inconclusive": 1, "fail": 2}


def check_model(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    sample_weight: Any = None,
    tol: float = DEFAULT_TOL,
    C: float | None = None,
    class_weight: Mapping[Any, float] | None = None,
    nu: float | None = None,
    epsilon: float | None = None,
    intercept: Intercept | None = None,
    loss: str | None = None,
    scale: PathLike | None = None,
    trust_pickle: bool = False,
    feature_names: Sequence[str] | None = None,
    first_index: int = 1,
) -> Report:
    """Is this fitted estimator, or model file, the optimum that it claims to be on (X, y)?

    A one-class model needs no y. `test` is (X, y), or X alone: the rows on which its predictions are compared
    with the optimum's, in place of the training rows.

    `C`, `class_weight`, `nu`, `epsilon`, `intercept` and `loss` say what a file does not record, and `scale`
    is the path of a LIBSVM or LIBLINEAR model's scale file. A pickle runs code when it is loaded, so it needs
    `trust_pickle`. `first_index` is the svmlight index of X's first column.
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
        loss=loss,
        scale=scale,
        trust_pickle=trust_pickle,
        feature_names=feature_names,
        first_index=first_index,
    )
    held_out = None if test is None else _held_out(test)
    parts = claims(model, request)
    judged = _judge_all(parts, request, tol)
    if judged.verdict.status == "fail" and parts.as_trained and (other := parts.as_trained(judged.worst)):
        judged = _judge_all(other, request, tol)
    report = _report(judged, tol)
    report.subject = os.fspath(model) if isinstance(model, str | os.PathLike) else type(model).__name__
    _compare(report, judged, held_out)
    return report


def _held_out(test: Any) -> Request:
    given = test if isinstance(test, tuple) else (test,)
    is_listed = isinstance(test, list) and any(getattr(one, "ndim", 0) > 1 for one in test[:1])
    with _about("the test data"):
        if len(given) not in (1, 2) or is_listed or isinstance(test, str | os.PathLike):
            raise InputError("pass test=(X, y), or test=X")
        return Request.checked(*given)


@dataclass(frozen=True)
class Judged:
    """Each sub-problem's result, and the worst one in full."""

    properties: list[Property]
    worst: int
    claim: Claim
    verdict: Verdict
    comparison: Comparison


def _judge_all(parts: Claims, request: Request, tol: float) -> Judged:
    parts = replace(parts, build=lru_cache(1)(parts.build))  # so a lone claim is built once
    properties, comparison, worst = list[Property](), Comparison(parts, request, tol), None
    least = np.full(len(request.y), np.inf)  # each row's margins over its sub-problems
    most = -least
    for index, claim in enumerate(parts):
        progress.advance("Checking sub-problems", index, len(parts))
        verdict, rows = _judge(claim, tol), claim.rows
        margins = np.nan if verdict.decision is None else claim.problem.margins(verdict.decision)
        least[rows], most[rows] = np.minimum(least[rows], margins), np.maximum(most[rows], margins)
        properties.append(_property(claim, verdict))
        comparison.note(index, claim, verdict)
        if worst is None or _badness(verdict) > _badness(worst[2]):
            worst = index, claim, verdict
    assert worst is not None
    index, claim, verdict = worst
    if parts.predicts_own_label and not verdict.failed("predict"):
        labels = check_labels(least, most, parts.predicts_own_label, tol)
        verdict = verdict.without("predict").plus(labels) if labels.status == "fail" else verdict
    return Judged(properties, index, claim, verdict, comparison)


def _report(judged: Judged, tol: float) -> Report:
    claim, verdict, properties = judged.claim, judged.verdict, judged.properties
    causes = diagnose_claim(claim, verdict, tol)
    found = findings(claim.problem, claim.solution, verdict, causes, tol)
    found["clue"] = f"{CLUE} {claim.advice}" if verdict.status == "fail" and not causes else ""
    found["status"] = overall([verdict.status, *(one.status for one in properties)])
    failures = sum(one.failures for one in properties)
    if claim.solution is None:
        found.update(summary="not a model of this data", case=None)
    elif len(properties) > 1:
        count = f"{len(properties)} sub-problems"
        count = f"{failures} of {count} fail" if failures else count
        found["summary"] = f"{count}; the worst, {claim.name}, is {found['summary']}"
    report = Report(
        kind="model",
        subject="",
        understood=claim.understood | ({} if claim.mismatch else {"problem": claim.problem.describe()}),
        properties=properties,
        not_tested=list(judged.comparison.parts.not_tested),
        versions=versions("scikit-learn"),
        **found,
    )
    report.renumber(claim.rows.tolist())
    return report


def _compare(report: Report, judged: Judged, test: Request | None) -> None:
    """Give the report its optimum and its impact. Solving costs more than checking, so a large pass waits."""
    comparison, objective = judged.comparison, judged.verdict.objective
    vars(report)["find_optimum"] = lambda: comparison.optimum
    is_solved = len(comparison.best) == len(judged.properties)
    if report.passed and not (test or is_solved or len(comparison.request.y) <= ALWAYS_COMPARED):
        report.not_tested.append(f"{UNCOMPARED}: a large model that passes is compared only on test data.")
        return
    with _about("the test data") if test else nullcontext():
        report.impact = comparison.impact(test, ask_model=judged.verdict.failed("predict"))
    if report.impact is None:
        report.not_tested += [f"{UNCOMPARED}: {comparison.obstacle}."] if report.case else []
    elif objective is not None and not judged.verdict.optimum:  # until now the gap was only bounded
        lowest = comparison.best[judged.worst].objective
        report.objective_gap = finite(max(objective - lowest, 0) / abs(lowest)) if lowest else None


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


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
