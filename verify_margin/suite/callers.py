"""What real callers do that the generated cases do not: other arrays, other labels, a second fit."""

from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from ..problem import Problem
from ..targets.driving import Call
from ..targets.spec import Spec


@dataclass(frozen=True)
class Habit:
    words: str
    input: dict[str, Any] = field(default_factory=dict)  # changes to the `Input`
    refit: bool | None = None  # whether other data goes to the same object first, or to another afterwards

    def applied(self, call: Call) -> Call:
        problem = call.problem
        other = None
        if self.refit is not None:
            other = problem.subset(np.roll(np.arange(problem.n_rows), 1))
            other = other.replace(X=other.X[:, ::-1] * 0.75 + 0.25)
            other = other.replace(y=-other.y) if isinstance(other, Problem) else other
        return replace(call, input=replace(call.input, **self.input), other=other, refit=bool(self.refit))

    def obstacle(self, spec: Spec) -> str:
        """Why it cannot be tried on this target, if it cannot."""
        plain = len(spec.entrance.data) == 2 or (spec.kind == "one-class" and not spec.takes_any_kernel)
        if "labels" in self.input and spec.kind not in ("svm", "perceptron"):
            return "it is no two-class solver"
        if self.refit is None and (not plain or spec.input.form not in ("arrays", "column") or spec.features):
            return "it does not take X as a plain array"
        if self.refit is not None and not spec.entrance.method and not spec.entrance.data_method:
            return "it is a function"
        if self.refit and spec.entrance.data_method == "__init__":
            return "it takes its data in its constructor"
        if "labels" in self.input and "classes" not in spec.roles:
            return "it keeps no classes_"
        return (
            "pandas is not installed"
            if self.input.get("form") == "pandas" and not find_spec("pandas")
            else ""
        )


HABITS = {
    "integer-input": Habit("on an array of integers", {"storage": "integer"}),
    "float32-input": Habit("on an array of float32", {"storage": "float32"}),
    "fortran-order": Habit("on an array in Fortran order", {"storage": "fortran"}),
    "data-frame": Habit("on a data frame", {"form": "pandas"}),
    "sparse-input": Habit("on a sparse matrix", {"storage": "sparse"}),
    "zero-one-labels": Habit("with the labels 0 and 1", {"labels": (0, 1)}),
    "one-two-labels": Habit("with the labels 1 and 2", {"labels": (1, 2)}),
    "word-labels": Habit("with words as labels", {"labels": ("no", "yes")}),
    "second-fit": Habit("when an object is fitted a second time", refit=True),
    "two-instances": Habit("when a second object is fitted too", refit=False),
}


def whole_numbers(rows: int, features: int, C: float | None) -> Problem:
    """Small integers, which every kind of array holds exactly. It is separable unless it has a C."""
    random, y = np.random.default_rng(rows), np.resize([1, -1, -1, 1, -1], rows)
    X = random.integers(-2, 3, (rows, features))
    X[:, 0] = X[:, 0] + y if C else y * (np.abs(X[:, 0]) + 1) + 1
    return Problem(X, y, C)
