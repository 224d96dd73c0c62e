"""The proven answer."""

from dataclasses import dataclass

from ..arrays import Array
from ..dual import Bias
from ..proof.bound import relative_width
from ..proof.certificate import Bounded, Certificate, Exact
from ..proof.exact import Multipliers, rational
from ..solution import Solution, Trained


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class DualOptimum(Solution):
    """The optimum of a dual, with the claim that was proved and its witness.

    Under an "exact" proof every number is the true one, rounded. Under a "bound" only `bounds` is proved,
    and the rest describes a solution whose objective lies within them.
    """

    alpha: Array
    beta: Array  # the dual's own variables
    b_interval: tuple[Bias, Bias]  # every b in it is optimal; `b` is its middle
    margin: float  # 1/‖w‖
    objective: float
    negligible: float  # an objective that is as good as 0
    claim: Exact | Bounded
    exact_beta: Multipliers | None = None  # under an exact proof; a bound's witness is `beta` itself

    @property
    def witness(self) -> Multipliers:
        if self.exact_beta is not None:
            return self.exact_beta
        support = self.beta.nonzero()[0]
        return dict(zip(support.tolist(), map(rational, self.beta[support].tolist()), strict=True))

    @property
    def proof(self) -> str:
        """ "exact" or "bound"."""
        return "exact" if isinstance(self.claim, Exact) else "bound"

    @property
    def bounds(self) -> tuple[float, float]:
        return self.claim.bounds

    @property
    def width(self) -> float:
        """The distance between the bounds, relative to the one nearer 0."""
        return relative_width(*self.bounds, self.negligible)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Optimum(DualOptimum, Trained):
    """A problem's optimum, with its proof. It is a `Solution`, so it can be checked like any other."""

    @property
    def certificate(self) -> Certificate:
        return Certificate(self.problem, self.claim, self.witness)

    def __repr__(self) -> str:
        shown = ("w", "b", "margin", "objective", "proof")
        return f"Optimum({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
