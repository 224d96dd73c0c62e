"""Judging one answer to one problem."""

from .hearing import Verdict
from .judge import DEFAULT_TOL, Judge

__all__ = ["DEFAULT_TOL", "Judge", "Verdict"]
