"""Pipelines, searches, calibration and multiclass wrappers, peeled off down to the SVM."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from ..arrays import Indices, Mask
from ..errors import InputError
from .claim import Claim, Part
from .estimators import UNLABELLED, acceptable, require_covered, svm_claims
from .features import in_fitted_order, transformed
from .folds import fold_claims, members_by_fold
from .foreign import calling, name_of
from .labels import class_factors, distinct, positions
from .request import Request, Step, after
from .training import Claims, Training

MULTICLASS = OneVsOneClassifier | OneVsRestClassifier
THRESHOLDS = FixedThresholdClassifier | TunedThresholdClassifierCV
OWN_LABELS = "The impact and the optimum are those of the SVM's own labels."


def estimator_claims(model: Any, request: Request) -> Claims:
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
    request = in_fitted_order(named, request, as_frame=has_steps)
    svm, parts = layers[-1], _peeled(model, request)
    about: dict[str, Any] = {"not_tested": _not_tested(layers)}
    is_pairwise = any(isinstance(layer, OneVsOneClassifier) for layer in layers)
    about["breaks_ties"] = is_pairwise or getattr(svm, "break_ties", False)
    if not any(isinstance(layer, CalibratedClassifierCV | THRESHOLDS) for layer in layers):
        predict = partial(_predict, model, svm)
        about["predict"] = lambda X: predict(after(request.steps, X))
        if not is_regressor(svm):
            about["predicts_own_label"] = partial(_predicts_own_label, predict, svm, request)

    parts = replace(parts, **about)
    return replace(parts, as_trained=partial(_as_trained, model, request, parts)) if has_steps else parts


def _as_trained(model: Any, request: Request, parts: Claims, index: int) -> Claims | None:
    other = _peeled(model, replace(request, refit=True))
    A, B = (claims.build(index).problem.X for claims in (parts, other))
    if A.shape == B.shape and not abs(A - B).max():
        return None
    return replace(parts, build=other.build, predicts_own_label=None)  # it does not predict from those rows


def _not_tested(layers: list[Any]) -> tuple[str, ...]:
    lines = []
    if any(isinstance(layer, CalibratedClassifierCV) for layer in layers):
        lines.append(f"The probabilities, and the labels that follow from them. {OWN_LABELS}")
    elif getattr(layers[-1], "probability", False) is True:
        lines.append("The probabilities.")
    if any(isinstance(layer, THRESHOLDS) for layer in layers):
        lines.append(f"The threshold, and the labels that follow from it. {OWN_LABELS}")
    return tuple(lines)


def _predict(model: Any, svm: Any, X: Any) -> Any:
    with calling(model, "predict"):
        return np.asarray(model.predict(acceptable(svm, X) if model is svm else X)).ravel()


def _predicts_own_label(predict: Step, svm: Any, request: Request, rows: Indices) -> Mask:
    predicted = predict(request.of_rows(rows).X).tolist()
    if isinstance(svm, UNLABELLED):  # every row's own label is that of the one class
        return np.asarray(np.equal(predicted, 1))
    labels, codes = distinct(request.y)
    return np.asarray(np.array(positions(predicted, labels)) == codes[rows])


def _inner(model: Any) -> Any:
    """The estimator that a wrapper holds, or None if it is no wrapper."""
    if isinstance(model, Pipeline):
        return model.steps[-1][1] if model.steps else None
    if isinstance(model, FrozenEstimator):
        return model.estimator
    if isinstance(model, MULTICLASS):
        return _fitted(model, "estimators_")[0]
    if isinstance(model, CalibratedClassifierCV):
        return _fitted(model, "calibrated_classifiers_")[0].estimator
    if isinstance(model, FixedThresholdClassifier):  # around a fitted estimator, it needs no fit of its own
        return getattr(model, "estimator_", model.estimator)
    if isinstance(model, TunedThresholdClassifierCV):
        return _fitted(model, "estimator_")
    if hasattr(model, "refit") and hasattr(model, "estimator"):  # a search
        return _fitted(model, "best_estimator_", ", with refit=True")
    return None


def _fitted(model: Any, attribute: str, how: str = "") -> Any:
    if not hasattr(model, attribute):
        raise InputError(f"the {name_of(model)} is not fitted; call its fit(X, y) first{how}")
    return getattr(model, attribute)


def _peeled(model: Any, request: Request) -> Claims:
    if isinstance(model, MULTICLASS):
        return _multiclass_claims(model, request)
    if members := members_by_fold(model):
        return fold_claims(model, members, request, _peeled)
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

    @lru_cache(1)
    def side(k: int) -> tuple[Part, Claims]:
        first, second = sides[k]
        part = training.part(first, second)
        own = request.of_rows(part.rows)
        if len(part.rows) < len(request.y) and model.pairwise_indices_ is not None:
            own = replace(own, X=_safe_indexing(own.X, part.rows, axis=1))
        classes = [-1, 1] if second is None else [training.labels[second], training.labels[first]]
        weights = {classes[0]: 1.0 if second is None else factors[second], classes[1]: factors[first]}
        class_weight = None if request.class_weight is None else weights
        return part, _peeled(
            model.estimators_[k], replace(own, y=part.y, class_weight=class_weight, classes=classes)
        )

    folds = len(side(0)[1])  # more than one if each estimator is an ensemble

    def build(index: int) -> Claim:
        part, inner = side(index // folds)
        claim = inner.build(index % folds)
        name = f"{claim.fold}: {part.name}" if claim.fold else part.name
        return replace(claim, name=name, rows=part.rows[claim.rows], part=part)

    return Claims(len(sides) * folds, build)
