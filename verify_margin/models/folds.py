"""Wrappers whose SVMs were each trained on one fold of the data, so that the folds must be made again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedShuffleSplit, TunedThresholdClassifierCV, check_cv

from ..arrays import Indices
from ..errors import InputError
from .claim import Claim
from .foreign import calling, name_of
from .request import Request
from .training import Claims

ORDER = "the folds were made again, which needs the rows in training order"


def members_by_fold(model: Any) -> list[Any]:
    """Each fold's estimator; none if the model was trained on all the rows."""
    members = []
    if isinstance(model, CalibratedClassifierCV) and model.ensemble:
        members = [member.estimator for member in model.calibrated_classifiers_]
    elif isinstance(model, TunedThresholdClassifierCV) and not model.refit:
        members = [model.estimator_]
    was_fitted_before = members and (isinstance(members[0], FrozenEstimator) or str(model.cv) == "prefit")
    return [] if was_fitted_before else members


def fold_claims(
    model: Any, members: list[Any], request: Request, claims_of: Callable[[Any, Request], Claims]
) -> Claims:
    folds = _folds(model, request)
    if len(folds) != len(members) or not all(map(np.array_equal, folds, _folds(model, request), strict=True)):
        raise InputError(
            f"the folds of the {name_of(model)} cannot be made again; give its cv a whole number as "
            "random_state, or check each fold's estimator on its own rows"
        )
    request = request.noting(folds=f"{len(folds)}, made again from the rows in this order")
    inner = [claims_of(member, request.of_rows(rows)) for member, rows in zip(members, folds, strict=True)]
    places = [(fold, k) for fold, claims in enumerate(inner) for k in range(len(claims))]

    def build(index: int) -> Claim:
        fold, k = places[index]
        claim, name = inner[fold].build(k), f"fold {fold + 1}"
        mismatch = claim.mismatch and f"{claim.mismatch} ({ORDER})"
        return replace(
            claim, name=f"{name}: {claim.name}", rows=folds[fold][claim.rows], fold=name, mismatch=mismatch
        )

    return Claims(len(places), build)


def _folds(model: Any, request: Request) -> list[Indices]:
    """Each fold's training rows."""
    cv, y = model.cv, request.targets()
    with calling(model, "cv.split"):
        if isinstance(cv, float):  # the share that a threshold's tuning holds out
            cv = StratifiedShuffleSplit(n_splits=1, test_size=cv, random_state=model.random_state)
        splits = check_cv(cv, np.unique(y, return_inverse=True)[1], classifier=True).split(request.X, y)
        return [np.arange(len(y))[rows] for rows, _ in splits]
