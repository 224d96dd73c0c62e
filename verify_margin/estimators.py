"""scikit-learn's SVC, SVR and OneClassSVM, with our SMO and a float64 kernel in place of LIBSVM.

They inherit the parameters, and keep their numbers in LIBSVM's layout, which `models.dual` describes.
"""

import warnings
from functools import partial
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array, csr_array, csr_matrix
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import kernels
from .arrays import Array, Indices, Matrix, dense, frozen, is_sparse
from .errors import InputError
from .family import OneClassProblem, RegressionProblem
from .inputs import as_matrix, as_weights
from .prediction import Functions, votes
from .problem import AnyProblem, Problem
from .solution import Solution
from .solvers import CompiledRBF, smo
from .threads import own_threads, spread

__all__ = ["SVC", "SVR", "OneClassSVM"]

_FORM: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64}


def _begin(
    model: Any, X: Any, y: Any, sample_weight: Any, **about_y: Any
) -> tuple[Matrix, Any, Array | None]:
    """The checked X, y and weights. It also settles gamma."""
    model._validate_params()
    if getattr(model, "probability", False) is True:
        raise InputError("probability=True is not offered; use CalibratedClassifierCV(SVC(), ensemble=False)")
    if y is None and isinstance(model, OneClassSVM):
        X = validate_data(model, X, **_FORM)
    else:
        X, y = validate_data(model, X, y, **_FORM, **about_y)
    X = as_matrix(X)
    if model.kernel == "precomputed" and X.shape[0] != X.shape[1]:
        raise InputError(f"X has shape {X.shape}; a precomputed kernel needs the square matrix of its values")
    model.shape_fit_, model._sparse, model._gamma = X.shape, is_sparse(X), model.gamma
    if isinstance(model.gamma, str):
        model._gamma = 1 / X.shape[1] if model.gamma == "auto" else kernels.scale_gamma(X)
    return X, y, as_weights(sample_weight, X.shape[0])


def _kernel(model: Any) -> kernels.Kernel:
    if callable(model.kernel):
        return kernels.Custom(model.kernel)
    kind = kernels.BY_NAME[model.kernel]
    settings = {"degree": model.degree, "gamma": model._gamma, "coef0": model.coef0}
    return kind(**{name: value for name, value in settings.items() if hasattr(kind, name)})


def _solve(model: Any, problem: AnyProblem) -> Solution:
    """Without its problem, which holds a copy of the rows."""
    limit = {} if model.max_iter == -1 else {"max_iter": model.max_iter}
    found = smo(problem, tol=model.tol, cache_mb=model.cache_size, **limit)
    return Solution(None, found.b, found.alpha, iterations=found.iterations, message=found.message)


def _keep(model: Any, X: Matrix, support: Indices, coefficients: Array, found: list[Solution]) -> None:
    """Set the fitted attributes that all three have."""
    b = np.array([one.b for one in found])
    message = next((one.message for one in found if one.message), "")
    if not (np.isfinite(b).all() and np.isfinite(coefficients).all()):
        raise InputError(f"training failed: {message}")
    form = csr_matrix if model._sparse else np.asarray
    model.support_ = support.astype(np.int32)
    model.support_vectors_ = np.empty((0, 0)) if model.kernel == "precomputed" else form(X[support])
    model.dual_coef_ = model._dual_coef_ = form(coefficients)
    model.intercept_, model._intercept_ = b, b.copy()
    model.n_iter_, model.fit_status_ = np.array([one.iterations for one in found]), int(bool(message))
    if message:
        warnings.warn(f"SMO stopped short: {message}", ConvergenceWarning, stacklevel=3)


def _fit_whole(model: Any, problem: AnyProblem) -> None:
    found = _solve(model, problem)
    assert found.alpha is not None
    support = np.flatnonzero(found.alpha)
    _keep(model, problem.X, support, found.alpha[None, support], [found])
    model._n_support, model.n_iter_ = np.array([len(support)], np.int32), found.iterations


def _values(model: Any, X: Any) -> Array:
    """Rows × functions: one, or one for each pair of more than two classes."""
    check_is_fitted(model)
    X, kernel = validate_data(model, X, reset=False, **_FORM), _kernel(model)
    if isinstance(kernel, kernels.Linear):
        return Functions(kernel, dense(model.coef_), model.intercept_)(X)
    kernel = CompiledRBF(kernel.gamma) if isinstance(kernel, kernels.RBF) else kernel
    coefficients: Matrix = dense(model.dual_coef_)
    if len(coefficients) > 1:
        codes, others = _codes(model), np.arange(len(coefficients))[:, None]
        pairs = _pair_numbers(len(model.classes_))[codes, others + (others >= codes)]
        places = pairs.ravel(), np.tile(np.arange(len(codes)), len(coefficients))
        coefficients = coo_array((coefficients.ravel(), places), (len(model.intercept_), len(codes))).tocsr()
        coefficients.eliminate_zeros()
    vectors = None if isinstance(kernel, kernels.Precomputed) else model.support_vectors_
    X, vectors = (csr_array(rows) if is_sparse(rows) else rows for rows in (X, vectors))
    return Functions(kernel, coefficients, model.intercept_, model.support_, vectors)(X)


