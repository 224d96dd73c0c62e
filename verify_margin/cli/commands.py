"""The program, and its commands on data and models."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import __version__
from ..errors import InputError
from . import options, solver_commands
from .console import Commands, finish, refuse_overwriting
from .datasets import KIND_OF_LOSS, held_out, in_terms_of, problem_of, read, without_none

if TYPE_CHECKING:
    from ..results import Findings


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="verify-margin")
def main() -> None:
    """Is this SVM right, and if not, why not?

    Exit codes: 0 pass or solved, 1 fail or not separable, 2 bad input or set-up, 3 inconclusive,
    4 approximate.
    """
    os.environ.setdefault(
        "HYPOTHESIS_STORAGE_DIRECTORY", str(Path(click.get_app_dir("verify-margin"), "hypothesis"))
    )


main.add_command(solver_commands.check_solver)
main.add_command(solver_commands.replay)


@main.command("check-model")
@click.argument("model")
@click.argument("data")
@options.cost
@options.class_weight
@options.nu
@options.epsilon
@click.option(
    "--intercept", type=click.Choice(["free", "penalised", "none"]), help="Where the file does not record it."
)
@click.option("--loss", metavar="NAME", help="Of a linear ONNX or PMML model.  [default: the one that fits]")
@click.option(
    "--scale", metavar="FILE", help="The scaling of a LIBSVM or LIBLINEAR model, from svm-scale or R."
)
@click.option("--trust-pickle", is_flag=True, help="Load a pickle or joblib file, which runs its code.")
@click.option(
    "--test",
    metavar="DATA",
    help="Compare its predictions with the optimum's on these rows, read as DATA is.",
)
@options.tol
@options.output
@options.data
def check_model(
    model: str, data: str, test: str | None, as_json: bool, reports: tuple[str, ...], **given: Any
) -> int:
    """Check that a trained model is the optimum that it claims to be on DATA.

    MODEL is a LIBSVM, LIBLINEAR, ONNX, PMML, OpenCV, R, skops or JSON file, or a Spark folder.
    """
    settings = without_none(
        {
            name: given.pop(name)
            for name in ("C", "nu", "epsilon", "intercept", "loss", "scale", "trust_pickle", "tol")
        }
    )
    class_weight = given.pop("class_weight") or None

    def work() -> Findings:
        from ..api.models import check_model

        dataset = read(data, given)
        report = check_model(
            model,
            dataset.X,
            dataset.y if dataset.labelled else None,
            test=None if test is None else held_out(test, dataset, given),
            sample_weight=dataset.sample_weight,
            class_weight=class_weight,
            feature_names=dataset.feature_names,
            first_index=dataset.first_index,
            **settings,
        )
        return in_terms_of(dataset, report)

    return finish(work, as_json, reports, [model, data, test, settings.get("scale")])


@main.command()
@click.argument("data")
@click.option(
    "--kind",
    type=click.Choice(["classification", "regression", "one-class", "multiclass"]),
    help="[default: classification, or what --epsilon or --loss implies]",
)
@options.cost
@options.nu
@options.epsilon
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
@click.option("--loss", type=click.Choice(list(KIND_OF_LOSS)), help="[default: the first of its kind]")
@click.option(
    "--intercept",
    type=click.Choice(["free", "penalised", "none"]),
    help="[default: free; none for multiclass]",
)
@options.class_weight
@click.option("--certificate", metavar="FILE", help="Write the proof to this JSON file.")
@options.output
@options.data
def solve(
    data: str, kernel: str, certificate: str | None, as_json: bool, reports: tuple[str, ...], **given: Any
) -> int:
    """Find the optimum on DATA and prove it.

    Without -C, two classes have a hard margin, and other kinds C = 1.
    """
    shape = without_none({name: given.pop(name) for name in ("gamma", "degree", "coef0")})
    settings = without_none(
        {
            name: given.pop(name)
            for name in ("kind", "C", "nu", "epsilon", "loss", "intercept", "class_weight")
        }
    )

    def work() -> Findings:
        from .. import files, kernels
        from ..api.solutions import report_optimum
        from ..formats.certificate import require_storable, write_certificate

        if certificate:
            files.require_writable(certificate)
            refuse_overwriting(certificate, [data])
        dataset = read(data, given)
        problem = problem_of(dataset, kernel=kernels.named(kernel, dataset.X, **shape), **settings)
        if certificate:
            require_storable(problem.X.size)
        report, proof = report_optimum(problem, data)
        if certificate and proof:
            write_certificate(proof, certificate)
            report.understood["certificate"] = certificate
        return in_terms_of(dataset, report)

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
