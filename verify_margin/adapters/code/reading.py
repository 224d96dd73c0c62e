"""Where a fitted target keeps its answer, and which reading reproduces the target's own predictions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Array, Indices, dense
from ...problem import Problem
from ...solution import Solution
from . import names
from .driving import Call, Observation

Probe = tuple[Call, Observation]
End = Literal["last", "first"]
ENDS: list[End] = ["last", "first"]


class UnreadableError(ValueError):
    """The target's output does not have the parts or the shapes that the reading expects."""


class AmbiguousRowError(UnreadableError):
    """A support vector with no label is a point that is in both classes."""


@dataclass(frozen=True)
class Multipliers:
    field: str
    signed: bool = False  # it holds αy
    support: str | None = None  # the rows that it is kept for: themselves, their indices or a mask
    labels: str | None = None  # and anything with the signs of their labels
    in_order: bool = False  # when it is kept for every row, they are in the order given

    def read(self, problem: Problem, fields: dict[str, Array]) -> Array:
        values = _field(fields, self.field, None if self.support else problem.n_rows)
        rows = np.arange(problem.n_rows)
        support = fields.get(self.support or "", np.zeros(0))
        names_each = support.size == problem.X.size or np.array_equal(np.sort(support, axis=None), rows)
        in_full = len(values) == problem.n_rows and (self.in_order or not names_each)
        if self.support and len(values) and not in_full:
            signs = (
                _field(fields, self.labels, len(values)) if self.labels else values if self.signed else None
            )
            rows = _locate(problem, support, values, signs)
        alpha = np.zeros(problem.n_rows)
        rows = rows[: len(values)]
        alpha[rows] = values * problem.y[rows] if self.signed else values
        return alpha if in_full else _shared(problem, alpha, rows)

    def __str__(self) -> str:
        where = f", for the rows in {self.support}" if self.support and not self.in_order else ""
        return self.field + (" (signed)" if self.signed else "") + where


@dataclass(frozen=True)
class Reading:
    w: str | None = None
    b: str | None = None
    b_in_w: End | None = None
    b_in_alpha: bool = False  # b = Σαy, as when 1 is added to the kernel
    b_sign: int = 1
    centre: str | None = None  # the mean row, where f(x) = w·(x − centre) + b
    sign: int = 1  # of the whole function
    by_first_label: bool = False  # the sign turns when the first row is negative, as in LIBSVM
    alpha: Multipliers | None = None
    is_dual: bool = True  # False: `alpha` only spans the function, and makes no claim to be the dual's
    decision: str | None = None  # the method that stands in where there is neither w nor α

    @property
    def fields(self) -> tuple[str, ...]:
        alpha = (self.alpha.field, self.alpha.support, self.alpha.labels) if self.alpha else ()
        return tuple(name for name in (self.w, self.b, self.centre, *alpha) if name)

    def solution(self, call: Call, seen: Observation) -> Solution:
        problem = call.problem
        if self.decision:
            return self._from_decision(problem, seen.outputs[self.decision])
        sign = self.sign
        if self.by_first_label and problem.y[0] < 0:
            sign, problem = -sign, problem.replace(y=-problem.y)
        w, b = None, float(_field(seen.fields, self.b, 1)[0]) if self.b else 0.0
        if self.w:
            w = sign * _field(seen.fields, self.w, problem.n_features + bool(self.b_in_w))
            if self.b_in_w:
                w, b = (w[1:], sign * w[0]) if self.b_in_w == "first" else (w[:-1], sign * w[-1])
        try:
            alpha = self.alpha.read(problem, seen.fields) if self.alpha else None
        except AmbiguousRowError:
            if w is None:
                raise
            alpha = None
        if w is None and alpha is None:
            raise UnreadableError("it shows neither w nor α")
        b *= sign * self.b_sign
        if self.b_in_alpha and alpha is not None:
            b = float(alpha @ call.problem.y)
        if self.centre and w is not None:
            b -= float(w @ _field(seen.fields, self.centre, problem.n_features))
        return Solution(w, b, alpha)

    def claim(self, call: Call, seen: Observation) -> Solution:
        """The solution that is judged."""
        problem, solution = call.problem, self.solution(call, seen)
        if self.is_dual or solution.alpha is None:
            return solution
        if problem.is_linear:
            return Solution(problem.X.T @ (solution.alpha * problem.y), solution.b)
        return Solution(decision=values_at(problem, solution, problem.X))

    def _from_decision(self, problem: Problem, outputs: Array) -> Solution:
        """The first queries are `anchors`."""
        if not problem.is_linear:
            return Solution(decision=outputs[: problem.n_rows])
        points = anchors(problem)
        w = (outputs[1 : len(points)] - outputs[0]) / (points[1:] - points[0]).diagonal()
        return Solution(w, outputs[0] - w @ points[0])

    def __str__(self) -> str:
        if self.decision:
            return f"f from {self.decision}"
        b = f"{self.b_in_w} entry of {self.w}" if self.b_in_w else "Σαy" if self.b_in_alpha else self.b
        parts = [f"w = {'−' * (self.sign < 0)}{self.w}" if self.w else ""]
        parts.append(f"b = {'−' * (self.sign * self.b_sign < 0)}{b}" if b else "b = 0 (none found)")
        parts.append("negated if the first label is −1" if self.by_first_label else "")
        parts.append(f"x is centred on {self.centre}" if self.centre else "")
        parts.append(f"{'α' if self.is_dual else 'coefficients'} = {self.alpha}" if self.alpha else "")
        return "; ".join(filter(None, parts))


