"""Other kernels for which an answer may be the optimum, and a kernel rounded to float32."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import kernels
from ..arrays import Array, blocks, dense
from ..checks import Judge
from ..checks.conditions import of_margins
from ..problem import Problem
from .failure import Failure

MAX_ROWS = 3000  # each hypothesis needs a whole kernel matrix
Change = Callable[[Problem], kernels.Kernel]


def _of_distance(metric: str, power: float = 1) -> Change:
    def change(problem: Problem) -> kernels.Kernel:
        from scipy.spatial.distance import cdist

        gamma = vars(problem.kernel)["gamma"]
        return kernels.Custom(lambda A, B: np.exp(-((gamma**power) * cdist(dense(A), dense(B), metric))))

    return change


def _setting(name: str, rule: Callable[[float, Problem], float]) -> Change:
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


def explains(change: Change, failure: Failure) -> bool:
    """b is fitted again if need be, since it may have been computed with either kernel."""
    if failure.problem.n_rows > MAX_ROWS or (kernel := change(failure.problem)) == failure.problem.kernel:
        return False
    other = replace(failure, judge=Judge(failure.problem.replace(kernel=kernel), failure.judge.tol))
    return other.optimal_for(other.problem) or other.optimal_for(
        other.problem, other.with_best_b(other.problem)
    )


def fitted_gamma(failure: Failure) -> float | None:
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
        return _kkt(problem, alpha, problem.y * (values + failure.solution.b))

    start = min(np.arange(-10, 10.1, 0.5).tolist(), key=residual)
    best = minimize_scalar(residual, bounds=(start - 0.5, start + 0.5), method="bounded")
    if best.fun <= failure.judge.tol and explains(scaled(best.x), failure):
        return float(vars(problem.kernel)["gamma"] * 2**best.x)
    return None


def float32_residual(failure: Failure) -> float | None:
    """The KKT residual against the kernel as LIBSVM caches it, if rounding it so could matter at all."""
    problem, alpha, evaluator = failure.problem, failure.solution.alpha, failure.judge.evaluator
    if alpha is None or not alpha.max() > 0:
        return None
    offset = (
        0.0 if evaluator.centre is None or not problem.is_linear else float(np.linalg.norm(evaluator.centre))
    )
    if np.abs(alpha).sum() * (evaluator.radius + offset) ** 2 * 2.0**-24 < failure.judge.tol / 2:
        return None
    if _kkt(problem, alpha, failure.candidate.margins) <= failure.judge.tol:
        return None  # the fault is in another condition
    support = np.flatnonzero(alpha)
    values = [
        problem.gram(rows, support).astype(np.float32) @ (alpha * problem.y)[support]
        for rows in blocks(problem.n_rows, len(support))
    ]
    return _kkt(problem, alpha, problem.y * (np.concatenate(values) + failure.solution.b))


def _kkt(problem: Problem, alpha: Array, margins: Array) -> float:
    return max(reading.residual or 0.0 for reading in of_margins(problem, alpha, margins, float(alpha.max())))
