"""One small problem of each kind."""

import numpy as np

import verify_margin as vm

_random = np.random.default_rng(0)
X = _random.normal(size=(40, 2)).round(2) + 1
TARGETS = (X @ [2.0, -1.0] + 3 + _random.normal(size=40)).round(2)
LABELS = np.array(["ant", "bee", "cat"])[
    (X @ [[1, -1, 0], [0, 1, -1]] + _random.normal(size=(40, 3)) + [0, 1, 2]).argmax(axis=1)
]

PROBLEMS = {
    "epsilon": vm.RegressionProblem(X, TARGETS, epsilon=0.5),
    "squared": vm.RegressionProblem(
        X, TARGETS, 0.1, 0.5, loss="squared_epsilon_insensitive", intercept="penalised"
    ),
    "nu": vm.RegressionProblem(X, TARGETS, nu=0.33, kernel="rbf"),
    "nu, no intercept": vm.RegressionProblem(X, TARGETS, nu=0.33, intercept="none"),
    "one class": vm.OneClassProblem(X, 0.33, "rbf"),
    "Crammer-Singer": vm.MulticlassProblem(X, LABELS, intercept="penalised"),
    "Weston-Watkins": vm.MulticlassProblem(X, LABELS, loss="weston_watkins"),
}
