"""Other kernels for which an answer may be the optimum, and a kernel rounded to float32."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import kernels
from ..arrays import Array, blocks, dense
from ..checks import Verdict
from ..checks.function import DecisionFunction
from ..checks.kkt import of_margins
from ..problem import AnyProblem
from ..results import Cause
from ..solution import Solution
from .causes import Diagnosis, cause, explained, likeliest
from .failure import Failure

MAX_ROWS = 3000  # each hypothesis needs a whole kernel matrix
ASKED, UNEVEN = 16, 4  # free rows that are asked first, and by how many tol their b may differ
Change = Callable[[AnyProblem], kernels.Kernel]


def _of_distance(metric: str, power: float = 1) -> Change:
    def change(problem: AnyProblem) -> kernels.Kernel:
        from scipy.spatial.distance import cdist

        gamma = vars(problem.kernel)["gamma"]
        return kernels.Custom(lambda A, B: np.exp(-((gamma**power) * cdist(dense(A), dense(B), metric))))

    return change


def _setting(name: str, rule: Callable[[float, AnyProblem], float]) -> Change:
    return lambda problem: problem.kernel.replace(**{name: rule(vars(problem.kernel)[name], problem)})


_GAMMA: dict[str, Change] = {
    "gamma/2 in place of gamma": _setting("gamma", lambda gamma, _: gamma / 2),
    "2·gamma in place of gamma": _setting("gamma", lambda gamma, _: gamma * 2),
    "gamma = 1, whatever is passed": _setting("gamma", lambda gamma, _: 1),
    "gamma = 1/features, whatever is passed": _setting(
        "gamma", lambda gamma, problem: 1 / problem.n_features
    ),
}
CHANGES: dict[str, dict[str, Change]] = {
    "rbf": {
        "exp(−gamma‖x − z‖): the distance is not squared": _of_distance("euclidean"),
        "exp(−√(gamma‖x − z‖²)): the exponent is under a root": _of_distance("euclidean", 0.5),
        "exp(−gamma‖x − z‖₁)": _of_distance("cityblock"),
        "gamma taken for σ, as in exp(−‖x − z‖²/(2·gamma²))": _setting(
            "gamma", lambda gamma, _: 0.5 / gamma**2
        ),
        "1/gamma in place of gamma": _setting("gamma", lambda gamma, _: 1 / gamma),
        "1/(2·gamma) in place of gamma": _setting("gamma", lambda gamma, _: 0.5 / gamma),
        "gamma² in place of gamma": _setting("gamma", lambda gamma, _: gamma**2),
        "σ in place of σ²": _setting("gamma", lambda gamma, _: (gamma / 2) ** 0.5),
        **_GAMMA,
        "the linear kernel": lambda _: kernels.Linear(),
    },
    "polynomial": {
        "coef0 = 0, whatever is passed": _setting("coef0", lambda *_: 0),
        "coef0 = 1, whatever is passed": _setting("coef0", lambda *_: 1),
        "(gamma(x·z + coef0))^degree: gamma multiplies coef0 too": _setting(
            "coef0", lambda coef0, problem: coef0 * vars(problem.kernel)["gamma"]
        ),
        "degree 2, whatever is passed": _setting("degree", lambda *_: 2),
        "degree 3, whatever is passed": _setting("degree", lambda *_: 3),
        "a degree one too low": _setting("degree", lambda degree, _: max(degree - 1, 1)),
        "a degree one too high": _setting("degree", lambda degree, _: min(degree + 1, 64)),
        **_GAMMA,
        "the linear kernel": lambda _: kernels.Linear(),
    },
}


def other_kernel(failures: list[Failure]) -> Diagnosis:
    for name, changes in CHANGES.items():
        group = [failure for failure in failures if failure.problem.kernel.name == name]
        if 3 * len(group) < len(failures):
            continue
        tests = {words: partial(_explains, change) for words, change in changes.items()}
        fits: Callable[[Failure], object] = _fitted_gamma
        if words := likeliest(group, dict(tests)):
            fits = tests[words]
        elif found := explained(group, _fitted_gamma):
            words = (
                f"gamma = {found[0][1]:.4g} where {vars(found[0][0].problem.kernel)['gamma']:.4g} was asked"
            )
        if words:
            summary = f"Under the {name} kernel it is the optimum for {words}."
            return Diagnosis([cause("wrong-kernel", summary)], partial(_under, name, fits))
    return Diagnosis()


def float32(failures: list[Failure]) -> Diagnosis:
    def test(failure: Failure) -> Cause | None:
        return float32_cause(failure.function, failure.solution, failure.verdict, failure.tol)

    return Diagnosis([found[0][1]], test) if (found := explained(failures, test)) else Diagnosis()


def _under(name: str, test: Callable[[Failure], object], failure: Failure) -> object:
    return failure.problem.kernel.name == name and test(failure)


def _explains(change: Change, failure: Failure) -> bool:
    """b is fitted again if need be, since it may have been computed with either kernel."""
    if failure.problem.n_rows > MAX_ROWS or (kernel := change(failure.problem)) == failure.problem.kernel:
        return False
    if _spread(kernel, failure) > UNEVEN * failure.tol:
        return False
    other = replace(failure, problem=failure.problem.replace(kernel=kernel))
    return other.optimal_for(other.problem) or other.optimal_for(
        other.problem, other.with_best_b(other.problem)
    )


def _spread(kernel: kernels.Kernel, failure: Failure) -> float:
    """How far apart the b are that some free rows ask for under this kernel; 0 if there are too few to ask.

    At an optimum they agree, so a few rows rule out most hypotheses without the whole kernel matrix.
    """
    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None:
        return 0.0
    free = np.flatnonzero((alpha > 0.1 * alpha.max()) & (alpha < 0.9 * problem.dual.upper))[:ASKED]
    if len(free) < ASKED:
        return 0.0
    beta, support = alpha * problem.y, np.flatnonzero(alpha)
    values = kernel(problem.X[free], problem.X[support]) @ beta[support]
    return float(np.ptp((problem.y - problem.dual.ridge * beta)[free] - values))


def _fitted_gamma(failure: Failure) -> float | None:
    """The gamma at which the answer's α and b meet the KKT conditions, if there is one."""
    from scipy.optimize import minimize_scalar

    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None or not alpha.max() > 0 or problem.n_rows > MAX_ROWS:
        return None
    support = np.flatnonzero(alpha)

    def scaled(power: float) -> Change:
        return _setting("gamma", lambda gamma, _: gamma * 2**power)

    def residual(power: float) -> float:
        values = scaled(power)(problem)(problem.X, problem.X[support]) @ (alpha * problem.y)[support]
        return _kkt(failure.function, alpha, values + failure.solution.b)

    def least(function: Callable[[float], float]) -> Any:
        start = min(np.arange(-10, 10.1, 0.5).tolist(), key=function)
        return minimize_scalar(function, bounds=(start - 0.5, start + 0.5), method="bounded")

    def spread(power: float) -> float:
        return _spread(scaled(power)(problem), failure)

    if spread(0) and least(spread).fun > UNEVEN * failure.tol:
        return None
    best = least(residual)
    if best.fun <= failure.tol and _explains(scaled(best.x), failure):
        return float(vars(problem.kernel)["gamma"] * 2**best.x)
    return None


