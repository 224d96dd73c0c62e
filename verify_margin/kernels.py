"""Kernels, with LIBSVM's parameters. `kernel(A, B)` is the matrix of k(a, b) over the rows of A and B.

The solvers use these evaluations. The judge has its own, in `proof`, so that no bug is shared.
"""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .arrays import Array, Matrix, blocks, dense, is_sparse, squared_norms
from .errors import InputError

__all__ = ["RBF", "Custom", "Kernel", "Linear", "Polynomial", "Precomputed", "Sigmoid"]


class Kernel:
    name: ClassVar[str]

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        raise NotImplementedError

    def __post_init__(self) -> None:
        for name, lowest in (("gamma", 0.0), ("coef0", -math.inf)):
            if hasattr(self, name):
                value = getattr(self, name)
                if not (isinstance(value, numbers.Real) and lowest < float(value) < math.inf):
                    wanted = "a positive number" if name == "gamma" else "a finite number"
                    raise InputError(f"{name}={value!r} is not valid; pass {wanted}")
                object.__setattr__(self, name, float(value))

    def replace(self, **changes: float) -> Kernel:
        return type(self)(**vars(self) | changes)

    def __str__(self) -> str:
        settings = [f"{key} = {value:g}" for key, value in vars(self).items() if not callable(value)]
        return f"{self.name} kernel" + (f" ({', '.join(settings)})" if settings else "")


@dataclass(frozen=True)
class Linear(Kernel):
    """x·z"""

    name = "linear"

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        return dense(A @ B.T)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """(gamma x·z + coef0)^degree"""

    name = "polynomial"
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.degree not in range(1, 65):
            raise InputError(f"degree={self.degree!r} is not valid; pass a whole number from 1 to 64")
        object.__setattr__(self, "degree", int(self.degree))

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        return (self.gamma * dense(A @ B.T) + self.coef0) ** self.degree


@dataclass(frozen=True)
class RBF(Kernel):
    """exp(−gamma ‖x − z‖²)"""

    name = "rbf"
    gamma: float = 1.0

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        if not (is_sparse(A) or is_sparse(B)) and len(B):
            A, B = A - B[0], B - B[0]  # far from the origin, the expansion below would cancel
        return self.of_products(
            dense(A @ B.T).astype(np.float64, copy=False), squared_norms(A), squared_norms(B)
        )

    def of_products(self, products: Array, left: Array, right: Array) -> Array:
        """Turn each x·z into the kernel's value in place, given each ‖x‖² and ‖z‖²."""
        products -= left[:, None] / 2
        products -= right / 2
        products *= 2 * self.gamma
        return np.exp(np.minimum(products, 0, out=products), out=products)


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """tanh(gamma x·z + coef0), which is often not positive semidefinite."""

    name = "sigmoid"
    gamma: float = 1.0
    coef0: float = 0.0

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        return np.tanh(self.gamma * dense(A @ B.T) + self.coef0)


@dataclass(frozen=True)
class Precomputed(Kernel):
    """The problem's X is already the n × n matrix of kernel values."""

    name = "precomputed"

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        raise InputError("a precomputed kernel has no values at new rows; pass the kernel as a function")


@dataclass(frozen=True)
class Custom(Kernel):
    """`function(A, B)` returns the matrix of kernel values, as in scikit-learn."""

    name = "custom"
    function: Callable[[Any, Any], Any]

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        values = dense(self.function(A, B)).astype(np.float64)
        if values.shape != (A.shape[0], B.shape[0]):
            raise InputError(
                f"the kernel function returned shape {values.shape} for {A.shape[0]} and {B.shape[0]} rows; "
                "it must take two matrices and return one value for each pair of rows"
            )
        if not np.isfinite(values).all():
            raise InputError("the kernel function returned NaN or infinity; make it finite on the data")
        return values


BY_NAME: dict[str, type[Kernel]] = {
    "poly": Polynomial,
    **{kind.name: kind for kind in (Linear, Polynomial, RBF, Sigmoid, Precomputed)},
}


def named(name: str, X: Matrix, **settings: float) -> Kernel:
    """The kernel called `name`. Unless given, gamma is scikit-learn's "scale"."""
    kind = BY_NAME.get(name.lower())
    if kind is None:
        raise InputError(f"kernel={name!r} is not known; choose from {', '.join(sorted(BY_NAME))}")
    if unused := [key for key in settings if not hasattr(kind, key)]:
        raise InputError(f"the {kind.name} kernel has no {unused[0]}; leave it out or choose another kernel")
    if hasattr(kind, "gamma") and "gamma" not in settings:
        settings["gamma"] = scale_gamma(X)
    return kind(**settings)


def scale_gamma(X: Matrix) -> float:
    """1 / (features · X.var()), without the copy of X that `X.var()` makes."""
    mean = X.mean()
    if is_sparse(X):
        variance = X.multiply(X).mean() - mean**2
    else:
        variance = sum(np.square(X[block] - mean).sum() for block in blocks(*X.shape)) / X.size
    return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0
