"""The multipliers are optimal, and b is not."""

import numpy as np

from tests.zoo.catalogue import wrong
from tests.zoo.kernel_factories import FactorySVM
from tests.zoo.kernel_functions import SupportOnlySVM, Trainer
from tests.zoo.linear import ColumnSVM, ListSVM, MatrixSVM, NearestPointSVM, TextbookSVM, ZeroOneSVM
from tests.zoo.named_kernels import PairwiseSVC, PlattSMO


def is_free(alpha, upper):
    return (alpha > 0) & (alpha < upper)


class FirstSupportVector(FactorySVM):
    """b comes from the first support vector, which may be at its bound."""

    def _intercept(self, gap, y, alpha, upper):
        return gap[alpha > 0][0]


class LargestMultiplier(MatrixSVM):
    """b comes from the row with the largest α, which is at its bound if any is."""

    def _intercept(self, gap, y, alpha, upper):
        return gap[alpha.argmax()]


class MeanOverSupportVectors(SupportOnlySVM):
    """b is averaged over all support vectors, bounded ones too."""

    def _intercept(self, gap, y, alpha, upper):
        return gap[alpha > 0].mean()


class MeanOverRows(ListSVM):
    """b is averaged over all rows."""

    def _intercept(self, gap, y, alpha, upper):
        return gap.mean()


class ZeroWhenNoneFree(PairwiseSVC):
    """b is 0 when no support vector is free."""

    def _intercept(self, gap, y, alpha, upper):
        free = is_free(alpha, upper)
        return gap[free].sum() / max(free.sum(), 1)


class StaleWhenNoneFree(PlattSMO):
    """b is left where the last step put it when no support vector is free."""

    def _intercept(self, gap, y, alpha, upper):
        free = is_free(alpha, upper)
        return gap[free].mean() if free.any() else -self._threshold


class NegatedIntercept(Trainer):
    """b is w·x − y in place of y − w·x."""

    def _intercept(self, gap, y, alpha, upper):
        return -super()._intercept(gap, y, alpha, upper)


class ScoreAddedToLabel(ColumnSVM):
    """b is y + w·x in place of y − w·x."""

    def _intercept(self, gap, y, alpha, upper):
        return super()._intercept(2 * y - gap, y, alpha, upper)


class HardMarginMidpoint(ZeroOneSVM):
    """b is halfway between the classes' extreme scores, which holds only for a hard margin."""

    def _intercept(self, gap, y, alpha, upper):
        return (gap[y > 0].max() + gap[y < 0].min()) / 2


class HalfwayBetweenMeans(NearestPointSVM):
    """The plane is halfway between the class means, not between the nearest rows."""

    def _halfway(self, positive, negative):
        return -(positive.mean() + negative.mean()) / 2


class CentringNotUndone(TextbookSVM):
    """X is centred in place, and b is never moved back."""

    def fit(self, X, y):
        X -= X.mean(axis=0)
        return super().fit(X, y)


class MeanOfNothing(TextbookSVM):
    """b is the mean over free support vectors, which is NaN when there are none."""

    def _intercept(self, gap, y, alpha, upper):
        return np.mean(gap[is_free(alpha, upper)])


class FirstOfNothing(ListSVM):
    """b comes from the first free support vector: IndexError when there is none."""

    def _intercept(self, gap, y, alpha, upper):
        return gap[is_free(alpha, upper)][0]


WRONG = [
    *wrong("wrong-intercept", FirstSupportVector, LargestMultiplier, MeanOverSupportVectors, MeanOverRows),
    *wrong("wrong-intercept", ZeroWhenNoneFree, StaleWhenNoneFree, NegatedIntercept, ScoreAddedToLabel),
    *wrong("wrong-intercept", HardMarginMidpoint, HalfwayBetweenMeans, CentringNotUndone),
    *wrong("not-finite", MeanOfNothing),
    *wrong("crash", FirstOfNothing),
]
