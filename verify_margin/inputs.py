"""A user's arguments, checked and put in the form that the problems hold."""

import math
import numbers
from collections.abc import Mapping, Sized
from typing import Any, get_args

import numpy as np

from . import kernels
from .arrays import Array, Indices, Matrix, frozen, is_sparse
from .errors import InputError


def as_matrix(X: Any) -> Matrix:
    """`X` as finite, read-only float64 rows: an array, or CSR if it is sparse."""
    if hasattr(X, "sparse") and hasattr(X.sparse, "to_coo"):  # a sparse data frame
        X = X.sparse.to_coo()
    try:
        if np.iscomplexobj(X):
            raise TypeError("it holds complex numbers")
        if is_sparse(X):
            from scipy.sparse import csr_array

            X = csr_array(X, dtype=np.float64, copy=True)
            X.sum_duplicates()
        else:
            X = np.ma.filled(X.astype(np.float64), np.nan) if np.ma.isMaskedArray(X) else X
            unchanging = isinstance(X, np.ndarray) and X.flags.owndata and not X.flags.writeable
            X = np.array(X, dtype=np.float64, order="C", copy=None if unchanging else True)
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(X, list | tuple) and len({len(row) if isinstance(row, Sized) else 0 for row in X}) > 1:
            raise InputError("X is ragged; give every row the same number of features") from None
        raise InputError(
            f"X is not a table of real numbers ({error}); encode or drop those columns"
        ) from None
    if 0 in X.shape:
        raise InputError(f"X is empty (shape {X.shape}); pass at least two rows and one feature")
    if X.ndim != 2:
        raise InputError(f"X has shape {X.shape}; pass rows × features (for one feature, X.reshape(-1, 1))")
    if not (np.isfinite(X.min()) and np.isfinite(X.max())):
        row, column = (int(index[0]) for index in _not_finite(X))
        raise InputError(f"X[{row}, {column}] is {X[row, column]}; remove that row or fill in the value")
    return frozen(X)


def _not_finite(X: Matrix) -> tuple[Indices, ...]:
    if is_sparse(X):
        entries = X.tocoo()
        return tuple(index[~np.isfinite(entries.data)] for index in entries.coords)
    return np.nonzero(~np.isfinite(X))


def as_classes(y: Any, n_rows: int) -> tuple[tuple[Any, ...], Indices]:
    """The labels in order, and each row's position among them."""
    try:
        y = np.asarray(y)
        y = y[:, 0] if y.shape == (n_rows, 1) else y
        if y.shape != (n_rows,):
            raise InputError(f"X has {n_rows} rows but y has shape {y.shape}; pass one label for each row")
        distinct = np.unique(y)
        labels = distinct.tolist()
    except InputError:
        raise
    except TypeError, ValueError:
        raise InputError(
            "y has missing labels or labels of mixed kinds; use two numbers or two words"
        ) from None
    if any(isinstance(label, float) and not math.isfinite(label) for label in labels):
        raise InputError("y holds NaN or infinity; remove those rows or fill in their labels")
    if len(labels) == 1:
        raise InputError(f"y has one class ({labels[0]!r}); an SVM needs rows of two classes")
    return tuple(labels), frozen(np.searchsorted(distinct, y))


def as_weights(sample_weight: Any, n_rows: int) -> Array | None:
    if sample_weight is None:
        return None
    try:
        weight = np.array(sample_weight, dtype=np.float64)
    except TypeError, ValueError:
        raise InputError("the weights are not numbers; pass one number for each row or class") from None
    if weight.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weight.shape}; pass one weight for each of {n_rows} rows")
    if not (np.isfinite(weight) & (weight >= 0)).all():
        raise InputError("a weight is negative, NaN or infinite; pass finite weights of 0 or more")
    if not weight.any():
        raise InputError("every row has weight zero; give some rows of each kind a weight")
    return frozen(weight)


def as_class_weights(
    sample_weight: Any, class_weight: Mapping[Any, float] | None, labels: tuple[Any, ...], codes: Indices
) -> Array | None:
    """Each row's weight times its class's."""
    if class_weight and not isinstance(class_weight, Mapping):
        raise InputError(f"class_weight={class_weight!r} is not valid; pass a dict of label: weight")
    weight = as_weights(sample_weight, len(codes))
    if class_weight:
        if unknown := [label for label in class_weight if label not in labels]:
            known = f"{', '.join(map(repr, labels[:-1][:20]))} and {labels[-1]!r}"
            raise InputError(f"class_weight names {unknown[0]!r}; the labels are {known}")
        factors = as_weights([class_weight.get(label, 1) for label in labels], len(labels))
        assert factors is not None
        weight = frozen(factors[codes] * (1.0 if weight is None else weight))
    if weight is not None and not (sums := np.bincount(codes, weight)).all():
        raise InputError(
            f"every row of class {labels[sums.argmin()]!r} has weight 0; give each class some weight"
        )
    return weight


def as_kernel(kernel: Any, X: Matrix) -> kernels.Kernel:
    if isinstance(kernel, str):
        kernel = kernels.named(kernel, X)
    elif isinstance(kernel, type) or not callable(kernel):
        raise InputError(f"kernel={kernel!r} is not valid; pass a name, a function or e.g. kernels.RBF(0.5)")
    elif not isinstance(kernel, kernels.Kernel):
        kernel = kernels.Custom(kernel)
    if isinstance(kernel, kernels.Precomputed) and X.shape[0] != X.shape[1]:
        raise InputError(f"X has shape {X.shape}; a precomputed kernel needs the square matrix of its values")
    assert isinstance(kernel, kernels.Kernel)
    return kernel


def as_positive(name: str, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name}={value!r} is not valid; pass a positive number")
    return float(value)


def as_choice(name: str, value: Any, options: Any) -> Any:
    if value not in get_args(options):
        raise InputError(f"{name}={value!r} is not known; choose from {', '.join(get_args(options))}")
    return value


def as_nu(nu: Any) -> float:
    if not (isinstance(nu, numbers.Real) and 1e-100 < float(nu) <= 1):
        raise InputError(f"nu={nu!r} is not valid; pass a number above 0 and at most 1")
    return float(nu)


def as_targets(y: Any, n_rows: int) -> Array:
    try:
        if y is None or np.iscomplexobj(y):
            raise TypeError
        targets = np.array(y, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError("y is not a column of real numbers; regression needs a numeric target") from None
    targets = targets[:, 0] if targets.shape == (n_rows, 1) else targets
    if targets.shape != (n_rows,):
        raise InputError(f"X has {n_rows} rows but y has shape {targets.shape}; pass one target for each row")
    if not (np.abs(targets) < 1e300).all():
        raise InputError(
            "y holds NaN, infinity or a number past 1e300; remove those rows or mend their targets"
        )
    return frozen(targets)


def as_epsilon(epsilon: Any) -> float:
    if not (isinstance(epsilon, numbers.Real) and 0 <= float(epsilon) < 1e300):
        raise InputError(f"epsilon={epsilon!r} is not valid; pass a number of 0 or more")
    return float(epsilon)
