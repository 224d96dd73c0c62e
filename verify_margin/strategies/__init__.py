"""Hypothesis strategies for SVM problems. All build their problems by construction, without filtering,
and shrink to a few rows of small whole numbers.
"""

from .family import family_problems, multiclass_problems, one_class_problems, regression_problems
from .separable import Planted, planted_problems, separable_problems
from .soft import (
    all_bounded_problems,
    conflicting_problems,
    imbalanced_problems,
    kernels,
    overlapping_problems,
    problems,
    weighted_problems,
    zero_w_problems,
)

__all__ = [
    "Planted",
    "all_bounded_problems",
    "conflicting_problems",
    "family_problems",
    "imbalanced_problems",
    "kernels",
    "multiclass_problems",
    "one_class_problems",
    "overlapping_problems",
    "planted_problems",
    "problems",
    "regression_problems",
    "separable_problems",
    "weighted_problems",
    "zero_w_problems",
]
