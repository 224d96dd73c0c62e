"""The fitted parameters are optimal, and predict does not follow them."""

import numpy as np

from tests.zoo.catalogue import wrong
from tests.zoo.linear import TextbookSVM, ZeroOneSVM
from tests.zoo.named_kernels import PairwiseSVC


class PredictForgetsIntercept(TextbookSVM):
    """predict leaves out b."""

    def predict(self, X):
        return np.where(np.asarray(X) @ self.w >= 0, 1, -1)


class PredictCutsAtHalf(ZeroOneSVM):
    """predict cuts the score at 0.5, as if it were a probability."""

    def predict(self, X):
        return (X @ self.weights + self.intercept > 0.5).astype(int)


class PredictCutsAtMargin(PairwiseSVC):
    """predict calls a row positive only from the margin on, so it errs inside the band."""

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0.99).astype(int)]


WRONG = wrong("predict-mismatch", PredictForgetsIntercept, PredictCutsAtHalf, PredictCutsAtMargin)
