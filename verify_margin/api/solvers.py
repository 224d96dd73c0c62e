"""Checking an implementation."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import msgspec

from .. import files, progress
from ..checks import DEFAULT_TOL
from ..checks.judge import require_tol
from ..diagnosis.answers import clue
from ..diagnosis.runs import ranked_causes
from ..errors import InputError
from ..formats.failure import Output, SavedFailure
from ..formats.stored import StoredProblem
from ..portable import command_line, relative
from ..problem import AnyProblem
from ..report import InterruptedCheck, Report, Scoreboard
from ..results import Accept, Case
from ..suite import summary
from ..suite.campaign import run_campaign
from ..suite.marking import score
from ..suite.record import Campaign, Plan
from ..suite.target import Target, is_folder, label_of
from ..targets.describing import Options
from ..targets.locating import shortened, where
from ..targets.loss import LossFunctionError
from ..targets.spec import Kind
from ..targets.submissions import solver_in, submissions_in
from .provenance import versions
from .scoreboards import Entry, scoreboard_of
from .solutions import case_of, proof_of

OUTPUT_FOLDER = Path("verify-margin-reports")
MAX_EXAMPLES = 1_000_000
MOST_WORKERS = 8  # by default; one process judges all their answers


class _Settings(TypedDict, total=False):
    examples: int
    seed: int
    tol: float
    timeout: float
    budget: float | None
    accept: Accept | None
    params: Mapping[str, Any] | None
    mapping: Mapping[str, str] | None
    kind: Kind | Literal["loss"] | None
    command: str | None
    name: str | None
    data: AnyProblem | None
    envelope: bool
    strict: bool
    every_case: bool
    jobs: int | None
    executor: Executor | None
    failures: files.PathLike | None


@overload
def check_solver(target: list[Any] | tuple[Any, ...], **settings: Unpack[_Settings]) -> Scoreboard: ...  # type: ignore[overload-overlap]
@overload
def check_solver(target: object = None, **settings: Unpack[_Settings]) -> Report: ...
def check_solver(
    target: Any = None,
    *,
    examples: int = 200,
    seed: int = 0,
    tol: float = DEFAULT_TOL,
    timeout: float = 10.0,
    budget: float | None = None,
    accept: Accept | None = None,
    params: Mapping[str, Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    kind: Kind | Literal["loss"] | None = None,
    command: str | None = None,
    name: str | None = None,
    data: AnyProblem | None = None,
    envelope: bool = True,
    strict: bool = False,
    every_case: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    failures: files.PathLike | None = OUTPUT_FOLDER / "failures",
) -> Report | Scoreboard:
    """Run a class, an estimator, a function or a TARGET string on generated cases, and judge its answers.

    This runs the target's code, in a worker process that is no sandbox. `params` fixes its arguments,
    `mapping` overrides how it is driven, and `command` checks a program in its place. `data` adds a
    problem of your own. `timeout` is the seconds for one case, and `budget` for the whole run, which
    then ends with a partial report that is never a pass. With `strict`, the envelope counts towards
    the verdict. The smallest failure is saved in the folder `failures`, unless that is None.
    With `accept="approximate"`, `assert_passed` allows that status. A run stops once enough cases have failed
    to settle its verdict, unless `every_case` is set. A slow target is fitted in `jobs` workers at once:
    by default one for each core, up to 8.

    A list of targets gives a `Scoreboard`. So does a folder, in which each .py, .ipynb or sub-folder is a
    submission whose solver is found, or is called `name`. An `executor` shares out a folder's submissions,
    and otherwise the cases.
    """
    if (target is None) == (command is None):
        raise InputError("give either a target or a command to check")
    if not (isinstance(examples, int) and 1 <= examples <= MAX_EXAMPLES):
        raise InputError(
            f"examples={examples!r} is not valid; pass a whole number from 1 to {MAX_EXAMPLES:,}"
        )
    if not (isinstance(seed, int) and 0 <= seed < 2**63):
        raise InputError(f"seed={seed!r} is not valid; pass a whole number from 0 to 2**63 − 1")
    for setting, seconds in (("timeout", timeout), ("budget", 1 if budget is None else budget)):
        if not (isinstance(seconds, int | float) and 0 < seconds < 1e6):
            raise InputError(f"{setting}={seconds!r} is not valid; pass a positive number of seconds")
    if not (jobs is None or (isinstance(jobs, int) and jobs >= 1)):
        raise InputError(f"jobs={jobs!r} is not valid; pass a whole number from 1 up")
    if accept not in (None, "approximate"):
        raise InputError(f"accept={accept!r} is not known; pass 'approximate' or leave it out")
    if not isinstance(data, AnyProblem | None):
        raise InputError(f"data is a {type(data).__name__}; pass vm.Problem(X, y, C=...)")
    parts = {key: str(value) for key, value in (mapping or {}).items()}
    options = Options(dict(params or {}), parts, None if kind == "loss" else kind)
    tol, explore = require_tol(tol), envelope or strict
    plan = Plan(
        Target("", None), options, examples, seed, tol, timeout, strict, explore, data, every_case=every_case
    )
    plan = replace(plan, executor=None if is_folder(target) else executor, budget=budget or math.inf)
    plan = replace(plan, jobs=1 if executor else jobs or min(os.process_cpu_count() or 1, MOST_WORKERS))
    check = partial(_check, plan, kind == "loss", accept, failures)
    if is_folder(target):
        found, ignored = submissions_in(Path(target))
        entries = [Entry(path.name, partial(_mark, check, path, name)) for path in found]
        return scoreboard_of(entries, executor, os.fspath(target), ignored)
    if name is not None:
        raise InputError(f"a name goes with a folder of submissions; write this target as file.py:{name}")
    if isinstance(target, list | tuple):
        if not target or any(map(is_folder, target)):
            raise InputError("the list must hold solvers, and no folder; a folder is marked by itself")
        return scoreboard_of([Entry(label_of(one), partial(check, one)) for one in target])
    return check(target if command is None else Target.of_command(command))


def _mark(check: Callable[[Target], Report], submission: Path, name: str | None) -> Report:
    with progress.sent_to(None):
        return check(Target(submission.name, solver_in(submission, name), is_submission=True))


def _check(
    plan: Plan, is_loss: bool, accept: Accept | None, failures: files.PathLike | None, target: Any
) -> Report:
    plan, run = replace(plan, target=Target.of(target)), None
    with suppress(LossFunctionError):
        run = None if is_loss else run_campaign(plan)
    if run is None:
        from .losses import check_loss

        return check_loss(plan, failures)
    report = report_of(run)
    report.accept = accept
    if failures is not None and run.smallest:
        with suppress(InputError):  # a folder that cannot be written must not cost the verdict
            report.replay_file = _save(run, report, Path(failures))
            report.replay_command = replay_command(plan.target, report.replay_file)
    if run.interrupted:
        raise InterruptedCheck(report)
    return report


def prepare_folder(folder: Path) -> None:
    """Our default folder hides itself from git, so that a run leaves a checkout clean."""
    if folder.is_relative_to(OUTPUT_FOLDER) and not (OUTPUT_FOLDER / ".gitignore").exists():
        files.write(OUTPUT_FOLDER / ".gitignore", b"*\n")


def file_stem(subject: str) -> str:
    return re.sub(r"[^\w.]+", "-", re.split(r"[/\\]", subject)[-1]).strip("-.")[:60] or "solver"


def report_of(run: Campaign) -> Report:
    plan, smallest = run.plan, run.smallest
    explanations = run.explanations or ([run.approximation] if run.approximation and not run.failures else [])
    causes = ranked_causes(explanations)
    (status, line), properties, trials = summary.headline(run), summary.properties(run), summary.trials(run)
    residuals = [trial.residual for trial in trials if trial.residual is not None]
    is_svm = bool(run.spec and run.spec.kind != "perceptron")
    solved = sum(one.status in ("pass", "approximate") for one in run.outcomes[: run.reached])
    borrowed = f"Its training calls a solver of {run.borrowed.library}{where(run.borrowed.location)}."
    return Report(
        kind="solver",
        subject=plan.target.label,
        status=status,
        summary=line,
        causes=list(dict.fromkeys(one.id for one in causes)),
        explanations=causes,
        locations=[shortened(one) for each in explanations[:1] for one in dict.fromkeys(each.locations)],
        score=None if run.interrupted else score(status, solved, run.marked),
        library=run.borrowed.library,
        warnings=[borrowed] * bool(run.borrowed.library) + summary.warnings(run),
        clue=clue(smallest.solution, smallest.verdict)
        if smallest and not causes and smallest.problem.kind == "classification"
        else "",
        residual=max(residuals, default=None) if is_svm else None,
        tol=plan.tol if is_svm else None,
        understood=run.spec.understood() if run.spec else {},
        checks=summary.conditions(run),
        properties=properties,
        trials=trials,
        envelope=run.envelope,
        not_tested=summary.not_tested(run, properties),
        case=_case(run),
        proof=proof_of(smallest.verdict) if smallest else None,
        seed=plan.seed,
        command=command_of(plan),
        versions=versions("hypothesis", "scikit-learn"),
    )


def _case(run: Campaign) -> Case | None:
    if (one := run.smallest) is None:
        return None
    case = case_of(one.problem, one.solution, one.verdict, one.error, one.printed)
    if run.spec and run.spec.classes and one.problem.kind == "multiclass" != run.spec.kind:
        how = run.spec.classes.scheme or "well apart"
        case.problem = f"{len(case.labels)} classes, {how}, {one.problem.kernel}"
    return case


def command_of(plan: Plan) -> str:
    target, options = plan.target, plan.options
    if target.source is None or plan.data is not None:
        return ""
    words = ["verify-margin", "check-solver", *["--command"] * target.is_command, target.source]
    words += ["--examples", str(plan.examples), "--seed", str(plan.seed)]
    words += ["--tol", repr(plan.tol)] * (plan.tol != DEFAULT_TOL) + ["--strict"] * plan.strict
    words += ["--no-envelope"] * (not plan.explore)
    words += ["--timeout", f"{plan.timeout:g}"] * (plan.timeout != 10) + ["--kind", str(options.kind)] * bool(
        options.kind
    )
    words += [word for name, value in options.params.items() for word in ("--param", f"{name}={value!r}")]
    words += [word for name, value in options.mapping.items() for word in ("--map", f"{name}={value}")]
    return command_line(words)


def replay_command(target: Target, file: str) -> str:
    """The file alone may choose only a source file of the user's."""
    choice = (
        []
        if target.source is None or target.is_local()
        else ["--command" if target.is_command else "--target", target.source]
    )
    return command_line(["verify-margin", "replay", file, *choice])


