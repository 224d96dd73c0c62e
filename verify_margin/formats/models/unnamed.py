"""A linear model in a format for exchange, which names neither its library nor its objective."""

from typing import Any

from ...problem import Kind
from .exported import Exported, Features, Weights, linear_settings, with_constant

ADVICE = "Train again with a tighter tolerance, on scaled features."
LOSSES = {  # LinearSVC's and LinearSVR's, with the default first
    "classification": ("squared_hinge", "hinge", "crammer_singer"),
    "regression": ("epsilon_insensitive", "squared_epsilon_insensitive"),
}


def linear(
    name: str, kind: Kind, labels: list[Any], function: Weights, features: Features, advice: str = ADVICE
) -> Exported:
    """It is taken for one of scikit-learn's, whose intercept is penalised."""
    return Exported(
        name,
        kind,
        labels,
        function,
        linear_settings(kind),
        advice,
        LOSSES.get(kind, ()),
        with_constant(float(function.b.any())),
        features=features,
        notes={"intercept": "not recorded; --intercept says if it is other than below"},
    )
