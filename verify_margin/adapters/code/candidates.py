"""The readings that the shapes and the names of a target's fields allow."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, product

import numpy as np

from ...arrays import Array
from ...errors import InputError
from . import names
from .driving import Call, Observation
from .reading import ENDS, Multipliers, Probe, Reading, UnreadableError

PLAINLY_W, PLAINLY_ALPHA = ("w", "weights", "coef"), set(names.ALPHA) - {"a", "lambdas"}


def require_fields(seen: Observation, given: dict[str, str]) -> None:
    for key in ("w", "b", "alpha"):
        if (name := given.get(key, "none").lstrip("-")) not in (*seen.fields, "none", *ENDS):
            shown = ", ".join(list(seen.fields)[:20]) or "none"
            raise InputError(f"the target shows no {name!r} for {key}; choose from its numbers: {shown}")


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

    ends = [end for end in ENDS if end == given.get("b", "").lstrip("-")] or ENDS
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
        duals = [alpha for alpha, named in alphas if named and _is_dual(alpha, probes)]

        @cache
        def beside(w: str) -> Multipliers | None:
            """What has only a place in the result, or a vague name, is α only if it gives w."""
            nameless = [
                one for one in duals if "alpha" not in given and names.plain(one.field) not in PLAINLY_ALPHA
            ]
            giving = [one for one in duals if gives(one, w, probes)]
            first = next((one for one in duals if one not in nameless or one in giving), None)
            return next((one for one in giving if first and one.field == first.field), first)

        for (w, named), (reading, b_named) in product(options("w", names.W, sized(0)), intercepts):
            found.append((replace(reading, w=w, alpha=beside(w)), named and b_named))
        for w, named in options("w", names.W, sized(1)):
            folded = (Reading(w=w, b_in_w=end, b_sign=sign) for sign in signs for end in ends)
            found += [(replace(reading, alpha=beside(w)), named) for reading in folded]
    for (alpha, named), (reading, b_named) in product(alphas, intercepts):
        is_dual = not alpha.signed or _is_dual(alpha, probes)
        found.append((replace(reading, alpha=alpha, is_dual=is_dual), named and b_named))
    if not any(named for _, named in scalars):
        found += [(Reading(alpha=alpha, b_in_alpha=True), named) for alpha, named in alphas]
    return [reading for reading, named in found if named], [reading for reading, named in found if not named]


def _multipliers(probes: list[Probe], sizes: dict[str, list[int]]) -> Iterator[Multipliers]:
    """Every way in which a field could hold α."""
    rows = [call.problem.n_rows for call, _ in probes]
    for name, size in sizes.items():
        if not (max(size) > 1 and all(count <= n for count, n in zip(size, rows, strict=True))):
            continue
        for layout in _layouts(name, probes, sizes):
            signed = replace(layout, signed=True)
            if not _has_negatives(name, probes):
                yield layout
            else:
                yield from (signed, layout) if _is_dual(signed, probes) else (layout, signed)


def _layouts(name: str, probes: list[Probe], sizes: dict[str, list[int]]) -> list[Multipliers]:
    """Which rows the entries of this field may belong to, the likeliest first."""
    in_full = sizes[name] == [call.problem.n_rows for call, _ in probes]

    def shows_labels(other: str) -> bool:
        pairs = [(seen.fields[other].ravel(), seen.fields[name].ravel()) for _, seen in probes]
        return all(set(one) <= {-1, 0, 1} or np.array_equal(abs(one), abs(alpha)) for one, alpha in pairs)

    def holds_rows(other: str) -> bool:
        pairs = zip(sizes[name], probes, strict=True)
        return sizes[other] == [count * call.problem.n_features for count, (call, _) in pairs]

    labels = [
        other for other in sizes if sizes[other] == sizes[name] and other != name and shows_labels(other)
    ]
    labels = names.ranked(labels, names.SUPPORT_LABELS) + labels
    named, layouts = names.ranked(sizes, names.SUPPORT), []
    for support in dict.fromkeys([*named, *sizes]):
        if support != name and (not in_full or support in named or holds_rows(support)):
            tries = (Multipliers(name, False, support, label) for label in (*labels, None))
            layouts += list(islice((one for one in tries if _readable(one, probes)), 1))
    if not _has_negatives(name, probes):  # vectors alone do not tell equal rows of two classes apart
        layouts.sort(
            key=lambda one: (one.support not in named, not one.labels and holds_rows(str(one.support)))
        )
    if not in_full:
        return layouts[:2]
    if reordered := [one for one in layouts if not _is_in_order(one, probes)]:
        return [reordered[0], Multipliers(name)]
    # On other cases it may keep fewer rows.
    return [replace(layouts[0], in_order=True) if layouts else Multipliers(name)]


def _is_in_order(alpha: Multipliers, probes: list[Probe]) -> bool:
    for call, seen in probes:
        marks = np.arange(1.0, call.problem.n_rows + 1)
        placed = replace(alpha, labels=None).read(call.problem, seen.fields | {alpha.field: marks})
        if not np.array_equal(placed, marks):
            return False
    return True


def _has_negatives(name: str, probes: list[Probe]) -> bool:
    fields = (seen.fields[name] for _, seen in probes)
    return any((values < -1e-6 * np.abs(values).max(initial=0)).any() for values in fields)


def _readable(alpha: Multipliers, probes: list[Probe]) -> bool:
    try:
        for call, seen in probes:
            alpha.read(call.problem, seen.fields)
    except UnreadableError:
        return False
    return True


def _normal(alpha: Multipliers, call: Call, seen: Observation) -> Array:
    """Σαyx."""
    return np.asarray(call.problem.X.T @ (alpha.read(call.problem, seen.fields) * call.problem.y))


def gives(alpha: Multipliers, w: str, probes: list[Probe]) -> bool:
    """Whether Σαyx is this field."""
    for call, seen in probes:
        ours = _normal(alpha, call, seen)
        theirs = seen.fields[w].ravel()  # b may be at either end
        if not any(np.allclose(ours, part, 0.05) for part in (theirs[: len(ours)], theirs[-len(ours) :])):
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


def centred(readings: list[Reading], probes: list[Probe]) -> Iterator[Reading]:
    """The same readings for a target that keeps the mean row, and may subtract it before it predicts."""
    for name in probes[0][1].fields:
        pairs = [(seen.fields.get(name, np.zeros(0)), call.problem.X.mean(axis=0)) for call, seen in probes]
        if all(kept.size == mean.size and np.allclose(kept.ravel(), mean) for kept, mean in pairs):
            yield from (replace(reading, centre=name) for reading in readings if reading.w)


def with_shown_w(reading: Reading, named: list[Reading], probes: list[Probe]) -> Reading:
    """A target that predicts from α still answers for its w, unless that is unset, negated or of length 1."""
    w = next((one.w for one in named if one.w and not one.b_in_w and names.plain(one.w) in PLAINLY_W), None)
    if reading.w or not (w and reading.alpha and reading.is_dual):
        return reading
    for call, seen in probes:
        theirs = seen.fields[w].ravel()
        ours = _normal(reading.alpha, call, seen)
        if not any(np.allclose(theirs, scale * ours, 0.01) for scale in (0, -1, 1 / np.linalg.norm(ours))):
            return replace(reading, w=w)
    return reading
