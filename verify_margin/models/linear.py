"""The claims of a model file that holds w and b."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array, Indices, dense, is_sparse
from ..errors import InputError
from ..formats.models.exported import Exported, Features, Weights
from ..solution import Solution
from .claim import Claim
from .classes import costs_of, training_of
from .columns import prepared
from .dual import Costs
from .primal import against_the_rest, aligned, all_at_once
from .request import Request
from .training import Claims, Training
from .unlabelled import one_claim, one_class, regression, tube_of

NEARLY_OPTIMAL = 1e-3  # of the objective


def linear_claims(model: Exported, function: Weights, request: Request) -> Claims:
    """If the file does not record its loss, the likeliest is taken unless the model fits another better."""
    more = {"advice": model.advice}
    if model.features is None:  # LIBLINEAR refuses index 0, so data that has one was shifted for training
        request, w, more["mismatch"] = aligned(request, function.w, skipped=max(request.first_index, 1) - 1)
        function = replace(function, w=w)
        if model.intercept["intercept"] == "none" and request.intercept != "none":
            request.refuse("a LIBLINEAR model trained without -B, which has no intercept", "intercept")
    if model.targets:
        raise InputError(
            "a linear model of scaled targets is not covered; give the scaled data, with no --scale"
        )
    if model.penalised_in_sd:
        function, request = _in_standard_deviations(function, request)
    claims_with = partial(_claims, model, function, more)
    if len(model.losses) < 2:
        request.refuse(f"a model of {model.name}", "loss")
        return claims_with(request, *model.losses)
    if request.loss:
        if request.loss not in model.losses:
            raise InputError(
                f"--loss {request.loss!r} does not fit the model; choose from {', '.join(model.losses)}"
            )
        return claims_with(request, request.loss)
    note = "not recorded, so taken as the one that fits the model best; --loss says otherwise"
    choices = [claims_with(request.noting(loss=note), loss) for loss in model.losses]
    gains = [max(map(_gain_by_stretching, choice)) for choice in choices]
    return choices[int(np.argmin(gains)) if min(gains) < NEARLY_OPTIMAL else 0]


def _claims(
    model: Exported, function: Weights, more: dict[str, Any], request: Request, loss: str = ""
) -> Claims:
    name, X, w, b = f"a model of {model.name}", request.X, function.w, function.b
    if model.kind == "one-class":
        return one_claim(request, one_class(request, name, X, **model.settings), Solution(w, b), **more)
    objective: dict[str, Any] = ({"loss": loss} if loss else {}) | {"intercept": "free"} | model.intercept
    objective["intercept"] = request.intercept or objective["intercept"]
    if model.kind == "regression":
        problem = regression(request, name, X, **tube_of(model.settings, request), **objective)
        return one_claim(request, problem, Solution(w, b), **more)

    def mean_values(codes: Indices) -> Array:
        means = np.array([(X[codes == code] @ w.T).mean(axis=0) for code in range(codes.max() + 1)]).T
        return means if len(w) > 1 else np.vstack([means, -means])

    training = training_of(model, request, mean_values)
    costs = costs_of(model, training) if not training.mismatch else Costs(1.0, None, np.ones(1))
    if costs.C is None and costs.nu is None:
        raise InputError("the model file does not record C; pass -C as in training (its default is 1)")
    if training.mismatch:
        return training.other_labels(X)
    objective |= {"C": costs.C, "factors": costs.factors}
    if function.pairwise:
        return Claims(len(w), partial(_of_pair, training, function, costs.nu, objective, more))
    if loss != "crammer_singer":
        return against_the_rest(training, X, list(range(len(w))), w, b, objective, **more)
    if len(w) == 1:  # only the difference of the two classes is kept, and they are opposite
        w, b = np.vstack([w, -w]) / 2, np.append(b, -b) / 2
    return all_at_once(training, X, w, b, objective, **more)


@np.errstate(all="ignore")
def _of_pair(
    training: Training,
    function: Weights,
    nu: float | None,
    objective: dict[str, Any],
    more: dict[str, Any],
    pair: int,
) -> Claim:
    """A ν-SVC has C = Σα / (nu · total weight), and at the optimum Σα = ‖w‖² + C Σ hinge."""
    part, X = training.part(*training.pairs()[pair]), training.request.X
    solution = Solution(part.sign * function.w[pair], part.sign * function.b[pair])
    if nu and solution.w is not None:
        weight, w = training.weights(part, objective["factors"]), solution.w
        margins = np.where(training.codes[part.rows] == part.first, part.sign, -part.sign) * (
            X[part.rows] @ w + solution.b
        )
        room = max(weight @ (nu - np.maximum(1 - margins, 0)), 1e-9)  # with none, C would be infinite
        objective = objective | {"C": float(np.nan_to_num(w @ w / room, nan=1).clip(1e-200, 1e200))}
        more = more | {"nu": nu, "understood": {"C": f"that which goes with nu = {nu:g}, in each pair"}}
    return training.claim(part, training.problem(X, part, **objective), solution, **more)


@np.errstate(all="ignore")
def _gain_by_stretching(claim: Claim) -> float:
    """The share of its objective that the best multiple of (w, b) saves. At an optimum, that is none."""
    from scipy.optimize import minimize_scalar

    dual, solution = claim.problem.dual, claim.solution
    if solution is None or solution.w is None or not np.isfinite(norm := np.linalg.norm(solution.w)):
        return np.inf
    f = dual.unfold(claim.problem.decision_function(solution, claim.problem.X))

    def objective(t: float) -> float:
        return dual.primal(t * float(norm), t * solution.b, t * f)

    least = minimize_scalar(objective, bounds=(0.5, 2), options={"xatol": 1e-8}).fun
    return float(np.nan_to_num(max(1 - least / objective(1), 0), nan=np.inf))


def _in_standard_deviations(function: Weights, request: Request) -> tuple[Weights, Request]:
    """Spark's are weighted and unbiased. It leaves out a feature that does not vary."""
    X, weight = request.X, np.ones(len(request.y)) if request.sample_weight is None else request.sample_weight
    share, kept = weight / (weight.sum() or 1), X[weight > 0] if weight.any() else X
    mean, varies = share @ X, dense(kept.max(axis=0) != kept.min(axis=0)).ravel()
    variance = share @ X**2 - mean**2 if is_sparse(X) else share @ (X - mean) ** 2
    sd = np.where(varies, np.sqrt(np.abs(variance) / (1 - share @ share or 1)), 1)
    request = prepared(request, Features.raw(X.shape[1]).then(times=varies / sd))
    note = "each feature is divided by its standard deviation, as in training"
    return replace(function, w=function.w * sd), request.noting(scaling=note)
