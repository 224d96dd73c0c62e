"""Judging one answer to one problem. `kkt` has the conditions, and `judge` is a pure function of them."""

from .judge import DEFAULT_TOL, examine, is_optimal, judge
from .verdict import Verdict

__all__ = ["DEFAULT_TOL", "Verdict", "examine", "is_optimal", "judge"]
