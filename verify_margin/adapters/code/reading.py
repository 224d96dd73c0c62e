"""Where a fitted target keeps its answer, and which reading reproduces the target's own predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ...arrays import Array, Indices, dense
from ...problem import Problem
from ...solution import Solution
from . import names
from .driving import Call, Observation

Probe = tuple[Call, Observation]


class UnreadableError(ValueError):
    """The target's output does not have the parts or the shapes that the reading expects."""


@dataclass(frozen=True)
class Multipliers:
    field: str
    signed: bool = False  # it holds αy
    support: str | None = None  # if it is kept for support vectors only: their rows, indices or mask
    labels: str | None = None  # and their labels

    def read(self, problem: Problem, fields: dict[str, Array]) -> Array:
        values = _field(fields, self.field, None if self.support else problem.n_rows)
        rows = np.arange(problem.n_rows)
        support = fields.get(self.support or "", np.zeros(0))
        in_full = len(values) == problem.n_rows and support.size < problem.X.size
        if self.support and len(values) and not in_full:
            signs = (
                _field(fields, self.labels, len(values)) if self.labels else values if self.signed else None
            )
            rows = _locate(problem, support, np.abs(values), signs)
        alpha = np.zeros(problem.n_rows)
        rows = rows[: len(values)]
        alpha[rows] = values * problem.y[rows] if self.signed else values
        return alpha

    def __str__(self) -> str:
        where = f", for the support vectors in {self.support}" if self.support else ""
        return self.field + (" (signed)" if self.signed else "") + where


@dataclass(frozen=True)
class Reading:
    w: str | None = None
    b: str | None = None
    b_in_w: Literal["first", "last"] | None = None
    b_sign: int = 1
    sign: int = 1  # of the whole function
    alpha: Multipliers | None = None
    is_dual: bool = True  # False: `alpha` only spans the function, and makes no claim to be the dual's
    decision: str | None = None  # the method that stands in where there is neither w nor α

    @property
    def fields(self) -> tuple[str, ...]:
        alpha = (self.alpha.field, self.alpha.support, self.alpha.labels) if self.alpha else ()
        return tuple(name for name in (self.w, self.b, *alpha) if name)

    def solution(self, call: Call, seen: Observation) -> Solution:
        problem = call.problem
        if self.decision:
            return self._from_decision(problem, seen.outputs[self.decision])
        w, b = None, float(_field(seen.fields, self.b, 1)[0]) if self.b else 0.0
        if self.w:
            w = self.sign * _field(seen.fields, self.w, problem.n_features + bool(self.b_in_w))
            if self.b_in_w:
                w, b = (w[1:], self.sign * w[0]) if self.b_in_w == "first" else (w[:-1], self.sign * w[-1])
        alpha = self.alpha.read(problem, seen.fields) if self.alpha else None
        if w is None and alpha is None:
            raise UnreadableError("it shows neither w nor α")
        return Solution(w, self.sign * self.b_sign * b, alpha)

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
        b = f"{self.b_in_w} entry of {self.w}" if self.b_in_w else self.b
        parts = [f"w = {'−' * (self.sign < 0)}{self.w}" if self.w else ""]
        parts.append(f"b = {'−' * (self.sign * self.b_sign < 0)}{b}" if b else "b = 0 (none found)")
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


def candidates(probes: list[Probe], given: dict[str, str]) -> tuple[list[Reading], list[Reading]]:
    """Readings that the shapes allow, the likeliest first: those whose names speak for them, and the rest."""
    problem = probes[0][0].problem
    sizes = {
        name: [seen.fields.get(name, np.zeros(0)).size for _, seen in probes] for name in probes[0][1].fields
    }

    def options(key: str, known: tuple[str, ...], fitting: list[str]) -> list[tuple[str, bool]]:
        """(field, whether its name or its place in the result speaks for it)"""
        if key in given:
            return [(name, True) for name in fitting if name == given[key].lstrip("-")]
        named = names.ranked(fitting, known)
        named += [
            name for name in fitting if name.startswith("result") and name not in named and "." not in name
        ]
        return [(name, name in named) for name in dict.fromkeys([*named, *fitting])]

    def sized(extra: int) -> list[str]:
        return [
            name for name in sizes if sizes[name] == [call.problem.n_features + extra for call, _ in probes]
        ]

    scalars = options("b", names.B, [name for name in sizes if set(sizes[name]) == {1}])
    signs = [-1 if given["b"].startswith("-") else 1] if "b" in given else [1, -1]
    intercepts = [(Reading(b=name, b_sign=sign), named) for name, named in scalars for sign in signs]
    if given.get("b", "none") == "none":
        intercepts.append((Reading(), not any(named for _, named in scalars)))
    fitting = list(_multipliers(probes, sizes))
    order = options("alpha", names.ALPHA, [alpha.field for alpha in fitting])
    alphas = [(alpha, named) for name, named in order for alpha in fitting if alpha.field == name]

    found: list[tuple[Reading, bool]] = []
    if problem.is_linear:
        beside = next((alpha for alpha, named in alphas if named and _is_dual(alpha, probes)), None)
        for (w, named), (reading, b_named) in product(options("w", names.W, sized(0)), intercepts):
            found.append((replace(reading, w=w, alpha=beside), named and b_named))
        for w, named in options("w", names.W, sized(1)):
            found += [
                (Reading(w=w, b_in_w="last", alpha=beside), named),
                (Reading(w=w, b_in_w="first", alpha=beside), named),
            ]
    for (alpha, named), (reading, b_named) in product(alphas, intercepts):
        is_dual = not alpha.signed or _is_dual(alpha, probes)
        found.append((replace(reading, alpha=alpha, is_dual=is_dual), named and b_named))
    return [reading for reading, named in found if named], [reading for reading, named in found if not named]


