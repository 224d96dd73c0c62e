"""Attributes count as w, b or α if they reproduce the target's behaviour on the probes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..scalings import SCALINGS
from ..solution import Solution
from . import names
from .multipliers import AlphaField, UnreadableError, layouts, signs_of
from .reading import IN_F, Parameters, Probe, Reading

ENDS = ("last", "first")


def read(probes: list[Probe], given: dict[str, str], known: Parameters | None, *, any_scale: bool) -> Reading:
    """`known` are those found under another kernel.

    `any_scale` is for a perceptron, where the sign of f is all that matters.
    """
    reading = _behaviour(probes)
    named = [one for one in candidates(probes, given, named=True) if _solutions(one, probes)]
    if not (any_scale or "alpha" in given) and (counted := _with_counts(reading, named, probes)):
        return counted
    if not reading.methods:
        return _with_alpha(replace(reading, shown=named[0]), probes, given) if named else reading
    # Labels do not show the scale of f, so with those alone one part must have a name that vouches for it.
    nameless = (
        one
        for one in candidates(probes, given, named=False)
        if reading.valued or any_scale or names.first(one.fields, names.PLAINLY)
    )
    units = ["", "raw"] if probes[0].call.input.stretched else ["", "centred", *list(SCALINGS)[:-1]]
    variants = [
        replace(one, sign=sign, units=unit)
        for unit, sign, one in product(units, (1, -1, 0), named)
        if one.w or (sign >= 0 and not unit)
    ]
    # A b that is worked out in each prediction is in no attribute.
    unkept = [replace(one, b=IN_F) for one in named if reading.valued and one.b in (None, "Σαy")]
    for one in (*variants, *unkept * ("b" not in given), *nameless):
        if found := _reproducing(one, reading, probes):
            is_unit = not (any_scale or found.valued) and all(_is_unit(s) for s in _solutions(one, probes))
            return reading if is_unit else _with_alpha(_with_w(found, named, probes), probes, given)
    if named and {given.get(key, "none") for key in ("w", "b", "alpha")} != {"none"}:
        return _with_alpha(replace(reading, shown=named[0], insisted=True), probes, given)
    by_labels = replace(
        reading, methods={k: v for k, v in reading.methods.items() if k not in reading.valued}
    )
    for one in variants if reading.valued and by_labels.methods else ():  # then it is its f that strays
        if not _disagreement(one, by_labels, probes):
            return _with_alpha(replace(reading, shown=one), probes, given)
    plain = [one for one in named if names.is_claim(one.fields[0])]
    plain = [one for one in plain if any(normal.any() for normal in _normals(one, probes))]  # else never set
    plain = [one for one in plain if one.w or probes[0].call.problem.kind != "regression"]
    if not plain:
        return reading
    nearest = next(
        (one for one in plain if known and (one.b, one.b_sign) == (known.b, known.b_sign)), plain[0]
    )
    claimed = _with_alpha(replace(reading, shown=nearest), probes, given)
    return replace(reading, claimed=claimed.claimed or claimed.shown)


def candidates(probes: list[Probe], given: dict[str, str], *, named: bool) -> Iterator[Parameters]:
    """Those that the shapes allow, the likeliest first: only those that have a name or a place, or all."""
    problem, fields = probes[0].call.problem, probes[0].seen.fields

    def sized(extra: int, per_feature: int = 1) -> list[str]:
        sizes = [per_feature * call.problem.n_features + extra for call, _ in probes]
        return [
            name
            for name in fields
            if [seen.fields.get(name, np.zeros(0)).size for _, seen in probes] == sizes
        ]

    def options(key: str, patterns: str, fitting: list[str]) -> list[str]:
        return _options(given.get(key), patterns, fitting, named)

    b = given.get("b", "").lstrip("-")
    signs = [-1 if given["b"].startswith("-") else 1] if b else [1, -1]
    settings = probes[0].call.entrance.parameters  # one that training never changes is no b
    trained = [
        name for name in sized(1, 0) if b or any(s.fields[name] != settings.get(name) for _, s in probes)
    ]
    scalars = options("b", names.B, trained)
    has_b = b not in ("", "none") or names.first(scalars, names.PLAINLY)
    intercepts = [*product(scalars, signs), *[(None, 1)] * (not has_b)]
    if problem.is_linear:
        yield from (
            Parameters(w, *intercept)
            for w in options("w", names.W, sized(0))
            for intercept in intercepts
            if intercept[0]
        )
        ends = [end for end in ENDS if b in ("", end)]
        yield from (
            Parameters(w, end, sign)
            for w in options("w", names.W, sized(1))
            for sign in signs
            for end in ends
        )
        yield from (Parameters(w) for w in options("w", names.W, sized(0)) if not has_b)
    for alpha in _alphas(probes, given, named):
        yield from (
            Parameters(None, *intercept, alpha) for intercept in [*intercepts, *[("Σαy", 1)] * (not has_b)]
        )


def require_fields(probe: Probe, given: dict[str, str]) -> None:
    for key in ("w", "b", "alpha"):
        if (name := given.get(key, "none").lstrip("-")) not in (*probe.seen.fields, "none", *ENDS):
            shown = ", ".join([name for name in probe.seen.fields if "−" not in name][:20]) or "none"
            raise InputError(f"the target shows no {name!r} for {key}; choose from its numbers: {shown}")


def follows_kernel(reading: Reading, probes: list[Probe]) -> bool:
    """Whether its behaviour is that of some Σβk(xᵢ, ·) + b. Labels alone can show this only of a plane."""
    for call, seen in () if reading.counts else probes:
        problem, first = call.problem, len(call.points)
        basis = seen.points if problem.is_linear else problem.kernel(seen.points, problem.X)
        basis = np.column_stack([basis, np.ones(len(basis))])
        if reading.valued:
            values = np.nan_to_num(seen.outputs[reading.valued[0]], posinf=0, neginf=0)
            if np.abs(basis @ np.linalg.lstsq(basis, values)[0] - values).max() > 1e-4 * np.abs(values).max():
                return False
        elif not problem.is_linear:
            return False
        elif len(basis) - first > 2 * basis.shape[1]:  # the points astride its boundary lie in one plane
            spread = np.linalg.svd(basis[first:], compute_uv=False)
            if spread[-1] > 3e-3 * spread[0]:
                return False
    return True


def holds_gram(probes: list[Probe]) -> bool:
    """Whether it keeps the kernel's matrix, with or without the labels' signs."""
    return all(
        any(one.shape == gram.shape and np.allclose(np.abs(one), gram, 1e-5) for one in seen.fields.values())
        for gram, seen in ((np.abs(call.problem.gram()), seen) for call, seen in probes)
    )


def _options(given: str | None, patterns: str, fitting: list[str], named: bool) -> list[str]:
    if given:
        return [name for name in fitting if name == given.lstrip("-")]
    placed = [name for name in fitting if re.fullmatch(r"result(\[\d\])?|result\[.*−.*", name)]
    return list(dict.fromkeys([*names.ranked(fitting, patterns), *placed, *([] if named else fitting)]))


def _alphas(probes: list[Probe], given: dict[str, str], named: bool) -> list[AlphaField]:
    (call, seen), found = probes[0], []
    fitting = [
        name
        for name in seen.fields
        if all(0 < s.fields.get(name, np.zeros(0)).size <= c.problem.n_rows for c, s in probes)
    ]
    fitting = [
        name
        for name in fitting
        if len({s.fields[name].size for _, s in probes}) > 1 or names.first([name], names.ALPHA)
    ]
    if call.problem.kind == "regression" and not seen.outputs:  # n numbers are as likely to be predictions
        fitting = names.ranked(fitting, names.ALPHA) + [
            name for name in fitting if name == given.get("alpha")
        ]
    for name in _options(given.get("alpha"), names.ALPHA, fitting, named):
        readable = (
            one
            for one in layouts(name, call.problem, seen.fields)
            if _solutions(Parameters(alpha=one), probes)
        )
        found += [one for one, _ in zip(readable, range(6), strict=False)]
    return found


def _behaviour(probes: list[Probe]) -> Reading:
    methods = {
        name: style
        for name, style in probes[0].seen.styles.items()
        if all(name in seen.outputs for _, seen in probes)
    }
    outputs = {name: [seen.outputs[name] for _, seen in probes] for name in methods}
    labels = set() if probes[0].call.problem.kind == "regression" else {-1, 0, 1}
    valued = [name for name in methods if not set(np.concatenate(outputs[name])) <= labels]
    turned = [
        name
        for name, other in product(valued, methods.keys() - set(valued))
        if len({signs_of(call.problem)[0] for call, _ in probes}) == 2
        and all(
            ((signs_of(c.problem)[0] * s.outputs[name] > 0) == (s.outputs[other] > 0)).all()
            for c, s in probes
        )
    ]
    return Reading(methods, tuple(valued), tuple(turned))


def _solutions(parameters: Parameters, probes: list[Probe]) -> list[Solution]:
    try:
        return [parameters.solution(*probe) for probe in probes]
    except UnreadableError:
        return []


def _disagreement(parameters: Parameters, reading: Reading, probes: list[Probe]) -> float:
    """With the first method: the share of labels that differ, or the error in f. 0 if it is reproduced."""
    errors = []
    for (call, seen), solution in zip(probes, _solutions(parameters, probes), strict=False):
        ours, (theirs, signs_only) = (
            call.problem.decision_function(solution, seen.points),
            reading.outputs(call, seen)[next(iter(reading.methods))],
        )
        if signs_only:
            clear = np.abs(ours) >= 1e-6 * np.abs(ours).max()
            errors.append(np.mean(((ours > 0) != (theirs > 0)) & clear) if clear.mean() > 0.5 else 1.0)
        else:
            drift = 0.0 if solution.alpha is None else abs(solution.alpha @ signs_of(call.problem))
            error = np.abs(ours - theirs).mean() - drift * (drift < 0.01)  # it shows under the kernel x·z + 1
            errors.append(np.maximum(error / (np.abs(theirs).mean() + 1e-300) - 1e-3, 0))
    return float(np.nan_to_num(np.mean(errors), nan=1e9)) if errors else np.inf


def _reproducing(parameters: Parameters, reading: Reading, probes: list[Probe]) -> Reading | None:
    """A method that gives the distance f/‖w‖ shows only the sign of f."""
    if not (disagreement := _disagreement(parameters, reading, probes)):
        return replace(reading, shown=parameters)
    if reading.valued and parameters.w and disagreement < np.inf:
        pairs = zip(probes, _solutions(parameters, probes), strict=True)
        if all(
            _alike(
                c.problem.decision_function(one, s.points), s.outputs[reading.valued[0]] * _norm(one), 1e-4
            )
            for (c, s), one in pairs
        ):
            return replace(reading, shown=parameters, valued=reading.valued[1:])
    return None


def _with_counts(reading: Reading, named: list[Parameters], probes: list[Probe]) -> Reading | None:
    """If its α only counts updates. Decision values that are those counts' sums do not show f's scale."""
    for one in named if probes[0].call.problem.kind == "classification" else ():
        if not _are_counts(one, probes):
            continue
        if not reading.methods and one is named[0]:
            raise InputError(
                f"it gives only counts in {one.fields[0]}, as kernel Pegasos does, which are α up to a "
                f"factor; check a class that predicts with them, or pass --map alpha={one.fields[0]}"
            )
        if reading.methods and not _disagreement(one, replace(reading, valued=()), probes):
            is_scaled = _disagreement(one, reading, probes)
            return replace(reading, counts=one, valued=reading.valued if is_scaled else ())
    return None


def _are_counts(parameters: Parameters, probes: list[Probe]) -> bool:
    """Whole numbers on both probes, and not all the same."""
    alphas = [one.alpha for one in _solutions(parameters, probes) if one.alpha is not None]
    return len(alphas) > 1 and all((one == one.round()).all() for one in alphas) and any(map(np.ptp, alphas))


def _with_w(reading: Reading, named: list[Parameters], probes: list[Probe]) -> Reading:
    """A plainly named w that is set, and is not the one that it predicts with, is still its claim."""
    shown = reading.shown
    assert shown
    for one in named:
        if one.w and one.w != shown.w and names.is_claim(one.w):
            pairs = list(zip(_normals(shown, probes), _normals(one, probes), strict=True))
            if any(theirs.any() for _, theirs in pairs) and not all(_alike(*pair, 1e-3) for pair in pairs):
                return replace(reading, claimed=one if shown.w else replace(shown, w=one.w))
            break
    return reading


def _with_alpha(reading: Reading, probes: list[Probe], given: dict[str, str]) -> Reading:
    """Beside w, a field is α if it gives w. One that is plainly named so is still its claim if not."""
    shown = reading.shown
    if not (shown and shown.w):
        return reading
    alphas, normals = _alphas(probes, given, named=True), _normals(shown, probes)
    for alpha in alphas:
        ours = _normals(Parameters(alpha=alpha, sign=shown.sign), probes)
        if all(_alike(*pair, 0.02) for pair in zip(ours, normals, strict=True)):
            return replace(reading, shown=replace(shown, alpha=alpha))
    if probes[0].call.problem.kind == "regression":  # there an `alpha` is as often one of α and α*
        return reading
    claim = next(
        (replace(shown, alpha=one) for one in alphas if "alpha" in given or names.is_claim(one.name)), None
    )
    is_all_it_has = not reading.methods and any(name.startswith("result") for name in probes[0].seen.fields)
    if claim and ("alpha" in given or is_all_it_has):
        return replace(reading, shown=claim)
    return replace(reading, claimed=reading.claimed or claim)


def _normals(parameters: Parameters, probes: list[Probe]) -> list[Array]:
    """w, or else Σαyx."""
    pairs = zip(probes, _solutions(parameters, probes), strict=True)
    return [
        one.w if one.w is not None else call.problem.X.T @ (np.asarray(one.alpha) * signs_of(call.problem))
        for (call, _), one in pairs
    ]


def _norm(solution: Solution) -> float:
    return 0.0 if solution.w is None else float(np.linalg.norm(solution.w))


def _is_unit(solution: Solution) -> bool:
    return abs(_norm(solution) - 1) < 1e-6


def _alike(ours: Array, theirs: Array, share: float) -> bool:
    return bool(np.abs(ours - theirs).max() <= share * np.abs(theirs).max())
