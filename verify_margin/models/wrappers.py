"""Pipelines, searches and multiclass wrappers, peeled off down to the SVM."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from ..arrays import Indices, Mask, is_sparse
from ..errors import InputError
from .claim import Claim
from .estimators import UNLABELLED, acceptable, require_covered, svm_claims
from .features import in_fitted_order, transformed
from .foreign import calling, name_of
from .labels import class_factors, distinct, positions
from .request import Request
from .training import Claims, Training

MULTICLASS = OneVsOneClassifier | OneVsRestClassifier


def estimator_claims(model: Any, request: Request, feature_names: Sequence[str] | None) -> Claims:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; pass a fitted estimator, or use check_solver")
    layers = [model]
    while (inner := _inner(layers[-1])) is not None:
        layers.append(inner)
    require_covered(layers[-1])
    if isinstance(layers[-1], UNLABELLED) and any(isinstance(layer, MULTICLASS) for layer in layers):
        raise InputError(
            f"{name_of(layers[-1])} as a classifier is not covered; check each of the estimators_"
        )
    request = request.noting(model=" in ".join(map(name_of, reversed(layers))))
    has_steps = any(isinstance(layer, Pipeline) for layer in layers)
    named = next((layer for layer in layers if hasattr(layer, "feature_names_in_")), None)
    request = in_fitted_order(named, request, feature_names, as_frame=has_steps)
    if is_regressor(layers[-1]):
        return _peeled(model, request)
    return replace(
        _peeled(model, request), predicts_own_label=partial(_predicts_own_label, model, layers[-1], request)
    )


def _predicts_own_label(model: Any, svm: Any, request: Request, rows: Indices) -> Mask:
    X = _safe_indexing(request.X.tocsr() if is_sparse(request.X) else request.X, rows)
    with calling(model, "predict"):
        predicted = np.asarray(model.predict(acceptable(svm, X) if model is svm else X)).ravel().tolist()
    if isinstance(svm, UNLABELLED):  # every row's own label is that of the one class
        return np.asarray(np.equal(predicted, 1))
    labels, codes = distinct(request.y)
    return np.asarray(np.array(positions(predicted, labels)) == codes[rows])


def _inner(model: Any) -> Any:
    """The estimator that a wrapper holds, or None if it is no wrapper."""
    if isinstance(model, Pipeline):
        return model.steps[-1][1] if model.steps else None
    if isinstance(model, MULTICLASS):
        if not hasattr(model, "estimators_"):
            raise InputError(f"the {name_of(model)} is not fitted; call its fit(X, y) first")
        return model.estimators_[0]
    if hasattr(model, "refit") and hasattr(model, "estimator"):  # a search
        if not hasattr(model, "best_estimator_"):
            raise InputError(f"the {name_of(model)} is not fitted; call its fit(X, y) first, with refit=True")
        return model.best_estimator_
    return None


def _peeled(model: Any, request: Request) -> Claims:
    if isinstance(model, MULTICLASS):
        return _multiclass_claims(model, request)
    if (inner := _inner(model)) is None:
        require_covered(model)
        return svm_claims(model, request)
    for _, step in model.steps[:-1] if isinstance(model, Pipeline) else []:
        request = transformed(step, request)
    return _peeled(inner, request)


def _multiclass_claims(model: Any, request: Request) -> Claims:
    """Each inner estimator was fitted on labels 0 and 1, where 1 is the later class or the single one."""
    training = Training(request, model.classes_.tolist())
    if training.mismatch:  # X may be text here, and no sub-problem applies to it
        return training.other_labels(np.zeros((len(request.y), 1)))
    sides: Sequence[tuple[int, int | None]] = [(j, i) for i, j in training.pairs()]
    if isinstance(model, OneVsRestClassifier) and len(training.labels) > 2:
        sides = [(k, None) for k in range(len(training.labels))]
    if getattr(model, "multilabel_", False):
        raise InputError(
            "a multilabel model is not covered; check each of its estimators_ on its column of y"
        )
    factors = class_factors(request.class_weight, training.labels)
    whole = request.X.tocsr() if is_sparse(request.X) else request.X

    def build(k: int) -> Claim:
        first, second = sides[k]
        part, X = training.part(first, second), whole
        if len(part.rows) < len(request.y):
            X = _safe_indexing(X, part.rows)
            X = X if model.pairwise_indices_ is None else _safe_indexing(X, part.rows, axis=1)
        classes = [-1, 1] if second is None else [training.labels[second], training.labels[first]]
        weights = {classes[0]: 1.0 if second is None else factors[second], classes[1]: factors[first]}
        inner = replace(
            request,
            X=X,
            y=part.y,
            sample_weight=None if request.sample_weight is None else request.sample_weight[part.rows],
            class_weight=None if request.class_weight is None else weights,
            classes=classes,
        )
        (claim,) = _peeled(model.estimators_[k], inner)
        return replace(claim, name=part.name, rows=part.rows, part=part)

    return Claims(len(sides), build)
