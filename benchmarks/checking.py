"""The wait for a solver in pure Python: one by itself, and a class of them."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .harness import Race

TUTORIAL = """
import numpy as np

class SVM:
    def __init__(self, learning_rate={rate}, lambda_param=0.01, n_iters=1000):
        self.lr, self.lambda_param, self.n_iters = learning_rate, lambda_param, n_iters

    def fit(self, X, y):
        y_ = np.where(y <= 0, -1, 1)
        self.w, self.b = np.zeros(X.shape[1]), 0
        for _ in range(self.n_iters):
            for i, x in enumerate(X):
                if y_[i] * (np.dot(x, self.w) - self.b) >= 1:
                    self.w -= self.lr * (2 * self.lambda_param * self.w)
                else:
                    self.w -= self.lr * (2 * self.lambda_param * self.w - np.dot(x, y_[i]))
                    self.b -= self.lr * y_[i]

    def predict(self, X):
        return np.sign(np.dot(X, self.w) - self.b)
"""
SUBMISSIONS = 100


def check(folder: str, *arguments: str) -> str:
    command = [sys.executable, "-m", "verify_margin", "check-solver", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout


def student_races() -> Iterator[Race]:
    """The peer is the same check on one core."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "right.py").write_text(TUTORIAL.format(rate=0.001))
        Path(folder, "wrong.py").write_text(TUTORIAL.format(rate=0.001).replace("b -=", "b +="))
        for name, file, words in [
            ("the usual sub-gradient tutorial", "right.py", "APPROXIMATE"),
            ("the same with b's sign wrong, held out", "wrong.py", "wrong-step"),
        ]:
            runners = {
                "ours": partial(check, folder, file),
                "one core": partial(check, folder, file, "--jobs=1"),
            }
            yield Race(
                name,
                runners,
                lambda text, words=words: "" if words in text else text,
                traced=False,
                is_long=True,
            )


def marking_races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "class").mkdir()
        for number, rate in enumerate(np.geomspace(0.0008, 0.002, SUBMISSIONS)):
            Path(folder, "class", f"{number}.py").write_text(TUTORIAL.format(rate=rate))

        def flaw(_: str) -> str:
            count = Path(folder, "marks.csv").read_text(encoding="utf-8").count(",approximate,")
            return "" if count == SUBMISSIONS else f"only {count} are approximate"

        runners = {"ours": partial(check, folder, "class", "--report", "marks.csv")}
        yield Race(f"{SUBMISSIONS} such tutorials", runners, flaw, traced=False, is_long=True)
