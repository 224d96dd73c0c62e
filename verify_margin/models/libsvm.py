"""The claims of a LIBSVM model file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .. import kernels
from ..arrays import Array, Indices, Matrix, dense
from ..errors import InputError
from ..formats.models import LibsvmModel
from ..inputs import as_matrix
from ..problem import AnyProblem
from ..solution import Solution
from .dual import Costs, DualModel, nu_or_C
from .inference import infer_costs
from .labels import class_factors, with_whole_numbers
from .matching import Match, Matcher, by_position
from .request import Request
from .training import Claims, Training
from .unlabelled import among_equals, expansion_claim, one_claim, one_class, regression

ADVICE = "Train again with a smaller -e, on features scaled as by svm-scale."
Matching = Callable[[Indices, Indices], Match]


def libsvm_claims(model: LibsvmModel, request: Request, first_index: int) -> Claims:
    is_nu = model.svm_type == "nu_svc"
    request = request.noting(model=f"LIBSVM {model.svm_type}, {sum(model.counts):,} support vectors")
    if request.intercept != "free":
        request.refuse("a LIBSVM model, whose intercept is always free", "intercept")
    if model.kernel == "precomputed":
        request = replace(request, steps=(*request.steps, partial(_kernel_values, as_matrix(request.X))))
    if not model.labels:
        return _unlabelled_claims(model, replace(request, intercept=None), first_index)
    if not is_nu:
        request.refuse("a c_svc model", "nu")
    X, training = (
        as_matrix(request.X),
        Training(replace(request, y=with_whole_numbers(request.y)), model.labels),
    )
    if training.mismatch:
        return training.other_labels(X)
    C, nu = nu_or_C(training, None) if is_nu else (request.C, None)
    costs = Costs(C, nu, class_factors(request.class_weight, training.labels))
    if not _is_finite(model):
        return _not_finite(training, X, replace(costs, C=C or 1.0))

    X, kernel, match = _in_data(model, X, training.weight, first_index)
    codes = np.repeat(np.arange(len(model.counts)), model.counts)
    dual = DualModel(training, X, kernel, codes, model.coefficients, -model.rho, match)
    understood = {}
    if C is None and nu is None:
        if dual.mismatch:
            costs, understood["C"] = replace(costs, C=1.0), "unknown"
        elif is_nu and len(dual.pairs) > 1:  # each pair has a C of its own
            raise InputError(
                "the model file does not record nu; pass --nu as in training (its default is 0.5)"
            )
        else:
            costs, understood["C"] = infer_costs(dual, costs.factors, is_nu)
    return Claims(len(dual.pairs), lambda pair: dual.claim(pair, costs, understood=understood, advice=ADVICE))


def _unlabelled_claims(model: LibsvmModel, request: Request, first_index: int) -> Claims:
    X, name, (coefficients,) = as_matrix(request.X), f"a {model.svm_type} model", model.coefficients
    n_rows, kernel, rows = X.shape[0], kernels.named("linear", X), np.arange(0)
    weight = np.ones(n_rows) if request.sample_weight is None else request.sample_weight
    if finite := _is_finite(model):
        X, kernel, match = _in_data(model, X, weight, first_index)
        rows = match(np.zeros(n_rows, dtype=np.intp), np.zeros(len(coefficients), dtype=np.intp)).rows
    problem: AnyProblem
    if model.svm_type == "one_class":
        share = min(float(coefficients.sum() / (weight.sum() or 1)), 1.0)
        if request.nu is None and share > 0:
            request = request.noting(nu=f"{share:.8g}, inferred as Σα / total weight")
        problem = one_class(request, name, X, nu=share if share > 0 else None, kernel=kernel)
    else:
        tube = {"nu" if model.svm_type == "nu_svr" else "epsilon": None}
        problem = regression(request, name, X, C=None, kernel=kernel, **tube)
    if not finite:
        solution = Solution(b=np.nan, alpha=np.full(n_rows, np.nan))
        return one_claim(request.noting(numbers="the file holds NaN or infinity"), problem, solution)
    rows = among_equals(problem, rows, coefficients)
    return expansion_claim(request, problem, rows, coefficients, Solution(b=-model.rho[0]), advice=ADVICE)


def _in_data(
    model: LibsvmModel, X: Matrix, weight: Array, first_index: int
) -> tuple[Matrix, kernels.Kernel, Matching]:
    """The data as the model saw it, its kernel, and the way to find its vectors' rows."""
    if model.kernel == "precomputed":
        X, match = _by_serial(model.vectors, X)
    else:
        match = _by_content(model.vectors, X, weight, first_index)
    try:
        return X, kernels.named(model.kernel, X, **model.settings), match
    except InputError as error:
        raise InputError(f"the model's {error} in training") from None


