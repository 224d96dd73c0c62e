"""The claims of a model file: first the data as the model saw it, then those of its kind of function."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..formats.models.exported import Expansion, Exported
from ..formats.models.scales import read_scale, scale_files_beside
from ..inputs import as_matrix
from .columns import prepared
from .expansions import expansion_claims
from .linear import linear_claims
from .request import Request
from .training import Claims
from .vectors import Vectors


def exported_claims(model: Exported, path: Path, request: Request) -> Claims:
    notes = {about: note for about, note in model.notes.items() if getattr(request, about, None) is None}
    request = request.noting(model=model.name, **notes)
    if model.class_weight is None and request.class_weight is None:
        raise InputError(
            "the model was trained with class weights that its file does not record; "
            "pass --class-weight LABEL=WEIGHT for each"
        )
    if model.weighted and request.sample_weight is None:
        raise InputError(
            "the model was trained with sample weights; pass them with --weight (sample_weight=)"
        )
    if model.features:
        request.refuse(f"a model of {model.name}, but to one of LIBSVM or LIBLINEAR", "scale")
        request = prepared(request, model.features)
    else:
        request = replace(request, X=as_matrix(request.X))
        if request.scale:
            model, request = _scaled(model, request, Path(request.scale))
        elif isinstance(model.function, Expansion):
            model, request = _scaled_if_it_fits(model, model.function, request, path)
    if isinstance(model.function, Expansion):
        return expansion_claims(model, model.function, request)
    return linear_claims(model, model.function, request)


def _scaled(model: Exported, request: Request, scale: Path) -> tuple[Exported, Request]:
    features, targets = read_scale(scale, request.X.shape[1], request.first_index)
    model = replace(model, targets=targets if model.kind == "regression" else None)
    return model, prepared(request, features).noting(scaling=f"from {scale}")


def _scaled_if_it_fits(
    model: Exported, function: Expansion, request: Request, path: Path
) -> tuple[Exported, Request]:
    """A scale file beside the model counts if more vectors then have rows. The data may be scaled already."""
    choices = [(model, request)]
    for scale in scale_files_beside(path):
        with suppress(InputError):
            choices.append(_scaled(model, request, scale))
    if len(choices) == 1:
        return model, request
    orphans = [(Vectors(function, choice, by_index=True).rows() < 0).sum() for _, choice in choices]
    return choices[int(np.argmin(orphans))]
