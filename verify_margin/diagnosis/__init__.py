"""Every cause. Each is a hypothesis, and is named only when a test of it holds."""

from .answers import diagnose, diagnose_answer
from .causes import FIXES, Diagnosis, cause
from .failure import Failure

__all__ = ["FIXES", "Diagnosis", "Failure", "cause", "diagnose", "diagnose_answer"]
