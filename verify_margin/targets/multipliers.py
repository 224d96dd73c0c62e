"""Which training row each of a target's multipliers belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices, dense
from ..problem import AnyProblem
from . import names


class UnreadableError(ValueError):
    """The target's numbers do not have the parts or the shapes that they had on the probes."""


class AmbiguousRowError(UnreadableError):
    """A support vector with no label is a point that is in both classes."""


@dataclass(frozen=True)
class AlphaField:
    name: str
    signed: bool = False  # it holds αy
    support: str | None = None  # the rows that it is kept for: themselves, their indices or a mask
    labels: str | None = None  # and anything with the signs of their labels

    def read(self, problem: AnyProblem, fields: dict[str, Array], X: Array) -> Array:
        """α for every row. `X` is the rows as the target got them."""
        values, n = sized(fields, self.name, None if self.support else problem.n_rows), problem.n_rows
        support, rows = fields.get(self.support or "", np.zeros(0)), np.arange(len(values))
        are_indices = support.ndim == 1 and np.array_equal(np.sort(support), np.arange(n))
        unmoved = np.array_equal(support.ravel(), np.arange(n) if are_indices else X.ravel())
        in_order = len(values) == n and (unmoved or not (are_indices or support.size == X.size))
        if len(values) and not in_order:
            signs = (
                sized(fields, self.labels, len(values)) if self.labels else values if self.signed else None
            )
            rows = _among_all(_locate(problem, X, support, values, signs), problem, fields, X)
        alpha = np.zeros(n)
        alpha[rows] = values * signs_of(problem)[rows] if self.signed else values
        return alpha if in_order or problem.kind == "regression" else _shared(problem, alpha, rows)

    def __str__(self) -> str:
        return (
            self.name
            + " (signed)" * self.signed
            + (f", for the rows in {self.support}" if self.support else "")
        )


def signs_of(problem: AnyProblem) -> Array:
    """What α is multiplied by in f: the labels of two classes, and otherwise 1."""
    return problem.dual.sign if problem.kind == "classification" else np.ones(problem.n_rows)


def layouts(name: str, problem: AnyProblem, fields: dict[str, Array]) -> Iterator[AlphaField]:
    """The ways in which this field could hold α, the likeliest first."""
    values = fields[name].ravel()
    fields = {other: one for other, one in fields.items() if "−" not in other}  # not our differences
    alike = [other for other in fields if other != name and fields[other].size == values.size]
    labels = [
        other
        for other in alike
        if set(fields[other].ravel()) <= {-1, 0, 1} or np.array_equal(abs(fields[other].ravel()), abs(values))
    ]
    vectors = [
        other
        for other in fields
        if fields[other].size == values.size * problem.n_features
        and other not in alike
        and problem.kind != "regression"  # where equal rows may have any targets
    ]
    places = [other for other in fields if other != name and fields[other].ndim == 1 and other not in vectors]
    for signed in (
        (True, False) if values.min(initial=0) < -1e-6 * np.abs(values).max(initial=0) else (False,)
    ):
        yield from (AlphaField(name, signed, support) for support in names.ranked(places, names.SUPPORT))
        yield from (
            AlphaField(name, signed, support, label) for support in vectors for label in (*labels, None)
        )
        yield AlphaField(name, signed)
        yield from (
            AlphaField(name, signed, support)
            for support in places
            if fields[support].size in (values.size, problem.n_rows)
        )


def sized(fields: dict[str, Array], name: str, size: int | None) -> Array:
    if name not in fields:
        raise UnreadableError(f"after fitting, {name} is missing or is not numeric")
    if size is not None and fields[name].size != size:
        raise UnreadableError(f"{name} has {fields[name].size} entries where {size} were expected")
    return fields[name].ravel()


def _locate(problem: AnyProblem, X: Array, support: Array, values: Array, signs: Array | None) -> Indices:
    """The row of each support vector, from a mask, from indices or from the vectors themselves."""
    count, n, flat = len(values), problem.n_rows, support.ravel()
    if support.ndim == 1 and support.size == n and set(flat) <= {0, 1} and flat.sum() == count:
        return np.flatnonzero(flat)
    if support.ndim == 1 and support.size == count and len(set(flat) & set(range(n))) == count:
        return flat.astype(np.intp)
    if support.size != count * problem.n_features:
        raise UnreadableError("the support vectors and their multipliers differ in number")
    rows, vectors = np.zeros(count, dtype=np.intp), support.reshape(count, -1)
    places: dict[bytes, list[int]] = {}  # in float32, which some solvers keep their rows in
    for row in np.argsort(-problem.costs, kind="stable").tolist():
        places.setdefault((X[row].astype(np.float32) + 0).tobytes(), []).append(row)
    matters = np.abs(values) > 1e-9 * np.abs(values).max()  # the sign of a smaller αy is noise
    for index in np.argsort(-np.abs(values), kind="stable").tolist():  # the largest α takes the largest cost
        equal = fitting = places.get((vectors[index].astype(np.float32) + 0).tobytes(), [])
        if matters[index] and signs is not None:
            fitting = [row for row in equal if (signs_of(problem)[row] > 0) == (signs[index] > 0)]
            fitting = fitting or (equal if signs is values else [])  # a negative α is for the judge to find
        elif matters[index] and len({signs_of(problem)[row] for row in equal}) > 1:
            raise AmbiguousRowError("a point is in both classes; show the support vectors' labels or indices")
        if not fitting:
            raise UnreadableError("a support vector is not one of the training rows of its class")
        rows[index] = fitting[np.abs(X[fitting] - vectors[index]).max(axis=1).argmin()]
        equal.remove(rows[index])
    return rows


def _among_all(rows: Indices, problem: AnyProblem, fields: dict[str, Array], X: Array) -> Indices:
    """Indices may count only the rows that have weight, as scikit-learn's do. Its own vectors show that."""
    kept = np.flatnonzero(problem.costs)

    def are_held(some: Indices) -> bool:
        return any(np.array_equal(one, X[some]) for one in fields.values())

    is_shifted = rows.max() < len(kept) < len(X) and are_held(kept[rows]) and not are_held(rows)
    return kept[rows] if is_shifted else rows


def _shared(problem: AnyProblem, alpha: Array, kept: Indices) -> Array:
    """A target may merge equal rows of one class. An α past its bound is then that of them all."""
    for row in np.flatnonzero(alpha > 1.001 * problem.dual.upper).tolist():
        X = dense(problem.X)
        merged = (X[row] == X).all(axis=1) & (signs_of(problem) == signs_of(problem)[row])
        merged[kept[kept != row]] = False
        if total := problem.costs[merged].sum():
            alpha[merged] = alpha[row] * problem.costs[merged] / total
    return alpha
