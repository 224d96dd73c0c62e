"""Every number that a right SMO may compute on the way to a step, by what it is."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from .pairs import PairStep, Rows


def of_state(rows: Rows, step: PairStep, b: Array) -> dict[str, Array]:
    alpha, X, K = np.array([step.before, step.after]), rows.X, rows.K
    sums, distances = (alpha * rows.y) @ K, ((X[:, None] - X) ** 2).sum(axis=2)
    return {
        "label": np.ones(1),
        "x": X,
        "k": np.append(K, K + 1),
        "2k": 2 * np.append(K, K + 1),
        "x·z": X @ X.T,
        "‖x − z‖": np.append(distances, np.sqrt(distances)),
        "‖x‖": np.linalg.norm(X, axis=1),
        "x − z": X[:, None] - X,
        "every η": K.diagonal() + K.diagonal()[:, None] - 2 * K,
        "old α": step.before,
        "room": np.append(step.before, rows.upper - step.before),
        "w": (alpha * rows.y) @ X,
        "αx": alpha[:, :, None] * X,
        "αk": alpha[:, :, None] * K,
        "Σαyk": sums,
        "f": sums + b[:, None, None],
        "E": sums + b[:, None, None] - rows.y,
        "b": b[:1],
        "change of b": rows.residuals(step.after) - b[0],
    }


def of_step(rows: Rows, step: PairStep, alpha: Array) -> dict[str, Array]:
    parts, pair = step.parts(rows), [step.i, step.j]
    other = step.parts(replace(rows, y=np.where(np.arange(len(alpha)) == step.i, -rows.y, rows.y)))
    moves, r, old = (rows.y * (alpha - step.before))[pair], rows.residuals(alpha)[pair], step.before[pair]
    both, free_move = np.array([old.sum(), old[0] - old[1]]), parts["unclipped"] - old[1]
    found = {name: parts[name] for name in ("η", "L", "H", "unclipped")} | {
        "L for the other labels": other["L"],
        "H for the other labels": other["H"],
        "unclipped partner": old[0] - rows.y[step.i] * rows.y[step.j] * free_move,
        "Eᵢ − Eⱼ": parts["Fi"] - parts["Fj"],
        "free move": free_move,
        "ends of the move": [parts["L"] - old[1], parts["H"] - old[1]],
        "αᵢ ± αⱼ": both,
        "αᵢ ± αⱼ ± C": both[:, None] + rows.upper[step.j] * np.array([1, -1]),
        "pair's α": old,
        "new αᵢ": alpha[step.i],
        "new αⱼ": alpha[step.j],
        "move": moves,
        "move·k": np.append(moves[:, None] * rows.K[pair], moves @ rows.K[pair]),
        "move·x": np.append(moves[:, None] * rows.X[pair], moves @ rows.X[pair]),
        "b₁, b₂": np.append(r, r.mean()),
    }
    return {name: np.asarray(value) for name, value in found.items()}
