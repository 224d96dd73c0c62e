"""Right optimisers, shared by the zoo.

The dual is written in β = αy: minimise ½ βᵀKβ − yᵀβ with Σβ = 0 and low ≤ β ≤ high. Its negative
gradient, gap = y − Kβ, is the intercept that would put each row on its margin. Functions return α.
"""

import numpy as np

CLARABEL = {"solver": "CLARABEL", "tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10}


def box(y, upper):
    return np.where(y > 0, 0.0, -upper), np.where(y > 0, upper, 0.0)


def snap(beta, low, high):
    """Put on its bound what misses it only by rounding."""
    near = 1e-13 * np.abs(beta).max()
    return np.where(beta <= low + near, low, np.where(beta >= high - near, high, beta))


def worst_pair(gap, beta, low, high):
    """The row that most wants to rise, the row that most wants to fall, and their KKT violation."""
    rising, falling = np.where(beta < high, gap, -np.inf), np.where(beta > low, gap, np.inf)
    i, j = rising.argmax(), falling.argmin()
    return i, j, rising[i] - falling[j]


def intercept(gap, y, alpha, upper):
    """The mean over free support vectors or, with none, the middle of the optimal interval."""
    free = (alpha > 0) & (alpha < upper)
    if free.any():
        return gap[free].mean()
    i, j, _ = worst_pair(gap, alpha * y, *box(y, upper))
    return (gap[i] + gap[j]) / 2


def settle(K, y, beta, low, high, balanced=True):
    """Newton steps on the free rows, fixing each that reaches a bound. It ends a first-order zigzag."""
    beta = beta.copy()
    ridge = 1e-12 * (1 + K.diagonal().max())
    while (m := len(free := np.flatnonzero((beta > low) & (beta < high)))) > balanced:
        rows, now = K[free], beta[free]
        system = np.ones((m + balanced, m + balanced))
        system[:m, :m] = rows[:, free] + ridge * np.eye(m)
        system[m:, m:] = 0
        step = np.linalg.solve(system, np.append(y[free] - rows @ beta, [0] * balanced))[:m]
        step -= balanced * step.sum() / m
        wall = np.where(step > 0, high[free], low[free])
        room = np.divide(wall - now, step, out=np.full(m, np.inf), where=step != 0)
        first = room.argmin()
        beta[free] += min(1, room[first]) * step
        if not room[first] < 1:
            break
        beta[free[first]] = wall[first]
    return snap(beta, low, high)


def smo(K, y, upper, tol=1e-6, max_steps=20_000, settle_every=8, start=None):
    """SMO on the maximal violating pair. With `settle_every=1` it is an active-set method."""
    low, high = box(y, upper)
    beta = np.zeros(len(y)) if start is None else start * y
    for count in range(1, max_steps + 1):
        i, j, violation = worst_pair(y - K @ beta, beta, low, high)
        if not violation > tol:
            break
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min(violation / curvature, high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
        beta = snap(beta, low, high)
        if settle_every and count % settle_every == 0:
            beta = settle(K, y, beta, low, high)
    return np.abs(beta)


def coordinate_descent(K, y, upper):
    """The dual without Σβ = 0, which is right for a model with no intercept."""
    low, high = box(y, upper)
    beta = np.zeros(len(y))
    for _ in range(2000):
        gap = y - K @ beta
        pull = np.abs(gap) * np.where(gap > 0, beta < high, beta > low)
        i = pull.argmax()
        if pull[i] < 1e-7:
            break
        beta[i] = np.clip(beta[i] + gap[i] / max(K[i, i], 1e-12), low[i], high[i])
        beta = settle(K, y, beta, low, high, balanced=False)
    return np.abs(beta)


def project(point, low, high):
    """The nearest point of a finite box that sums to 0. The sum is piecewise linear in the shift."""
    shifts = np.sort(np.concatenate([low - point, high - point]))
    sums = np.minimum(np.maximum(point + shifts[:, None], low), high).sum(axis=1)
    return snap(point + np.interp(0, sums, shifts), low, high)


def accelerated_gradient(K, y, upper, tol=1e-4):
    """FISTA, restarted after a Newton step on the face that it has found."""
    low, high = box(y, upper)
    centred = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    rate = 1 / max(np.linalg.norm(centred), 1e-3)
    beta = np.zeros(len(y))
    for _ in range(2000):
        if not worst_pair(y - K @ beta, beta, low, high)[2] > tol:
            break
        ahead = beta
        for k in range(10):
            previous, beta = beta, project(ahead + rate * (y - K @ ahead), low, high)
            ahead = beta + k / (k + 3) * (beta - previous)
        beta = settle(K, y, beta, low, high)
    return np.abs(beta)


def admm(K, y, upper):
    """ADMM that splits the quadratic from the box; the active-set method polishes what it leaves."""
    n = len(y)
    low, high = box(y, upper)
    rho = np.sqrt((K.trace() / n + 1e-6) / upper.max())
    inverse = np.linalg.inv(np.block([[K + rho * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]]))[:n, :n]
    boxed = debt = np.zeros(n)
    for _ in range(150):
        beta = inverse @ (y + rho * (boxed - debt))
        boxed = np.minimum(np.maximum(beta + debt, low), high)
        debt = debt + beta - boxed
    return smo(K, y, upper, tol=5e-4, settle_every=1, start=project(boxed + debt, low, high) * y)


def interior_point(K, y, upper):
    """Primal-dual path following. Returns α, which is never exactly 0 or C, and b."""
    n = len(y)
    Q = K * np.outer(y, y)
    alpha, room, surplus, slack, b = upper / 2, upper / 2, np.ones(n), np.ones(n), 0.0
    system = np.block([[Q, y[:, None]], [y, 0]])
    ridge = 1e-14 * (1 + Q.trace())
    for _ in range(100):
        mu = (alpha @ surplus + room @ slack) / (2 * n)
        shortfall = 1 - Q @ alpha - b * y
        if mu < 1e-13 * alpha.max() and np.abs(shortfall + surplus - slack).max() < 1e-6:
            break
        target = 0.15 * mu
        system[range(n), range(n)] = Q.diagonal() + surplus / alpha + slack / room + ridge
        step = np.linalg.solve(system, np.append(shortfall + target / alpha - target / room, -y @ alpha))
        move = step[:n]
        values = np.array([alpha, room, surplus, slack])
        moves = np.array(
            [move, -move, (target - surplus * move) / alpha - surplus, (target + slack * move) / room - slack]
        )
        length = 1 / max(1, (-moves / values).max() / 0.95)
        alpha, room, surplus, slack = values + length * moves
        b += length * step[n]
    return alpha, b


def nearest_point(positive, negative):
    """Wolfe's method: the shortest vector from the hull of `negative` to the hull of `positive`."""
    corral, share = positive[:1] - negative[:1], np.ones(1)
    for _ in range(1000):
        point = share @ corral
        vertex = positive[(positive @ point).argmin()] - negative[(negative @ point).argmax()]
        if point @ vertex >= (1 - 1e-6) * (point @ point):
            break
        corral, share = np.vstack([corral, vertex]), np.append(share, 0)
        while True:
            rest = np.linalg.lstsq((corral[1:] - corral[0]).T, -corral[0])[0]
            affine = np.append(1 - rest.sum(), rest)
            if (affine >= 0).all():
                share = affine
                break
            room = np.divide(share, share - affine, out=np.full(len(share), np.inf), where=affine < 0)
            share = share + room.min() * (affine - share)
            corral, share = np.delete(corral, room.argmin(), axis=0), np.delete(share, room.argmin())
    return point


def squared_distances(A, B):
    return ((A[:, None] - B) ** 2).sum(axis=2)


class DualSteps:
    """The steps of a dual fit. A right solver adds an interface; a wrong one then overrides a step."""

    def _gram(self, A, B):
        return A @ B.T

    def _upper(self, C, y):
        return C * np.ones(len(y))

    def _multipliers(self, K, y, upper):
        return smo(K, y, upper)

    def _intercept(self, gap, y, alpha, upper):
        return intercept(gap, y, alpha, upper)

    def _train(self, X, y, C):
        K, upper = self._gram(X, X), self._upper(C, y)
        alpha = self._multipliers(K, y, upper)
        return alpha, self._intercept(y - K @ (alpha * y), y, alpha, upper)
