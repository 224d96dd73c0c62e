"""A small KKT check of claims that shares nothing with the judge, and seeded data."""

import numpy as np
from scipy.optimize import lsq_linear

from verify_margin import models
from verify_margin.arrays import dense

TOL = 5e-3


def claims(model, *data, **options):
    return models.claims(model, models.Request.checked(*data, **options))


def blobs(n_classes=2, n_rows=60, n_features=3, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    X = random.normal(size=(n_rows, n_features)) + random.normal(size=(n_classes, n_features))[y]
    return X, y


def weights(n_rows=60, seed=0):
    return np.random.default_rng(seed).choice([0, 0.5, 1, 3], n_rows)


def decision(claim):
    problem, solution = claim.problem, claim.solution
    if solution.alpha is None:
        return problem.X @ solution.w + solution.b
    return problem.gram() @ (solution.alpha * problem.y) + solution.b


def residual(claim):
    """The worst KKT violation: in margin units with α, and relative to ‖w‖ without."""
    if claim.mismatch:
        return np.inf
    problem, alpha = claim.problem, claim.solution.alpha
    margins, costs = problem.y * decision(claim), problem.costs
    if alpha is None:
        return _stationarity(problem, claim.solution, margins)
    if (alpha < 0).any() or (alpha > costs * (1 + 1e-6)).any():
        return np.inf
    slackness = [*(1 - margins)[alpha < costs * (1 - 1e-6)], *(margins - 1)[alpha > 0]]
    return max(*slackness, abs(alpha @ problem.y) / alpha.max())


def _stationarity(problem, solution, margins):
    columns, target = dense(problem.X) * problem.y[:, None], solution.w
    if problem.intercept != "none":
        columns = np.column_stack([columns, problem.y])
        target = np.append(target, solution.b / problem.dual.lift if problem.dual.lift else 0)
    if problem.loss == "squared_hinge":
        gap = target - 2 * problem.costs * np.maximum(1 - margins, 0) @ columns
    else:
        free = (abs(margins - 1) <= TOL) & (problem.costs > 0)
        gap = target - problem.costs * (margins < 1 - TOL) @ columns
        if free.any():
            gap = lsq_linear(columns[free].T, gap, (0, problem.costs[free]), method="bvls").fun
    return np.linalg.norm(gap) / np.linalg.norm(target)


def passing(model, X, y, **options):
    """The claims, once each is optimal and agrees with the model's own decision values."""
    found = list(claims(model, X, y, **options))
    for claim in found:
        assert residual(claim) < TOL, (claim.name, claim.mismatch)
        if claim.probe_rows is not None:
            assert len(claim.probe_rows)
            np.testing.assert_allclose(claim.probe_values, decision(claim)[claim.probe_rows], atol=1e-4)
        if claim.solution.w is not None:
            np.testing.assert_allclose(
                claim.problem.X @ claim.solution.w + claim.solution.b, decision(claim), atol=1e-4
            )
    return found


def worst(model, X, y, **options):
    return max(map(residual, claims(model, X, y, **options)))
