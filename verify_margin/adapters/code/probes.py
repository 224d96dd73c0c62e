"""The small problems on which a target's conventions are found out."""

from dataclasses import replace

import numpy as np

from ... import kernels
from ...problem import Problem
from .reading import Probe, Reading, disagreement

PROBE_KERNELS: tuple[kernels.Kernel, ...] = (
    kernels.Linear(),
    kernels.RBF(0.3),
    kernels.Polynomial(2, 0.5, 2.0),
)


def probe_problem(rows: int, features: int, kernel: kernels.Kernel, *, gap: float = 1.0) -> Problem:
    """Separable, and off the origin so that the sign of b shows. A negative gap makes the classes overlap."""
    random = np.random.default_rng(rows)
    X, y = random.integers(-16, 17, (rows, features)) / 16, np.resize([1.0, -1.0, -1.0, 1.0, -1.0], rows)
    X[:, 0] = y * (np.abs(X[:, 0]) + gap) + 1.5
    X[:, 1] += X[:, 0] / 4 - 1
    return Problem(X / (2 if isinstance(kernel, kernels.Polynomial) else 1), y, 0.5, kernel)


def accuracy(probes: list[Probe]) -> float:
    """Of the target's own predictions, at queries that are plainly on one side."""
    right = []
    for call, seen in probes:
        X, y = call.problem.X, call.problem.y
        distances = np.linalg.norm(call.queries[:, None] - X, axis=2)
        near = distances.min(axis=1) < np.quantile(distances.min(axis=1), 0.25)
        right += [
            np.mean(((out > 0) == (y[distances.argmin(axis=1)] > 0))[near]) for out in seen.outputs.values()
        ]
    return float(np.mean(right or [0]))


def fits(reading: Reading, probes: list[Probe]) -> bool:
    """Whether the function read separates the probes' rows."""
    labelled = [
        (replace(call, queries=call.problem.X), replace(seen, outputs={"predict": call.problem.y}))
        for call, seen in probes
    ]
    return disagreement(reading, labelled, "predict") == 0
