"""LIBLINEAR's model file."""

from array import array
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...problem import Loss
from .text import Lines, natural

KEYS = {"solver_type", "nr_class", "label", "nr_feature", "bias", "rho"}
LOSSES: dict[str, Loss] = {
    "L2R_L2LOSS_SVC_DUAL": "squared_hinge",
    "L2R_L2LOSS_SVC": "squared_hinge",
    "L2R_L1LOSS_SVC_DUAL": "hinge",
}
UNCOVERED = {  # by a part of the solver's name
    "MCSVM_CS": "a Crammer-Singer",
    "_LR": "a logistic regression",
    "L1R_": "an L1-penalised",
    "_SVR": "a regression",
    "ONECLASS": "a one-class",
}


@dataclass(frozen=True, eq=False)
class LiblinearModel:
    """Row k of `w` and `b` is positive for `labels[k]`. Two labels have one row."""

    solver: str
    loss: Loss
    labels: list[int]
    bias: float  # the value of the constant feature; there is no intercept unless it is positive
    w: Array  # column 0 is feature 1
    b: Array


def read_liblinear(lines: Lines) -> LiblinearModel:
    lines.read_header(KEYS, end="w")
    solver = lines.value("solver_type", str)
    if solver not in LOSSES:
        kind = next((kind for part, kind in UNCOVERED.items() if part in solver), "an unknown kind of")
        raise InputError(
            f"{lines.path} is {kind} model ({solver[:30]!r}), which is not covered; "
            "give a model of solver -s 1, 2 or 3"
        )
    labels = lines.labels()
    n_features, bias = lines.value("nr_feature", natural), lines.value("bias", _finite)
    n_columns = 1 if len(labels) == 2 else len(labels)
    numbers = array("d")
    for line in lines.body(n_features + (bias >= 0), "lines of weights"):
        numbers.extend(lines.numbers(line.split(), n_columns))
    weights = np.frombuffer(numbers).reshape(-1, n_columns).T
    with np.errstate(all="ignore"):
        b = bias * weights[:, -1] if bias >= 0 else np.zeros(n_columns)
    return LiblinearModel(solver, LOSSES[solver], labels, bias, weights[:, :n_features], b)


def _finite(word: str) -> float:
    if not np.isfinite(number := float(word)):
        raise ValueError(word)
    return number
