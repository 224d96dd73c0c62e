"""The judge's own trial on regression, one-class and multiclass problems.

    python -m tests.family_campaign [EXAMPLES [SEED]]

What is right or wrong is decided by textbook formulas here, which share nothing with the compiled dual.
The test suite runs a slice of it.
"""

import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq
from hypothesis import HealthCheck, Phase, given, note, seed, settings
from sklearn.svm import SVR, LinearSVC, LinearSVR, NuSVR, OneClassSVM

import verify_margin as vm
from verify_margin.checks import judge
from verify_margin.formats.certificate import read_certificate, write_certificate
from verify_margin.proof.bound import prove_bound
from verify_margin.proof.certificate import Bounded
from verify_margin.proof.evaluator import Evaluator
from verify_margin.reference.guesses import from_newton


def values(problem, solution):
    return problem.gram() @ solution.alpha + solution.b


def objective(problem, solution):
    """The primal, as a textbook states it."""
    f, C, alpha = values(problem, solution), problem.costs, solution.alpha
    penalty = np.sum(alpha * (problem.gram() @ alpha)) / 2
    if problem.kind == "one-class":
        return penalty + C @ np.maximum(0, -f) + solution.b * problem.nu * C.sum()
    if problem.intercept == "penalised":
        penalty += np.sum(np.square(solution.b / problem.intercept_scaling)) / 2
    if problem.kind == "multiclass":
        own = problem.y[:, None] == np.arange(f.shape[1])
        short = np.maximum(0, 1 - f[own][:, None] + f) * ~own
        return penalty + C @ (short.max(axis=1) if problem.loss == "crammer_singer" else short.sum(axis=1))
    misses = np.abs(problem.y - f)
    if problem.nu is None:
        return penalty + C @ np.maximum(0, misses - problem.epsilon) ** (2 if problem.is_squared else 1)
    return penalty + min(C @ np.maximum(0, misses - e) + e * problem.nu * C.sum() for e in [0, *misses])


def fitted(problem):
    """scikit-learn's estimator of this problem, fitted tightly, if it has one."""
    given, weight = problem.arguments, problem.sample_weight
    kernel = {"kernel": {"polynomial": "poly"}.get(problem.kernel.name, problem.kernel.name)}
    kernel |= vars(problem.kernel) | {"tol": 1e-5 * problem.dual.unit, "max_iter": 2_000_000}
    if problem.kind == "one-class":  # at nu = 1, LIBSVM's rho is infinite
        return OneClassSVM(nu=problem.nu, **kernel).fit(problem.X, None, weight) if problem.nu < 1 else None
    linear = {"C": problem.C, "fit_intercept": problem.intercept != "none", "random_state": 0}
    linear |= {"tol": 1e-8, "max_iter": 300_000}
    model = None
    if problem.intercept == "free" and not problem.is_squared:
        model = NuSVR(nu=problem.nu) if problem.nu else SVR(epsilon=problem.epsilon)
        model.set_params(C=problem.C, **kernel)
    elif problem.is_linear and problem.loss == "crammer_singer":
        model = LinearSVC(multi_class="crammer_singer", **linear)
    elif problem.is_linear and given.get("epsilon") is not None and problem.intercept != "free":
        model = LinearSVR(epsilon=problem.epsilon, loss=problem.loss, **linear)
    return model and model.fit(problem.X, problem.y, weight)


def views(problem, solution):
    """The same answer with and without each of its parts."""
    yield solution
    if problem.is_linear:
        yield vm.Solution(solution.w, solution.b)
        yield vm.Solution(None, solution.b, solution.alpha)
    yield vm.Solution(decision=values(problem, solution))


def neighbours(problem):
    given = problem.arguments
    changes = [
        {name: given[name] * factor} for name in ("C", "epsilon") if given.get(name) for factor in (2, 0.5)
    ]
    changes += [{"nu": given["nu"] / 2}] if given.get("nu") else []
    if problem.kind == "multiclass":
        changes += [{"loss": "crammer_singer"}, {"loss": "weston_watkins"}]
    elif given.get("epsilon") is not None:
        changes += [{"loss": "epsilon_insensitive"}, {"loss": "squared_epsilon_insensitive"}]
    changes += [{"intercept": "penalised"}, {"intercept": "none"}] if "intercept" in given else []
    changes += [{"sample_weight": None}, {"kernel": vm.kernels.RBF(0.3)}]
    return (problem.replace(**change) for change in changes)


