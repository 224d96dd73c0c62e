"""Right SVMs, as plain functions."""

import numpy as np

from tests.zoo import algorithms


def primal_qp(X, y, C=1.0):
    """The primal with slack variables, in CVXPY."""
    import cvxpy as cp

    w, b, slack = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y), nonneg=True)
    objective = cp.sum_squares(w) / 2 + C * cp.sum(slack)
    cp.Problem(cp.Minimize(objective), [cp.multiply(y, X @ w + b) >= 1 - slack]).solve(**algorithms.CLARABEL)
    return w.value, b.value


def regularised_hinge(X, y, lam=0.1):
    """Minimises (λ/2)‖w‖² + mean hinge, in CVXPY."""
    import cvxpy as cp

    w, b = cp.Variable(X.shape[1]), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(y, X @ w + b))) / len(y)
    cp.Problem(cp.Minimize(lam / 2 * cp.sum_squares(w) + loss)).solve(**algorithms.CLARABEL)
    return w.value, float(b.value)


def hard_margin_slsqp(X, y):
    """The hard-margin primal, by SciPy's SLSQP."""
    from scipy.optimize import minimize

    rows = y[:, None] * np.column_stack([X, np.ones(len(y))])
    result = minimize(
        lambda v: (v[:-1] @ v[:-1] / 2, np.append(v[:-1], 0)),
        np.zeros(rows.shape[1]),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda v: rows @ v - 1, "jac": lambda v: rows},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return result.x[:-1], result.x[-1]


def weighted_interior_point(X, y, C=1.0, sample_weight=None):
    """Returns a dict. Rows of weight 0 take no part."""
    upper = C * (np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float))
    used, alpha = upper > 0, np.zeros(len(y))
    alpha[used], b = algorithms.interior_point(X[used] @ X[used].T, y[used], upper[used])
    return {"w": (alpha * y) @ X, "b": b, "alpha": alpha}
