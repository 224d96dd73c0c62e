"""LIBLINEAR's model file."""

from array import array
from typing import Any

import numpy as np

from ...errors import InputError
from ...problem import Kind
from .exported import Exported, Weights, linear_settings, with_constant
from .text import Lines, natural

KEYS = {"solver_type", "nr_class", "label", "nr_feature", "bias", "rho"}
SOLVERS: dict[str, tuple[int, Kind, str]] = {  # its number for -s, the problem and its loss
    "L2R_L2LOSS_SVC_DUAL": (1, "classification", "squared_hinge"),
    "L2R_L2LOSS_SVC": (2, "classification", "squared_hinge"),
    "L2R_L1LOSS_SVC_DUAL": (3, "classification", "hinge"),
    "MCSVM_CS": (4, "multiclass", "crammer_singer"),
    "L2R_L2LOSS_SVR": (11, "regression", "squared_epsilon_insensitive"),
    "L2R_L2LOSS_SVR_DUAL": (12, "regression", "squared_epsilon_insensitive"),
    "L2R_L1LOSS_SVR_DUAL": (13, "regression", "epsilon_insensitive"),
    "ONECLASS_SVM": (21, "one-class", "hinge"),
}
UNCOVERED = {"_LR": "a logistic regression", "L1R_": "an L1-penalised"}  # by a part of the solver's name


def read_liblinear(lines: Lines) -> Exported:
    """Column 0 of w is feature 1."""
    lines.read_header(KEYS, end="w")
    solver = lines.value("solver_type", str)
    if solver not in SOLVERS:
        what = next((what for part, what in UNCOVERED.items() if part in solver), "an unknown kind of")
        raise InputError(
            f"{lines.path} is {what} model ({solver[:30]!r}), which is not covered; "
            "give a model of solver -s 1 to 4, 11 to 13, or 21"
        )
    _, kind, _ = SOLVERS[solver]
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
    return liblinear_model(solver, labels, bias, Weights(weights[:, :n_features], b))


def liblinear_model(solver: str, labels: list[Any], bias: float, function: Weights) -> Exported:
    _, kind, loss = SOLVERS[solver]
    advice = "Train again with a smaller -e, on scaled features. LIBLINEAR's limit on passes is fixed"
    primal = {"squared_hinge": 2, "squared_epsilon_insensitive": 11}.get(loss)
    advice += (
        f"; -s {primal} is the least troubled by it." if primal else ", so if it warns of that, lower -c."
    )
    name = f"LIBLINEAR {solver}, bias {bias:g}"
    return Exported(name, kind, labels, function, linear_settings(kind), advice, (loss,), with_constant(bias))


def _finite(word: str) -> float:
    if not np.isfinite(number := float(word)):
        raise ValueError(word)
    return number
