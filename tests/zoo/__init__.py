"""Right and wrong solvers with the interfaces of from-scratch code, to test the checker on.

Nothing here imports verify_margin. Some wrong solvers hang, exit or keep state between fits,
so run them in a process of their own.
"""

from tests.zoo import (
    functions,
    kernel_factories,
    kernel_functions,
    linear,
    named_kernels,
    perceptrons,
    wrong_derivation,
    wrong_intercept,
    wrong_optimiser,
    wrong_predict,
    wrong_problem,
    wrong_shapes,
)
from tests.zoo.catalogue import Entry

__all__ = ["RIGHT", "WRONG", "Entry"]

_RIGHT_SVMS = (
    linear.TextbookSVM,
    linear.CvxpyDualSVM,
    linear.ColumnSVM,
    linear.ListSVM,
    linear.ZeroOneSVM,
    linear.FixedCostSVM,
    linear.LambdaSVM,
    linear.NearestPointSVM,
    linear.MatrixSVM,
    named_kernels.PairwiseSVC,
    named_kernels.PlattSMO,
    named_kernels.OpaqueSVM,
    kernel_functions.SupportOnlySVM,
    kernel_functions.Trainer,
    kernel_factories.FactorySVM,
    functions.primal_qp,
    functions.regularised_hinge,
    functions.hard_margin_slsqp,
    functions.weighted_interior_point,
)

RIGHT = [Entry(target.__name__, target) for target in _RIGHT_SVMS] + perceptrons.RIGHT
WRONG = [
    *wrong_intercept.WRONG,
    *wrong_problem.WRONG,
    *wrong_derivation.WRONG,
    *wrong_optimiser.WRONG,
    *wrong_predict.WRONG,
    *wrong_shapes.WRONG,
    *perceptrons.WRONG,
]
