"""dlib's two C-SVM trainers: verify-margin check-solver dlib_adapter.py:linear"""

import dlib
import numpy as np


def train(trainer, X, y):
    return trainer.train(dlib.vectors([dlib.vector(row) for row in X.tolist()]), dlib.array(y.tolist()))


def linear(X, y, C=1.0, intercept_scaling=1.0):
    """`intercept_scaling` also tells the checker that the intercept is penalised."""
    trainer = dlib.svm_c_trainer_linear()
    trainer.set_c(C * intercept_scaling**2 * len(y))  # it averages the loss
    trainer.epsilon = 1e-9  # the default is 1e-3
    function = train(trainer, X / intercept_scaling, y)
    return np.array(function.weights) / intercept_scaling, -function.bias


class RadialBasis:
    def __init__(self, C=1.0, gamma=1.0):
        self.trainer = dlib.svm_c_trainer_radial_basis()
        self.trainer.set_c(C)
        self.trainer.gamma = gamma

    def fit(self, X, y):
        self.function = train(self.trainer, X, y)

    def decision_function(self, X):
        return np.array([self.function(dlib.vector(row)) for row in X.tolist()])
