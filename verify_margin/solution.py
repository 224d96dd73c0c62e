"""What a solver returns."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array, Indices, dense
from .dual import Bias
from .errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .problem import AnyProblem


@dataclass(frozen=True, eq=False)
class History:
    """A perceptron's run. `loss` and `mistakes` cost another reading of the data in each pass, so the first
    use of either repeats the run."""

    updates: int  # changes of (w, b) in all
    novikoff: bool  # from a zero start, one row at a time: Novikoff's bound applies
    replay: Callable[[], Array] = field(repr=False)

    @property
    def loss(self) -> Array:
        """−Σ y f(x) over the mistakes, after each pass."""
        return self._log[:, 0]

    @property
    def mistakes(self) -> Indices:
        """The number of rows with y f(x) ≤ 0, after each pass."""
        return self._log[:, 1].astype(np.intp)

    @cached_property
    def _log(self) -> Array:
        return self.replay()


@dataclass(frozen=True, eq=False)
class Solution:
    """f(x) = w·x + b, or f(x) = Σ αᵢyᵢ k(xᵢ, x) + b. Either `w` or `alpha` may be None.

    `alpha` is unsigned, one for each row. A solver that shows neither gives `decision`: f at each row.
    Vectors may be lists, columns or matrices; they are stored flat.

    In regression `alpha` is each row's signed coefficient, α − α*. For one class, b is −ρ. With K classes,
    `w` is K × features, `b` has K entries, and `alpha` and `decision` are rows × K, with
    wₖ = Σᵢ alpha[i, k] xᵢ.
    """

    w: Array | None = None
    b: Bias = 0.0
    alpha: Array | None = None
    _: KW_ONLY
    decision: Array | None = None
    converged: bool | None = None  # the solver's own claim; a verdict never rests on it
    iterations: int | None = None
    message: str = ""  # why it stopped, if it did not converge
    history: History | None = None

    if TYPE_CHECKING:  # it takes more than it stores

        def __init__(
            self,
            w: ArrayLike | None = None,
            b: ArrayLike = 0.0,
            alpha: ArrayLike | None = None,
            *,
            decision: ArrayLike | None = None,
            converged: bool | None = None,
            iterations: int | None = None,
            message: str = "",
            history: History | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        for name in ("w", "alpha", "decision"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _vector(name, getattr(self, name)))
        b = _vector("b", self.b)
        if not b.size or b.ndim > 1 or self.b is None:
            raise InputError(f"b={self.b!r} is not one number; pass the intercept, or 0 if there is none")
        object.__setattr__(self, "b", float(b[0]) if b.size == 1 else b)

    def times(self, factor: float) -> Solution:
        w, alpha, decision = (
            None if part is None else factor * part for part in (self.w, self.alpha, self.decision)
        )
        return Solution(w, factor * self.b, alpha, decision=decision)


@dataclass(frozen=True, eq=False, kw_only=True)
class Trained(Solution):
    """A solution that knows its problem, and so can predict."""

    # None under a kernel. With Any, a type checker does not make a linear problem's caller test for that.
    w: Array | Any = field(default=None, kw_only=False)
    problem: AnyProblem = field(repr=False)

    def decision_function(self, X: Any) -> Array:
        """f at each row of X; with several classes, a column for each."""
        return self.problem.decision_function(self, X)

    def predict(self, X: Any) -> Any:
        """Labels, or targets in regression, or for one class +1 inside and −1 outside."""
        return self.problem.predictions(self.decision_function(X))


def _vector(name: str, value: Any) -> Array:
    try:
        array = dense(value).astype(np.float64)
    except TypeError, ValueError:
        raise InputError(f"{name} is not an array of numbers; pass a list or an array") from None
    if (ndim := array.ndim if array.ndim < 2 else array.squeeze().ndim) > 2:
        raise InputError(f"{name} has shape {array.shape}; pass a vector, or a matrix for several classes")
    return array.squeeze() if ndim == 2 else array.ravel()
