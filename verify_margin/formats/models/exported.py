"""One description of a trained model, which the reader of every library's file fills in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ...arrays import Array, Indices, Matrix
from ...problem import Kind

KERNEL_SETTINGS = {
    "linear": (),
    "polynomial": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "precomputed": (),
}
# LIBSVM's five problems, in the order in which e1071 numbers them, with the settings of each.
SVM_TYPES: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "c_svc": ("classification", ("C",)),
    "nu_svc": ("classification", ("nu",)),
    "one_class": ("one-class", ("nu",)),
    "epsilon_svr": ("regression", ("C", "epsilon")),
    "nu_svr": ("regression", ("C", "nu")),
}


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


@dataclass(frozen=True, eq=False)
class Expansion:
    """Σ coefficient · k(vector, x) + b, in LIBSVM's layout.

    Pair p of classes i < j is positive for i. It has `b[p]`, row j − 1 of `coefficients` for the vectors of
    i, and row i for those of j. With no classes there is one row and one b.
    """

    kernel: str
    settings: dict[str, float]  # at least those of the kernel
    vectors: Matrix
    classes: Indices  # of each vector, as a position in the labels
    coefficients: Array
    b: Array

    def __post_init__(self) -> None:
        shape = self.coefficients.shape
        require(self.vectors.ndim == len(shape) == 2, "its support vectors are not a matrix")
        require(self.vectors.shape[0] == shape[1] == len(self.classes), "its vectors and coefficients differ")
        require(self.b.shape == (math.comb(shape[0] + 1, 2),), "its intercepts do not fit its classes")
        vars(self)["settings"] = {key: self.settings[key] for key in KERNEL_SETTINGS[self.kernel]}

    @classmethod
    def of_functions(
        cls,
        kernel: str,
        settings: dict[str, float],
        vectors: Array,
        n_classes: int,
        functions: Iterable[tuple[int, int, Indices, Array, float]],
    ) -> Self:
        """From each pair's positive class, negative class, rows of `vectors`, coefficients and b.

        The sign of a coefficient tells its vector's class. With no classes, the one pair is (0, 0).
        """
        places: dict[tuple[int, int], int] = {}
        entries, b = [], {}
        for positive, negative, rows, values, offset in functions:
            sign, pair = -1 if positive > negative else 1, (min(positive, negative), max(positive, negative))
            require(pair not in b and (pair[0] < pair[1]) == bool(n_classes), "its pairs of classes repeat")
            require(len(rows) == len(values), "its vectors and coefficients differ")
            require(((rows >= 0) & (rows < len(vectors))).all(), "it names a vector that it does not hold")
            b[pair] = sign * offset
            for row, value in zip(rows[values != 0].tolist(), values[values != 0].tolist(), strict=True):
                own, other = (positive, negative) if value > 0 else (negative, positive)
                entries.append(
                    (other - (other > own), places.setdefault((row, own), len(places)), sign * value)
                )
        require(len(b) == max(1, math.comb(n_classes, 2)), "it lacks the function of a pair of classes")
        coefficients = np.zeros((max(1, n_classes - 1), len(places)))
        for line, place, value in entries:
            coefficients[line, place] += value
        kept, classes = np.array(list(places), dtype=np.intp).reshape(-1, 2).T
        return cls(
            kernel, settings, vectors[kept], classes, coefficients, np.array([b[p] for p in sorted(b)])
        )


@dataclass(frozen=True, eq=False)
class Weights:
    """w·x + b. Row k is positive for class k or, if `pairwise`, for the earlier class of pair k."""

    w: Array
    b: Array
    pairwise: bool = False

    def __post_init__(self) -> None:
        require(self.w.ndim == 2 and self.b.shape == (len(self.w),), "its weights and intercepts differ")


@dataclass(frozen=True, eq=False)
class Features:
    """The SVM's feature j is the input in `columns[j]`, times `scale[j]`, plus `shift[j]`."""

    inputs: Sequence[str] | int  # their names, or only their number
    columns: Indices
    scale: Array
    shift: Array

    @classmethod
    def raw(cls, inputs: Sequence[str] | int, columns: Any = None) -> Self:
        if columns is None:
            columns = np.arange(inputs if isinstance(inputs, int) else len(inputs))
        return cls(inputs, np.asarray(columns), np.ones(len(columns)), np.zeros(len(columns)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = ([getattr(part, name) for part in parts] for name in ("columns", "scale", "shift"))
        return cls(parts[0].inputs, *map(np.concatenate, arrays))

    def picked(self, places: Any) -> Self:
        return type(self)(self.inputs, self.columns[places], self.scale[places], self.shift[places])

    def then(self, times: Any = 1.0, plus: Any = 0.0) -> Self:
        times, plus = (np.broadcast_to(np.ravel(some), self.scale.shape) for some in (times, plus))
        return type(self)(self.inputs, self.columns, self.scale * times, self.shift * times + plus)

    def standardised(self, centre: Any, unit: Any) -> Self:
        return self.then(plus=-centre).then(times=1 / unit)


@dataclass(frozen=True, eq=False)
class Exported:
    """A decision function, and as much as its file records of the problem that it solves."""

    name: str  # "LIBSVM c_svc"
    kind: Kind
    labels: list[Any]  # none for regression or one class
    function: Expansion | Weights
    # Those of C, nu and epsilon that may apply, with None for a value that is not recorded.
    settings: dict[str, float | None]
    advice: str  # how to train it better, in its own library's terms
    losses: tuple[str, ...] = ()  # several if it is not recorded, the likeliest first; none for LIBSVM's
    intercept: dict[str, Any] = field(default_factory=dict)  # a problem's arguments, if b is not free
    class_weight: Sequence[float] | None = ()  # by label; None if it had some that are not recorded
    weighted: bool = False  # it is known to have had sample weights
    features: Features | None = None  # None for svmlight's: by literal index, with whole numbers as labels
    targets: Features | None = None  # how a regression's y was scaled
    numbered_from: int | None = None  # the labels may be only the numbers of the classes
    averaged: bool = False  # the loss is a mean, so C is divided by the rows' total weight
    penalised_in_sd: bool = False  # the penalty is on each weight times its feature's standard deviation
    notes: dict[str, str] = field(default_factory=dict)  # for the report; an option drops its own

    def __post_init__(self) -> None:
        function, n_classes = self.function, len(self.labels)
        if self.kind in ("classification", "multiclass"):
            require(len(set(self.labels)) == n_classes > 1, "it does not have two or more distinct classes")
        if isinstance(function, Expansion) or function.pairwise:
            count = math.comb(n_classes, 2)
        else:
            count = n_classes if n_classes > 2 or self.kind == "multiclass" else 1
        require(len(function.b) == max(1, count), "its functions do not fit its classes")
        require(
            len(self.class_weight or self.labels) == n_classes, "its class weights do not fit its classes"
        )
        for scaling in filter(None, (self.features, self.targets)):
            require(np.isfinite([scaling.scale, scaling.shift]).all(), "its scaling is not finite")
        if self.features:
            width = (function.vectors if isinstance(function, Expansion) else function.w).shape[1]
            require(width == len(self.features.columns) > 0, "its coefficients do not fit its features")


def unrecorded(kind: Kind) -> dict[str, float | None]:
    """The settings of a file that tells only the kind of problem."""
    return {name: None for own, names in SVM_TYPES.values() if own == kind for name in names}


def linear_settings(kind: Kind) -> dict[str, float | None]:
    """Those of LIBLINEAR's problems, which no file records."""
    return dict.fromkeys({"regression": ["C", "epsilon"], "one-class": ["nu"]}.get(kind, ["C"]))


def with_constant(value: float) -> dict[str, Any]:
    """The intercept of LIBLINEAR: the weight of a constant feature, if its value is positive."""
    return {"intercept": "penalised", "intercept_scaling": value} if value > 0 else {"intercept": "none"}