def float32_cause(
    function: DecisionFunction, solution: Solution, verdict: Verdict, tol: float
) -> Cause | None:
    """Whether the answer passes against the kernel as LIBSVM caches it, and only there."""
    dual, alpha, evaluator = function.dual, solution.alpha, function.evaluator
    if alpha is None or not alpha.any() or any(map(verdict.failed, ("alpha-bounds", "alpha-balance"))):
        return None
    offset = (
        0.0 if evaluator.centre is None or not dual.is_linear else float(np.linalg.norm(evaluator.centre))
    )
    if np.abs(alpha).sum() * (evaluator.radius + offset) ** 2 * 2.0**-24 < tol * dual.unit / 2:
        return None
    if _kkt(function, alpha, function.f) <= tol:
        return None  # the fault is in another condition
    coefficients = dual.fold(dual.beta_of(alpha))
    support = np.flatnonzero(coefficients.any(axis=1))
    values = [
        dual.gram(rows, support).astype(np.float32) @ coefficients[support]
        for rows in blocks(dual.n_rows, len(support))
    ]
    if not (residual := _kkt(function, alpha, dual.unfold(np.concatenate(values) + solution.b))) <= tol:
        return None
    summary = (
        f"Against the kernel rounded to float32 the KKT residual is {residual:.2g}; "
        f"against the true kernel it is {verdict.residual:.2g}."
    )
    return cause("float32-precision", summary)


def _kkt(function: DecisionFunction, alpha: Array, f: Array) -> float:
    """The residual of this α against these values of f."""
    beta = function.dual.beta_of(alpha)
    return max(
        residual.value for residual in of_margins(replace(function, values=f, b=0.0), beta, beta).values()
    )
