"""The rest of the SVM family. Each problem is a compile step to the one dual."""

from ..problem import AnyProblem, Kind, Problem
from .multiclass import MulticlassProblem
from .one_class import OneClassProblem
from .regression import RegressionProblem

__all__ = ["BY_KIND", "MulticlassProblem", "OneClassProblem", "RegressionProblem"]

BY_KIND: dict[Kind, type[AnyProblem]] = {
    one.kind: one for one in (Problem, RegressionProblem, OneClassProblem, MulticlassProblem)
}
