"""OpenCV's SVM: verify-margin check-solver opencv_adapter.py:OpenCV"""

import cv2
import numpy as np


class OpenCV:
    """OpenCV drops a linear model's multipliers, so this shows the decision function alone."""

    def __init__(self, C=1.0, kernel="linear", gamma=1.0, max_iter=100_000):
        self.model = cv2.ml.SVM_create()
        self.model.setKernel({"linear": cv2.ml.SVM_LINEAR, "rbf": cv2.ml.SVM_RBF}[kernel])
        self.model.setC(C)
        self.model.setGamma(gamma)
        # By default it stops, silently, after 1,000 iterations.
        self.model.setTermCriteria((cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, max_iter, 1e-4))

    def fit(self, X, y):
        self.model.train(X.astype(np.float32), cv2.ml.ROW_SAMPLE, y.astype(np.int32))

    def decision_function(self, X):
        _, values = self.model.predict(X.astype(np.float32), flags=cv2.ml.STAT_MODEL_RAW_OUTPUT)
        return -values  # OpenCV's is positive for the smaller label
