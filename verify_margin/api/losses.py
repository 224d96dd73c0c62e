"""Checking a loss function: its report, its saved failure, and that failure's replay."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from .. import files
from ..arrays import Array
from ..checks.loss import TOL, Errors, Objective
from ..errors import InputError
from ..formats import stored
from ..formats.failure import MAX_BYTES
from ..portable import relative
from ..report import InterruptedCheck, Report
from ..results import Case, CheckStatus, Property, Status, Trial, finite
from ..suite.loss import PROPERTIES, LossRun, Outcome
from ..suite.marking import score
from ..suite.record import Plan
from ..suite.target import Target
from ..suite.worker import Worker
from ..targets.locating import shortened
from ..targets.loss import LossOptions
from ..targets.loss_forms import Batch, Form
from . import solvers
from .provenance import versions

FORMAT, VERSION = "verify-margin-loss-failure", 1


class SavedLoss(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    subject: str
    target: str | None  # None for a function that lived only in memory
    is_command: bool = False
    directory: str  # where the run was started, from this file's folder
    params: dict[str, Any]
    overrides: dict[str, str]
    timeout: float
    causes: list[str]
    objective: Objective
    X: list[list[float]]
    y: list[int]
    W: list[list[float]]
    reg: float
    margin: float
    answer: dict[str, Any]  # null for a number that is not finite
    case: Case

    def batch(self) -> Batch:
        with suppress(ValueError):
            X, y, W = np.array(self.X), np.array(self.y), np.array(self.W)
            if (
                X.size
                and W.size
                and (X @ W).shape[0] == len(y)
                and 0 <= y.min() <= y.max() < max(2, W.shape[1])
            ):
                return Batch(X, y, W, self.reg, self.margin)
        raise InputError("the saved X, y and W do not fit together; run check-solver again")


def check_loss(plan: Plan, failures: files.PathLike | None) -> Report:
    if plan.data is not None or plan.target.is_command:
        raise InputError(
            "a loss is checked as a Python function on generated cases; drop --data or --command"
        )
    options = LossOptions(plan.options.params, plan.options.mapping)
    run = _run(plan.target, options, plan.timeout, plan.examples, plan.seed, plan.budget)
    report = _report(run, plan.target.label)
    report.score = score(report.status, sum(one.status == "pass" for one in report.trials), plan.examples)
    command = solvers.command_of(plan)
    report.seed, report.command = plan.seed, command and f"{command} --kind loss"
    if failures is not None and run.smallest:
        with suppress(InputError):  # a folder that cannot be written must not cost the verdict
            report.replay_file = _save(run, report, plan, Path(failures))
            report.replay_command = solvers.replay_command(plan.target, report.replay_file)
    if run.interrupted:
        raise InterruptedCheck(report)
    return report


def read_saved_loss(path: files.PathLike) -> SavedLoss | None:
    """None for any other file."""
    content = files.existing(path, limit=MAX_BYTES).read_bytes()
    return (
        stored.read(path, SavedLoss, FORMAT, VERSION, MAX_BYTES) if FORMAT.encode() in content[:200] else None
    )


def replay_loss(saved: SavedLoss, target: Target | None) -> Report:
    """The convention is found afresh, since either the loss or the gradient may have been mended."""
    if target is None:
        answer = {name: np.array(value, dtype=float) for name, value in saved.answer.items()}
        errors = Errors.of(saved.objective, saved.batch(), answer) if answer else None
        wrong = errors is None or errors.wrong_loss or errors.wrong_gradient
        return Report(
            kind="replay",
            subject=saved.subject,
            status="fail" if wrong else "pass",
            summary=f"the saved output is {'wrong' if wrong else 'right'}; the target was not run",
            causes=saved.causes[:wrong],
            case=saved.case,
            versions=versions(),
        )
    run = _run(target, LossOptions(saved.params, saved.overrides), saved.timeout, 1, 0, np.inf, saved.batch())
    report = _report(run, target.label)
    outcome = {"pass": "now passes", "fail": "still fails"}.get(report.status, "could not be decided")
    properties = [one for one in report.properties if one.cases]
    return msgspec.structs.replace(
        report, kind="replay", summary=f"the saved case {outcome}", properties=properties, not_tested=[]
    )


def _run(
    target: Target,
    options: Any,
    timeout: float,
    count: int,
    seed: int,
    budget: float,
    only: Batch | None = None,
) -> LossRun:
    with Worker(target, options, timeout) as worker:
        run = LossRun(worker, options)
        run.check(count, seed, budget, only)
    return run


def _report(run: LossRun, subject: str) -> Report:
    convention, outcomes = run.convention, run.outcomes
    failures, properties = sum(bool(one.symptom) for one in outcomes), _properties(outcomes)
    status: Status = "fail" if failures else "inconclusive" if run.cut_short else "pass"
    words = [f"{failures} of {len(outcomes)} cases fail" if failures else f"{len(outcomes)} cases pass"]
    words += [run.cut_short] * bool(run.cut_short)
    understood, not_tested = {"kind": "loss"}, []
    if convention:
        form, answer = convention.form, convention.answers[0][1]
        words += [f"{'held to the ' * (not convention.right[0])}{convention}", str(form)]
        understood |= {"objective": str(convention), "input": str(form)}
        understood["arguments"] = ", ".join(f"{role} = {name}" for role, name in form.roles.items())
        if not answer.keys() & {"gradient", "shape"}:
            not_tested = ["the gradient: it returns none"]
        elif not np.all(answer.get("given", 1)):
            not_tested = ["the gradient for b: it returns none"]
        words += [f"not tested: {one}" for one in not_tested]
    warnings = [f"It gives no answer on a batch of few rows: {one.seen.error}" for one in run.declined[:1]]
    warnings += ["It changes its caller's W, X or y."] * any(one.seen.overwrote for one in outcomes)
    return Report(
        kind="solver",
        subject=subject,
        status=status,
        summary="; ".join(words),
        causes=[one.id for one in run.causes],
        explanations=run.causes,
        locations=[shortened(one) for one in run.locations],
        warnings=warnings,
        understood=understood,
        properties=properties,
        trials=[
            Trial(
                property="kinks" if one.at_kinks else "gradient",
                family=one.family,
                n_rows=len(one.batch.y),
                status="fail" if one.symptom else "pass",
            )
            for one in outcomes
        ],
        not_tested=not_tested,
        case=_case(run.smallest, convention.form, convention.objective, str(convention))
        if run.smallest and convention
        else None,
        versions=versions(),
    )


def _properties(outcomes: list[Outcome]) -> list[Property]:
    errors: dict[str, list[float]] = {name: [] for name in PROPERTIES}
    for one in outcomes:
        errors["loss"].append(one.errors.loss if one.errors else np.nan)
        if one.errors and one.errors.gradient is not None:
            errors["kinks" if one.at_kinks else "gradient"].append(one.errors.gradient)
    found = []
    for name, values in errors.items():
        failures = sum(not value <= TOL for value in values)
        status: CheckStatus = "fail" if failures else "pass" if values else "skipped"
        found.append(
            Property(
                name=name,
                statement=PROPERTIES[name],
                status=status,
                cases=len(values),
                failures=failures,
                residual=finite(float(np.max(values))) if values else None,
                note="" if values else "there was no gradient to judge",
            )
        )
    return found


def _case(outcome: Outcome, form: Form, objective: Objective, words: str) -> Case:
    """Its arguments and its answer as the function has them, beside the right answer."""
    batch, answer = outcome.batch, outcome.seen.fields
    given = form.values(batch)
    shown = form.roles | ({"b": form.roles.get("b", "b")} if "b" in given else {})
    values = {name: _written(given[role]) for role, name in shown.items()}
    if "loss" in answer:
        values |= {"its loss": _written(answer["loss"]), "right loss": _written(objective.value(batch))}
    if "gradient" in answer:
        right = objective.nearest_gradient(
            batch, np.nan_to_num(answer["gradient"], posinf=0, neginf=0), answer["given"]
        )
        for name, gradient in (("its gradient", answer["gradient"]), ("nearest right one", right)):
            parts = zip(form.parts(gradient), form.parts(answer["given"]), strict=True)
            values[name] = ", ".join(_written(part) for part, is_given in parts if is_given.all())
    return Case(
        problem=words,
        n_rows=len(batch.y),
        n_features=len(batch.W) - bool(form.bias),
        rows=[],
        values=values,
        error=outcome.seen.error,
        output=outcome.seen.printed,
    )


def _written(values: Array | float) -> str:
    if np.ndim(values):
        return f"[{', '.join(_written(part) for part in np.asarray(values))}]"
    return f"{round(float(values), 9) + 0.0:.6g}"


def _save(run: LossRun, report: Report, plan: Plan, folder: Path) -> str:
    assert run.smallest
    assert run.convention
    assert report.case
    batch, params = run.smallest.batch, plan.options.params
    storable = solvers.is_storable(params)
    saved = SavedLoss(
        subject=report.subject,
        target=plan.target.source if storable else None,
        directory=relative(plan.target.directory, folder.resolve()),
        params=params if storable else {},
        overrides=plan.options.mapping,
        timeout=plan.timeout,
        causes=report.causes,
        objective=run.convention.objective,
        X=batch.X.tolist(),
        y=batch.y.tolist(),
        W=batch.W.tolist(),
        reg=batch.reg,
        margin=batch.margin,
        answer={name: value.tolist() for name, value in run.smallest.seen.fields.items()},
        case=report.case,
    )
    return solvers.write_failure(msgspec.json.encode(saved) + b"\n", report, folder)
