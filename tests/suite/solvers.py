"""Small solvers as text, and checking an edited copy."""

from functools import partial

import verify_margin as vm
from tests.samples import EXAMPLES, ROOT

check = partial(vm.check_solver, examples=10, envelope=False, failures=None)
SMO = (EXAMPLES / "my_smo.py").read_text(encoding="utf-8")
FAITHFUL = SMO.replace("np.sign(self.f(X[j])) - y[j]", "self.f(X[j]) - y[j]")
DESCENT = """import numpy as np
def fit(X, y, lam=0.1, steps=150):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        pull = y * (y * (X @ w + b) < 1) / len(y)
        gradient = 2 * lam * w - pull @ X
        w, b = w - gradient / t**0.5, b + pull.sum() / t**0.5
    return w, b
"""


def written(folder, source):
    (folder / "solver.py").write_text(source, encoding="utf-8")
    return "solver.py"


def base(name):
    return (ROOT / "tests" / "mutation" / "bases" / f"{name}.py").read_text(encoding="utf-8")


def line_of(source, text):
    return next(number for number, line in enumerate(source.splitlines(), 1) if text in line)