def _multipliers(probes: list[Probe], sizes: dict[str, list[int]]) -> Iterator[Multipliers]:
    """Every way in which a field could hold α."""
    rows = [call.problem.n_rows for call, _ in probes]
    supports = list(dict.fromkeys([*names.ranked(sizes, names.SUPPORT), *sizes]))
    for name, size in sizes.items():
        if not (max(size) > 1 and all(count <= n for count, n in zip(size, rows, strict=True))):
            continue
        alike = [other for other in sizes if sizes[other] == size and other != name]
        labels = [
            other for other in alike if all(set(seen.fields[other].flat) <= {-1, 0, 1} for _, seen in probes)
        ]
        label = next(iter(names.ranked(labels, names.SUPPORT_LABELS) + labels), None)
        layouts = [Multipliers(name, False, support, label) for support in supports if support != name]
        if size == rows:  # for every row; or for the support vectors, where every row happened to be one
            vectors = [call.problem.X.size for call, _ in probes]
            layouts = [
                one
                for one in layouts
                if names.plain(str(one.support)) in names.SUPPORT and sizes[str(one.support)] == vectors
            ]
            layouts.append(Multipliers(name))
        for layout in [layout for layout in layouts if _readable(layout, probes)][:2]:
            signed = replace(layout, signed=True)
            if not any(
                (seen.fields[name] < -1e-6 * np.abs(seen.fields[name]).max(initial=0)).any()
                for _, seen in probes
            ):
                yield layout
            else:
                yield from (signed, layout) if _is_dual(signed, probes) else (layout, signed)


def _readable(alpha: Multipliers, probes: list[Probe]) -> bool:
    try:
        for call, seen in probes:
            alpha.read(call.problem, seen.fields)
    except UnreadableError:
        return False
    return True


def _is_dual(alpha: Multipliers, probes: list[Probe]) -> bool:
    """Signed coefficients are the dual's only if their signs are the labels'."""
    if not alpha.signed:
        return True
    if not _readable(alpha, probes):
        return False
    values = [alpha.read(call.problem, seen.fields) for call, seen in probes]
    return not any((value < -1e-4 * np.abs(value).max()).any() for value in values)


def _field(fields: dict[str, Array], name: str, size: int | None) -> Array:
    if name not in fields:
        raise UnreadableError(f"after fitting, {name} is missing or is not numeric")
    if size is not None and fields[name].size != size:
        raise UnreadableError(f"{name} has {fields[name].size} entries where {size} were expected")
    return fields[name].ravel()


def _locate(problem: Problem, support: Array, sizes: Array, signs: Array | None) -> Indices:
    """The row of each support vector, from a mask, from indices or from the vectors themselves."""
    count, n, flat = len(sizes), problem.n_rows, support.ravel()
    if support.ndim == 1 and support.size == n and set(flat) <= {0, 1} and flat.sum() == count:
        return np.flatnonzero(flat)
    if support.ndim == 1 and support.size == count and len(set(flat) & set(range(n))) == count:
        return flat.astype(np.intp)
    if support.size != count * problem.n_features:
        raise UnreadableError("the support vectors and their multipliers differ in number")
    X, rows, taken = dense(problem.X), np.zeros(count, dtype=np.intp), set[int]()
    vectors = support.reshape(count, -1)
    by_cost = np.argsort(-problem.costs, kind="stable")
    places: dict[bytes, list[int]] = {}  # in float32, which some solvers keep their rows in
    for row, key in zip(by_cost.tolist(), X[by_cost].astype(np.float32) + 0, strict=True):
        places.setdefault(key.tobytes(), []).append(row)
    for index in np.argsort(
        -sizes, kind="stable"
    ).tolist():  # among equal rows, the largest α takes the largest cost
        fitting = [
            row
            for row in places.get((vectors[index].astype(np.float32) + 0).tobytes(), [])
            if row not in taken and (signs is None or (problem.y[row] > 0) == (signs[index] > 0))
        ]
        if not fitting:
            raise UnreadableError("a support vector is not one of the training rows of its class")
        rows[index] = (
            min(fitting, key=lambda row: np.abs(X[row] - vectors[index]).max()) if fitting[1:] else fitting[0]
        )
        taken.add(int(rows[index]))
    return rows
