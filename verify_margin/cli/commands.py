"""The five commands."""

import os
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import __version__
from ..errors import InputError
from . import options
from .console import Commands, finish, refuse_overwriting

if TYPE_CHECKING:
    from ..formats.data import Dataset
    from ..problem import Problem
    from ..results import Findings, Scoreboard


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="verify-margin")
def main() -> None:
    """Is this SVM right, and if not, why not?

    Exit codes: 0 pass or solved, 1 fail or not separable, 2 bad input or set-up, 3 inconclusive.
    """
    os.environ.setdefault(
        "HYPOTHESIS_STORAGE_DIRECTORY", str(Path(click.get_app_dir("verify-margin"), "hypothesis"))
    )


@main.command("check-solver")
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
    "--kind", type=click.Choice(["svm", "perceptron"]), help="Where the target's name does not make it plain."
)
@click.option(
    "--timeout", default=10.0, show_default=True, metavar="SECONDS", help="The time limit for one case."
)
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
    from ..api.solvers import OUTPUT_FOLDER, check_solver, file_stem, prepare_folder
    from ..results import Scoreboard, overall
    from ..suite.target import Target

    names = ("examples", "seed", "params", "mapping", "kind", "timeout", "strict", "tol")
    settings = _without_none({name: given.pop(name) for name in names})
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

    def work() -> "Findings | Scoreboard":
        understood = {}
        if data is not None:
            dataset = _read(data, given)
            settings["data"], understood = _problem(dataset, C=1.0 if C is None else C), dataset.understood
        found: list[Findings] = []
        with ExitStack() as stack:
            if jobs > 1:
                from concurrent.futures import ProcessPoolExecutor
                from multiprocessing import get_context

                settings["executor"] = stack.enter_context(ProcessPoolExecutor(jobs, get_context("spawn")))
            for subject in subjects:
                started = time.perf_counter()
                found.append(check_solver(subject, failures=paths[0].parent / "failures", **settings))
                found[-1].understood |= {f"data: {name}": text for name, text in understood.items()}
                found[-1].seconds = time.perf_counter() - started if len(subjects) > 1 else None
        return (
            found[0]
            if len(found) == 1
            else Scoreboard(status=overall(r.status for r in found), reports=found)
        )

    return finish(work, as_json, paths, [data])


@main.command("check-model")
@click.argument("model")
@click.argument("data")
@options.cost
@options.class_weight
@click.option("--nu", type=float, help="The nu of a nu-SVC.")
@click.option(
    "--intercept", type=click.Choice(["free", "penalised", "none"]), help="Where the file does not record it."
)
@click.option("--trust-pickle", is_flag=True, help="Load a pickle or joblib file, which runs its code.")
@options.tol
@options.output
@options.data
def check_model(model: str, data: str, as_json: bool, reports: tuple[str, ...], **given: Any) -> int:
    """Check that a trained model is the optimum that it claims to be on DATA.

    MODEL is a LIBSVM, LIBLINEAR, skops or JSON file.
    """
    settings = _without_none(
        {name: given.pop(name) for name in ("C", "nu", "intercept", "trust_pickle", "tol")}
    )
    class_weight = given.pop("class_weight") or None

    def work() -> "Findings":
        from ..api.models import check_model

        dataset = _read(data, given)
        report = check_model(
            model,
            dataset.X,
            dataset.y,
            sample_weight=dataset.sample_weight,
            class_weight=class_weight,
            feature_names=dataset.feature_names,
            first_index=dataset.first_index,
            **settings,
        )
        return _in_terms_of(dataset, report)

    return finish(work, as_json, reports, [model, data])


@main.command()
@click.argument("data")
@options.cost
@click.option(
    "--kernel",
    default="linear",
    show_default=True,
    metavar="NAME",
    help="linear, rbf, poly, sigmoid or precomputed.",
)
@click.option(
    "--gamma",
    type=options.gamma,
    metavar="VALUE",
    help="[default: scale, 1 / (features * the variance of X)]",
)
@click.option("--degree", type=int, help="[default: 3]")
@click.option("--coef0", type=float, help="[default: 1 for poly, 0 for sigmoid]")
@click.option("--loss", type=click.Choice(["hinge", "squared_hinge"]), default="hinge")
@click.option("--intercept", type=click.Choice(["free", "penalised", "none"]), default="free")
@options.class_weight
@click.option("--certificate", metavar="FILE", help="Write the proof to this JSON file.")
@options.output
@options.data
def solve(
    data: str, kernel: str, certificate: str | None, as_json: bool, reports: tuple[str, ...], **given: Any
) -> int:
    """Find the optimum on DATA and prove it. Without -C the margin is hard."""
    shape = _without_none({name: given.pop(name) for name in ("gamma", "degree", "coef0")})
    settings = {name: given.pop(name) for name in ("C", "loss", "intercept", "class_weight")}

    def work() -> "Findings":
        from .. import files, kernels
        from ..api.solutions import report_optimum
        from ..formats.certificate import require_storable, write_certificate

        if certificate:
            files.require_writable(certificate)
            refuse_overwriting(certificate, [data])
        dataset = _read(data, given)
        problem = _problem(dataset, kernel=kernels.named(kernel, dataset.X, **shape), **settings)
        if certificate:
            require_storable(problem.X.size)
        report, proof = report_optimum(problem, data)
        if certificate and proof:
            write_certificate(proof, certificate)
            report.understood["certificate"] = certificate
        return _in_terms_of(dataset, report)

    if certificate and Path(certificate).resolve() in [Path(path).resolve() for path in reports]:
        raise InputError(f"{certificate} is given for both the certificate and a report; choose two paths")
    return finish(work, as_json, reports, [data])


@main.command("check-certificate")
@click.argument("file")
@options.output
def check_certificate(file: str, as_json: bool, reports: tuple[str, ...]) -> int:
    """Prove a certificate again, with no optimiser."""
    from ..api.certificates import check_certificate

    return finish(lambda: check_certificate(file), as_json, reports, [file])


@main.command()
@click.argument("file")
@click.option("--target", metavar="TARGET", help="Run this in place of the target that FILE names.")
@click.option("--saved-output", is_flag=True, help="Judge the output in FILE, and run nothing.")
@options.tol
@options.output
def replay(file: str, as_json: bool, reports: tuple[str, ...], **settings: Any) -> int:
    """Run a saved failure again. This runs the code or the command that FILE names."""
    from ..api.solvers import replay

    return finish(lambda: replay(file, **settings), as_json, reports, [file])


def _without_none(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _read(path: str, given: dict[str, Any]) -> "Dataset":
    from ..formats.data import read_data

    return read_data(path, **given)


def _in_terms_of(dataset: "Dataset", report: "Findings") -> "Findings":
    report.understood = dataset.understood | report.understood
    if dataset.rows is not None:
        report.renumber(dataset.rows.tolist())
    return report


def _problem(dataset: "Dataset", class_weight: dict[str, float] | None = None, **settings: Any) -> "Problem":
    import numpy as np

    from ..problem import Problem

    labels = np.unique(dataset.y).tolist()
    if len(labels) > 2:
        shown = ", ".join(map(str, labels[:5])) + (", …" if len(labels) > 5 else "")
        raise InputError(
            f"the data has {len(labels)} classes ({shown}); pick two with --classes A,B, or another "
            "column with --label"
        )
    spelled = {str(label).casefold(): label for label in labels}
    weights = {
        spelled.get(name.casefold(), options.literal(name)): weight
        for name, weight in (class_weight or {}).items()
    }
    return Problem(
        dataset.X, dataset.y, sample_weight=dataset.sample_weight, class_weight=weights, **settings
    )
