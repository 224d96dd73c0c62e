"""A hunt for wrong verdicts at awkward scales, where an oracle in fractions says how far each answer is.

python -m tests.family.test_wrong_passes [PROBLEMS [SEED]]
"""

import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import verify_margin as vm
from tests.checks.test_wrong_passes import exactly
from tests.family_campaign import neighbours
from verify_margin.checks import judge

FAR = 0.5  # in f at some row from every optimum: in the problem's unit, or relative to a larger f


def power(draw, low, high):
    """A power of two near a power of ten, so that what ties on paper ties as floats too."""
    return 2.0 ** round(3.32 * draw(st.integers(low, high)))


@st.composite
def awkward_problems(draw):
    problem = draw(vm.strategies.family_problems(rows=(3, 10), features=(1, 4)))
    scale, given = power(draw, -9, 9), problem.arguments
    changes = {"X": (problem.X + draw(st.sampled_from([0, 0, 10, 1e3, 1e6]))) * scale, "kernel": "linear"}
    natural = scale**-2
    if problem.kind == "regression":
        size = power(draw, -9, 9)
        changes["y"] = (problem.y + draw(st.sampled_from([0, 0, 10, 1e3, 1e6]))) * size
        changes["epsilon"] = problem.epsilon and problem.epsilon * size
        natural *= 1 if problem.is_squared else size
    if "C" in given:
        changes["C"] = power(draw, -9, 9) * draw(st.sampled_from([1, natural, natural]))
    if given.get("nu"):
        changes["nu"] = draw(st.sampled_from([0.5, 0.25, 0.75, 1, 2.0**-10, 2.0**-30]))
    return problem.replace(**changes)


def near_misses(problem, best):
    """The optimum spoiled in simple ways, and the optima of other problems."""
    unit, random = problem.dual.unit, np.random.default_rng(0)
    noise = random.normal(size=best.w.shape) * unit / (np.ptp(problem.X) or 1)
    for factor in (-1, 0, 0.5, 2):
        yield vm.Solution(factor * best.w, best.b, best.alpha)
        yield vm.Solution(factor * best.w, factor * best.b, factor * best.alpha)
    for b in (0, -best.b, best.b - unit, best.b + unit * random.normal(size=np.shape(best.b))):
        yield vm.Solution(best.w, b, best.alpha)
    yield vm.Solution(
        best.w + noise, best.b - noise.reshape(-1, problem.n_features) @ problem.X[0], best.alpha
    )
    for other in (other for other in neighbours(problem) if other.is_linear):
        with suppress(vm.UndecidedError):
            yield vm.solve(other)


def is_far(problem, best, answer):
    X, dual = exactly(problem.X), problem.dual
    used, shape = X[problem.costs > 0], (dual.n_outputs, -1)
    w = exactly(answer.alpha).T @ X if answer.w is None else exactly(answer.w)
    f = used @ w.reshape(shape).T + exactly(np.atleast_1d(answer.b))
    ideal = 0 * f
    for variable, value in best.witness.items():
        row, column = divmod(variable, dual.per_row)
        ideal += Fraction(int(value.p), int(value.q)) * np.outer(used @ X[row], exactly(dual.outputs[column]))
    room = Fraction(FAR) * np.maximum(Fraction(dual.unit), abs(f - Fraction(dual.level)))
    low, high = (exactly(np.atleast_1d(np.clip(end, -1e300, 1e300))) for end in best.b_interval)
    return (
        np.maximum(low, (f - ideal - room).max(axis=0)) > np.minimum(high, (f - ideal + room).min(axis=0))
    ).any()


def trial(problem, tally):
    try:
        best = vm.solve(problem)
    except vm.UndecidedError:
        tally["proof: none"] += 1
        return
    tally[f"proof: {best.proof}"] += 1
    for answer in (best, vm.Solution(best.w, best.b)):
        right = judge(problem.dual, best, answer)
        assert right.status != "fail", [check for check in right.checks if check.status == "fail"]
        tally[f"the optimum: {right.status}"] += 1
    for wrong in near_misses(problem, best) if best.proof == "exact" else ():
        views = [wrong, vm.Solution(wrong.w, wrong.b), vm.Solution(None, wrong.b, wrong.alpha)]
        for answer in (view for view in views if is_far(problem, best, view)):
            for truth in (best, None):  # a large problem is judged without its optimum
                status = judge(problem.dual, truth, answer).status
                assert status != "pass", (answer, truth)
                tally[f"far answers, {'with' if truth else 'without'} the optimum: {status}"] += 1


def hunt(problems, start=0):
    tally = Counter()
    options = settings(
        max_examples=problems, phases=[Phase.generate], deadline=None, suppress_health_check=list(HealthCheck)
    )
    seed(start)(options(given(awkward_problems())(lambda problem: trial(problem, tally))))()
    return tally


def test_no_answer_passes_whose_function_is_far_from_every_optimums():
    tally = hunt(4, start=1)
    assert tally["far answers, with the optimum: fail"] > 20
    assert tally["the optimum: pass"] >= 6


if __name__ == "__main__":
    for name, count in sorted(hunt(*[int(word) for word in sys.argv[1:]] or [1000]).items()):
        print(f"{count:>8,}  {name}")
