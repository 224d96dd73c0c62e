"""From the user's columns to the rows that a pipeline's last step was trained on."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing, get_tags

from ..arrays import dense, is_sparse
from ..errors import InputError
from ..inputs import as_matrix
from .foreign import calling, name_of
from .labels import listed, positions
from .request import Request

ROUNDING = 1e-4  # of the largest value: a difference that float32 can explain


def in_fitted_order(model: Any, request: Request, as_frame: bool) -> Request:
    """The columns that the model was fitted on, by name where both sides have names."""
    if getattr(model, "feature_names_in_", None) is None:
        return request
    wanted, names = model.feature_names_in_.tolist(), request.feature_names
    given = _names(request.X, names)
    if max(columns := positions(wanted, given)) < 0:
        request = request.noting(columns=f"taken in order as {listed(wanted)}")
    elif columns != list(range(len(given))):
        request = request.noting(columns=f"picked by name: {listed(wanted)}")
    return request.through(partial(_picked, wanted, names, as_frame))


def _names(X: Any, names: Sequence[str] | None) -> list[Any]:
    return list(getattr(X, "columns", [] if names is None else names))


def _picked(wanted: list[str], names: Sequence[str] | None, as_frame: bool, X: Any) -> Any:
    X = X if hasattr(X, "shape") else np.asarray(X, dtype=object)
    given = _names(X, names)
    columns = positions(wanted, given)
    if min(columns) >= 0 and X.shape[1:] == (len(given),):
        X = X if columns == list(range(len(given))) else _safe_indexing(X, columns, axis=1)
    elif max(columns) >= 0 > min(columns) or X.shape[1:] != (len(wanted),):
        missing = [name for name, column in zip(wanted, columns, strict=True) if column < 0]
        raise InputError(
            f"the data has no feature {listed(missing or wanted)}; pass those that the model was fitted on "
            "(--features brings back a column that was taken for an index)"
        )
    if as_frame and list(getattr(X, "columns", [])) != wanted and find_spec("pandas"):
        import pandas

        return (
            X.set_axis(wanted, axis=1)
            if hasattr(X, "set_axis")
            else pandas.DataFrame(dense(X), columns=wanted)
        )
    return X


def transformed(step: Any, request: Request) -> Request:
    if step is None or isinstance(step, str):  # "passthrough"
        return request
    if hasattr(step, "fit_resample"):
        raise InputError(
            f"{name_of(step)} changes the rows in training; check the last step alone, on the resampled rows"
        )
    kept = copy.copy(step)  # the optimum goes on using it, even if the model is fitted again
    passed = replace(request.through(partial(_transform, kept)), computed=True)
    return replace(passed, X=_as_in_training(step, request, passed.X)) if request.refit else passed


def _transform(step: Any, X: Any) -> Any:
    with calling(step, "transform"):
        return step.transform(_spare(step, X))


def _was_fitted_dense(step: Any, width: int) -> bool:
    is_stock = type(step).__module__.startswith("sklearn.")  # other steps may not keep their tags true
    return is_stock and getattr(step, "n_features_in_", 0) == width and not get_tags(step).input_tags.sparse


def _spare(step: Any, X: Any) -> Any:
    """A copy, since a step with copy=False would overwrite the user's data."""
    if is_sparse(X) and _was_fitted_dense(step, X.shape[1]):  # as from an svmlight file
        return dense(X)
    return X.copy() if hasattr(X, "copy") else X


def _as_in_training(step: Any, request: Request, X: Any) -> Any:
    """What the step passed on in training, where `X` is what it passes on now.

    Those differ if a fresh copy's fit_transform is not its transform, as for NMF or a whitening PCA.
    """

    def trained(fresh: Any) -> Any:
        with calling(step, "fit_transform"):
            return fresh.fit_transform(_spare(step, request.X), request.y if request.labelled else None)

    try:
        with calling(step, "get_params"):
            fresh = clone(step)
        first, now = trained(fresh), _transform(fresh, request.X)
        if _same(first, now):
            return X
    except InputError:  # it cannot be fitted again, or passes on no numbers, so nothing shows a difference
        return X
    if _same(now, X) and _same(first, trained(clone(step))):
        return first
    if _same(first, now, ROUNDING):
        return X
    raise InputError(
        f"{name_of(step)} gave the SVM other rows in training than it gives now, and they cannot be made "
        "again; give it a random_state and pass the rows in training order, or check the last step alone"
    )


def _same(A: Any, B: Any, share: float = 1e-6) -> bool:
    A, B = as_matrix(A), as_matrix(B)
    A, B = (A, B) if is_sparse(A) == is_sparse(B) else (dense(A), dense(B))
    return A.shape == B.shape and bool(abs(A - B).max() <= share * abs(A).max())
