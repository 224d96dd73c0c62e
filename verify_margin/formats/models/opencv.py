"""OpenCV's ml.SVM, in any of its three spellings: XML, YAML and JSON."""

import re
from itertools import combinations
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from .exported import SVM_TYPES, Expansion, Exported, Features, Weights, require
from .reading import NotCovered, numbers, parser

TYPES = dict(zip(("C_SVC", "NU_SVC", "ONE_CLASS", "EPS_SVR", "NU_SVR"), SVM_TYPES.values(), strict=True))
KERNELS = {"LINEAR": "linear", "POLY": "polynomial", "RBF": "rbf", "SIGMOID": "sigmoid"}
ADVICE = (
    "OpenCV stops silently at its limit on iterations: raise it with setTermCriteria, and scale the features."
)
DEEPEST = 16


def read_opencv(storage: dict[str, Any]) -> Exported:
    """Σ alpha·k − rho is positive for the earlier class of a pair."""
    name, svm = next(iter(storage.items()))
    if not (isinstance(svm, dict) and ("svmType" in svm or "svm" in name)):
        raise NotCovered(f"an OpenCV file of {name!r}", "give one that ml.SVM saved")
    svm_type, kernel = svm.get("svm_type") or svm["svmType"], dict(svm["kernel"])
    if (kernel_type := kernel.pop("type")) not in KERNELS:
        raise NotCovered(f"an OpenCV SVM with the kernel {kernel_type!r}", f"use one of {', '.join(KERNELS)}")
    kind, names = TYPES[svm_type]
    labels = list(map(int, numbers(svm["class_labels"]["data"]))) if kind == "classification" else []
    vectors, stored = np.array(list(map(numbers, svm["support_vectors"]))), svm["decision_functions"]
    require(len(vectors) == int(svm["sv_total"]), "it has not as many vectors as it says")
    require(len(stored) == max(1, len(labels) * (len(labels) - 1) // 2), "it lacks a decision function")
    functions = []
    for (first, second), one in zip(
        combinations(range(len(labels)), 2) if labels else [(0, 0)], stored, strict=True
    ):
        alpha = numbers(one["alpha"])
        rows = numbers(one["index"]).astype(np.intp) if labels or "index" in one else np.arange(len(alpha))
        require(len(alpha) == int(one["sv_count"]), "it has not as many coefficients as it says")
        functions.append((first, second, rows, alpha, -float(one["rho"])))
    function: Expansion | Weights
    if kernel_type == "LINEAR":  # it keeps only w
        w = [alpha @ vectors[rows] for _, _, rows, alpha, _ in functions]
        function = Weights(np.array(w), np.array([b for *_, b in functions]), pairwise=True)
    else:
        settings = {key: float(value) for key, value in kernel.items()}
        function = Expansion.of_functions(KERNELS[kernel_type], settings, vectors, len(labels), functions)
    weighted = svm_type == "C_SVC" and "class_weights" in svm
    return Exported(
        f"OpenCV {svm_type}",
        kind,
        labels,
        function,
        {key: float(svm["p" if key == "epsilon" else key]) for key in names},
        ADVICE,
        class_weight=numbers(svm["class_weights"]["data"]).tolist() if weighted else (),
        features=Features.raw(vectors.shape[1]),
    )


def from_xml(element: Element) -> Any:
    """The same dicts and lists as the JSON has, but a list of numbers stays one text."""
    if not len(element):
        return (element.text or "").strip()
    if element[0].tag == "_":
        return list(map(from_xml, element))
    return {child.tag: from_xml(child) for child in element}


def from_yaml(path: Path, text: str) -> Any:
    """Built from the parser's events, so that no tag is acted on and no alias expanded."""
    yaml = parser("yaml", path, "a YAML file")
    text = re.sub(r"%YAML.*(\s*---)?", "---", text, count=1)  # OpenCV's directive is not valid YAML
    opened: list[list[Any]] = [[]]
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        require(len(opened) < DEEPEST and not isinstance(event, yaml.AliasEvent), "OpenCV did not write it")
        if isinstance(event, yaml.ScalarEvent):
            opened[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append([])
        elif isinstance(event, yaml.CollectionEndEvent):
            items = opened.pop()
            is_list = isinstance(event, yaml.SequenceEndEvent)
            opened[-1].append(items if is_list else dict(zip(items[::2], items[1::2], strict=True)))
    return opened[0][0]
