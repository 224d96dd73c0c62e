"""The commands that run someone's code."""

import re
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ..errors import InputError
from . import options
from .console import EXIT_CODES, finish
from .datasets import problem_of, read, without_none

if TYPE_CHECKING:
    from ..results import Findings, Scoreboard


@click.command("check-solver")
@click.argument("targets", nargs=-1, metavar="TARGET... | FOLDER")
@click.option(
    "--command", "commands", multiple=True, metavar="COMMAND", help="Check a program that speaks JSON lines."
)
@click.option("--examples", default=200, show_default=True, help="How many cases to generate.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same report.")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs(options.literal),
    help="Fix one of the target's arguments. Repeatable.",
)
@click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="PART=VALUE",
    callback=options.pairs(str),
    help="Override a part of the mapping, as in b=-rho. Repeatable.",
)
@click.option(
    "--kind",
    type=click.Choice(["svm", "perceptron", "regression", "one-class", "multiclass", "loss"]),
    help="Where the target's names and behaviour do not make it plain.",
)
@click.option(
    "--timeout", default=10.0, show_default=True, metavar="SECONDS", help="The time limit for one case."
)
@click.option(
    "--budget", type=float, metavar="SECONDS", help="The time for each target; a partial report is no pass."
)
@click.option("--accept", type=click.Choice(["approximate"]), help="Exit with 0 for this verdict too.")
@click.option("--strict", is_flag=True, help="Let the envelope count towards the verdict.")
@click.option("--envelope/--no-envelope", default=True, help="Find how far it stays right on hard data.")
@click.option("--name", metavar="NAME", help="In a FOLDER, what each submission's solver is called.")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Use this many cores.  [default: all]")
@options.tol
@options.output
@click.option("--data", metavar="FILE", help="Also run it on this data, at C = 1 unless -C is given.")
@options.cost
@options.data
def check_solver(
    targets: tuple[str, ...],
    commands: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
    reports: tuple[str, ...],
    data: str | None,
    C: float | None,
    **given: Any,
) -> int:
    """Check an implementation on generated cases, and say what is wrong with it.

    TARGET is smo, perceptron, package.module:Name, path/file.py:Name or notebook.ipynb:Name. Several give a
    scoreboard. In a FOLDER, each .py, .ipynb or sub-folder is marked as a submission. This runs the target's
    code and is no sandbox. Without --report, the reports go to verify-margin-reports/.
    """
    from ..api.solvers import OUTPUT_FOLDER, check_solver, file_stem, prepare_folder
    from ..family import BY_KIND
    from ..report import InterruptedCheck
    from ..suite.pool import local_pool
    from ..suite.target import Loaded, Target, is_folder

    names = ("examples", "seed", "params", "mapping", "kind", "timeout", "budget", "accept", "strict", "tol")
    settings = without_none({name: given.pop(name) for name in (*names, "envelope", "name")})
    for name, value in settings["params"].items():
        if isinstance(value, str) and re.search(r"\.(py|ipynb):\w", value):
            settings["params"][name] = Loaded(value)
    if not targets and not commands:
        raise InputError("there is nothing to check; name a TARGET, such as smo or my_svm.py:SVM")
    if data is None and (C is not None or any(given.values())):
        raise InputError(
            "-C and the column options go with --data; to fix the target's C, pass --param C=VALUE"
        )
    marking = any(map(is_folder, targets))
    if marking and len(targets) + len(commands) > 1:
        raise InputError("a FOLDER is marked by itself; put the other targets in it, or check them apart")
    subjects: list[Any] = (
        [*targets] if marking else [*map(Target.of, targets), *map(Target.of_command, commands)]
    )
    paths = [Path(path) for path in reports]
    if not paths:
        prepare_folder(OUTPUT_FOLDER)
        stem = "marks" if marking else file_stem(subjects[0].label) if len(subjects) == 1 else "scoreboard"
        paths = [
            OUTPUT_FOLDER / f"{stem}.{suffix}" for suffix in ("html", "csv" if marking else "md", "json")
        ]

    interruptions: list[InterruptedCheck] = []

    def work() -> Findings | Scoreboard:
        understood = {}
        if data is not None:
            dataset = read(data, given)
            kind = settings.get("kind") if settings.get("kind") in BY_KIND else None
            cost = without_none({"C": 1.0 if C is None and kind != "one-class" else C})
            settings["data"], understood = problem_of(dataset, kind=kind, **cost), dataset.understood
        settings["jobs"] = jobs
        target = subjects[0] if len(subjects) == 1 else subjects
        with local_pool(jobs or (None if marking else 1)) as pool:
            try:
                found = check_solver(target, executor=pool, failures=paths[0].parent / "failures", **settings)
            except InterruptedCheck as interruption:
                found = interruption.report
                interruptions.append(interruption)
        for report in getattr(found, "reports", [found]):
            report.understood |= {f"data: {name}": text for name, text in understood.items()}
        return cast("Findings | Scoreboard", found)

    code = finish(work, as_json, paths, [data])
    return (
        128 + signal.SIGINT
        if interruptions
        else 0
        if code == EXIT_CODES.get(settings.get("accept", ""))
        else code
    )


@click.command()
@click.argument("file", metavar="FILE | FOLDER")
@click.option("--target", metavar="TARGET", help="Run this.")
@click.option("--command", metavar="COMMAND", help="Run this program, which speaks JSON lines.")
@click.option("--saved-output", is_flag=True, help="Judge the output in FILE, and run nothing.")
@options.tol
@options.output
def replay(file: str, as_json: bool, reports: tuple[str, ...], **settings: Any) -> int:
    """Run a saved failure again, or all those in a FOLDER.

    FILE alone runs only a source file under the working folder. Other code takes --target or --command.
    """
    from ..api.replaying import replay

    return finish(lambda: replay(file, **settings), as_json, reports, [file])