def distance(problem, optimum, solution):
    """From the nearest optimum, at the worst row: in the problem's unit, or relative to a large f."""
    used, dual = problem.costs > 0, problem.dual
    f, ideal = values(problem, solution)[used], values(problem, optimum)[used]
    low, high = (end - optimum.b for end in optimum.b_interval)
    shift = np.clip((np.max(f - ideal) + np.min(f - ideal)) / 2, low, high)
    return np.max(np.abs(f - ideal - shift) / np.maximum(dual.unit, np.abs(f - dual.level)))


def forgeries(optimum):
    """Certificates whose claims are false, or which do not prove them."""
    honest, (low, high) = optimum.certificate, optimum.bounds
    step = max(abs(high), optimum.negligible) / 100
    for bounds in ((high + step, high + 2 * step), (low - 2 * step, low - step)):
        yield replace(honest, claim=replace(honest.claim, bounds=bounds))
        yield replace(honest, claim=Bounded(bounds))
    if optimum.proof == "exact" and honest.witness:
        yield replace(honest, witness={s: value * fmpq(999, 1000) for s, value in honest.witness.items()})
        yield replace(honest, witness=dict(list(honest.witness.items())[1:]))
    for neighbour in neighbours(optimum.problem):
        if abs(vm.solve(neighbour).objective - optimum.objective) > step:
            yield replace(honest, problem=neighbour)
            break


def trial(problem, tally):
    optimum, unit = vm.solve(problem), problem.dual.unit
    assert optimum.width <= 1e-6
    tally[f"proof: {optimum.proof}"] += 1
    with tempfile.TemporaryDirectory() as folder:
        write_certificate(optimum.certificate, Path(folder, "proof.json"))
        read_certificate(Path(folder, "proof.json")).verify()
    for forgery in forgeries(optimum):
        with pytest.raises(vm.UndecidedError):
            forgery.verify()
        tally["rejected: a forged certificate"] += 1

    right = {"the optimum": optimum, "the primal": vm.reference.primal(problem)}
    for solution in right.values():
        assert objective(problem, solution) == pytest.approx(optimum.objective, rel=1e-5, abs=1e-5)
    if len(problem.dual.groups):
        right["SMO"] = vm.smo(problem)
        assert right["SMO"].converged
    for name, solution in right.items():
        for view in views(problem, solution):
            verdict = judge(problem.dual, optimum, view)
            assert verdict.status == "pass", (name, view, [c for c in verdict.checks if c.status != "pass"])
            tally[f"passed: {name}"] += 1
    if model := fitted(problem):
        report = vm.check_model(model, problem.X, vars(problem).get("y"), sample_weight=problem.sample_weight)
        ours = optimum.decision_function(problem.X)
        theirs = getattr(model, "decision_function", model.predict)(problem.X)
        if report.passed:
            tally[f"passed: {type(model).__name__}"] += 1
        else:  # the library may really have missed
            assert np.abs(theirs - ours).max() > 1e-3 * unit, report
            tally[f"failed: {type(model).__name__}, whose f is off too"] += 1

    if optimum.proof == "exact":
        evaluator, dual = Evaluator(problem.dual), problem.dual
        rough = np.clip(dual.beta_of(right["the primal"].alpha) * 0.99, dual.low, dual.high)
        for beta in (optimum.beta, from_newton(evaluator), rough):
            bound = prove_bound(evaluator, beta, 0.0)
            assert bound.low <= optimum.bounds[0] <= optimum.bounds[1] <= bound.high
            tally["bounds that contain the exact optimum"] += 1

    first = np.eye(1, problem.dual.n_outputs)[0]  # with several classes, one intercept moves
    for b in (optimum.b_interval[0] - 5e-2 * unit * first, optimum.b_interval[1] + 5e-2 * unit * first):
        for view in views(problem, vm.Solution(optimum.w, b, optimum.alpha)) if np.isfinite(b).all() else ():
            assert judge(problem.dual, optimum, view).status == "fail", view
            tally["failed: b moved"] += 1

    for neighbour in neighbours(problem):
        other = vm.solve(neighbour)
        solution = vm.Solution(other.w if problem.is_linear else None, other.b, other.alpha)
        if distance(problem, optimum, solution) >= 0.2:
            for view in (solution, vm.Solution(decision=values(problem, solution))):
                assert judge(problem.dual, optimum, view).status == "fail", (neighbour, view)
                tally["failed: a neighbour's optimum"] += 1


def run(examples, start=0):
    tally = Counter()

    @seed(start)
    @settings(
        max_examples=examples,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(vm.strategies.family_problems())
    def campaign(problem):
        note(repr(problem))
        trial(problem, tally)
        tally[f"problems: {problem.kind}"] += 1

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        campaign()
    return tally


if __name__ == "__main__":
    arguments = [int(argument) for argument in sys.argv[1:]] or [2000]
    for name, count in sorted(run(*arguments).items()):
        print(f"{count:>8,}  {name}")
