"""From the options and a data file to a problem."""

from typing import TYPE_CHECKING, Any

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..formats.data import Dataset
    from ..results import Findings

KIND_OF_LOSS = {
    "hinge": "classification",
    "squared_hinge": "classification",
    "epsilon_insensitive": "regression",
    "squared_epsilon_insensitive": "regression",
    "crammer_singer": "multiclass",
    "weston_watkins": "multiclass",
}


def without_none(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def read(path: str, given: dict[str, Any]) -> Dataset:
    from ..formats.data import read_data

    return read_data(path, **given)


def held_out(path: str, training: Dataset, given: dict[str, Any]) -> Any:
    """`check_model`'s `test`: another file's rows, in the training data's columns."""
    import numpy as np

    from ..arrays import is_sparse

    try:
        test = read(path, given)
    except InputError:  # test rows need no weights
        test = read(path, given | {"weight": None})
    X, wanted, names = test.X, training.feature_names, test.feature_names
    if wanted and names and wanted != names:
        if missing := [name for name in wanted if name not in names]:
            raise InputError(
                f"{path} has no feature {missing[0]!r}; give it the columns of the training data"
            )
        X = X[:, [names.index(name) for name in wanted]]
    elif is_sparse(X):  # an svmlight file shows only the features that it uses
        from scipy.sparse import eye_array

        shift = test.first_index - training.first_index
        X = X @ eye_array(X.shape[1], training.X.shape[1], k=shift, format="csr")
        if dropped := np.count_nonzero(test.X.data) - X.count_nonzero():
            training.understood["test data"] = (
                f"{dropped:,} values of features that training lacks are left out"
            )
    return (X, test.y) if test.labelled else X


def require_clear_targets(dataset: Dataset) -> None:
    from ..formats.data.cells import readings
    from ..formats.data.dataset import quoted

    if dataset.y.dtype.kind == "U":
        word = next(text for text in dataset.y.tolist() if not readings(text))
        raise InputError(
            f"regression needs a numeric target, and {quoted(word)} is none; fix it, or pass --label"
        )
    if dataset.unclear_label:
        raise InputError(
            f"the target {dataset.unclear_label!r} has two readings; pass --decimal point or comma"
        )


def in_terms_of(dataset: Dataset, report: Findings) -> Findings:
    if report.case and report.case.kind == "regression":
        require_clear_targets(dataset)
    report.understood = dataset.understood | report.understood
    if report.case and report.case.kind in ("regression", "one-class"):
        report.understood.pop("classes", None)
        if report.case.kind == "regression":  # any column of numbers could be meant
            report.understood["label column"] += ", the target (--label chooses another)"
        elif dataset.labelled:
            report.understood["label column"] += (
                ", which one class ignores (--label none keeps it as a feature)"
            )
    if dataset.rows is not None:
        report.renumber(dataset.rows.tolist())
    return report


def problem_of(
    dataset: Dataset, class_weight: dict[str, float] | None = None, kind: Any = None, **settings: Any
) -> Any:
    """A binary `Problem`, unless `kind` or the settings call for another."""
    import inspect

    import numpy as np

    from ..family import BY_KIND

    implied = "regression" if "epsilon" in settings else KIND_OF_LOSS.get(settings.get("loss", ""))
    kind = kind or implied or "classification"
    labels, accepted = np.unique(dataset.y).tolist(), inspect.signature(BY_KIND[kind]).parameters
    if class_weight:
        spelled = {str(label).casefold(): label for label in labels}
        settings["class_weight"] = {
            spelled.get(name.casefold(), options.literal(name)): weight
            for name, weight in class_weight.items()
        }
    if extra := [name for name in settings if name not in accepted]:
        flag = "-C" if extra[0] == "C" else f"--{extra[0].replace('_', '-')}"
        raise InputError(f"{flag} does not apply to a {kind} problem; leave it out, or pass another --kind")
    if "y" in accepted:
        if not dataset.labelled:
            raise InputError(
                f"a {kind} problem needs a label column; name one with --label, or pass --kind one-class"
            )
        settings["y"] = dataset.y
    if kind == "regression":
        require_clear_targets(dataset)
    if kind == "classification" and len(labels) > 2:
        shown = ", ".join(map(str, labels[:5])) + (", …" if len(labels) > 5 else "")
        raise InputError(
            f"the data has {len(labels)} classes ({shown}); pick two with --classes A,B, or another "
            "column with --label; solve also takes --kind multiclass or regression"
        )
    return BY_KIND[kind](**{"X": dataset.X, "sample_weight": dataset.sample_weight} | settings)
