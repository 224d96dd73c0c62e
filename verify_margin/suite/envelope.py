"""How far a solver stays right as the problem gets harder along one axis at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..diagnosis.outcome import Exercise, Outcome
from ..kernels import RBF
from ..problem import Problem
from ..results import Reach
from ..targets.spec import Spec
from .posing import posed, resized
from .relations import rescale

PROPERTY = "envelope"


@dataclass(frozen=True)
class Direction:
    words: str  # "up to an offset of"
    exponents: tuple[int, ...]
    build: Callable[[Problem, float], Problem | None]


def _thinned(problem: Problem, gap: float) -> Problem | None:
    X = problem.X.copy()
    X[:, 0] = problem.y * (np.abs(X[:, 0]) - np.abs(X[:, 0]).min() + gap)
    X[:2] = X[0]
    X[:2, 0] = problem.y[:2] * gap
    return problem.replace(X=X, C=None) if problem.is_linear else None


AXES = {
    "large scale": Direction("up to a scale of", (1, 2, 4, 6), rescale),
    "small scale": Direction("down to a scale of", (-1, -2, -4, -6), rescale),
    "offset": Direction(
        "up to an offset of", (1, 2, 3, 4, 6), lambda problem, value: problem.replace(X=problem.X + value)
    ),
    "thin margin": Direction("down to a margin of", (-1, -2, -3, -4), _thinned),
    "large C": Direction("up to C =", (2, 3, 4, 5), lambda problem, value: problem.replace(C=value)),
}


def explore(spec: Spec, run: Callable[[Exercise], Outcome]) -> Iterator[tuple[Reach, list[Outcome]]]:
    """Each axis that applies, with the outcomes along it. It stops at the first step that does not pass."""
    for done, (name, axis) in enumerate(AXES.items()):
        progress.advance("Finding the envelope", done, len(AXES))
        reached, outcomes = None, list[Outcome]()
        for exponent in axis.exponents:
            cases = [
                Exercise(PROPERTY, f"{name} 1e{exponent}", problem)
                for problem in _problems(spec, axis, 10.0**exponent)
            ]
            for case in cases:
                outcomes.append(run(case))
                if outcomes[-1].status != "pass":
                    break
            if not cases or outcomes[-1].status != "pass":
                break
            reached = exponent
        if outcomes:
            failed = outcomes[-1].status == "fail"
            words = [] if reached is None else [f"right {axis.words} 1e{reached}"]
            if outcomes[-1].status != "pass":
                how = {"timeout": "too slow", "crash": "crashes"}.get(
                    outcomes[-1].symptom, "wrong" if failed else "undecided"
                )
                words.append(f"{how} at 1e{exponent}")
            right = None if reached is None else 10.0**reached
            reach = Reach(
                axis=name,
                right_up_to=right,
                fails_at=10.0**exponent if failed else None,
                summary="; ".join(words),
            )
            yield reach, outcomes


def _problems(spec: Spec, axis: Direction, value: float) -> Iterator[Problem]:
    """Two problems with entries of about 1, moved along the axis, as far as the target can be asked them."""
    free_C = spec.cost.soft and spec.cost.fixed is None
    kernel = "linear" if "linear" in spec.kernels else RBF(0.5)
    for rows, features in ((12, 2), (24, 4)):
        X, y = (
            np.random.default_rng(rows).normal(size=(rows, spec.n_features or features)),
            np.resize([1.0, -1.0], rows),
        )
        X[:, 0] = X[:, 0] + y / 2 if free_C else y * (np.abs(X[:, 0]) + 0.5)
        moved = axis.build(Problem(X, y, 1.0 if free_C else None, kernel, intercept=spec.intercept), value)
        if moved and (free_C or moved.C is None) and (adapted := posed(spec, resized(spec, moved))):
            yield adapted
