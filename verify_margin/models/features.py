"""From the user's columns to the rows that a pipeline's last step was trained on."""

from collections.abc import Sequence
from dataclasses import replace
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

# Their fit_transform(X) is not their transform(X). The same holds for a randomised PCA.
TWO_FACED = {
    "TargetEncoder",
    "NMF",
    "MiniBatchNMF",
    "DictionaryLearning",
    "LocallyLinearEmbedding",
    "KernelPCA",
}


def in_fitted_order(model: Any, request: Request, names: Sequence[str] | None, as_frame: bool) -> Request:
    """The columns that the model was fitted on, by name where both sides have names."""
    if getattr(model, "feature_names_in_", None) is None:
        return request
    X, wanted = request.X, model.feature_names_in_.tolist()
    is_frame = hasattr(X, "columns")
    given = list(X.columns) if is_frame else [] if names is None else list(names)
    X = X if hasattr(X, "shape") else np.asarray(X, dtype=object)
    columns = positions(wanted, given)
    if max(columns) < 0 and X.shape[1:] == (len(wanted),):
        request = request.noting(columns=f"taken in order as {listed(wanted)}")
    elif min(columns) < 0:
        missing = [name for name, column in zip(wanted, columns, strict=True) if column < 0]
        raise InputError(
            f"the data has no feature {listed(missing)}; pass those that the model was fitted on "
            "(--features brings back a column that was taken for an index)"
        )
    elif columns != list(range(len(given))):
        X = _safe_indexing(X, columns, axis=1)
        request = request.noting(columns=f"picked by name: {listed(wanted)}")
    if as_frame and not (is_frame and list(X.columns) == wanted) and find_spec("pandas"):
        import pandas

        X = (
            X.set_axis(wanted, axis=1)
            if hasattr(X, "set_axis")
            else pandas.DataFrame(dense(X), columns=wanted)
        )
    return replace(request, X=X)


def transformed(step: Any, request: Request) -> Request:
    if step is None or isinstance(step, str):  # "passthrough"
        return request
    if hasattr(step, "fit_resample"):
        raise InputError(
            f"{name_of(step)} changes the rows in training; check the last step alone, on the resampled rows"
        )
    with calling(step, "transform"):
        if is_sparse(request.X) and _was_fitted_dense(step, request.X.shape[1]):  # as from an svmlight file
            request = replace(request, X=dense(request.X))
        X = step.transform(_spare(request.X))
        if culprit := _two_faced(step):
            X = _as_in_training(step, culprit, request, X)
    return replace(request, X=X, computed=True)


def _was_fitted_dense(step: Any, width: int) -> bool:
    is_stock = type(step).__module__.startswith("sklearn.")  # other steps may not keep their tags true
    return is_stock and getattr(step, "n_features_in_", 0) == width and not get_tags(step).input_tags.sparse


def _spare(X: Any) -> Any:
    """A copy, since a step with copy=False would overwrite the user's data."""
    return X.copy() if hasattr(X, "copy") else X


def _two_faced(step: Any) -> str:
    if name_of(step) in TWO_FACED or getattr(step, "_fit_svd_solver", "") == "randomized":
        return name_of(step)
    inner = (
        entry[1] for key in ("steps", "transformers_", "transformer_list") for entry in getattr(step, key, [])
    )
    return next(filter(None, map(_two_faced, inner)), "")


def _as_in_training(step: Any, culprit: str, request: Request, X: Any) -> Any:
    """Fit a copy of the step again to learn what it passed on in training. `X` is what it passes on now."""
    again = clone(step)
    trained = again.fit_transform(_spare(request.X), request.y)
    now = again.transform(_spare(request.X))
    if _same(trained, now):
        return X
    if _same(now, X) and _same(trained, clone(step).fit_transform(_spare(request.X), request.y)):
        return trained
    raise InputError(
        f"{culprit} gave the SVM other rows in training than it gives now, and they cannot be made again; "
        "give it a random_state and pass the rows in training order, or check the last step alone"
    )


def _same(A: Any, B: Any) -> bool:
    A, B = as_matrix(A), as_matrix(B)
    A, B = (A, B) if is_sparse(A) == is_sparse(B) else (dense(A), dense(B))
    return A.shape == B.shape and bool(abs(A - B).max() <= 1e-6 * abs(A).max())