def _is_finite(model: LibsvmModel) -> bool:
    numbers = (model.rho, model.coefficients, model.vectors.data, list(model.settings.values()))
    return all(np.isfinite(some).all() for some in numbers)


def _not_finite(training: Training, X: Matrix, costs: Costs) -> Claims:
    """One claim, which is NaN whatever the kernel and C."""
    part = training.part(0, 1)
    problem = training.problem(X, part, costs.factors, C=costs.C)
    solution = Solution(b=np.nan, alpha=np.full(len(part.rows), np.nan))
    understood = {"numbers": "the file holds NaN or infinity"}
    return Claims(1, lambda _: training.claim(part, problem, solution, understood=understood))


def _by_content(vectors: Matrix, X: Matrix, weight: Array, first_index: int) -> Matching:
    """Tools count features from 0 or from 1. No kernel minds, so either will do if the vectors then match."""

    def match(codes: Indices, vector_codes: Indices) -> Match:
        matches = []
        for first in dict.fromkeys([first_index, 1, 0]):
            shifted, outside = _in_columns(vectors, first, X.shape[1])
            found = Matcher(X, shifted).by_content(codes, np.where(outside, -1, vector_codes), weight)
            matches.append(found)
            if not found.orphans:
                break
        return min(matches, key=lambda found: found.orphans)

    return match


def _in_columns(vectors: Matrix, first_index: int, width: int) -> tuple[Matrix, Indices]:
    """The vectors in the data's columns, and which of them have a feature that the data lacks."""
    from scipy.sparse import csr_array

    columns = vectors.indices.astype(np.int64) - first_index
    beyond = np.flatnonzero((columns < 0) | (columns >= width))
    outside = np.bincount(
        np.searchsorted(vectors.indptr, beyond, side="right") - 1, minlength=vectors.shape[0]
    )
    columns[beyond] = 0
    return csr_array((vectors.data, columns, vectors.indptr), shape=(vectors.shape[0], width)), outside


def _kernel_values(training: Matrix, X: Matrix) -> Matrix:
    """New rows' kernel values, with a column for each training row."""
    X = as_matrix(X)
    if training.shape[0] == training.shape[1] or X.shape[1] != training.shape[1]:
        return X
    return X[:, dense(training[:, [0]]).ravel().astype(np.intp)]


def _by_serial(vectors: Matrix, X: Matrix) -> tuple[Matrix, Matching]:
    """A precomputed model names its rows by serial number, which LIBSVM's data has as feature 0."""
    n_rows, width = X.shape
    serials = np.arange(1.0, n_rows + 1)
    if width != n_rows:
        serials = dense(X[:, [0]]).ravel()
        if not ((serials % 1 == 0) & (serials >= 1) & (serials < width)).all():
            raise InputError(
                f"the model has a precomputed kernel but the data is {n_rows} × {width}; "
                "give the square matrix of kernel values, with or without serial numbers before it"
            )
        X = X[:, serials.astype(np.intp)]
    row_of = {serial: row for row, serial in enumerate(serials.tolist())}
    rows = np.array(
        [row_of.pop(serial, -1) for serial in dense(vectors[:, :1]).ravel().tolist()], dtype=np.intp
    )
    return as_matrix(dense(X)), lambda codes, vector_codes: by_position([rows], codes, vector_codes)
