"""The training data in a model's terms, and its division into binary sub-problems."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Array, Indices, Mask, Matrix
from ..errors import InputError
from ..kernels import Precomputed
from ..problem import Problem
from ..solution import Solution
from .claim import Claim, Part
from .labels import distinct, listed, positions, shown
from .request import Request

PROBES = 200  # rows at which a model is asked for its own decision values


@dataclass(frozen=True)
class Claims:
    """A model's claims. Each is built when it is reached, and not kept."""

    count: int
    build: Callable[[int], Claim]
    predicts_own_label: Callable[[Indices], Mask] | None = None  # asks the model itself, at these rows
    predict: Callable[[Any], Any] | None = None  # the model's own method
    breaks_ties: bool = False  # by the decision values; else a tied vote goes to the earlier class
    not_tested: tuple[str, ...] = ()
    # For a pipeline: the claims on what its steps passed on in training, if that changes this claim's rows.
    as_trained: Callable[[int], Claims | None] | None = None

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Claim]:
        return map(self.build, range(self.count))


class Training:
    """Each row's class, as a position in the model's own list of classes."""

    def __init__(self, request: Request, classes: Sequence[Any]) -> None:
        self.request = request
        request.refuse("a classifier", "epsilon")
        classes = request.classes or classes
        found, codes = distinct(request.targets())
        place = positions(found, classes)
        self.mismatch = ""
        if set(place) != set(range(len(classes))):
            self.mismatch = f"the model's labels are {listed(classes)} but the data's are {listed(found)}"
            place = list(range(len(found)))
        spelling = dict(zip(place, found, strict=True))
        self.labels = [spelling[position] for position in range(len(spelling))]
        self.codes: Indices = np.array(place)[codes]
        self.weight = np.ones(len(codes)) if request.sample_weight is None else request.sample_weight
        if not (totals := np.bincount(self.codes, self.weight)).all():
            raise InputError(
                f"every row of class {shown(self.labels[totals.argmin()])} has weight 0; "
                "train and check without those rows"
            )

    def pairs(self) -> list[tuple[int, int]]:
        """One against one, in LIBSVM's order."""
        return list(combinations(range(len(self.labels)), 2))

    def part(self, first: int, second: int | None = None) -> Part:
        if second is None and len(self.labels) == 2:
            second = 1 - first
        if second is None:
            name = f"{shown(self.labels[first])} against the rest"
            return Part(
                name, first, None, np.arange(len(self.codes)), np.where(self.codes == first, 1, -1), 1
            )
        rows = np.flatnonzero((self.codes == first) | (self.codes == second))
        one, other = self.labels[first], self.labels[second]
        name = " against ".join(map(shown, sorted([one, other])))
        y = np.where(self.codes[rows] == first, one, other)
        return Part(name, first, second, rows, y, 1 if one > other else -1)

    def weights(self, part: Part, factors: Array | None) -> Array:
        """Each row's weight. Against the rest, the libraries weight only the one class."""
        weight, codes = self.weight[part.rows], self.codes[part.rows]
        if factors is None:
            return weight
        return weight * (
            np.where(codes == part.first, factors[codes], 1) if part.second is None else factors[codes]
        )

    def problem(self, X: Matrix, part: Part, factors: Array | None = None, **objective: Any) -> Problem:
        if len(part.rows) < X.shape[0]:
            square = isinstance(objective.get("kernel"), Precomputed)
            X = X[np.ix_(part.rows, part.rows)] if square else X[part.rows]
        weight = self.weights(part, factors)
        return Problem(X, part.y, sample_weight=None if (weight == 1).all() else weight, **objective)

    def claim(self, part: Part, problem: Problem, solution: Solution | None, **more: Any) -> Claim:
        understood = self.request.understood | more.pop("understood", {})
        steps = self.request.steps
        return Claim(part.name, problem, solution, part.rows, steps, part, understood=understood, **more)

    def other_labels(self, X: Matrix) -> Claims:
        """The one claim of a model whose labels are not the data's, so that it has no sub-problems here."""
        part = self.part(len(self.labels) - 1)
        return Claims(
            1, lambda _: self.claim(part, self.problem(X, part, C=1.0), None, mismatch=self.mismatch)
        )

    def probe_rows(self) -> Indices:
        """A seeded sample with rows of every class."""
        random, share = np.random.default_rng(0), max(1, PROBES // len(self.labels))
        classes = (np.flatnonzero(self.codes == code) for code in range(len(self.labels)))
        return np.sort(np.concatenate([random.permutation(rows)[:share] for rows in classes]))


@dataclass(frozen=True, eq=False)
class OwnValues:
    """The model's own decision values at some rows: a column for each part, positive for its first class."""

    rows: Indices
    values: Array

    def within(self, part: Part, column: int) -> dict[str, Any]:
        """The `Claim`'s fields."""
        inside = np.isin(self.rows, part.rows)
        return {
            "probe_rows": np.searchsorted(part.rows, self.rows[inside]),
            "probe_values": part.sign * self.values[inside, column],
        }
