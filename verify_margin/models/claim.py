"""What a trained model says of itself."""

from dataclasses import dataclass, field

from ..arrays import Array, Indices
from ..problem import AnyProblem
from ..solution import Solution
from .request import Step


@dataclass(frozen=True, eq=False)
class Part:
    """One binary sub-problem. The model's value for it is positive for class `first`."""

    name: str
    first: int
    second: int | None  # None is all other classes
    rows: Indices
    y: Array  # the data's labels; against the rest, ±1
    sign: float  # +1 if `first` has the larger label, and so is the problem's +1


@dataclass(frozen=True, eq=False)
class Claim:
    """`solution` is the optimum of `problem`: a whole model, or one binary sub-problem of it."""

    name: str  # "3 against 8", "3 against the rest"
    problem: AnyProblem
    solution: Solution | None  # None where `mismatch` says why there is none
    rows: Indices  # the problem's rows, as positions in the user's data
    steps: tuple[Step, ...]  # from the user's rows to the problem's
    part: Part | None = None  # of a classifier made of binary problems
    fold: str = ""  # "fold 2", if the model has an SVM for each
    mismatch: str = ""  # evidence that the model was trained on other data
    flipped: bool = False  # the mismatch goes away if the two labels are swapped
    other_data: str = ""  # a sign of other data that would explain a failure but does not make one
    probe_rows: Indices | None = None  # positions in the problem at which the model itself was asked
    probe_values: Array | None = None  # its own decision values there, positive for y = +1, or by class
    rounded: bool = False  # those values are from a file's rounded copies of the support vectors
    stopped_early: str = ""  # the library's own word that it reached an iteration limit
    advice: str = "Train again with a tighter tolerance, on scaled features."  # in its own library's terms
    nu: float | None = None
    understood: dict[str, str] = field(default_factory=dict)  # e.g. {"C": "4, inferred from ..."}