def _codes(model: Any) -> Indices:
    """Each support vector's class."""
    return np.repeat(np.arange(len(model.classes_)), model.n_support_)


def _pair_numbers(n_classes: int) -> Indices:
    numbers = np.zeros((n_classes, n_classes), np.intp)
    numbers[np.triu_indices(n_classes, 1)] = np.arange(n_classes * (n_classes - 1) // 2)
    return numbers + numbers.T


class SVC(svm.SVC):  # type: ignore[misc]
    """`sklearn.svm.SVC` on our SMO, one against one. `shrinking`, `verbose` and `random_state` do nothing."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weight = _begin(self, X, y, sample_weight)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has one class; an SVM needs rows of two classes")
        self.classes_, self.class_weight_ = (
            classes,
            compute_class_weight(self.class_weight, classes=classes, y=y),
        )
        weight = self.class_weight_[codes] * (1.0 if weight is None else weight)
        if np.count_nonzero(np.bincount(codes, weight)) < 2:
            raise InputError("only one class has any weight; give some to the rows of another")

        pairs = list(combinations(range(len(classes)), 2))
        with own_threads(len(y) if len(pairs) > 1 and not callable(self.kernel) else 0):
            found = list(spread(partial(self._fit_pair, X, codes, weight), pairs))
        coefficients = np.zeros((len(classes) - 1, len(y)))
        for (i, j), pair in zip(pairs, found, strict=True):
            assert pair.alpha is not None
            is_first = codes[rows := np.flatnonzero((codes == i) | (codes == j))] == i
            coefficients[np.where(is_first, j - 1, i), rows] = np.where(is_first, pair.alpha, -pair.alpha)
        support = np.flatnonzero(coefficients.any(axis=0))
        support = support[np.argsort(codes[support], kind="stable")]
        self._n_support = np.bincount(codes[support], minlength=len(classes)).astype(np.int32)
        _keep(self, X, support, coefficients[:, support], found)
        if len(classes) == 2:  # scikit-learn shows these as positive for the second class
            self.dual_coef_, self.intercept_ = -self._dual_coef_, -self._intercept_
        return self

    def _fit_pair(self, X: Matrix, codes: Indices, weight: Array, pair: tuple[int, int]) -> Solution:
        """Positive for the first class. A class without weight loses everywhere."""
        rows = np.flatnonzero(np.isin(codes, pair))
        is_first, weight = codes[rows] == pair[0], weight[rows]
        has_weight = np.bincount(is_first, weight) > 0
        if not has_weight.all():
            return Solution(b=1 if has_weight[1] else -1, alpha=np.zeros(len(rows)), iterations=0)
        if len(rows) < X.shape[0]:
            X = X[rows][:, rows] if self.kernel == "precomputed" else frozen(X[rows])  # so, not copied again
        return _solve(self, Problem(X, is_first, self.C, _kernel(self), weight))

    def decision_function(self, X: Any) -> Array:
        values = _values(self, X)
        if len(self.classes_) == 2:
            return values[:, 0]
        return values if self.decision_function_shape == "ovo" else np.add(*self._votes(values))

    def predict(self, X: Any) -> Any:
        values = _values(self, X)
        if len(self.classes_) == 2:
            return self.classes_[(values[:, 0] > 0).astype(int)]
        wins, lead = self._votes(values)
        return self.classes_[(wins + lead * self.break_ties).argmax(axis=1)]

    def _votes(self, values: Array) -> tuple[Array, Array]:
        return votes(values, list(combinations(range(len(self.classes_)), 2)))


class SVR(svm.SVR):  # type: ignore[misc]
    """`sklearn.svm.SVR` on our SMO. `tol` is relative to the spread of the targets."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weight = _begin(self, X, y, sample_weight, y_numeric=True)
        _fit_whole(self, RegressionProblem(X, y, self.C, self.epsilon, _kernel(self), sample_weight=weight))
        return self

    def predict(self, X: Any) -> Array:
        return _values(self, X)[:, 0]


class OneClassSVM(svm.OneClassSVM):  # type: ignore[misc]
    """`sklearn.svm.OneClassSVM` on our SMO. `tol` is relative to the size of the decision values."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        X, _, weight = _begin(self, X, None, sample_weight)
        _fit_whole(self, OneClassProblem(X, self.nu, _kernel(self), sample_weight=weight))
        self.offset_ = -self.intercept_
        return self

    def decision_function(self, X: Any) -> Array:
        return _values(self, X)[:, 0]

    def predict(self, X: Any) -> Any:
        return np.where(self.decision_function(X) > 0, 1, -1)
