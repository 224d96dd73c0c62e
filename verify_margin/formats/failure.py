"""The saved failure that `replay` runs again. docs/checking-a-solver.md describes it."""

import math
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from .. import files
from ..arrays import Array
from ..results import ByClass
from ..solution import Solution
from . import stored

FORMAT, VERSION = "verify-margin-failure", 2
MAX_BYTES = 1_000_000_000

Numbers = list[float | None]  # None: not finite


class Output(Struct, kw_only=True):
    """What the target gave."""

    w: list[ByClass] | None = None
    b: ByClass = None
    alpha: Numbers | None = None
    decision: Numbers | None = None

    @classmethod
    def of(cls, solution: Solution) -> Output:
        def listed(values: Array | None) -> Any:
            return None if values is None else values.tolist()

        return cls(
            w=listed(solution.w),
            b=np.asarray(solution.b).tolist(),
            alpha=listed(solution.alpha),
            decision=listed(solution.decision),
        )

    def solution(self) -> Solution:
        parts = msgspec.structs.asdict(self)  # NumPy reads None in a list as NaN
        parts["b"] = math.nan if self.b is None else self.b
        return Solution(**parts)


class SavedFailure(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    subject: str
    target: str | None  # how to load it again; None for an object that lived only in memory
    is_command: bool = False
    directory: str  # where the run was started, from this file's folder
    params: dict[str, Any] = {}
    overrides: dict[str, str] = {}
    kind: Literal["svm", "perceptron", "regression", "one-class", "multiclass"]
    seed: int
    tol: float
    timeout: float
    property: str
    causes: list[str]
    problem: stored.StoredProblem
    output: Output | None
    error: str = ""
    versions: dict[str, str] = {}

    def encoded(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def read_failure(path: files.PathLike) -> SavedFailure:
    return stored.read(path, SavedFailure, FORMAT, VERSION, MAX_BYTES)
