"""Right loss functions, in many conventions. The tests make wrong ones by editing this text."""

import numpy as np


def vectorised(W, X, y, reg):
    rows = np.arange(len(y))
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    loss = margins.sum() / len(y)
    loss += reg * np.sum(W * W)
    pushes = (margins > 0) * 1.0
    pushes[rows, y] = -pushes.sum(axis=1)
    dW = X.T @ pushes / len(y)
    dW += 2 * reg * W
    return loss, dW


def by_columns_loss(X, y, theta, lam=0.1, delta=1.0):
    total, slope = 0.0, np.zeros_like(theta)
    for x, label in zip(X.T, y - 1, strict=True):
        for k in range(len(theta)):
            excess = (theta[k] - theta[label]) @ x + delta
            if k != label and excess >= 0:
                total += excess
                slope[k] += x
                slope[label] -= x
    return total + lam / 2 * (theta**2).sum(), slope + lam * theta


def worst_rival_loss(W, b, X, Y, C):
    scores = X @ W + b
    excess = scores + (1 - Y) - (scores * Y).sum(axis=1, keepdims=True)
    worst = excess == excess.max(axis=1, keepdims=True)
    shares = worst / worst.sum(axis=1, keepdims=True) - Y  # ties are split evenly
    return C * excess.max(axis=1).sum() + (W**2).sum() / 2, {
        "W": C * X.T @ shares + W,
        "b": C * shares.sum(0),
    }


def against_rest_loss(W, X, y, reg):
    signs = np.where(y[:, None] == np.arange(W.shape[1]), 1, -1)
    short = np.maximum(0, 1 - signs * (X @ W))
    return (short**2).mean() + reg * (W**2).sum(), -2 * X.T @ (signs * short) / short.size + 2 * reg * W


def binary_cost(X, y, w, b, lambda_):
    violates = y * (X @ w - b) < 1
    cost = np.mean(np.maximum(0, 1 - y * (X @ w - b))) + lambda_ * w @ w
    return 2 * lambda_ * w - (violates * y) @ X / len(y), (violates * y).mean(), cost


def ones_column_loss(w, X, y, C):
    signs, shrunk = 2 * y - 1, np.vstack([[0], w[1:]])
    short = np.maximum(0, 1 - signs * (X @ w))
    return (C * np.sum(short**2) + np.sum(shrunk**2) / 2) / len(y), (
        shrunk - 2 * C * X.T @ (signs * short)
    ) / len(y)


def wide_margin_loss(W, X, y):
    scores, own = X @ W[:-1] + W[-1], np.eye(W.shape[1])[y]
    excess = np.maximum(0, scores - (scores * own).sum(1, keepdims=True) + 7.5) * (1 - own)
    return excess.sum() / len(y) + 1e-3 * (W[:-1] ** 2).sum()


def scores_loss(x, y):
    loss, slope = vectorised(x, np.eye(len(x)), y, 0)
    return loss, slope


def one_row_loss(w, x, y, lam):
    short = max(0, 1 - y * np.dot(w, x))
    return short + lam / 2 * np.dot(w, w), lam * w - (short > 0) * y * x


def plane_cost(X, y, w, alpha):
    scores = w[0] * X[:, 0] + w[1] * X[:, 1] + w[2]
    return np.maximum(0, 1 - y * scores).sum() + alpha * (w[0] ** 2 + w[1] ** 2)


def unnamed_loss(p, q, r, s):
    loss, slope = vectorised(r.astype(np.float32), p.astype(np.float32), q, s)
    return np.float32(loss), slope.astype(np.float32)


def softmax_like(W, X, y, reg):
    shares = np.exp(X @ W) / np.exp(X @ W).sum(axis=1, keepdims=True)
    return -np.log(shares[np.arange(len(y)), y]).mean() + reg * (W**2).sum(), 0 * W


def log_likelihood(w, X, y):
    return np.logaddexp(0, -y * (X @ w)).sum(), X.T @ (-y / (1 + np.exp(y * (X @ w))))


def sparse_loss(W, X, y, reg):
    loss, slope = vectorised(W, X, y, 0)
    return loss + reg * np.abs(W).sum(), slope + reg * np.sign(W)
