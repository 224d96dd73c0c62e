"""LIBSVM's and LIBLINEAR's Python bindings: verify-margin check-solver libsvm_adapter.py:libsvm"""

import numpy as np


def libsvm(X, y, C=1.0, kernel="linear", gamma=1.0):
    from libsvm.svmutil import svm_train

    kind = {"linear": 0, "rbf": 2}[kernel]
    model = svm_train(y.tolist(), X.tolist(), f"-q -t {kind} -c {C!r} -g {gamma!r}")
    sign = model.get_labels()[0]  # its decision value is positive for the first label
    alpha = np.zeros(len(y))
    alpha[np.array(model.get_sv_indices(), dtype=int) - 1] = np.abs(model.get_sv_coef()).ravel()
    return {"alpha": alpha, "b": -sign * model.rho[0]}


def liblinear(X, y, C=1.0, loss="squared_hinge", intercept_scaling=1.0):
    """The last two parameters also tell the checker which objective this is."""
    from liblinear.liblinearutil import train

    solver = {"squared_hinge": 2, "hinge": 3}[loss]
    model = train(y.tolist(), X.tolist(), f"-q -s {solver} -c {C!r} -B {intercept_scaling!r} -e 1e-6")
    sign = model.get_labels()[0]
    w, b = model.get_decfun()
    return sign * np.pad(w, (0, X.shape[1] - len(w))), sign * b  # it leaves out trailing all-zero features
