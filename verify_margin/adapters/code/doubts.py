"""Signs that a reading is not what the target means.

They set a part aside, or end the run as unclear. What is left is judged in full.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ... import checks
from ...problem import Problem
from ...reference.solving import optimum_of
from .candidates import gives
from .mapping import KernelUse
from .probes import accuracy, fits
from .reading import (
    Multipliers,
    Probe,
    Reading,
    UnreadableError,
    disagreement,
    gives_values,
    methods_of,
    values_at,
)


def is_misread(reading: Reading, probes: list[Probe], method: str, kind: str) -> bool:
    """Whether the target predicts as a right one would, although the parameters read are wrong."""
    valued = gives_values(method, probes)
    if valued and reading.w and (reading.b or reading.b_in_w):
        return False  # a w and a b that its own decision values contradict are its fault
    if not (valued or probes[0][0].problem.is_linear):
        return False  # labels alone cannot tell a slightly wrong kernel from a right one
    if kind == "perceptron":
        return accuracy(probes) > 0.95 and not fits(reading, probes)
    for call, seen in probes:
        optimum = optimum_of(call.problem)
        right = None if optimum is None else values_at(call.problem, optimum, call.queries) > 0
        if right is None or np.mean(right != (seen.outputs[method] > 0)) > 0.01:
            return False
    return not is_optimal(reading, probes)


def has_own_kernel(reading: Reading, probes: list[Probe]) -> bool:
    """A kernel written into the code must not be judged as the linear one."""
    methods = methods_of(probes)
    if not (methods and probes[0][0].problem.is_linear):
        return False
    return all(_is_curved(probes, name) for name in methods) and not is_optimal(reading, probes)


def without_own_terms(
    use: KernelUse, probes: list[Probe], *, keep_alpha: bool
) -> tuple[KernelUse, list[str]]:
    """Leave out an α or a decision function that stands beside w on a scale of its own, and say so."""
    reading = use.reading
    distances = [name for name in use.methods if _is_distance(reading, probes, name)]
    left_out = [f"{name}: it gives the distance f/‖w‖" for name in distances]
    alpha = None if keep_alpha else reading.alpha
    if alpha and not gives(alpha, str(reading.w), probes) and _is_in_own_terms(alpha, probes):
        left_out.append(f"{alpha.field}: it is in an order or on a scale of its own")
        reading = replace(reading, alpha=None)
    methods = {name: style for name, style in use.methods.items() if name not in distances}
    return replace(use, reading=reading, methods=methods), left_out


def _is_in_own_terms(alpha: Multipliers, probes: list[Probe]) -> bool:
    """Whether these are the right multipliers in an order, or on a scale, of the target's own."""
    for call, seen in probes:
        optimum, theirs = optimum_of(call.problem), alpha.read(call.problem, seen.fields)
        if optimum is None or not np.abs(theirs).max() > 0:
            return False
        near = partial(np.allclose, b=0, atol=0.05 * optimum.alpha.max())
        rescaled = np.abs(theirs) * optimum.alpha.max() / np.abs(theirs).max()
        if not near(np.sort(rescaled) - np.sort(optimum.alpha)):
            return False
        if not near(theirs - optimum.alpha):
            return True
    return False


def is_optimal(reading: Reading, probes: list[Probe]) -> bool:
    try:
        return all(checks.is_optimal(call.problem, reading.claim(call, seen), 0.05) for call, seen in probes)
    except UnreadableError:
        return False


def _is_curved(probes: list[Probe], method: str) -> bool:
    """Whether no plane gives the target's predictions."""
    if gives_values(method, probes):
        finite = all(np.isfinite(seen.outputs[method]).all() for _, seen in probes)
        return finite and disagreement(Reading(decision=method), probes, method) > 0
    sides = [(call.queries, seen.outputs[method] > 0) for call, seen in probes]
    return any(0 < y.mean() < 1 and optimum_of(Problem(X, y)) is None for X, y in sides)


def _is_distance(reading: Reading, probes: list[Probe], method: str) -> bool:
    """Whether the method gives f/‖w‖."""
    for call, seen in probes:
        solution = reading.solution(call, seen)
        norm = 1.0 if solution.w is None else float(np.linalg.norm(solution.w))
        ours = values_at(call.problem, solution, call.queries)
        if abs(norm - 1) < 1e-6 or not np.allclose(seen.outputs.get(method, np.nan) * norm, ours):
            return False
    return True
