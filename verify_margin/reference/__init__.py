"""The ground truth: CVXPY proposes, a proof decides.

`primal` and `dual` are the textbook problems and prove nothing. `solve` returns only what is proved.
"""

from .optimum import Optimum
from .solving import solve
from .textbook import dual, primal

__all__ = ["Optimum", "dual", "primal", "solve"]
