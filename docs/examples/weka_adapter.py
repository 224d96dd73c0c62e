"""Weka 3.6's SMO, through JPype: CLASSPATH=weka.jar verify-margin check-solver weka_adapter.py:Weka"""

import jpype
import numpy as np


def java(name):
    if not jpype.isJVMStarted():
        jpype.startJVM()
    return jpype.JClass(name)


def instances(X, y):
    X = np.asarray(X)
    header = [f"@attribute x{column} numeric" for column in range(X.shape[1])]
    rows = [",".join(map(repr, [*row, int(label)])) for row, label in zip(X.tolist(), y, strict=True)]
    arff = "\n".join(["@relation data", *header, "@attribute y {-1,1}", "@data", *rows])
    data = java("weka.core.Instances")(java("java.io.StringReader")(arff))
    data.setClassIndex(X.shape[1])
    return data


class Weka:
    """Weka keeps its multipliers private, so this shows the decision function alone."""

    def __init__(self, C=1.0, kernel="linear", gamma=1.0, tol=1e-3):
        name = {"linear": "PolyKernel -E 1", "rbf": f"RBFKernel -G {gamma!r}"}[kernel]
        self.options = [
            "-C",
            repr(C),
            "-L",
            repr(tol),
            "-K",
            f"weka.classifiers.functions.supportVector.{name}",
        ]
        self.options += ["-N", "2"]  # by default it scales the features to 0..1

    def fit(self, X, y):
        smo = java("weka.classifiers.functions.SMO")()
        smo.setOptions(list(self.options))
        smo.buildClassifier(instances(X, y))
        field = smo.getClass().getDeclaredField("m_classifiers")
        field.setAccessible(True)
        self.machine = field.get(smo)[0][1]

    def decision_function(self, X):
        data = instances(X, np.ones(len(X)))
        return np.array([self.machine.SVMOutput(-1, data.instance(row)) for row in range(len(X))])
