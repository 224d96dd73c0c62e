"""A trained model and its data, turned into one `Claim` for each problem that it solves."""

import os
from pathlib import Path
from typing import Any

from ..formats.models import Exported, PlainModel, read_model
from .exported import exported_claims
from .primal import plain_claims
from .request import Request
from .training import Claims

__all__ = ["Claims", "Request", "claims"]


def claims(model: Any, request: Request) -> Claims:
    """What a fitted estimator, or the model file at a path, claims of the request's data.

    Each claim is built when it is reached, so iterating can raise `InputError` too.
    """
    if isinstance(model, str | os.PathLike):
        path, model = Path(model), read_model(model, trust_pickle=request.trust_pickle)
        if isinstance(model, Exported):
            return exported_claims(model, path, request)
    request.refuse("an estimator or a JSON model", "loss", "scale")
    if isinstance(model, PlainModel):
        return plain_claims(model, request)
    from .wrappers import estimator_claims  # imports scikit-learn

    return estimator_claims(model, request)
