"""LIBLINEAR's model file."""

from array import array
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...problem import Kind
from .text import Lines, natural

KEYS = {"solver_type", "nr_class", "label", "nr_feature", "bias", "rho"}
SOLVERS: dict[str, tuple[Kind, str]] = {  # the problem and its loss
    "L2R_L2LOSS_SVC_DUAL": ("classification", "squared_hinge"),
    "L2R_L2LOSS_SVC": ("classification", "squared_hinge"),
    "L2R_L1LOSS_SVC_DUAL": ("classification", "hinge"),
    "MCSVM_CS": ("multiclass", "crammer_singer"),
    "L2R_L2LOSS_SVR": ("regression", "squared_epsilon_insensitive"),
    "L2R_L2LOSS_SVR_DUAL": ("regression", "squared_epsilon_insensitive"),
    "L2R_L1LOSS_SVR_DUAL": ("regression", "epsilon_insensitive"),
    "ONECLASS_SVM": ("one-class", "hinge"),
}
UNCOVERED = {"_LR": "a logistic regression", "L1R_": "an L1-penalised"}  # by a part of the solver's name


@dataclass(frozen=True, eq=False)
class LiblinearModel:
    """Row k of `w` and `b` is positive for `labels[k]`. No labels have one row, and so have two unless the
    model is Crammer–Singer."""

    solver: str
    kind: Kind
    loss: str
    labels: list[int]
    bias: float  # the value of the constant feature; there is no intercept unless it is positive
    w: Array  # column 0 is feature 1
    b: Array


def read_liblinear(lines: Lines) -> LiblinearModel:
    lines.read_header(KEYS, end="w")
    solver = lines.value("solver_type", str)
    if solver not in SOLVERS:
        what = next((what for part, what in UNCOVERED.items() if part in solver), "an unknown kind of")
        raise InputError(
            f"{lines.path} is {what} model ({solver[:30]!r}), which is not covered; "
            "give a model of solver -s 1 to 4, 11 to 13, or 21"
        )
    kind, loss = SOLVERS[solver]
    labels = lines.labels() if kind in ("classification", "multiclass") else []
    n_features, bias = lines.value("nr_feature", natural), lines.value("bias", _finite)
    n_columns = len(labels) if len(labels) > 2 or kind == "multiclass" else 1
    numbers = array("d")
    for line in lines.body(n_features + (bias >= 0), "lines of weights"):
        numbers.extend(lines.numbers(line.split(), n_columns))
    weights = np.frombuffer(numbers).reshape(-1, n_columns).T
    with np.errstate(all="ignore"):
        b = bias * weights[:, -1] if bias >= 0 else np.zeros(n_columns)
    if kind == "one-class":
        b = -np.array([lines.value("rho", float)])
    return LiblinearModel(solver, kind, loss, labels, bias, weights[:, :n_features], b)


def _finite(word: str) -> float:
    if not np.isfinite(number := float(word)):
        raise ValueError(word)
    return number
