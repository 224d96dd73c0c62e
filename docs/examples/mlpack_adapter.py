"""mlpack's linear SVM: verify-margin check-solver mlpack_adapter.py:linear_svm"""

import mlpack
import numpy as np


def linear_svm(X, y, C=1.0, intercept_scaling=1.0, optimizer="lbfgs", epochs=50, step_size=0.01):
    """`intercept_scaling` also tells the checker that the intercept is penalised.

    mlpack has a row (w, b) for each class, and minimises the mean hinge + ½ λ ‖both rows‖².
    """
    model = mlpack.linear_svm(
        training=X / intercept_scaling,
        labels=(y > 0).astype(int),
        lambda_=2 / (C * intercept_scaling**2 * len(y)),
        optimizer=optimizer,
        **{"epochs": epochs, "step_size": step_size, "tolerance": 0.0} if optimizer == "psgd" else {},
        seed=1,
    )["output_model"].get_cpp_params()["LinearSVMModel"]
    first, second = np.reshape(model["svm"]["parameters"], (2, -1))
    difference = (first - second) * y[0]  # its classes are in order of appearance
    return difference[:-1] / intercept_scaling, difference[-1]
