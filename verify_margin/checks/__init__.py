"""Judging one answer to one problem."""

from .judge import DEFAULT_TOL, Judge, Verdict

__all__ = ["DEFAULT_TOL", "Judge", "Verdict"]
