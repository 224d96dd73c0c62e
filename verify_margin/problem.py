"""What every problem has, and binary classification with its way to the one dual.

With f(x) = w·φ(x) + b and a cost Cᵢ for each row:

    primal   min ½‖w‖² [+ ½(b/s)²] + Σ Cᵢ max(0, 1 − yᵢf(xᵢ))^p       p = 1 or 2; a hard margin has Cᵢ = ∞
    dual     max Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼ (k(xᵢ, xⱼ) + lift) − ½ Σ ridgeᵢ αᵢ²
             subject to 0 ≤ αᵢ ≤ upperᵢ, and Σαᵢyᵢ = 0 if the intercept is free
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from . import kernels
from .arrays import Array, Indices, Matrix, dense, frozen
from .dual import NO_GROUPS, Dual
from .errors import InputError
from .inputs import as_choice, as_class_weights, as_classes, as_kernel, as_matrix, as_positive
from .prediction import Functions

if TYPE_CHECKING:
    from .solution import Solution

Loss = Literal["hinge", "squared_hinge"]
Intercept = Literal["free", "penalised", "none"]

Kind = Literal["classification", "regression", "one-class", "multiclass"]
KernelLike = kernels.Kernel | str | Callable[[Any, Any], Any]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class AnyProblem:
    """Training data and an objective. It has its own copy of the data and cannot be changed."""

    kind: ClassVar[Kind]
    X: Matrix
    kernel: kernels.Kernel
    sample_weight: Array | None

    @property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def is_linear(self) -> bool:
        return isinstance(self.kernel, kernels.Linear)

    @property
    def weights(self) -> Array:
        return np.ones(self.n_rows) if self.sample_weight is None else self.sample_weight

    @classmethod
    @cache
    def _parameters(cls) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(cls).parameters

    @property
    def arguments(self) -> dict[str, Any]:
        """Those that make this problem again."""
        return {name: getattr(self, name) for name in self._parameters() if hasattr(self, name)}

    @cached_property
    def costs(self) -> Array:
        """Cᵢ: the float64 product of C and the row's weight; ∞ for a hard margin."""
        C, weights = vars(self).get("C", 1.0), self.weights
        with np.errstate(over="ignore"):
            return frozen(np.where(weights > 0, np.inf, 0.0) if C is None else C * weights)

    @cached_property
    def dual(self) -> Dual:
        raise NotImplementedError

    def gram(self, rows: Indices | slice = slice(None), columns: Indices | slice = slice(None)) -> Array:
        """k(xᵢ, xⱼ) for the given rows and columns."""
        return self.dual.gram(rows, columns)

    def replace(self, **changes: Any) -> Self:
        """The same problem with some arguments changed."""
        return type(self)(**self.arguments | changes)

    def subset(self, rows: Indices) -> Self:
        """The problem on these rows, in this order."""
        X = self.X[rows][:, rows] if isinstance(self.kernel, kernels.Precomputed) else self.X[rows]
        given = {name: self.arguments.get(name) for name in ("y", "sample_weight")}
        return self.replace(X=X, **{name: part[rows] for name, part in given.items() if part is not None})

    def functions(self, solution: Solution) -> Functions:
        """The solution's f, or its f for each class."""
        dual = self.dual
        b = np.broadcast_to(solution.b, dual.n_outputs)
        if solution.w is not None and self.is_linear:
            return Functions(self.kernel, solution.w.reshape(dual.n_outputs, -1), b)
        if solution.alpha is None:
            raise InputError("the solution has no values at new rows; give w or alpha")
        coefficients = dual.fold(dual.beta_of(solution.alpha))
        support = np.flatnonzero(coefficients.any(axis=1))
        if self.is_linear:
            return Functions(self.kernel, coefficients[support].T @ self.X[support], b)
        vectors = None if isinstance(self.kernel, kernels.Precomputed) else self.X[support]
        return Functions(self.kernel, coefficients[support].T, b, support, vectors)

    def decision_function(self, solution: Solution, X: Any) -> Array:
        """The solution's f at new rows. Under a precomputed kernel, X is new rows × training rows."""
        X = as_matrix(X)
        if X.shape[1] != self.n_features:
            raise InputError(f"X has {X.shape[1]} columns; pass {self.n_features}, as in training")
        values = self.functions(solution)(X)
        return values if self.dual.n_outputs > 1 else values[:, 0]

    def predictions(self, decision: Array) -> Any:
        """What these values of f predict."""
        raise NotImplementedError

    def margins(self, decision: Array) -> Array:
        """From f at the training rows: how far each is on its right side, in the dual's unit."""
        raise NotImplementedError

    def describe(self) -> str:
        """The objective in words."""
        parts, given = self._objective(), self.arguments
        if given.get("intercept") == "none":
            parts.append("no intercept")
        elif given.get("intercept") == "penalised":
            scaling = given["intercept_scaling"]
            parts.append("penalised intercept" + f" (scaling {scaling:g})" * (scaling != 1))
        return ", ".join(parts + ["weighted rows"] * (self.sample_weight is not None))

    def _objective(self) -> list[str]:
        raise NotImplementedError

    def _require_costs_in_range(self, C: float) -> None:
        least = most = C
        if self.sample_weight is not None:
            least, most = self.costs[self.costs > 0].min(initial=1e300), self.costs.max()
        if not 1e-300 < least <= most < 1e300:
            raise InputError(f"C={C!r} times the weights is out of range; keep it between 1e-300 and 1e300")

    def __repr__(self) -> str:
        name = type(self).__name__
        if self.n_rows * self.n_features > 200:
            return f"<{name}: {self.n_rows} rows, {self.n_features} features, {self.describe()}>"
        words, parameters = [], self._parameters()
        for key, value in self.arguments.items():
            value = dense(value).tolist() if hasattr(value, "shape") else value
            if parameters[key].default is inspect.Parameter.empty:
                words.append(repr([*map(int, value)] if key == "y" and isinstance(self, Problem) else value))
            elif value not in (None, parameters[key].default, kernels.Linear()):
                words.append(f"{key}={value!r}")
        return f"{name}({', '.join(words)})"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class SupervisedProblem(AnyProblem):
    """One with a target for each row, and so with a choice of loss and of intercept."""

    loss: str
    intercept: Intercept
    intercept_scaling: float

    def _hold(self, X: Matrix, kernel: KernelLike, scaling: float, **checked: Any) -> None:
        """Keep the arguments, once the costs and the intercept's scaling are known to be within range."""
        scaling, C = as_positive("intercept_scaling", scaling), checked["C"]
        vars(self).update(checked, X=X, kernel=as_kernel(kernel, X), intercept_scaling=scaling)
        if not 1e-150 < scaling < 1e150:
            raise InputError(f"intercept_scaling={scaling!r} is out of range; keep it within 1e±150")
        if C is not None:
            self._require_costs_in_range(C)

    def _dual(self, aim: Array, sign: Array, costs: Array, **more: Any) -> Dual:
        """With the loss and the intercept compiled. A free intercept makes all the variables one group."""
        free = self.intercept == "free"
        more.setdefault("groups", np.arange(len(aim))[None] if free else NO_GROUPS)
        return Dual(
            self.X,
            self.kernel,
            aim,
            sign,
            *box_or_ridge(costs, squared=self.loss.startswith("squared")),
            constant=self.intercept_scaling if self.intercept == "penalised" else 0.0,
            balanced=free,
            **more,
        )


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem(SupervisedProblem):
    """Training data and the objective to minimise on it.

    `y` holds any two labels; the larger is +1. `C=None` is a hard margin. Row i costs
    `C * sample_weight[i] * class_weight[label]`, and a row of weight 0 takes no part.
    A penalised intercept adds ½(b / intercept_scaling)², as LIBLINEAR does.
    The labels of what `replace` makes are ±1.
    """

    kind = "classification"
    y: Array  # ±1
    labels: tuple[Any, Any]  # what −1 and +1 stand for
    C: float | None
    loss: Loss

    def __init__(
        self,
        X: Any,
        y: Any,
        C: float | None = None,
        kernel: KernelLike = "linear",
        sample_weight: Any = None,
        loss: Loss = "hinge",
        intercept: Intercept = "free",
        *,
        class_weight: Mapping[Any, float] | None = None,
        intercept_scaling: float = 1.0,
    ) -> None:
        X = as_matrix(X)
        labels, codes = as_classes(y, X.shape[0])
        if len(labels) > 2:
            shown = ", ".join(map(repr, labels[:5])) + (", …" if len(labels) > 5 else "")
            raise InputError(
                f"y has {len(labels)} classes ({shown}); keep the rows of two of them, or use a "
                "MulticlassProblem or a RegressionProblem"
            )
        self._hold(
            X,
            kernel,
            intercept_scaling,
            y=frozen(2.0 * codes - 1),
            labels=labels,
            C=None if C is None or math.inf == C else as_positive("C", C),
            sample_weight=as_class_weights(sample_weight, class_weight, labels, codes),
            loss=as_choice("loss", loss, Loss),
            intercept=as_choice("intercept", intercept, Intercept),
        )

    @cached_property
    def dual(self) -> Dual:
        """With β = αy."""
        return self._dual(self.y, self.y, self.costs)

    def predictions(self, decision: Array) -> Any:
        return np.array(self.labels)[(decision > 0).astype(int)]

    def margins(self, decision: Array) -> Array:
        return self.y * decision

    def _objective(self) -> list[str]:
        parts = ["hard margin" if self.C is None else f"C = {self.C:.8g}", str(self.kernel)]
        return parts + ["squared hinge"] * (self.C is not None and self.loss == "squared_hinge")


def box_or_ridge(costs: Array, *, squared: bool) -> tuple[Array, Array]:
    """A dual's `upper` and `inverse_ridge`. A squared loss has a ridge of 1/(2Cᵢ) and no upper bound."""
    if not squared:
        return costs, frozen(np.full(len(costs), np.inf))
    return frozen(np.where(costs > 0, np.inf, 0.0)), frozen(np.where(costs > 0, 2 * costs, np.inf))


def require_problem(problem: Any) -> None:
    if not isinstance(problem, AnyProblem):
        raise InputError(f"expected a Problem, not {type(problem).__name__}; pass vm.Problem(X, y)")


def require_binary(problem: Any, user: str) -> None:
    require_problem(problem)
    if not isinstance(problem, Problem):
        raise InputError(f"{user} takes a binary Problem, not a {type(problem).__name__}; use solve or smo")
