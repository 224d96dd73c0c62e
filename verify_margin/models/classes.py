"""A model file's classes among the data's labels, and what each costs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array, Indices
from ..formats.models.exported import Exported
from .dual import Costs, nu_or_C
from .labels import class_factors, distinct, positions, shown, with_whole_numbers
from .request import Request
from .training import Training

# From each row's position among the data's labels: how well each of the model's classes fits each label.
Affinity = Callable[[Indices], Array]


def training_of(model: Exported, request: Request, affinity: Affinity) -> Training:
    """A file may hold only the numbers of its classes: R's factor levels, or Spark's 0, 1, …

    Numbers are numbered in order. Words are numbered by locale, by frequency or by hand, so there the model
    itself must tell.
    """
    y, first, count = request.targets(), model.numbered_from, len(model.labels)
    own = replace(request, y=y if model.features else with_whole_numbers(y))
    labels, codes = distinct(y)
    if first is None or len(labels) != count or -1 not in positions(np.unique(own.y).tolist(), model.labels):
        return Training(own, model.labels)
    if y.dtype.kind in "OSU" and min(model.labels) >= first:
        from scipy.optimize import linear_sum_assignment

        _, places = linear_sum_assignment(np.nan_to_num(affinity(codes)), maximize=True)
    elif sorted(model.labels) == list(range(first, first + count)):
        places = np.array(model.labels) - first
    else:
        return Training(own, model.labels)
    meant = [labels[place] for place in places]
    pairs = [f"{number} is {shown(label)}" for number, label in sorted(zip(model.labels, meant, strict=True))]
    return Training(request.noting(**{"class numbers": ", ".join(pairs[:10] + ["…"] * (count > 10))}), meant)


def costs_of(model: Exported, training: Training) -> Costs:
    """What the user says, else what the file does. C and nu are both None if neither is known."""
    request, own = training.request, model.settings
    factors = class_factors(request.class_weight, training.labels)
    if request.class_weight is None and model.class_weight:
        factors = np.array(model.class_weight)
    if "nu" not in own:
        request.refuse(f"a model of {model.name}", "nu")
    elif "C" not in own or request.nu:
        return Costs(*nu_or_C(training, own["nu"]), factors)
    C = own["C"] / training.weight.sum() if own["C"] and model.averaged else own["C"]
    return Costs(request.C or C, None, factors)
