"""The claims of a model file that holds support vectors."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, Indices, is_sparse
from ..formats.models.exported import Expansion, Exported
from ..inputs import as_matrix
from ..prediction import votes
from ..problem import AnyProblem
from ..solution import Solution
from .claim import Claim
from .classes import costs_of, training_of
from .dual import Costs, DualModel
from .inference import infer_costs
from .request import Request, after
from .training import PROBES, Claims, OwnValues, Training
from .unlabelled import among_equals, expansion_claim, one_claim, one_class, regression, tube_of
from .vectors import Vectors

NOT_FINITE = {"numbers": "the file holds NaN or infinity"}


def expansion_claims(model: Exported, function: Expansion, request: Request) -> Claims:
    """Its multipliers are judged on the data's rows, and what its own vectors give is compared with that."""
    request = request.noting(model=f"{model.name}, {len(function.classes):,} support vectors")
    request.refuse(f"a model of {model.name}", "loss")
    if request.intercept != "free":
        request.refuse(f"a model of {model.name}, whose intercept is always free", "intercept")
    vectors = Vectors(function, replace(request, intercept=None), by_index=model.features is None)
    return (_of_classifier if model.labels else _of_unlabelled)(model, function, vectors)


def _of_classifier(model: Exported, function: Expansion, vectors: Vectors) -> Claims:
    def vectors_by_label(codes: Indices) -> Array:
        rows, counts = vectors.rows(), np.zeros((len(model.labels),) * 2)
        np.add.at(counts, (function.classes[rows >= 0], codes[rows[rows >= 0]]), 1)
        return counts

    X, training = vectors.request.X, training_of(model, vectors.request, vectors_by_label)
    if training.mismatch:
        return training.other_labels(X)
    costs, understood = costs_of(model, training), {}
    if not _is_finite(function):
        return _not_finite(training, replace(costs, C=costs.C or 1.0))
    dual = DualModel(
        training, X, vectors.kernel(), function.classes, function.coefficients, function.b, vectors.match
    )
    if costs.C is None and costs.nu is None:
        if dual.mismatch:
            costs, understood["C"] = replace(costs, C=1.0), "unknown"
        else:
            costs, understood["C"] = infer_costs(dual, costs.factors, model.settings)
    if dual.mismatch:
        return Claims(len(dual.pairs), lambda pair: dual.claim(pair, costs, understood=understood))
    rows, functions = training.probe_rows(), vectors.functions()
    with np.errstate(all="ignore"):
        probe = OwnValues(rows, functions(X[rows]))

    def build(pair: int) -> Claim:
        asked = probe.within(dual.part(pair), pair)
        return dual.claim(pair, costs, understood=understood, advice=model.advice, rounded=True, **asked)

    def predict(new: Any) -> Any:
        wins, _ = votes(functions(as_matrix(after(vectors.request.steps, new))), dual.pairs)
        return np.array(training.labels)[wins.argmax(axis=1)]

    return Claims(len(dual.pairs), build, predict=predict)


def _of_unlabelled(model: Exported, function: Expansion, vectors: Vectors) -> Claims:
    request, name, n_rows = vectors.request, f"a model of {model.name}", len(vectors.weight)
    kernel: Any = vectors.kernel() if _is_finite(function) else "linear"
    problem: AnyProblem
    if model.kind == "one-class":
        nu, share = (
            model.settings["nu"],
            min(float(function.coefficients.sum() / (vectors.weight.sum() or 1)), 1.0),
        )
        if nu is None and request.nu is None and share > 0:
            nu, request = share, request.noting(nu=f"{share:.8g}, inferred as Σα / total weight")
        problem = one_class(request, name, request.X, nu=nu, kernel=kernel)
    else:
        problem = regression(request, name, request.X, kernel=kernel, **tube_of(model.settings, request))
    # With b free, to train on y/unit + t is to train on y with C and epsilon times the unit.
    if model.targets:
        unit = 1 / float(model.targets.scale[0])
        given = {key: problem.arguments.get(key) for key in ("C", "epsilon")}
        problem = problem.replace(**{key: value * unit for key, value in given.items() if value})
        request = request.noting(targets=f"divided by {unit:.6g} in training, which multiplies C and epsilon")
        b = (function.b - model.targets.shift) * unit
        function = vectors.function = replace(function, coefficients=function.coefficients * unit, b=b)
    if not _is_finite(function):
        solution = Solution(b=np.nan, alpha=np.full(n_rows, np.nan))
        return one_claim(request.noting(**NOT_FINITE), problem, solution)
    rows, solution = among_equals(problem, vectors.rows(), function.coefficients[0]), Solution(b=function.b)
    if (rows < 0).any():
        return expansion_claim(request, problem, rows, function.coefficients[0], solution)
    asked, functions = np.arange(0, n_rows, -(-n_rows // PROBES)), vectors.functions()
    with np.errstate(all="ignore"):
        more = {
            "probe_rows": asked,
            "probe_values": functions(request.X[asked])[:, 0],
            "advice": model.advice,
        }

    def predict(new: Any) -> Any:
        return problem.predictions(functions(as_matrix(after(request.steps, new)))[:, 0])

    claims = expansion_claim(request, problem, rows, function.coefficients[0], solution, rounded=True, **more)
    return replace(claims, predict=predict)


def _is_finite(function: Expansion) -> bool:
    vectors = function.vectors.data if is_sparse(function.vectors) else function.vectors
    numbers = (function.b, function.coefficients, vectors, list(function.settings.values()))
    return all(np.isfinite(some).all() for some in numbers)


def _not_finite(training: Training, costs: Costs) -> Claims:
    """One claim, which is NaN whatever the kernel and C."""
    part = training.part(0, 1)
    problem = training.problem(training.request.X, part, costs.factors, C=costs.C)
    solution = Solution(b=np.nan, alpha=np.full(len(part.rows), np.nan))
    return Claims(1, lambda _: training.claim(part, problem, solution, understood=NOT_FINITE))
