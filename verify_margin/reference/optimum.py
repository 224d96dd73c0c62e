"""The proven answer."""

import math
from dataclasses import dataclass

from ..arrays import Array
from ..proof.certificate import Certificate
from ..solution import Solution


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Optimum(Solution):
    """The optimum, with its proof. It is a `Solution`, so it can be checked like any other.

    Under an "exact" proof every number is the true one, rounded. Under a "bound" only `bounds` is proved,
    and the rest describes a solution whose objective lies within them.
    """

    alpha: Array
    b_interval: tuple[float, float]  # every b in it is optimal; `b` is its middle
    margin: float  # 1/‖w‖
    objective: float
    bounds: tuple[float, float]
    certificate: Certificate

    @property
    def proof(self) -> str:
        """ "exact" or "bound"."""
        return self.certificate.kind

    @property
    def width(self) -> float:
        """The distance between the bounds, relative to the lower."""
        low, high = self.bounds
        return (high - low) / low if low > 0 else math.inf

    def __repr__(self) -> str:
        shown = ("w", "b", "margin", "objective", "proof")
        return f"Optimum({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
