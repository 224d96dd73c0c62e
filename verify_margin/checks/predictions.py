"""A model's own predictions against its own parameters."""

import numpy as np

from ..arrays import Array
from ..results import Check


def check_predictions(expected: Array, outputs: dict[str, tuple[Array, bool]], tol: float) -> Check:
    """`expected` is f from the parameters; `outputs` has each method's results, and whether they are labels.

    A wrong label counts for as much as f is from 0 there.
    """
    worst, name = 0.0, ""
    for method, (values, labels) in outputs.items():
        if labels:
            errors = np.where((values > 0) != (expected > 0), np.abs(expected), 0)
        else:
            errors = np.abs(values - expected) / np.maximum(1, np.abs(expected))
        error = float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())
        if error > worst:
            worst, name = error, method
    return Check(
        name="predict",
        formula="its predictions are those of its own parameters",
        status="pass" if worst <= tol else "fail",
        residual=worst if worst < np.inf else None,
        threshold=tol,
        note=f"{name} differs" if worst > tol else "",
    )
