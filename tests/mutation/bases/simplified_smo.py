"""Simplified SMO with a random partner, in plain lists."""

import random


def dot(u, v):
    return sum(p * q for p, q in zip(u, v, strict=True))


def smo(X, y, C=1.0, tol=1e-3, max_passes=10, max_iter=200):
    X, y = [[float(value) for value in row] for row in X], [float(label) for label in y]
    n = len(X)
    K = [[dot(u, v) for v in X] for u in X]
    alpha = [0.0] * n
    b = 0.0
    passes = 0
    for _ in range(max_iter):
        changed = 0
        for i in range(n):
            Ei = sum(alpha[k] * y[k] * K[k][i] for k in range(n)) + b - y[i]
            if (y[i] * Ei < -tol and alpha[i] < C) or (y[i] * Ei > tol and alpha[i] > 0):
                j = random.choice([k for k in range(n) if k != i])
                Ej = sum(alpha[k] * y[k] * K[k][j] for k in range(n)) + b - y[j]
                old_i, old_j = alpha[i], alpha[j]
                if y[i] != y[j]:
                    L, H = max(0, old_j - old_i), min(C, C + old_j - old_i)
                else:
                    L, H = max(0, old_i + old_j - C), min(C, old_i + old_j)
                eta = 2 * K[i][j] - K[i][i] - K[j][j]
                if L == H or eta >= 0:
                    continue
                new_j = min(H, max(L, old_j - y[j] * (Ei - Ej) / eta))
                if abs(new_j - old_j) < 1e-5:
                    continue
                alpha[j] = new_j
                alpha[i] = old_i + y[i] * y[j] * (old_j - new_j)
                di, dj = y[i] * (alpha[i] - old_i), y[j] * (alpha[j] - old_j)
                b1 = b - Ei - di * K[i][i] - dj * K[i][j]
                b2 = b - Ej - di * K[i][j] - dj * K[j][j]
                if 0 < alpha[i] < C:
                    b = b1
                elif 0 < alpha[j] < C:
                    b = b2
                else:
                    b = (b1 + b2) / 2
                changed += 1
        passes = passes + 1 if changed == 0 else 0
        if passes >= max_passes:
            break
    w = [sum(alpha[k] * y[k] * X[k][d] for k in range(n)) for d in range(len(X[0]))]
    return w, b
