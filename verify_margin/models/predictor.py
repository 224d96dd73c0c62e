"""A model's sub-problems, each with some solution, put together as the model puts its own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..inputs import as_matrix
from ..prediction import Functions, votes
from ..problem import Kind
from ..solution import Solution
from .claim import Claim
from .request import Request, Step, after

Sides = tuple[Any, ...]  # the label for which a function is positive and, in a pair, the other


@dataclass(frozen=True, eq=False)
class Stage:
    """Functions that share their preprocessing."""

    steps: tuple[Step, ...]
    width: int
    functions: Functions

    def __call__(self, X: Any) -> Array:
        X = as_matrix(after(self.steps, X))
        if X.shape[1] != self.width:
            raise InputError(f"X has {X.shape[1]} columns; pass {self.width}, as in training")
        return self.functions(X)


class Predictor:
    """It takes rows as the model does, and answers in the labels of the training data.

    `labels` are in order. Where the model is an ensemble, each function is the mean over its members.
    """

    kind: Kind

    def __init__(self, solved: Iterable[tuple[Claim, Solution]], request: Request, breaks_ties: bool) -> None:
        self._names = list(getattr(request.X, "columns", []))
        self._sides, self._preferred, self._stages = list[Sides](), list[Any](), list[Stage]()
        self._breaks_ties = breaks_ties
        for (steps, width, _), members in groupby(solved, _what_is_shared):
            functions = Functions.merged(self._member(*member, request.y) for member in members)
            self._stages.append(Stage(steps, width or len(request.y), functions))
        self.labels = sorted(set(self._preferred))

    def _member(self, claim: Claim, solution: Solution, y: Any) -> Functions:
        """One claim's functions. What they stand for is noted."""
        problem, part, self.kind = claim.problem, claim.part, claim.problem.kind
        if self.kind in ("regression", "one-class"):
            self._sides.append(())
        else:  # a row of each class shows how the data spells it
            labels = y[claim.rows[np.unique(vars(problem)["y"], return_index=True)[1]]].tolist()
            if part is None or part.second is None:
                labels = labels[1:] if part else labels
                self._sides += [(label,) for label in labels]
            else:
                self._sides.append((labels[1], labels[0]))
            self._preferred += labels[::-1] if part and part.sign > 0 else labels
        functions = problem.functions(solution)
        if functions.support is None:
            return functions
        return replace(functions, support=claim.rows[functions.support])

    def decision_function(self, X: Any) -> Array:
        """f at each row: for two classes, positive for the larger label; for more, a score for each label."""
        values = self.values(X)
        if len(set(self._sides)) == 1:
            return np.asarray(values.mean(axis=1))
        scores: Array = np.add(*self._scores(values))
        return scores if len(self.labels) > 2 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> Any:
        """Labels, or targets in regression, or for one class +1 inside and −1 outside."""
        return self.predictions(self.values(X))

    def values(self, X: Any) -> Array:
        """Rows × the sub-problems' functions."""
        return np.hstack([stage(self._in_order(X)) for stage in self._stages])

    def values_beside(self, other: Predictor, X: Any) -> tuple[Array, Array]:
        """Its values, and those of other solutions to the same claims, for one pass over the kernel."""
        halves = []
        for own, theirs in zip(self._stages, other._stages, strict=True):
            both = replace(own, functions=Functions.merged([own.functions, theirs.functions]))
            halves.append(np.hsplit(both(self._in_order(X)), 2))
        first, second = map(np.hstack, zip(*halves, strict=True))
        return first, second

    def _in_order(self, X: Any) -> Any:
        """A data frame's columns, in the order of the training data's."""
        return X[self._names] if self._names and set(self._names) <= set(getattr(X, "columns", [])) else X

    def predictions(self, values: Array) -> Any:
        """What these values predict. A tied vote goes to the model's earlier class, as in LIBSVM."""
        if not self.labels:
            return values[:, 0] if self.kind == "regression" else np.where(values[:, 0] > 0, 1, -1)
        scores, lead = self._scores(values)
        order = np.array([self.labels.index(label) for label in dict.fromkeys(self._preferred)])
        return np.array(self.labels)[order[(scores + lead * self._breaks_ties)[:, order].argmax(axis=1)]]

    def _scores(self, values: Array) -> tuple[Array, Array]:
        """Rows × labels: the votes or the values against the rest, and what may break a tie."""
        columns: dict[Sides, list[int]] = {}
        for column, sides in enumerate(self._sides):
            columns.setdefault(tuple(map(self.labels.index, sides)), []).append(column)
        ordered = sorted(columns)
        means = np.column_stack([values[:, columns[sides]].mean(axis=1) for sides in ordered])
        return votes(means, ordered) if len(ordered[0]) == 2 else (means, np.zeros(1))

    def __repr__(self) -> str:
        return f"<Predictor: {self.kind}" + f", {len(self.labels)} classes" * bool(self.labels) + ">"


def _what_is_shared(member: tuple[Claim, Solution]) -> tuple[tuple[Step, ...], int, object]:
    claim = member[0]
    precomputed = claim.problem.kernel.name == "precomputed"  # a column for each of the user's rows
    return claim.steps, 0 if precomputed else claim.problem.n_features, claim.problem.kernel
