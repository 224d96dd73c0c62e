"""A trained model and its data, turned into one `Claim` for each problem that it solves."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..formats.models import LiblinearModel, LibsvmModel, PlainModel, read_model
from ..problem import Intercept
from .libsvm import libsvm_claims
from .primal import liblinear_claims, plain_claims
from .request import Request
from .training import Claims

__all__ = ["Claims", "claims"]


def claims(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    C: float | None = None,
    class_weight: Mapping[Any, float] | None = None,
    nu: float | None = None,
    epsilon: float | None = None,
    intercept: Intercept | None = None,
    trust_pickle: bool = False,
    feature_names: Sequence[str] | None = None,
    first_index: int = 1,
) -> Claims:
    """What a fitted estimator, or the model file at a path, claims of this data.

    `C`, `class_weight`, `nu`, `epsilon` and `intercept` say what a file does not record, and replace what a
    model does. `first_index` is the svmlight index of X's column 0. Each claim is built when it is reached,
    so iterating can raise `InputError` too.
    """
    request = Request.checked(
        X, y, sample_weight, C=C, class_weight=class_weight, nu=nu, epsilon=epsilon, intercept=intercept
    )
    if isinstance(model, str | os.PathLike):
        model = read_model(model, trust_pickle=trust_pickle)
    if isinstance(model, LibsvmModel):
        return libsvm_claims(model, request, first_index)
    if isinstance(model, LiblinearModel):
        return liblinear_claims(model, request, first_index)
    if isinstance(model, PlainModel):
        return plain_claims(model, request)
    from .wrappers import estimator_claims  # imports scikit-learn

    return estimator_claims(model, request, feature_names)
