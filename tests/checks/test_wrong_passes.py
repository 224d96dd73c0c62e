"""A hunt for wrong passes, where an oracle in exact fractions says how far each answer is from the optimum.

python -m tests.checks.test_wrong_passes [PROBLEMS [SEED]]
"""

import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import verify_margin as vm
from verify_margin.checks import judge

FAR = 0.5  # in f at some row, relative to max(1, |f|), from every optimum


@st.composite
def awkward_problems(draw):
    problem = draw(
        vm.strategies.conflicting_problems(rows=(2, 12))
        | vm.strategies.weighted_problems(rows=(2, 12))
        | vm.strategies.zero_w_problems()
        | vm.strategies.separable_problems(rows=(2, 12))
    )
    scale, offset = 10.0 ** draw(st.integers(-12, 12)), draw(st.sampled_from([0, 0, 10, 1e3, 1e6]))
    C = 10.0 ** draw(st.integers(-12, 12)) / draw(st.sampled_from([1, scale**2]))
    return problem.replace(
        X=(problem.X + offset) * scale,
        C=problem.C and 2.0 ** round(np.log2(C)),  # so that costs which tie on paper tie as floats too
        loss=draw(st.sampled_from(["hinge", "hinge", "squared_hinge"])),
        intercept=draw(st.sampled_from(["free", "free", "penalised", "none"] if problem.C else ["free"])),
    )


def near_misses(problem, best):
    """The optimum spoiled in simple ways, and the optima of other problems."""
    noise = np.random.default_rng(0).normal(size=problem.n_features) / (np.ptp(problem.X) or 1)
    for factor in (-1, 0, 0.5, 2):
        yield vm.Solution(factor * best.w, best.b, best.alpha)
        yield vm.Solution(factor * best.w, factor * best.b, factor * best.alpha)
    for b in (0, -best.b, best.b - 1, best.b + 1):
        yield vm.Solution(best.w, b, best.alpha)
    yield vm.Solution(best.w + noise, best.b - noise @ problem.X[0], best.alpha)
    changes = [{"intercept": name} for name in ("free", "penalised", "none")] + [{"y": -problem.y}]
    changes += [{"loss": "hinge"}, {"loss": "squared_hinge"}, {"sample_weight": None}]
    for change in changes + ([{"C": problem.C * 10}, {"C": problem.C / 10}] if problem.C else []):
        with suppress(vm.NotSeparableError, vm.UndecidedError):
            yield vm.solve(problem.replace(**change))


def exactly(array):
    return np.vectorize(Fraction, otypes=[object])(array)


def is_far(problem, best, answer):
    X, used = exactly(problem.X), problem.costs > 0
    w = exactly(answer.alpha * problem.y) @ X if answer.w is None else exactly(answer.w)
    f = (X @ w + Fraction(answer.b))[used]
    ideal = X[used] @ sum(Fraction(int(v.p), int(v.q)) * X[row] for row, v in best.witness.items())
    room = Fraction(FAR) * np.maximum(1, abs(f))
    low, high = map(Fraction, best.b_interval)
    return max(low, (f - ideal - room).max()) > min(high, (f - ideal + room).min())


def hunt(problems, start=0):
    tally = Counter()

    @seed(start)
    @settings(
        max_examples=problems, phases=[Phase.generate], deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(awkward_problems())
    def trial(problem):
        best = vm.solve(problem)
        tally[f"proof: {best.proof}"] += 1
        right = judge(problem.dual, best, vm.Solution(best.w, best.b)).status
        assert right != "fail"
        tally[f"the optimum: {right}"] += 1
        for wrong in near_misses(problem, best) if best.proof == "exact" else ():
            views = [wrong, vm.Solution(wrong.w, wrong.b), vm.Solution(None, wrong.b, wrong.alpha)]
            for answer in (view for view in views if is_far(problem, best, view)):
                for truth in (best, None):  # a large problem is judged without its optimum
                    status = judge(problem.dual, truth, answer).status
                    assert status != "pass", (answer, truth)
                    tally[f"far answers, {'with' if truth else 'without'} the optimum: {status}"] += 1

    trial()
    return tally


def test_no_answer_passes_whose_function_is_far_from_every_optimums():
    tally = hunt(40)
    assert tally["far answers, with the optimum: fail"] > 400
    assert tally["the optimum: pass"] > 35


if __name__ == "__main__":
    for name, count in sorted(hunt(*[int(word) for word in sys.argv[1:]] or [2000]).items()):
        print(f"{count:>8,}  {name}")
