"""The judge's own trial: right answers must pass and wrong ones fail, on generated problems of every variant.

    python -m tests.campaign [EXAMPLES [SEED]]

The test suite runs a slice of it.
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from sklearn.svm import SVC

import verify_margin as vm
from verify_margin.checks import judge
from verify_margin.proof.bound import prove_bound
from verify_margin.proof.evaluator import Evaluator
from verify_margin.reference.guesses import from_newton


def kkt_residual(problem, solution):
    """The textbook residual, with none of the judge's code."""
    alpha, y, C = solution.alpha, problem.y, problem.costs
    margins = y * (problem.gram() @ (alpha * y) + solution.b)
    used = C > 0
    alpha, margins, C = alpha[used], margins[used], C[used]
    if problem.loss == "squared_hinge":
        margins, C = margins + alpha / (2 * C), np.inf * C
    short = (1 - margins)[alpha < C * (1 - 1e-9)].max(initial=0)
    beyond = (margins - 1)[alpha > 1e-9 * alpha.max()].max(initial=0)
    return max(short, beyond, (alpha / C - 1).max())


def svc(problem, optimum):
    C = 4 * optimum.alpha.max() if problem.C is None else problem.C
    used = np.flatnonzero(problem.costs > 0)
    weight = None if problem.sample_weight is None else problem.sample_weight[used]
    kernel = {"polynomial": "poly"}.get(problem.kernel.name, problem.kernel.name)
    model = SVC(C=C, kernel=kernel, **vars(problem.kernel)).fit(problem.X[used], problem.y[used], weight)
    alpha = np.zeros(problem.n_rows)
    alpha[used[model.support_]] = np.abs(model.dual_coef_[0])
    return vm.Solution(model.coef_ if problem.is_linear else None, model.intercept_, alpha)


def views(problem, solution):
    """The same answer with and without each of its parts."""
    yield solution
    if problem.is_linear:
        yield vm.Solution(solution.w, solution.b)
        yield vm.Solution(None, solution.b, solution.alpha)
    else:
        yield vm.Solution(decision=problem.gram() @ (solution.alpha * problem.y) + solution.b)


def neighbours(problem):
    if problem.C is not None:
        yield problem.replace(C=problem.C * 2)
        yield problem.replace(C=problem.C / 1.25)
        yield problem.replace(loss="hinge" if problem.loss == "squared_hinge" else "squared_hinge")
    kernel = problem.kernel
    yield problem.replace(
        kernel=vm.kernels.RBF(0.3) if problem.is_linear else replace(kernel, gamma=2 * kernel.gamma)
    )


def trial(problem, tally):
    optimum = vm.solve(problem)
    verdict_on = partial(judge, problem.dual, optimum)
    optimum.certificate.verify()
    assert optimum.width <= 1e-7
    tally[f"proof: {optimum.proof}"] += 1

    right = {
        "the optimum": optimum,
        "the primal": vm.reference.primal(problem),
        "the dual": vm.reference.dual(problem),
    }
    if problem.intercept == "free":
        right["SMO"] = vm.smo(problem)
        if problem.loss == "hinge":
            right["SVC"] = svc(problem, optimum)
    for name, solution in right.items():
        for view in views(problem, solution):
            verdict = verdict_on(view)
            assert verdict.status == "pass", (name, view, [c for c in verdict.checks if c.status != "pass"])
            tally[f"passed: {name}"] += 1

    if optimum.proof == "exact":
        evaluator = Evaluator(problem.dual)
        for beta in (
            optimum.alpha * problem.y,
            from_newton(evaluator),
            np.clip(right["the dual"].alpha, 0, problem.dual.upper) * problem.y,
        ):
            bound = prove_bound(evaluator, beta, 0.0)
            assert bound.low <= optimum.bounds[0] <= optimum.bounds[1] <= bound.high
            tally["bounds that contain the exact optimum"] += 1

    for b in (optimum.b_interval[0] - 5e-2, optimum.b_interval[1] + 5e-2):
        for view in views(problem, vm.Solution(optimum.w, b, optimum.alpha)):
            assert verdict_on(view).status == "fail", view
            tally["failed: b moved"] += 1

    for neighbour in neighbours(problem):
        other = vm.solve(neighbour)
        solution = vm.Solution(None, other.b, other.alpha)
        if kkt_residual(problem, solution) >= 5e-2:
            assert verdict_on(solution).status == "fail", neighbour
            tally["failed: a neighbour's optimum"] += 1


def run(examples, start=0):
    tally = Counter()

    @seed(start)
    @settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
    )
    @given(vm.strategies.problems())
    def campaign(problem):
        trial(problem, tally)
        tally["problems"] += 1

    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        campaign()
    return tally


if __name__ == "__main__":
    arguments = [int(argument) for argument in sys.argv[1:]] or [5000]
    for name, count in sorted(run(*arguments).items()):
        print(f"{count:>8,}  {name}")
