import sys

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import verify_margin as vm
from verify_margin.targets import libraries

X, Y = np.array([[0.0], [1.0]]), np.array([-1, 1])


def opencv():
    import cv2

    cv2.ml.SVM_create().train(X.astype(np.float32), cv2.ml.ROW_SAMPLE, Y.astype(np.int32))


@pytest.mark.parametrize(
    ("train", "library"),
    [
        (lambda: LinearSVC().fit(X, Y), "scikit-learn"),
        (lambda: SGDClassifier().fit(X, Y), "scikit-learn"),
        (lambda: vm.smo(vm.Problem(X, Y)), "verify_margin"),
        (opencv, "OpenCV"),
        (lambda: (LinearSVC(), rbf_kernel(StandardScaler().fit_transform(X))), ""),
    ],
)
def test_only_training_counts(monkeypatch, train, library):
    monkeypatch.setattr(libraries, "observe", lambda target, _: target())
    found = libraries.LibraryCall(None).run(train)
    assert (found.library, sys.getprofile()) == (library, None)
    assert not library or found.location.file == __file__
