"""A model's own predictions against its own parameters."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Indices, Mask
from ..dual import Dual
from ..results import Check

PREDICTS = "its predictions are those of its own parameters"
ASKED = 30


def check_predictions(
    expected: Array, outputs: dict[str, tuple[Array, bool]], tol: float, rounding: Array | float = 0.0
) -> Check:
    """`expected` is f from the parameters; `outputs` has each method's results, and whether they are labels.

    A wrong label counts for as much as f is from 0 there.
    """
    worst, name = 0.0, ""
    for method, (values, labels) in outputs.items():
        if labels:
            errors = np.where((values > 0) != (expected > 0), np.abs(expected), 0)
        else:
            errors = np.abs(values - expected) / np.maximum(1, np.abs(expected))
        errors = errors - rounding / np.maximum(1, np.abs(expected))
        error = float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max(initial=0))
        if error > worst:
            worst, name = error, method
    return Check(
        name="predict",
        formula=PREDICTS,
        status="pass" if worst <= tol else "fail",
        residual=worst if worst < np.inf else None,
        threshold=tol,
        note=f"{name} differs" if worst > tol else "",
    )


def check_decisions(
    dual: Dual,
    expected: Array,
    values: Array,
    tol: float,
    rounding: Array | float = 0.0,
    name: str = "decision",
) -> Check:
    """The same for values of f, in the dual's unit."""
    expected, values = ((part.ravel() - dual.level) / dual.unit for part in (expected, values))
    return check_predictions(expected, {name: (values, False)}, tol, rounding / dual.unit)


def check_labels(
    least: Array, most: Array, predicts_own_label: Callable[[Indices], Mask], tol: float
) -> Check:
    """A model of any number of classes, from each row's least and greatest margin over its sub-problems.

    However they are combined, a row that wins them all gets its own label, and one that loses all does not.
    The model is asked at the rows nearest the boundary, and at a spread of the others.
    """
    clarity = np.where(np.isfinite(least), np.maximum(least, -most), 0)
    clear = np.flatnonzero(clarity > tol)
    rows = np.union1d(clear[np.argsort(clarity[clear])[:ASKED]], clear[:: max(1, len(clear) // ASKED)])
    said = np.where(predicts_own_label(rows), 1.0, -1.0) if len(rows) else np.zeros(0)
    return check_predictions(np.copysign(clarity, least)[rows], {"predict": (said, True)}, tol)
