"""The small, ordinary problems on which a target's conventions are found out."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from .. import kernels
from ..arrays import Array, Indices, dense
from ..errors import InputError
from ..family import MulticlassProblem, OneClassProblem, RegressionProblem
from ..problem import AnyProblem, Problem
from ..scalings import SCALINGS
from .driving import Call, Observation
from .multipliers import signs_of
from .reading import Probe
from .spec import Spec

KERNELS: dict[str, kernels.Kernel] = {
    "linear": kernels.Linear(),
    "rbf": kernels.RBF(0.3),
    "polynomial": kernels.Polynomial(2, 0.5, 2.0),
}


def probe_problem(rows: int, features: int, *, gap: float = 1.0, offset: float = 1.5) -> Problem:
    """Separable, unless the gap is negative. The first label is +1 if the number of rows is odd."""
    random = np.random.default_rng(rows)
    X, y = (
        random.integers(-16, 17, (rows, features)) / 16,
        np.resize([1.0, -1.0, -1.0, 1.0, -1.0], rows) * (-1) ** (rows + 1),
    )
    X[:, 0] = y * (np.abs(X[:, 0]) + gap) + offset
    X[:, 1:2] += X[:, :1] / 4 - 1
    return Problem(X, y, 0.5)


def clouds(rows: int, features: int, classes: int, spread: float) -> MulticlassProblem:
    """Around the origin. Up to a spread of 0.5, a line parts each cloud from the rest."""
    random, y = np.random.default_rng([rows, classes]), np.resize(np.arange(classes), rows + 1)[1:]
    X, angles = random.integers(-16, 17, (rows, features)) / 16 * spread, (y + 0.3) * 2 * np.pi / classes
    X[:, :2] += np.round(2 * classes * np.column_stack([np.cos(angles), np.sin(angles)])) / 3
    return MulticlassProblem(X, y, 0.5)


def of_kind(spec: Spec, problem: AnyProblem) -> AnyProblem:
    """A two-class problem's rows, as a problem that the target solves."""
    if not isinstance(problem, Problem):
        return problem
    X, C = dense(problem.X), problem.C or 1.0
    common: dict[str, Any] = {"kernel": problem.kernel, "sample_weight": problem.sample_weight}
    if spec.kind == "regression":
        y = X @ np.resize([1.5, -1.0, 0.5], problem.n_features) + problem.y + 1 + np.arange(len(X)) % 3 / 2
        tube: dict[str, Any] = {"nu": 0.4} if "nu" in spec.roles | spec.fixed else {"epsilon": min(C, 1) / 2}
        return RegressionProblem(X, y, C, **tube, **common)
    if spec.kind == "one-class":
        return OneClassProblem(X + 1, 0.45 if C < 1 else 0.3, **common)
    if spec.kind == "multiclass":
        y = np.where(problem.y > 0, 2, X[:, -1] > np.median(X[problem.y < 0, -1]))
        return MulticlassProblem(X, np.unique(y, return_inverse=True)[1], C, **common)
    return problem


def as_asked[P: AnyProblem](spec: Spec, problem: P) -> P:
    """The problem with all that the target does not let us choose: its objective, kernel and features."""
    in_parts = problem.kind == "multiclass" != spec.kind  # then the objective is that of each part
    objective = () if in_parts else ("loss", "intercept", "intercept_scaling")
    changes: dict[str, object] = {name: getattr(spec, name) for name in objective if hasattr(problem, name)}
    changes |= spec.fixed
    X = SCALINGS[spec.features].of(dense(problem.X))(dense(problem.X)) if spec.features else problem.X
    if fixed := spec.kernels[problem.kernel.name].fixed:
        settings = (
            vars(problem.kernel)
            | fixed
            | ({"gamma": 1 / problem.n_features} if fixed.get("gamma") == "auto" else {})
        )
        changes["kernel"] = kernels.named(
            problem.kernel.name, X, **{k: v for k, v in settings.items() if v != "scale"}
        )
    if (C := spec.cost.fixed_C(problem.n_rows)) or not (spec.cost.soft or in_parts):
        changes["C"] = C
    same = X is problem.X and all(getattr(problem, name) == value for name, value in changes.items())
    return problem if same else problem.replace(X=X, **changes)


def scattered(spec: Spec, problem: AnyProblem, count: int) -> Array:
    """Points between and around the rows."""
    X = dense(problem.X)
    picks, share, noise = _scatter(count, X.shape[1])
    (first, second), spread = X[picks % len(X)], X.std(axis=0)
    points: Array = first + share * (second - first) + noise * (spread + (spread.max() or 1.0) / 10)
    return SCALINGS["unit-rows"].of(X)(points) if spec.features == "unit-rows" else points


@lru_cache(maxsize=32)
def _scatter(count: int, features: int) -> tuple[Indices, Array, Array]:
    random = np.random.default_rng(0)
    noise = random.normal(size=(count, features)) * random.choice([0.1, 0.5, 1.5], (count, 1))
    return random.integers(1 << 30, size=(2, count)), random.random((count, 1)), noise


@dataclass
class Prober:
    """Runs probes, and never the same one twice."""

    run: Callable[[Call], Observation]
    seed: int
    done: dict[object, Probe] = field(default_factory=dict)

    def __call__(self, spec: Spec, problem: AnyProblem, most_lines: int = 0) -> Probe:
        """As a problem of the spec's kind, under the first of its kernels."""
        kernel, problem = KERNELS[next(iter(spec.kernels))], of_kind(spec, problem)
        problem = as_asked(
            spec, problem.replace(X=problem.X / (1 + (kernel.name == "polynomial")), kernel=kernel)
        )
        call = spec.call(
            problem, np.vstack([problem.X, scattered(spec, problem, 61)]), self.seed, probing=True
        )
        call = replace(call, most_lines=most_lines)
        told = problem if spec.takes_any_kernel else None
        key = (
            repr((call.entrance, call.arguments, call.input, most_lines, told)),
            problem.kind,
            problem.X.tobytes(),
            signs_of(problem).tobytes(),
            told and told.describe(),
        )
        if key not in self.done:
            self.done[key] = Probe(call, self.run(call))
        if (seen := self.done[key].seen).trouble == "set-up":
            raise InputError(seen.error)
        return Probe(call, seen)

    def ordinary(self, spec: Spec) -> list[Probe]:
        """Two probes that differ in size, in C and in their first label; or one, if that gives no answer."""
        rows, probes = spec.least_rows // 2 * 2, []
        for n, features, offset, C in ((rows + 9, 2, 0.5, 0.5), (rows + 16, 3, 1.5, 2.0)):
            probes.append(
                self(spec, probe_problem(n, spec.n_features or features, offset=offset).replace(C=C))
            )
            if probes[-1].seen.trouble:
                break
        return probes

    @property
    def timeouts(self) -> int:
        return sum(seen.trouble == "timeout" for _, seen in self.done.values())
