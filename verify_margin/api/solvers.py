"""Checking an implementation, and running a saved failure again."""

import hashlib
import os
import re
import shlex
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from .. import files
from ..adapters.code.mapping import Kind
from ..adapters.code.settings import Options
from ..checks import DEFAULT_TOL, Verdict, examine
from ..checks.judge import require_tol
from ..checks.perceptron import judge_perceptron
from ..diagnosis.answers import clue, diagnose_answer
from ..errors import InputError
from ..formats.failure import Output, SavedFailure, read_failure
from ..formats.stored import StoredProblem
from ..problem import Problem
from ..reference.solving import truth_of
from ..report import Report
from ..results import overall
from ..suite import summary
from ..suite.campaign import Campaign, Plan, run_campaign
from ..suite.cases import Exercise
from ..suite.target import Target
from .provenance import versions
from .solutions import case_of, findings, proof_of

OUTPUT_FOLDER = Path("verify-margin-reports")
MAX_EXAMPLES = 1_000_000


def check_solver(
    target: Any = None,
    *,
    examples: int = 200,
    seed: int = 0,
    tol: float = DEFAULT_TOL,
    timeout: float = 10.0,
    params: Mapping[str, Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    command: str | None = None,
    data: Problem | None = None,
    envelope: bool = True,
    strict: bool = False,
    executor: Executor | None = None,
    failures: files.PathLike | None = OUTPUT_FOLDER / "failures",
) -> Report:
    """Run a class, an estimator, a function or a TARGET string on generated cases, and judge its answers.

    This runs the target's code, in a worker process that is no sandbox. `params` fixes its arguments,
    `mapping` overrides how it is driven, and `command` checks a program in its place. `data` adds a
    problem of your own. `timeout` is the seconds for one case. With `strict`, the envelope counts towards
    the verdict. The smallest failure is saved in the folder `failures`, unless that is None.
    """
    if (target is None) == (command is None):
        raise InputError("give either a target or a command to check")
    if not (isinstance(examples, int) and 1 <= examples <= MAX_EXAMPLES):
        raise InputError(
            f"examples={examples!r} is not valid; pass a whole number from 1 to {MAX_EXAMPLES:,}"
        )
    if not (isinstance(seed, int) and 0 <= seed < 2**63):
        raise InputError(f"seed={seed!r} is not valid; pass a whole number from 0 to 2**63 − 1")
    if not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
        raise InputError(f"timeout={timeout!r} is not valid; pass a positive number of seconds")
    if not isinstance(data, Problem | None):
        raise InputError(f"data is a {type(data).__name__}; pass vm.Problem(X, y, C=...)")
    options = Options(dict(params or {}), {key: str(value) for key, value in (mapping or {}).items()}, kind)
    subject = Target.of(target) if command is None else Target.of_command(command)
    plan = Plan(
        subject,
        options,
        examples,
        seed,
        require_tol(tol),
        timeout,
        strict,
        envelope or strict,
        data,
        executor,
    )
    run = run_campaign(plan)
    report = _report(run)
    if failures is not None and run.smallest:
        with suppress(InputError):  # a folder that cannot be written must not cost the verdict
            report.replay_file = _save(run, report, Path(failures))
    return report


def replay(
    path: files.PathLike, *, target: Any = None, saved_output: bool = False, tol: float | None = None
) -> Report:
    """Run a saved failure's case again, on the target that the file names or on `target`.

    This runs code that the file names. With `saved_output`, only the output in the file is judged.
    """
    saved = read_failure(path)
    problem, tol = saved.problem.problem(), require_tol(saved.tol if tol is None else tol)
    if saved_output or (target is None and saved.target is None):
        return _judge_saved(saved, problem, tol)
    if target is not None:
        subject = Target.of(target)
    else:
        subject = (Target.of_command if saved.is_command else Target.of)(str(saved.target))
        origin = Path(path).resolve().parent / saved.directory
        subject = replace(subject, directory=str(origin)) if origin.is_dir() else subject
    plan = Plan(
        subject, Options(saved.params, saved.overrides, saved.kind), 1, saved.seed, tol, saved.timeout
    )
    report = _report(run_campaign(plan, Exercise(saved.property, "the saved case", problem)))
    outcome = {"pass": "now passes", "fail": "still fails", "inconclusive": "could not be decided"}[
        report.status
    ]
    tried = [one for one in report.properties if one.cases]
    not_tested = [line for line in report.not_tested if line.startswith("the saved case")]
    changes = {
        "kind": "replay",
        "summary": f"the saved case {outcome}",
        "properties": tried,
        "not_tested": not_tested,
        "command": "",
    }
    if report.status == "fail" and not report.causes and saved.causes:
        report.understood["causes when it was saved"] = ", ".join(saved.causes)
    return msgspec.structs.replace(report, **changes)


def prepare_folder(folder: Path) -> None:
    """Our default folder hides itself from git, so that a run leaves a checkout clean."""
    if folder.is_relative_to(OUTPUT_FOLDER) and not (OUTPUT_FOLDER / ".gitignore").exists():
        files.write(OUTPUT_FOLDER / ".gitignore", b"*\n")


def file_stem(subject: str) -> str:
    return re.sub(r"[^\w.]+", "-", re.split(r"[/\\]", subject)[-1]).strip("-.")[:60] or "solver"


def _report(run: Campaign) -> Report:
    plan, outcomes, smallest = run.plan, run.outcomes, run.smallest
    statuses = [outcome.status for outcome in outcomes]
    status = overall(statuses)
    count = f"all {len(outcomes)} cases pass"
    if run.mapping.missed_kernels:
        count += f", but its {' and '.join(run.mapping.missed_kernels)} option could not be tested"
    if status != "pass":
        count = (
            f"{statuses.count(status)} of {len(outcomes)} cases "
            f"{'fail' if status == 'fail' else 'are undecided'}"
        )
    if len(outcomes) == 1:
        count = "its one case " + {"pass": "passes", "fail": "fails", "inconclusive": "is undecided"}[status]
    properties = summary.properties(run)
    skipped = [
        f"{one.name}: {one.note}"
        for one in properties
        if one.status == "skipped" and not one.name.endswith("-kernel")
    ]
    is_svm = run.mapping.kind == "svm"
    shown = smallest and (smallest.verdict or Verdict([], truth_of(smallest.problem)))
    return Report(
        kind="solver",
        subject=plan.target.label,
        status=status,
        summary=count,
        causes=list(dict.fromkeys(one.id for one in run.causes)),
        explanations=run.causes,
        residual=max(filter(None, map(summary.residual_of, outcomes)), default=0.0)
        if is_svm and any(o.verdict for o in outcomes)
        else None,
        tol=plan.tol if is_svm else None,
        understood=run.mapping.understood(),
        checks=summary.conditions(run),
        properties=properties,
        trials=summary.trials(run),
        envelope=run.envelope,
        not_tested=run.not_tested + (skipped if len(outcomes) > 1 else []),
        case=case_of(smallest.problem, smallest.solution, shown, smallest.error, smallest.printed)
        if smallest and shown
        else None,
        proof=proof_of(shown) if shown else None,
        clue=clue(smallest.solution, shown) if smallest and not run.causes else "",
        seed=plan.seed,
        command=_command(plan),
        versions=versions("hypothesis", "scikit-learn"),
    )


def _command(plan: Plan) -> str:
    target, options = plan.target, plan.options
    if target.source is None or plan.data is not None:
        return ""
    words = ["verify-margin", "check-solver", *["--command"] * target.is_command, target.source]
    words += ["--examples", str(plan.examples), "--seed", str(plan.seed)]
    words += ["--tol", repr(plan.tol)] * (plan.tol != DEFAULT_TOL) + ["--strict"] * plan.strict
    words += ["--timeout", f"{plan.timeout:g}"] * (plan.timeout != 10) + ["--kind", str(options.kind)] * bool(
        options.kind
    )
    words += [word for name, value in options.params.items() for word in ("--param", f"{name}={value!r}")]
    words += [word for name, value in options.overrides.items() for word in ("--map", f"{name}={value}")]
    return shlex.join(words)


def _save(run: Campaign, report: Report, folder: Path) -> str:
    plan, outcome = run.plan, run.smallest
    assert outcome is not None
    params = plan.options.params
    try:  # an argument that JSON would change, like a function or inf, cannot be given again
        storable = msgspec.json.decode(msgspec.json.encode(params)) == params
    except (TypeError, ValueError):
        storable = False
    content = SavedFailure(
        subject=report.subject,
        target=plan.target.source if storable else None,
        is_command=plan.target.is_command,
        directory=Path(os.path.relpath(plan.target.directory, folder.resolve())).as_posix(),
        params=params if storable else {},
        overrides=plan.options.overrides,
        kind=run.mapping.kind,
        seed=plan.seed,
        tol=plan.tol,
        timeout=plan.timeout,
        property=outcome.case.property,
        causes=report.causes,
        problem=StoredProblem.of(outcome.problem),
        output=Output.of(outcome.solution) if outcome.solution else None,
        error=outcome.error,
        versions=report.versions,
    ).encoded()
    # The content is in the name, so that no failure replaces another.
    name = f"{(report.causes or ['unknown-cause'])[0]}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    prepare_folder(folder)
    files.write(folder / name, content)
    return str(folder / name)


def _judge_saved(saved: SavedFailure, problem: Problem, tol: float) -> Report:
    common: dict[str, Any] = {
        "kind": "replay",
        "subject": saved.subject,
        "seed": saved.seed,
        "versions": versions(),
    }
    common["understood"] = {
        "judged": "the saved output; the target was not run",
        "problem": problem.describe(),
    }
    if saved.output is None:
        case = case_of(problem, None, Verdict([]), saved.error)
        return Report(
            status="fail", summary="it gave no answer", causes=saved.causes[:1], case=case, **common
        )
    solution = saved.output.solution()
    if saved.kind == "perceptron":
        verdict = judge_perceptron(problem, truth_of(problem), solution)
        found = findings(problem, solution, verdict, [], tol)
        found.update(summary="judged by the perceptron's contract", residual=None)
    else:
        verdict = examine(problem, solution, tol)
        found = findings(problem, solution, verdict, diagnose_answer(problem, solution, verdict, tol), tol)
    if verdict.status == "pass" and tol == saved.tol:  # the fault was in its predictions, or its own claims
        found.update(status="inconclusive", summary="its saved parameters are right; run it to see the fault")
    return Report(**found, **common)
