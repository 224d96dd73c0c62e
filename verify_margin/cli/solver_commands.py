"""The commands that run someone's code."""

import re
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from . import options
from .console import EXIT_CODES, finish
from .datasets import problem_of, read, without_none

if TYPE_CHECKING:
    from ..results import Findings, Scoreboard


@click.command("check-solver")
@click.argument("targets", nargs=-1, metavar="TARGET...")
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
    "--budget", type=float, metavar="SECONDS", help="End by then, with a partial report that is no pass."
)
@click.option("--accept", type=click.Choice(["approximate"]), help="Exit with 0 for this verdict too.")
@click.option("--strict", is_flag=True, help="Let the envelope count towards the verdict.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Run the cases on this many cores."
)
@options.tol
@options.output
@click.option("--data", metavar="FILE", help="Also run it on this data, at C = 1 unless -C is given.")
@options.cost
@options.data
def check_solver(
    targets: tuple[str, ...],
    commands: tuple[str, ...],
    jobs: int,
    as_json: bool,
    reports: tuple[str, ...],
    data: str | None,
    C: float | None,
    **given: Any,
) -> int:
    """Check an implementation on generated cases, and say what is wrong with it.

    TARGET is smo, perceptron, package.module:Name, path/file.py:Name or notebook.ipynb:Name. Several give a
    scoreboard. This runs the target's code and is no sandbox. Without --report, the reports go to
    verify-margin-reports/.
    """
    from ..api.solvers import OUTPUT_FOLDER, InterruptedCheck, check_solver, file_stem, prepare_folder
    from ..family import BY_KIND
    from ..results import Scoreboard, overall
    from ..suite.target import Loaded, Target

    names = ("examples", "seed", "params", "mapping", "kind", "timeout", "budget", "accept", "strict", "tol")
    settings = without_none({name: given.pop(name) for name in names})
    for name, value in settings["params"].items():
        if isinstance(value, str) and re.search(r"\.(py|ipynb):\w", value):
            settings["params"][name] = Loaded(value)
    if not targets and not commands:
        raise InputError("there is nothing to check; name a TARGET, such as smo or my_svm.py:SVM")
    if data is None and (C is not None or any(given.values())):
        raise InputError(
            "-C and the column options go with --data; to fix the target's C, pass --param C=VALUE"
        )
    subjects = [*map(Target.of, targets), *map(Target.of_command, commands)]
    paths = [Path(path) for path in reports]
    if not paths:
        prepare_folder(OUTPUT_FOLDER)
        stem = file_stem(subjects[0].label) if len(subjects) == 1 else "scoreboard"
        paths = [OUTPUT_FOLDER / f"{stem}.{suffix}" for suffix in ("html", "md", "json")]

    interruptions: list[InterruptedCheck] = []

    def work() -> "Findings | Scoreboard":
        understood = {}
        if data is not None:
            dataset = read(data, given)
            kind = settings.get("kind") if settings.get("kind") in BY_KIND else None
            cost = without_none({"C": 1.0 if C is None and kind != "one-class" else C})
            settings["data"], understood = problem_of(dataset, kind=kind, **cost), dataset.understood
        found: list[Findings] = []
        with ExitStack() as stack:
            if jobs > 1:
                from ..suite.pool import local_pool

                settings["executor"] = stack.enter_context(local_pool(jobs))
            for subject in subjects:
                started = time.perf_counter()
                try:
                    found.append(check_solver(subject, failures=paths[0].parent / "failures", **settings))
                except InterruptedCheck as interruption:
                    found.append(interruption.report)
                    interruptions.append(interruption)
                    break
                found[-1].understood |= {f"data: {name}": text for name, text in understood.items()}
                found[-1].seconds = time.perf_counter() - started if len(subjects) > 1 else None
        return (
            found[0]
            if len(found) == 1
            else Scoreboard(status=overall(r.status for r in found), reports=found)
        )

    code = finish(work, as_json, paths, [data])
    return (
        128 + signal.SIGINT
        if interruptions
        else 0
        if code == EXIT_CODES.get(settings.get("accept", ""))
        else code
    )


@click.command()
@click.argument("file")
@click.option("--target", metavar="TARGET", help="Run this.")
@click.option("--command", metavar="COMMAND", help="Run this program, which speaks JSON lines.")
@click.option("--saved-output", is_flag=True, help="Judge the output in FILE, and run nothing.")
@options.tol
@options.output
def replay(file: str, as_json: bool, reports: tuple[str, ...], **settings: Any) -> int:
    """Run a saved failure again.

    FILE alone runs only a source file under the working folder. Other code takes --target or --command.
    """
    from ..api.replaying import replay

    return finish(lambda: replay(file, **settings), as_json, reports, [file])
