"""The forms in which a target can be handed its data."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from ..arrays import Array, dense
from ..problem import AnyProblem


def _frame(X: Array) -> Any:
    pandas = import_module("pandas")
    return (
        pandas.Series(X) if X.ndim == 1 else pandas.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])
    )


def _same(X: Array) -> Array:
    return X


def _transposed(X: Array) -> Array:
    return X.T.copy()


# name: (what is done to rows, and to labels). Those before "gram" are tried in turn.
FORMS: dict[str, tuple[Callable[[Array], Any], Callable[[Array], Any]]] = {
    "arrays": (_same, _same),
    "column": (_same, lambda y: y[:, None]),
    "matrix": (np.asmatrix, lambda y: np.asmatrix(y).T),
    "lists": (np.ndarray.tolist, np.ndarray.tolist),
    "transposed": (_transposed, _same),
    "transposed-column": (_transposed, lambda y: y[:, None]),
    "transposed-row": (_transposed, lambda y: y[None]),
    "pandas": (_frame, _frame),
    "gram": (_same, _same),  # kernel values against the training rows, in place of the rows
    "table": (_same, _same),  # one argument, whose rows end in a label, as those to predict at must too
    "pairs": (_same, _same),  # one argument: a list of (x, y)
    "by-label": (_same, _same),  # one argument: a dict of each label's rows
    "classes": (_same, _same),  # two arguments: the positive rows and the negative
}
# What callers also do to rows. Points to predict at keep their fractions.
STORAGES: dict[str, Callable[[Array], Any]] = {
    "": _same,
    "integer": lambda X: X.astype(np.int64) if np.array_equal(X, X.round()) else X,
    "float32": lambda X: X.astype(np.float32),
    "fortran": np.asfortranarray,
    "sparse": lambda X: import_module("scipy.sparse").csr_array(X),
}


@dataclass(frozen=True)
class Input:
    form: str = "arrays"
    # What stands for −1 and for +1; more classes count on from the first.
    labels: tuple[Any, Any] = (-1.0, 1.0)
    storage: str = ""
    stretched: bool = False  # 2X + 1 is passed, to a target that rescales its features back to X

    def rows(self, X: Array) -> Any:
        return FORMS[self.form][0](STORAGES[self.storage](2 * X + 1 if self.stretched else X.copy()))

    def points(self, X: Array, problem: AnyProblem) -> Any:
        if self.form == "gram":
            return problem.kernel(np.atleast_2d(X), problem.X).reshape(*X.shape[:-1], -1)
        return self.rows(np.append(X, 0 * X[..., :1], axis=-1) if self.form == "table" else X)

    def data(self, problem: AnyProblem, names: tuple[str, ...]) -> list[Any]:
        """A value for each name. One table has the label in its last column."""
        if names == ("problem",):
            return [problem]
        X, y = dense(problem.X), self._targets(problem)
        if len(names) == 2 and self.form == "classes":
            return [self.rows(X[y == label]) for label in self.labels[::-1]]
        if len(names) == 2 or problem.kind == "one-class":
            return [self.points(X, problem), FORMS[self.form][1](y)][: len(names)]
        if self.form == "pairs":
            return [list(zip(self.rows(X), y.tolist(), strict=True))]
        if self.form == "by-label":
            return [{label: self.rows(X[y == label]) for label in np.unique(y).tolist()}]
        return [FORMS[self.form][0](np.column_stack([2 * X + 1 if self.stretched else X, y]))]

    def _targets(self, problem: AnyProblem) -> Any:
        y = vars(problem).get("y", np.ones(problem.n_rows))
        if problem.kind == "classification":
            return np.array(self.labels)[(y > 0).astype(int)]
        return y + self.labels[0] if problem.kind == "multiclass" else y.copy()

    def is_intact(self, data: list[Any], problem: AnyProblem, names: tuple[str, ...]) -> bool:
        fresh = self.data(problem, names) if len(names) == 2 and self.form != "lists" else []
        return all(np.array_equal(dense(one), dense(other)) for one, other in zip(fresh, data, strict=False))

    def decoded(self, answer: Any) -> Any:
        """Predictions in labels that do not show their side by their sign, as ±1."""
        if self.labels in ((-1, 1), (0, 1)) or not np.isin(answer, self.labels).all():
            return answer
        return np.where(np.asarray(answer) == self.labels[1], 1, -1)

    def __str__(self) -> str:
        forms = {"column": "arrays, y as a column", "matrix": "np.matrix", "transposed": "arrays, X as d × n"}
        return f"{forms.get(self.form, self.form)}; labels {self.labels[0]!r} and {self.labels[1]!r}"
