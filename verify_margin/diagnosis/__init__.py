"""Which other problem did it solve? Each cause is a hypothesis, tested by judging the answer under it."""

from .causes import FIXES, cause, diagnose
from .failure import Failure

__all__ = ["FIXES", "Failure", "cause", "diagnose"]
