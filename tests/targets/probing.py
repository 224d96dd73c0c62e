"""Find the spec of a target in this process, on the probes alone."""

from functools import partial

import numpy as np

from verify_margin.targets.describing import Options
from verify_margin.targets.driving import observe
from verify_margin.targets.finding import find_spec
from verify_margin.targets.probes import Prober, as_asked, probe_problem
from verify_margin.targets.signature import signature_of

PROBLEM = probe_problem(9, 4)


def mapped(target, params=None, **mapping):
    options = Options(params or {}, mapping)
    return find_spec(signature_of(target, None, options.params), options, Prober(partial(observe, target), 0))


def reading(target, **mapping):
    return str(mapped(target, **mapping).kernels["linear"].reading)


def answer(target):
    spec = mapped(target)
    call = spec.call(as_asked(spec, PROBLEM), PROBLEM.X, 0)
    return spec.kernels["linear"].reading.solution(call, observe(target, call))


def means(X, y):
    """No SVM, but it separates the probes."""
    high, low = X[y > 0].mean(axis=0), X[y <= 0].mean(axis=0)
    return high - low, (low - high) @ (high + low) / 2


def defined(source, name, module="script"):
    exec(source, space := {"__name__": module, "means": means})
    return space[name]


class Means:
    def fit(self, X, y):
        self.w, self.b = means(X, y)

    def predict(self, X):
        return np.sign(X @ self.w + self.b)
