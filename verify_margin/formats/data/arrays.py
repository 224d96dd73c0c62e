"""Formats that hold named arrays: npz and MATLAB's."""

import io
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...arrays import dense, is_sparse
from ...errors import InputError
from .binary import opening, require_size
from .cells import fold
from .dataset import ReadOptions, listed, quoted
from .labels import NO_LABEL, Contents, Labels, label_fault


def read_npz(raw: bytes, options: ReadOptions) -> Contents:
    with opening("npz"), np.load(io.BytesIO(raw), allow_pickle=False) as archive:
        return _contents("npz", archive, options)


def read_mat(raw: bytes, options: ReadOptions) -> Contents:
    from scipy.io import loadmat, whosmat

    if raw.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 files are not read; save it with -v7")
    with opening("a MATLAB file"):
        held = whosmat(io.BytesIO(raw))
        require_size(8 * sum(math.prod(shape) for _, shape, kind in held if kind != "sparse"))
        arrays = loadmat(io.BytesIO(raw), spmatrix=False)
    return _contents("MATLAB", {name: arrays[name] for name, *_ in held}, options)


def _contents(format: str, arrays: Mapping[str, Any], options: ReadOptions) -> Contents:
    options.refuse("drop", kind="a file of arrays")
    name, label = ",".join(options.features) or "X", options.label or "y"
    X = _array(arrays, name, "--features")
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"{name} has shape {X.shape}; save it as rows × features")
    unlabelled = label == NO_LABEL and label not in arrays
    y = np.ones(X.shape[0]) if unlabelled else _per_row(_array(arrays, label, "--label"), label, X.shape[0])
    distinct, picks = np.unique(y, return_inverse=True)
    spellings = [
        (one.decode(errors="replace") if isinstance(one, bytes) else str(one)).strip()
        for one in distinct.tolist()
    ]
    for index, text in enumerate(spellings):
        if fault := label_fault(text):
            raise InputError(f"{label}[{np.argmax(picks == index)}]: {fault}")
    used = {fold(one) for one in (name, label, options.weight or "")}
    weight, notes = (
        None,
        {"skipped": listed(f"array {quoted(one)}" for one in arrays if fold(one) not in used)},
    )
    if given := options.weight:
        weight = _finite(_per_row(_array(arrays, given, "--weight"), given, len(y)), given)
        notes["weight column"] = f"array {quoted(given)}"
    source = NO_LABEL if unlabelled else f"array {quoted(label)}"
    X = X.tocsr().astype(np.float64) if is_sparse(X) else _finite(X, name)
    return Contents(format, X, Labels.of(spellings, picks, "."), source, weight, notes=notes)


def _array(arrays: Mapping[str, Any], name: str, flag: str) -> Any:
    if not (
        found := [key for key in arrays if key == name] or [key for key in arrays if fold(key) == fold(name)]
    ):
        raise InputError(
            f"it has no array {quoted(name)}, only {listed(map(quoted, arrays))}; name one with {flag}"
        )
    try:
        return arrays[found[0]]
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        raise InputError(
            f"array {quoted(name)} is pickled, and loading it could run code; "
            "save it after .astype(float) or .astype(str)"
        ) from None


def _per_row(array: Any, name: str, count: int) -> Any:
    if array.shape not in ((count,), (count, 1), (1, count)) or array.dtype.kind not in "biufUS":
        raise InputError(
            f"X has {count} rows but {name} is {array.dtype} of shape {array.shape}; "
            "save one number or word for each row"
        )
    return (dense(array) if is_sparse(array) else array).ravel()


def _finite(array: Any, name: str) -> Any:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers; save it after .astype(float)")
    array = np.ascontiguousarray(array, dtype=np.float64)
    if not (finite := np.isfinite(array)).all():
        place = [int(index) for index in np.unravel_index(finite.argmin(), array.shape)]
        raise InputError(f"{name}{place} is {array[tuple(place)]}; fill in the value or delete the row")
    return array
