"""The ways in which people rescale features before they train."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array

Transform = Callable[[Array], Array]


@dataclass(frozen=True)
class Scaling:
    words: str
    of: Callable[[Array], Transform]  # from the training rows, what is done to any row


def _affine(centre: Array | float, unit: Array) -> Transform:
    return lambda rows: (rows - centre) / np.where(unit > 0, unit, 1)


def _to_unit_length(rows: Array) -> Array:
    return _affine(0, np.linalg.norm(rows, axis=1, keepdims=True))(rows)


SCALINGS = {
    "standardised": Scaling("standardised features", lambda X: _affine(X.mean(axis=0), X.std(axis=0))),
    "standardised-n-1": Scaling(
        "features standardised with n − 1", lambda X: _affine(X.mean(axis=0), X.std(axis=0, ddof=1))
    ),
    "min-max": Scaling("features scaled to 0..1", lambda X: _affine(X.min(axis=0), np.ptp(X, axis=0))),
    "symmetric": Scaling(
        "features scaled to −1..1",
        lambda X: _affine((X.min(axis=0) + X.max(axis=0)) / 2, np.ptp(X, axis=0) / 2),
    ),
    "unit-rows": Scaling("rows scaled to length 1", lambda _: _to_unit_length),
}
