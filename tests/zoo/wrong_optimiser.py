"""The problem is right, and the search for its optimum is not."""

from typing import ClassVar

import numpy as np

from tests.zoo import algorithms
from tests.zoo.catalogue import wrong
from tests.zoo.kernel_functions import SupportOnlySVM
from tests.zoo.linear import ColumnSVM, FixedCostSVM, LambdaSVM, TextbookSVM
from tests.zoo.named_kernels import OpaqueSVM, PairwiseSVC, PlattSMO


class PlainPlatt(PlattSMO):
    """No Newton steps, which would mask the bugs below, and a cap on sweeps, since those never rest."""

    _max_sweeps = 40
    _settles = False


class StaleErrorCache(PlainPlatt):
    """A step refreshes the cached errors of its own two rows only."""

    def _refresh(self, K, y, beta, moved):
        self._errors[moved] = K[moved] @ beta - self._threshold - y[moved]


class ErrorsFromSign(PlainPlatt):
    """Errors are sign(f) − y in place of f − y."""

    def _refresh(self, K, y, beta, moved):
        self._errors = np.sign(K @ beta - self._threshold) - y


class PartnerNotBoxed(PlainPlatt):
    """L and H are 0 and C, so the partner is clipped afterwards and Σαy drifts."""

    def _limits(self, i, beta, low, high):
        return low[i] - beta[i], high[i] - beta[i]


class TenSteps(TextbookSVM):
    """SMO stops after ten steps."""

    def _multipliers(self, K, y, upper):
        return algorithms.smo(K, y, upper, max_steps=10, settle_every=0)


class LooseTolerance(PairwiseSVC):
    """SMO stops at a violation of 0.3."""

    def _multipliers(self, K, y, upper):
        return algorithms.smo(K, y, upper, tol=0.3, settle_every=100)


class FewGradientSteps(ColumnSVM):
    """Projected gradient on the dual stops after 50 steps."""

    def _multipliers(self, K, y, upper):
        low, high = algorithms.box(y, upper)
        beta = np.zeros(len(y))
        for _ in range(50):
            beta = algorithms.project(beta + (y - K @ beta) / (K.trace() + 1e-3), low, high)
        return np.abs(beta)


def short_subgradient(X, y, C=1.0):
    """Subgradient descent on the primal stops after 300 steps."""
    w, b = np.zeros(X.shape[1]), 0.0
    for step in range(1, 301):
        pull = C * y * (y * (X @ w + b) < 1)
        rate = 1 / (step + C * (len(y) + np.vdot(X, X)) / 10)
        w, b = w + rate * (pull @ X - w), b + rate * pull.sum()
    return w, b


class ConstantRateSGD(LambdaSVM):
    """Stochastic subgradient descent runs 20 epochs at a small constant rate."""

    def _minimise(self, X, y):
        w, b = np.zeros(X.shape[1]), 0.0
        rate = 0.01 / (1 + self.lambda_param)
        for i in np.tile(range(len(y)), 20):
            pull = y[i] * (y[i] * (X[i] @ w - b) < 1)
            w, b = w + rate * (pull * X[i] - 2 * self.lambda_param * w), b - rate * pull
        return w, b


class HalfPrecisionKernel(TextbookSVM):
    """The kernel matrix is cached in float16."""

    def _gram(self, A, B):
        values, vectors = np.linalg.eigh((A @ B.T).astype(np.float16).astype(float))
        return vectors * np.maximum(values, 0) @ vectors.T  # rounding makes it indefinite


class SmallMultipliersDropped(SupportOnlySVM):
    """Rows with α under 0.01 are not kept as support vectors."""

    def _is_support(self, alpha):
        return alpha >= min(0.01, alpha.max())


class SharedKernelCache(OpaqueSVM):
    """All instances share a kernel cache that is keyed by the number of rows."""

    _cache: ClassVar = {}

    def _multipliers(self, K, y, upper):
        return super()._multipliers(self._cache.setdefault(len(y), K), y, upper)


class SharedWarmStart(FixedCostSVM):
    """All instances start from the last α of that length, which breaks Σαy = 0 for other labels."""

    _last: ClassVar = {}

    def _multipliers(self, K, y, upper):
        self._last[len(y)] = algorithms.smo(K, y, upper, start=self._last.get(len(y)))
        return self._last[len(y)]


WRONG = [
    *wrong("not-converged", TenSteps, LooseTolerance, ConstantRateSGD),
    *wrong(None, FewGradientSteps),  # no argument gives it more steps, so nothing shows where it heads
    *wrong(None, StaleErrorCache, ErrorsFromSign, PartnerNotBoxed, HalfPrecisionKernel),
    *wrong(None, SmallMultipliersDropped, SharedKernelCache, SharedWarmStart),
]
