"""C, read from the multipliers of a model that does not record it.

A class shows its bound when its largest α / weight is shared by another multiplier and belongs to a row
inside the margin. Each alone is too little: symmetry makes free multipliers equal, and one row inside the
margin may be the very fault that is sought, which a C made to fit would excuse.
"""

from collections.abc import Collection

import numpy as np

from ..arrays import Array, Indices, blocks, dense
from ..errors import InputError
from ..kernels import Precomputed
from .dual import Costs, DualModel
from .labels import shown

SAME = 1e-6  # some builds round C and the class weights to float32
INSIDE = 1 - 2e-3  # LIBSVM leaves a free vector's margin within 1e-3 of 1


def infer_costs(model: DualModel, factors: Array, settings: Collection[str]) -> tuple[Costs, str]:
    """The costs and how they were found. A C-SVC's class weights are inferred too, unless given.

    `settings` has "C" if the model may be a C-SVC, and "nu" if it may be a ν-SVC.
    """
    training, is_nu = model.training, "C" not in settings
    if is_nu and len(model.pairs) > 1:  # each pair has a C of its own
        raise InputError("the model file does not record nu; pass --nu as in training (its default is 0.5)")
    weight = training.weight * factors[training.codes]
    multipliers = [model.multipliers(pair) for pair in range(len(model.pairs))]
    rows, alpha = (np.concatenate(column) for column in zip(*multipliers, strict=True))
    pairs = np.repeat(np.arange(len(multipliers)), [len(values) for _, values in multipliers])
    with np.errstate(over="ignore"):
        ratios = np.divide(alpha, weight[rows], out=np.zeros(len(rows)), where=weight[rows] > 0)

    def unknown(why: str) -> InputError:
        options = "--nu" if is_nu else "-C, and any --class-weight," + " or --nu," * ("nu" in settings)
        return InputError(f"the model file does not record C, and {why}; pass {options} as in training")

    tops, bounded = np.zeros(len(factors)), np.zeros(len(factors), dtype=bool)
    for code, label in enumerate(training.labels):
        own = training.codes[rows] == code
        tops[code] = ratios[own].max(initial=0)
        equal = np.isclose(ratios, tops[code], rtol=SAME, atol=0) & (ratios > 0)
        top = own & equal
        bounded[code] = any(
            _inside(model, pair, rows[top & (pairs == pair)]) for pair in np.unique(pairs[top])
        )
        if bounded[code] and equal.sum() < 2:
            raise unknown(f"one multiplier of class {shown(label)} is too few to show its bound")
    if "nu" in settings:  # a ν-SVC's pairs have bounds of their own
        for pair in range(len(model.pairs)):
            own = ratios[pairs == pair] / tops[training.codes[rows[pairs == pair]]].clip(min=1e-300)
            top = own >= own.max(initial=0) * (1 - SAME)
            if own.max(initial=0) < 1 - SAME and _inside(model, pair, rows[pairs == pair][top]):
                raise unknown("its pairs of classes have different bounds")
    if not bounded.any():
        raise unknown("no multiplier is at a bound that would show it")
    C = float(tops[bounded].max())
    if tops.max() > C * (1 + SAME):
        raise unknown(f"class {shown(training.labels[tops.argmax()])} has no multiplier at its bound")
    lower = bounded & (tops < C * (1 - SAME))
    if is_nu or training.request.class_weight or not lower.any():
        count = np.isclose(ratios, C, rtol=SAME, atol=0).sum()
        return Costs(C, None, factors), f"{C:.8g}, inferred from {count:,} multipliers at that bound"
    bounds = ", ".join(
        f"{tops[code]:.8g} for class {shown(training.labels[code])}" for code in np.flatnonzero(bounded)
    )
    return Costs(
        C, None, np.where(lower, tops / C, 1)
    ), f"{bounds}, inferred from multipliers at those bounds"


def _inside(model: DualModel, pair: int, rows: Indices) -> bool:
    """Whether any of these rows is inside the pair's margin."""
    signs = np.where(model.training.codes == model.pairs[pair][0], 1.0, -1.0)
    support, alpha = model.multipliers(pair)
    X, kernel = model.X, model.kernel
    for block in blocks(len(rows), len(support)):
        some = rows[block]
        with np.errstate(all="ignore"):
            gram = (
                dense(X[np.ix_(some, support)])
                if isinstance(kernel, Precomputed)
                else kernel(X[some], X[support])
            )
            if (signs[some] * (gram @ (alpha * signs[support]) + model.intercepts[pair]) < INSIDE).any():
                return True
    return False
