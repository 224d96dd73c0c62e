"""Spark's LinearSVC: a folder with its settings as JSON and its coefficients as Parquet."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ... import files
from ...errors import InputError
from .exported import Exported, Features, Weights, require
from .reading import NotCovered

ADVICE = "Train again with a larger maxIter and a smaller tol, or elsewhere: Spark can stall on the hinge."
MOST_FEATURES = 100_000_000


def read_spark(folder: Path, limit: int) -> Exported:
    """It minimises the mean hinge + ½ regParam ‖w‖², and w·x + b is positive for class 1."""
    metadata = json.loads(_part(folder / "metadata", limit).read_bytes())
    name, given = metadata["class"].rpartition(".")[2], metadata.get("defaultParamMap", {})
    if name == "OneVsRestModel":
        return _together([read_spark(folder / f"model_{k}", limit) for k in range(metadata["numClasses"])])
    if name != "LinearSVCModel":
        stage = "give the folder of its LinearSVC, under stages, and the rows that reached it"
        raise NotCovered(f"a Spark {name}", stage if name == "PipelineModel" else "give a LinearSVCModel")
    given |= metadata["paramMap"]
    if given["regParam"] == 0:
        raise NotCovered("a Spark LinearSVC with no penalty (regParam=0)", "train with a positive regParam")
    function = _weights(_part(folder / "data", limit))
    notes = {"C": f"1 / (regParam · total weight), for regParam = {given['regParam']:g}"}
    if given["threshold"]:
        notes["threshold"] = f"{given['threshold']:g}, which is not checked"
    return Exported(
        "Spark LinearSVC",
        "classification",
        [1, 0],
        function,
        {"C": 1 / given["regParam"]},
        ADVICE,
        intercept={} if given["fitIntercept"] else {"intercept": "none"},
        features=Features.raw(function.w.shape[1]),
        weighted=bool(given.get("weightCol")),
        numbered_from=0,
        averaged=True,
        penalised_in_sd=given["standardization"],
        notes=notes,
    )


def _together(models: list[Any]) -> Exported:
    if len(models) < 3:
        raise NotCovered("a Spark OneVsRestModel of two classes", "give its folder model_1")
    w, b = (np.concatenate([getattr(model.function, name) for model in models]) for name in "wb")
    first: Exported = models[0]
    return replace(first, labels=list(range(len(models))), function=Weights(w, b))


def _part(folder: Path, limit: int) -> Path:
    parts = [part for part in sorted(folder.glob("part-*")) if part.stat().st_size]
    if len(parts) != 1:
        raise InputError(
            f"{folder} has {len(parts)} parts where a Spark model has one; copy the whole folder again"
        )
    return files.existing(parts[0], limit=limit)


def _weights(path: Path) -> Weights:
    import polars

    (row,) = polars.read_parquet(path.read_bytes()).to_dicts()
    vector = row["coefficients"]
    w = np.array(vector["values"], dtype=np.float64)
    if vector["type"] == 0:  # sparse
        require(vector["size"] <= MOST_FEATURES, "it is too wide")
        w = np.bincount(vector["indices"], w, minlength=vector["size"]).astype(np.float64)
    return Weights(w[None], np.array([float(row["intercept"])]))
