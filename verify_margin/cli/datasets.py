"""From the options and a data file to a problem."""

from typing import TYPE_CHECKING, Any

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..formats.data import Dataset
    from ..problem import Problem
    from ..results import Findings


def without_none(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def read(path: str, given: dict[str, Any]) -> "Dataset":
    from ..formats.data import read_data

    return read_data(path, **given)


def in_terms_of(dataset: "Dataset", report: "Findings") -> "Findings":
    report.understood = dataset.understood | report.understood
    if dataset.rows is not None:
        report.renumber(dataset.rows.tolist())
    return report


def problem_of(
    dataset: "Dataset", class_weight: dict[str, float] | None = None, **settings: Any
) -> "Problem":
    import numpy as np

    from ..problem import Problem

    labels = np.unique(dataset.y).tolist()
    if len(labels) > 2:
        shown = ", ".join(map(str, labels[:5])) + (", …" if len(labels) > 5 else "")
        raise InputError(
            f"the data has {len(labels)} classes ({shown}); pick two with --classes A,B, or another "
            "column with --label"
        )
    spelled = {str(label).casefold(): label for label in labels}
    weights = {
        spelled.get(name.casefold(), options.literal(name)): weight
        for name, weight in (class_weight or {}).items()
    }
    return Problem(
        dataset.X, dataset.y, sample_weight=dataset.sample_weight, class_weight=weights, **settings
    )