def anchors(problem: Problem) -> Array:
    """Points at which a decision function shows all that the judge needs."""
    X = dense(problem.X)
    if not problem.is_linear:
        return X
    step = float(np.ptp(X, axis=0).max()) or 1.0
    return np.asarray(X[0] + step * np.eye(X.shape[1] + 1, X.shape[1], -1))


def values_at(problem: Problem, solution: Solution, points: Array) -> Array:
    if solution.w is not None and problem.is_linear:
        return points @ solution.w + solution.b
    assert solution.alpha is not None
    return problem.kernel(points, problem.X) @ (solution.alpha * problem.y) + solution.b


def gives_labels(method: str, outputs: Array) -> bool:
    return names.plain(method) not in names.DECISION and set(outputs.tolist()) <= {-1.0, 0.0, 1.0}


def gives_values(method: str, probes: list[Probe]) -> bool:
    return not all(gives_labels(method, seen.outputs[method]) for _, seen in probes)


def methods_of(probes: list[Probe]) -> list[str]:
    """Those that answered on every probe."""
    return [name for name in probes[0][1].outputs if all(name in seen.outputs for _, seen in probes)]


def disagreement(reading: Reading, probes: list[Probe], method: str) -> float:
    """0 where the reading reproduces the method; else the share of labels that differ, or the error."""
    errors = []
    for call, seen in probes:
        try:
            ours, theirs = (
                values_at(call.problem, reading.solution(call, seen), call.queries),
                seen.outputs[method],
            )
        except UnreadableError:
            return np.inf
        if gives_labels(method, theirs):
            errors.append(np.mean(((ours > 0) != (theirs > 0)) & ~(np.abs(ours) < 1e-6 * np.abs(ours).max())))
        else:
            errors.append(
                np.maximum(np.abs(ours - theirs).mean() / (np.abs(theirs).mean() + 1e-300) - 1e-4, 0)
            )
    return float(np.nan_to_num(np.mean(errors), nan=1e9))


def _field(fields: dict[str, Array], name: str, size: int | None) -> Array:
    if name not in fields:
        raise UnreadableError(f"after fitting, {name} is missing or is not numeric")
    if size is not None and fields[name].size != size:
        raise UnreadableError(f"{name} has {fields[name].size} entries where {size} were expected")
    return fields[name].ravel()


def _locate(problem: Problem, support: Array, values: Array, signs: Array | None) -> Indices:
    """The row of each support vector, from a mask, from indices or from the vectors themselves."""
    count, n, flat = len(values), problem.n_rows, support.ravel()
    if support.ndim == 1 and support.size == n and set(flat) <= {0, 1} and flat.sum() == count:
        return np.flatnonzero(flat)
    if support.ndim == 1 and support.size == count and len(set(flat) & set(range(n))) == count:
        return flat.astype(np.intp)
    if support.size != count * problem.n_features:
        raise UnreadableError("the support vectors and their multipliers differ in number")
    X, rows, vectors = dense(problem.X), np.zeros(count, dtype=np.intp), support.reshape(count, -1)
    by_cost = np.argsort(-problem.costs, kind="stable")
    places: dict[bytes, list[int]] = {}  # in float32, which some solvers keep their rows in
    for row, key in zip(by_cost.tolist(), X[by_cost].astype(np.float32) + 0, strict=True):
        places.setdefault(key.tobytes(), []).append(row)
    matters = np.abs(values) > 1e-9 * np.abs(values).max()  # the sign of a smaller αy is noise
    # Among equal rows, the largest α takes the largest cost.
    for index in np.argsort(-np.abs(values), kind="stable").tolist():
        equal = fitting = places.get((vectors[index].astype(np.float32) + 0).tobytes(), [])
        if matters[index] and signs is not None:
            fitting = [row for row in equal if (problem.y[row] > 0) == (signs[index] > 0)]
            fitting = fitting or (equal if signs is values else [])  # a negative α is for the judge to find
        elif matters[index] and len({problem.y[row] for row in equal}) > 1:
            raise AmbiguousRowError("a point is in both classes; show the support vectors' labels or indices")
        if not fitting:
            raise UnreadableError("a support vector is not one of the training rows of its class")
        rows[index] = fitting[np.abs(X[fitting] - vectors[index]).max(axis=1).argmin() if fitting[1:] else 0]
        equal.remove(rows[index])
    return rows


def _shared(problem: Problem, alpha: Array, kept: Indices) -> Array:
    """A target may merge equal rows of one class. An α past its bound is then that of them all."""
    for row in np.flatnonzero(alpha > 1.001 * problem.dual.upper).tolist():
        X = dense(problem.X)
        merged = (X[row] == X).all(axis=1) & (problem.y == problem.y[row])
        merged[kept[kept != row]] = False
        if total := problem.costs[merged].sum():
            alpha[merged] = alpha[row] * problem.costs[merged] / total
    return alpha
