"""The readings that the shapes and the names of a target's fields allow."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ...errors import InputError
from . import names
from .driving import Observation
from .reading import ENDS, Multipliers, Probe, Reading, UnreadableError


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

    ends = [end for end in ENDS if end == given.get("b")] or ENDS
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

        def beside(w: str) -> Multipliers | None:
            """What has only a place in the result may be slacks or errors; it is α if it gives w."""
            nameless = [one for one in duals if "alpha" not in given and one.field.startswith("result[")]
            nameless = [one for one in nameless if names.plain(one.field) not in names.ALPHA]
            return next((one for one in duals if one not in nameless or _gives(one, w, probes)), None)

        for (w, named), (reading, b_named) in product(options("w", names.W, sized(0)), intercepts):
            found.append((replace(reading, w=w, alpha=beside(w)), named and b_named))
        for w, named in options("w", names.W, sized(1)):
            found += [(Reading(w=w, b_in_w=end, alpha=beside(w)), named) for end in ends]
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


def _gives(alpha: Multipliers, w: str, probes: list[Probe]) -> bool:
    for call, seen in probes:
        ours = call.problem.X.T @ (alpha.read(call.problem, seen.fields) * call.problem.y)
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
