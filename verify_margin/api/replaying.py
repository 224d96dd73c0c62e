"""Saving a run's smallest failure, and running it again."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from .. import files
from ..checks import Verdict, examine
from ..checks.judge import require_tol
from ..checks.perceptron import judge_perceptron
from ..diagnosis.answers import diagnose_answer
from ..diagnosis.outcome import Exercise
from ..errors import InputError
from ..formats.failure import SavedFailure, read_failure
from ..portable import command_line
from ..problem import Problem
from ..reference.solving import truth_of
from ..report import Report, Scoreboard
from ..suite.campaign import run_campaign
from ..suite.record import Plan
from ..suite.target import Target
from ..targets.describing import Options
from .losses import SavedLoss, read_saved_loss, replay_loss
from .provenance import versions
from .scoreboards import Entry, scoreboard_of
from .solutions import case_of, findings
from .solvers import report_of

SAVED = "the saved case"


def replay(
    path: files.PathLike,
    *,
    target: Any = None,
    command: str | None = None,
    saved_output: bool = False,
    tol: float | None = None,
) -> Report | Any:  # a Scoreboard for a folder, which no type tells from a file
    """Run a saved failure's case again, on `target` or `command`.

    Without either, the file may name a source file under the working folder, which is then run. It cannot
    choose a program or an installed module. With `saved_output`, only the output in the file is judged.
    A folder gives a `Scoreboard` of all the .json files in it.
    """
    if os.path.isdir(path):
        return _replay_all(
            Path(path), partial(replay, target=target, command=command, saved_output=saved_output, tol=tol)
        )
    if loss := read_saved_loss(path):
        if saved_output or (target is None and loss.target is None):
            return replay_loss(loss, None)
        if command is not None:
            raise InputError("a loss function is replayed on a Python function; pass --target")
        return replay_loss(loss, _named_in(loss, Path(path)) if target is None else Target.of(target))
    saved = read_failure(path)
    problem, tol = saved.problem.problem(), require_tol(saved.tol if tol is None else tol)
    if target is not None and command is not None:
        raise InputError("give either a target or a command to replay on")
    if saved_output or (target is None and command is None and saved.target is None):
        return _judge_saved(saved, problem, tol)
    subject = (
        Target.of(target)
        if target is not None
        else Target.of_command(command)
        if command
        else _named_in(saved, Path(path))
    )
    plan = Plan(
        subject, Options(saved.params, saved.overrides, saved.kind), 1, saved.seed, tol, saved.timeout
    )
    run = run_campaign(plan, Exercise(saved.property, SAVED, problem))
    report = report_of(run)
    outcome = {"pass": "now passes", "fail": "still fails"}.get(report.status, "could not be decided")
    if report.status == "fail" and not report.causes and saved.causes:
        report.understood["causes when it was saved"] = ", ".join(saved.causes)
    return msgspec.structs.replace(
        report,
        kind="replay",
        summary=f"{SAVED} {outcome}",
        properties=[one for one in report.properties if one.cases],
        not_tested=[f"{SAVED}: {run.skipped[SAVED]}"] if SAVED in run.skipped else [],
        command="",
        score=None,
    )


def _replay_all(folder: Path, replay_one: Callable[[Path], Report]) -> Scoreboard:
    entries = [Entry(one.name, partial(replay_one, one), "replay") for one in sorted(folder.glob("*.json"))]
    if not entries:
        raise InputError(f"{folder} holds no saved failure; check-solver writes them to a folder, failures")
    return scoreboard_of(entries, folder=str(folder))


def _named_in(saved: SavedFailure | SavedLoss, path: Path) -> Target:
    source, origin = str(saved.target), (path.resolve().parent / saved.directory).resolve()
    target = Target.of_command(source) if saved.is_command else Target.of(source)
    target = replace(target, directory=str(origin)) if origin.is_dir() else target
    if not target.is_local():
        option = command_line(["--command" if saved.is_command else "--target", source])
        raise InputError(
            f"{path} names code that is not a source file under the working folder; if you trust that code, "
            f"pass {option}, or else --saved-output"
        )
    return target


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
