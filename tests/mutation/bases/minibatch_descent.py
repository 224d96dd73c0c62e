"""Shuffled mini-batches on ½λ‖w‖² + mean hinge, in functions, with the gradient summed in a loop."""

import numpy as np


def gradients(w, b, rows, labels, lam):
    dw, db = np.zeros_like(w), 0.0
    for x, label in zip(rows, labels, strict=True):
        hinge = 1 - label * (w.dot(x) + b)
        if hinge > 0:
            dw = dw - label * x
            db = db - label
    return dw / len(rows) + lam * w, db / len(rows)


def train(X, y, lam=0.05, epochs=80, step_size=0.2):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(epochs):
        step = step_size / np.sqrt(1 + epoch)
        for batch in np.array_split(np.random.permutation(len(y)), 2):
            dw, db = gradients(w, b, X[batch], y[batch], lam)
            w = w - step * dw
            b = b - step * db
    return w, b
