"""From the user's columns to the features of a model file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Indices, Matrix, dense, is_sparse
from ..errors import InputError
from ..formats.models.exported import Features
from ..inputs import as_matrix
from .labels import listed, positions
from .request import Request

NUMBERED = re.compile(r"[xXVW]([1-9][0-9]{0,8})")  # what writers call columns that had no names
ROUNDING = 4e-7  # of a shift that was stored, or applied, in float32
SIX_DIGITS = 1e-5  # svm-scale writes no more


def prepared(request: Request, features: Features) -> Request:
    """With X as the SVM sees it."""
    X = request.X if hasattr(request.X, "columns") else as_matrix(request.X)
    given = list(X.columns) if hasattr(X, "columns") else list(request.feature_names or [])
    places, how = _places(features.inputs, given, X.shape[1], is_sparse(X))
    request = replace(request.noting(**{"columns": how} if how else {}), X=X)
    request = request.through(partial(_applied, features, places[features.columns], X.shape[1]))
    if (features.scale == 1).all() and not features.shift.any():
        return request
    largest = dense(abs(request.X).max(axis=0)).ravel()
    slack = ROUNDING * np.abs(features.shift) + SIX_DIGITS * largest
    return replace(request, slack=slack).noting(scaling="as the file records")


def _places(inputs: Sequence[str] | int, given: list[Any], width: int, sparse: bool) -> tuple[Indices, str]:
    """Each input's column in the data, and how it was found. An svmlight file hides last columns of zeros."""
    names, count = ([], inputs) if isinstance(inputs, int) else (list(inputs), len(inputs))
    found = np.array(positions(names, given), dtype=np.intp)
    if names and found.min() < 0:  # R and ONNX respell names
        found = np.array(
            positions(*([re.sub(r"[\W_]", "", str(n)) for n in some] for some in (names, given)))
        )
    if names and found.min() >= 0:
        return found, "" if found.tolist() == list(range(width)) else f"picked by name: {listed(names)}"
    numbers = [int(match[1]) for name in names if (match := NUMBERED.fullmatch(name))]
    if names and len(numbers) == count < width >= max(numbers):  # a writer may leave out unused columns
        return np.array(numbers) - 1, f"picked by number: {listed(names)}"
    in_place = len(numbers) == count or ((found < 0) | (found == np.arange(len(found)))).all()
    if in_place and (count == width or (sparse and count > width)):
        return np.arange(count), f"taken in order as {listed(names)}" if names else ""
    if (found >= 0).any():
        missing = [name for name, column in zip(names, found, strict=True) if column < 0]
        raise InputError(
            f"the data has no feature {listed(missing)}; pass those that the model was trained on"
        )
    raise InputError(
        f"the model has {count:,} features but the data has {width:,}; pass the columns of training"
    )


def _applied(features: Features, columns: Indices, width: int, X: Any) -> Matrix:
    X = X if hasattr(X, "columns") else as_matrix(X)
    if X.shape[1] != width:
        raise InputError(f"X has {X.shape[1]} columns; pass {width}, as in training")
    if hasattr(X, "columns"):  # those that are not used may hold text
        used, columns = np.unique(columns, return_inverse=True)
        X = as_matrix(X[[X.columns[column] for column in used.tolist()]])
    elif columns.max() >= width:
        X = type(X)((X.data, X.indices, X.indptr), shape=(X.shape[0], columns.max() + 1))
    if not np.array_equal(columns, np.arange(X.shape[1])):
        X = X[:, columns]
    if features.shift.any():
        X = dense(X) * features.scale + features.shift
    elif (features.scale != 1).any():
        X = X * features.scale
    return as_matrix(X)
