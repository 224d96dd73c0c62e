"""An answer as a function on the training rows, with the one bound on rounding that the checks use.

Every number in an answer is taken to be right to ULPS, relatively, and the evaluator bounds its own error.
Together they give the `error` of f at each row. No check makes any other allowance for rounding.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..dual import Bias, Dual, length, middle, total
from ..errors import InputError
from ..proof.evaluator import Evaluator
from ..proof.rows import EPS
from ..reference import Optimum
from ..reference.search import TIGHT
from ..solution import Solution

ULPS = 4 * EPS  # the evaluator's `eps` has this much to spare


@dataclass(frozen=True, eq=False)
class DecisionFunction:
    """f = values + b at each variable, in the evaluator's centred coordinates."""

    evaluator: Evaluator
    values: Array
    values_error: Array
    b: Bias = 0.0
    b_error: float = 0.0
    b_freedom: float = 0.0  # b stands for any number this near it
    norm: float | None = None  # ‖w‖; unknown if only decision values were given
    norm_error: float = 0.0
    w: Array | None = None  # flat

    @property
    def dual(self) -> Dual:
        return self.evaluator.dual

    @cached_property
    def f(self) -> Array:
        return np.asarray(self.values + self.dual.spread(self.b))

    @cached_property
    def error(self) -> Array:
        """Of `placed`. An offset is read off the values of its group, so it is no surer than they are."""
        dual, error = self.dual, self.values_error + self.b_error
        if not dual.has_offsets:
            return error
        error = np.where(dual.used, error + ULPS * np.abs(dual.target), 0)
        return np.asarray(
            error + (error.max() if dual.balanced else dual.by_group(error).max(axis=1)[dual.group_of])
        )

    @cached_property
    def placed(self) -> Array:
        """f with the offsets that suit it best, which is what each variable holds against its target."""
        return self.f + self.dual.offsets(self.f)[0] if self.dual.has_offsets else self.f

    @cached_property
    def relevance(self) -> Array:
        """What a change of f at each row counts for: less far from the margin, nothing at weight 0."""
        return self.dual.used / np.maximum(self.dual.unit, np.abs(self.f - self.dual.level) - self.error)

    def blurred(self, w_error: float) -> DecisionFunction:
        """The same function, with its w less certain by this much."""
        error = self.values_error + w_error * self.evaluator.size
        return replace(self, values_error=error, norm_error=self.norm_error + w_error)


def function_of(evaluator: Evaluator, solution: Solution) -> DecisionFunction:
    """From the solution's w if it has one, else from its α, else from its decision values."""
    dual, centre = evaluator.dual, evaluator.centre
    if solution.w is not None and dual.is_linear:
        return _linear(evaluator, solution.w.ravel(), solution.b)
    if solution.alpha is None:
        assert solution.decision is not None
        values = dual.unfold(solution.decision)
        return DecisionFunction(evaluator, values, ULPS * np.abs(values))
    beta = dual.beta_of(solution.alpha)
    function = implied(evaluator, beta)
    if function.w is None or centre is None:
        return replace(function, b=solution.b, b_error=ULPS * length(solution.b), b_freedom=0.0)
    offset = float(np.linalg.norm(centre))  # centring took Σβ times the centre out of w
    w_error = function.norm_error + ULPS * float(np.abs(beta).sum()) * offset
    function = _linear(evaluator, function.w + total(beta) * centre, solution.b).blurred(w_error)
    return replace(function, b_error=function.b_error + w_error * offset)


def implied(evaluator: Evaluator, beta: Array) -> DecisionFunction:
    """The function that stationarity derives from β."""
    g = evaluator.expand(beta)
    error, norm_error = (
        g.error + g.w_error * evaluator.size,
        max(g.norm - g.norm_low, g.norm_high - g.norm, g.w_error),
    )
    return with_b_of(
        beta, DecisionFunction(evaluator, g.values, error, norm=g.norm, norm_error=norm_error, w=g.w)
    )


def with_b_of(beta: Array, function: DecisionFunction) -> DecisionFunction:
    """b = lift·Σβ, unless the dual is balanced, which leaves b open."""
    lift, freedom = function.dual.lift, math.inf if function.dual.balanced else 0.0
    b, error = (
        (lift * function.dual.bias(beta), ULPS * lift * float(np.abs(beta).sum())) if lift else (0.0, 0.0)
    )
    return replace(function, b=b, b_error=error, b_freedom=freedom)


def optimal_function(evaluator: Evaluator, optimum: Optimum) -> DecisionFunction:
    """The optimum's function, with the freedom that its interval leaves to b."""
    low, high = optimum.b_interval
    if optimum.proof == "exact" or (optimum.w is not None and optimum.width <= TIGHT):
        function = function_of(evaluator, optimum)
    else:
        function = implied(evaluator, optimum.beta)
        low, high = evaluator.dual.intercepts(optimum.beta, function.values)
        function = replace(function, b=middle(low, high))
    return replace(function, b_freedom=length(high - low) / 2)


def require_shapes(dual: Dual, solution: Solution) -> None:
    if not isinstance(solution, Solution):
        raise InputError(f"expected a Solution, not {type(solution).__name__}; pass vm.Solution(w=w, b=b)")
    if solution.alpha is None and solution.decision is None and (solution.w is None or not dual.is_linear):
        needed = "w or alpha" if dual.is_linear else f"alpha, since the {dual.kernel} has no w"
        raise InputError(f"the solution cannot be evaluated; give {needed}")
    K = dual.n_outputs
    shapes = {"alpha": (dual.n_rows, K), "decision": (dual.n_rows, K)}
    shapes |= {"w": (K, dual.n_features)} if dual.is_linear else {}
    for name, shape in shapes.items():
        value, unit = getattr(solution, name), "feature" if name == "w" else "row"
        if value is None or value.shape == (shape if 1 not in shape else (math.prod(shape),)):
            continue
        if K > 1:
            layout = "classes × features" if name == "w" else "rows × classes"
            raise InputError(f"{name} has shape {value.shape}; give {layout}, which is {shape}")
        if value.ndim > 1:
            raise InputError(f"{name} has shape {value.shape}; pass a vector")
        raise InputError(f"{name} has {len(value)} entries; give {math.prod(shape)}, one for each {unit}")
    if np.size(solution.b) != K and (K == 1 or np.ndim(solution.b) or solution.b != 0):
        wanted = "one number" if K == 1 else f"{K} numbers, one for each class"
        raise InputError(f"b={solution.b!r} is not {wanted}; pass the intercept, or 0 if there is none")


def not_finite(solution: Solution) -> list[str]:
    """The parts of the solution that hold NaN or infinity."""
    parts = {name: getattr(solution, name) for name in ("w", "b", "alpha", "decision")}
    return [name for name, value in parts.items() if value is not None and not np.isfinite(value).all()]


def _linear(evaluator: Evaluator, w: Array, b: Bias) -> DecisionFunction:
    terms = np.append([] if evaluator.centre is None else w * evaluator.centre, b)
    norm, b_error = math.sqrt(w @ w), ULPS * float(np.abs(terms).sum())
    b = b if evaluator.centre is None else total(terms)
    return DecisionFunction(evaluator, *evaluator.apply(w), b, b_error, 0.0, norm, evaluator.eps * norm, w)
