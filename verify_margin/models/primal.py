"""Models that hold w and b: one against the rest in general, and the JSON file."""

from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from .. import kernels
from ..arrays import Array, Matrix, dense, is_sparse
from ..errors import InputError
from ..family import MulticlassProblem
from ..formats.models import PlainModel
from ..inputs import as_matrix
from ..solution import Solution
from .claim import Claim
from .labels import class_factors, distinct, listed, positions, shown
from .request import Request
from .training import Claims, OwnValues, Training
from .unlabelled import one_claim


def against_the_rest(
    training: Training,
    X: Matrix,
    firsts: list[int],
    w: Matrix,
    b: Array,
    objective: dict[str, Any],
    probe: OwnValues | None = None,
    **more: Any,
) -> Claims:
    """Row k of `w` and `b` is positive for class `firsts[k]`. `objective` goes to `Training.problem`."""
    if len(firsts) > 1 and (objective["factors"] != 1).any():
        more["understood"] = {"class weights": "each applies only where its class is set against the rest"}

    def build(k: int) -> Claim:
        part = training.part(firsts[k])
        solution = None if more.get("mismatch") else Solution(part.sign * dense(w[[k]]), part.sign * b[k])
        asked = probe.within(part, k) if probe else {}
        return training.claim(part, training.problem(X, part, **objective), solution, **asked, **more)

    return Claims(len(firsts), build)


def all_at_once(
    training: Training,
    X: Matrix,
    w: Array,
    b: Array,
    objective: dict[str, Any],
    probe: OwnValues | None = None,
    **more: Any,
) -> Claims:
    """A Crammer–Singer model, with a row of `w` and `b` for each of its classes."""
    objective, order = dict(objective), np.argsort(training.labels)
    weight = training.weight * objective.pop("factors")[training.codes]
    y = np.array(training.labels)[training.codes]
    problem = MulticlassProblem(X, y, sample_weight=None if (weight == 1).all() else weight, **objective)
    if probe:
        more |= {"probe_rows": probe.rows, "probe_values": probe.values[:, order]}
    return one_claim(training.request, problem, Solution(w[order], b[order]), **more)


def aligned(request: Request, w: Array, skipped: int = 0) -> tuple[Request, Array, str]:
    """X and w at one width, and the mismatch if either uses a feature that the other lacks.

    A sparse file leaves out features that are 0 throughout, and an optimal w is 0 there.
    """
    X = as_matrix(request.X)
    width = min(X.shape[1], w.shape[1] - skipped)
    beyond = X[:, max(width, 0) :]
    in_data = beyond.count_nonzero() if is_sparse(X) else beyond.any()
    if width <= 0 or in_data or w[:, :skipped].any() or w[:, skipped + width :].any():
        return request, w, f"the model has {w.shape[1]:,} features but the data has {skipped + X.shape[1]:,}"
    request = replace(request, X=X)
    if width < X.shape[1]:
        request = request.through(partial(_first_columns, width))
    return request, w[:, skipped : skipped + width], ""


def _starts_at_zero(X: Matrix, w: Array) -> bool:
    """Whether w's first entry is for an empty column that the file hides: w is 0 just where a column is."""
    used = np.asarray(abs(X).sum(axis=0)).ravel() > 0
    if len(w) <= len(used) or w[0]:
        return False
    misfits = [np.sum((w != 0) != np.pad(used, (hidden, len(w) - len(used) - hidden))) for hidden in (0, 1)]
    return bool(misfits[1] < misfits[0])


def _first_columns(width: int, X: Any) -> Matrix:
    return as_matrix(X)[:, :width]


def plain_claims(model: PlainModel, request: Request) -> Claims:
    request.refuse("a JSON model", "nu")
    C = model.C if request.C is None else request.C
    if C is msgspec.UNSET:
        raise InputError('the JSON model has no C; pass -C, or add "C" to it (null for a hard margin)')
    X, (labels, _) = as_matrix(request.X), distinct(request.targets())
    if len(labels) > 2:
        raise InputError(f"a JSON model has two classes but the data has {listed(labels)}; keep two of them")
    training = Training(request.noting(model="JSON"), labels)
    first = 1 if model.positive_label is None else positions([model.positive_label], labels)[0]
    if first < 0:
        training.mismatch = (
            f"the model's positive label is {shown(model.positive_label)} but the data's are {listed(labels)}"
        )
        return training.other_labels(X)

    kernel, part, mismatch = _kernel(model, X), training.part(first), ""
    w, alpha = (None if some is None else np.array(some, dtype=np.float64) for some in (model.w, model.alpha))
    if w is not None and len(w) != X.shape[1]:
        if not is_sparse(X):
            raise InputError(
                f"w has {len(w)} entries but the data has {X.shape[1]} features; give those trained on"
            )
        if skipped := int(request.first_index == 1 and _starts_at_zero(X, w)):
            training.request = training.request.noting(
                indices="from 0, as the zeros of w show; no row has index 0"
            )
        training.request, (w,), mismatch = aligned(training.request, w[None], skipped)
        X = as_matrix(training.request.X)
    if alpha is not None and len(alpha) != X.shape[0]:
        raise InputError(
            f"alpha has {len(alpha)} entries but the data has {X.shape[0]} rows; "
            "give one for each row, with 0 where it is not a support vector"
        )
    problem = training.problem(
        X,
        part,
        class_factors(request.class_weight, labels),
        C=C,
        kernel=kernel,
        loss=model.loss,
        intercept=request.intercept or model.intercept,
        intercept_scaling=model.intercept_scaling,
    )
    solution = (
        None if mismatch else Solution(None if w is None else part.sign * w, part.sign * model.b, alpha)
    )
    return Claims(1, lambda _: training.claim(part, problem, solution, mismatch=mismatch))


def _kernel(model: PlainModel, X: Matrix) -> kernels.Kernel:
    given = {"name": model.kernel} if isinstance(model.kernel, str) else msgspec.structs.asdict(model.kernel)
    name = given.pop("name")
    settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    kernel = kernels.named(name, X, **settings)
    if missing := [key for key in vars(kernel) if key not in settings]:  # libraries disagree on the defaults
        raise InputError(
            f"the JSON model's kernel has no {missing[0]}; "
            f'write "kernel": {{"name": "{name}", "{missing[0]}": …}}'
        )
    if model.w is not None and not isinstance(kernel, kernels.Linear):
        raise InputError(f"a model with a {kernel.name} kernel has no w; give alpha alone")
    return kernel