def _save(run: Campaign, report: Report, folder: Path) -> str:
    plan, outcome = run.plan, run.smallest
    assert outcome
    assert run.spec
    params = plan.options.params
    storable = is_storable(params)
    content = SavedFailure(
        subject=report.subject,
        target=plan.target.source if storable else None,
        is_command=plan.target.is_command,
        directory=relative(plan.target.directory, folder.resolve()),
        params=params if storable else {},
        overrides=plan.options.mapping,
        kind=run.spec.kind,
        seed=plan.seed,
        tol=plan.tol,
        timeout=plan.timeout,
        property=outcome.exercise.property,
        causes=report.causes,
        problem=StoredProblem.of(outcome.problem),
        output=Output.of(outcome.solution) if outcome.solution else None,
        error=outcome.error,
        versions=report.versions,
    ).encoded()
    return write_failure(content, report, folder)


def is_storable(params: dict[str, Any]) -> bool:
    """An argument that JSON would change, like a function or inf, cannot be given again."""
    try:
        return bool(msgspec.json.decode(msgspec.json.encode(params)) == params)
    except TypeError, ValueError:
        return False


def write_failure(content: bytes, report: Report, folder: Path) -> str:
    """The content is in the name, so that no failure replaces another."""
    name = f"{(report.causes or ['unknown-cause'])[0]}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    prepare_folder(folder)
    files.write(folder / name, content)
    return str(folder / name)
