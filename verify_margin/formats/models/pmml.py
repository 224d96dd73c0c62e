"""PMML: a SupportVectorMachineModel, or the regression tables that a linear SVM is written as."""

from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Array
from ...problem import Kind
from .exported import Expansion, Exported, Features, Weights, require, unrecorded
from .reading import NotCovered, numbers, refuse_other_algorithms
from .unnamed import ADVICE, linear

KERNELS = {
    "LinearKernelType": "linear",
    "PolynomialKernelType": "polynomial",
    "RadialBasisKernelType": "rbf",
    "SigmoidKernelType": "sigmoid",
}
ALONE = "export the SVM alone, and give the rows that it was trained on"


def read_pmml(root: Element) -> Exported:
    model = next((one for one in root if "functionName" in one.attrib), None)
    if model is None:
        raise NotCovered("a PMML file with no model", "give an SVM")
    fields, title = Fields(root, model), f"{model.get('algorithmName', '')} {model.get('modelName', '')}"
    kind: Kind = "classification" if model.get("functionName") == "classification" else "regression"
    if model.tag == "AnomalyDetectionModel" or "OneClass" in title:
        kind = "one-class"
    for target in model.iterfind("Targets/Target"):
        if float(target.get("rescaleFactor", 1)) != 1 or float(target.get("rescaleConstant", 0)):
            raise NotCovered("a PMML model whose target is rescaled", ALONE)
    inner = model.find("SupportVectorMachineModel")
    if model.tag == "SupportVectorMachineModel" or inner is not None:
        return _machines(model if inner is None else inner, kind, fields)
    refuse_other_algorithms(title)
    found = _tables(model, kind, fields)
    return replace(found, intercept={}) if "SGD" in title and found.function.b.any() else found


def _machines(model: Element, kind: Kind, fields: Fields) -> Exported:
    """Each is negative for its targetCategory, and positive for its alternateTargetCategory."""
    machines, labels, sides = model.findall("SupportVectorMachine"), [], [(0, 0)]
    if kind == "classification":
        pairs = [
            (
                one.get("alternateTargetCategory", model.get("alternateBinaryTargetCategory")),
                one.get("targetCategory"),
            )
            for one in machines
        ]
        if model.get("maxWins") in ("true", "1") or not all(map(all, pairs)):
            raise NotCovered("a PMML SVM of one class against all, or with maxWins", "give one against one")
        labels = list(dict.fromkeys(label for pair in pairs for label in pair))
        sides = [(labels.index(positive), labels.index(negative)) for positive, negative in pairs]
    if model.get("svmRepresentation") == "Coefficients":
        raise NotCovered("a PMML SVM without its support vectors", "export it with them")
    names = _child(model, "VectorDictionary/VectorFields")
    features = Features.joined([fields.of(name) for name in names if name.tag != "Extension"])
    instances = model.findall("VectorDictionary/VectorInstance")
    row_of = {one.attrib["id"]: row for row, one in enumerate(instances)}
    functions = []
    for (positive, negative), machine in zip(sides, machines, strict=True):
        rows = np.array(
            [row_of[one.attrib["vectorId"]] for one in machine.iter("SupportVector")], dtype=np.intp
        )
        values = numbers([one.get("value", 0) for one in machine.iter("Coefficient")])
        b = float(_child(machine, "Coefficients").get("absoluteValue", 0))
        b -= float(machine.get("threshold", model.get("threshold", 0))) if labels else 0
        functions.append((positive, negative, rows, values, b))
    kernel = _child(model, next((tag for tag in KERNELS if model.find(tag) is not None), "KernelType"))
    expansion = Expansion.of_functions(
        KERNELS[kernel.tag],
        {key: float(kernel.get(key, 1)) for key in ("gamma", "coef0", "degree")},
        np.array([_vector(one, len(features.columns)) for one in instances]),
        len(labels),
        functions,
    )
    return Exported(f"PMML {model.tag}", kind, labels, expansion, unrecorded(kind), ADVICE, features=features)


def _vector(instance: Element, width: int) -> Array:
    if (sparse := instance.find("REAL-SparseArray")) is None:
        return numbers(_child(instance, "Array").text or "")
    vector = np.full(width, float(sparse.get("defaultValue", 0)))
    places, values = (numbers(sparse.findtext(tag, "")) for tag in ("Indices", "REAL-Entries"))
    require(len(places) == len(values) and (places >= 1).all(), "a sparse vector's indices do not fit")
    vector[places.astype(np.intp) - 1] = values
    return vector


def _tables(model: Element, kind: Kind, fields: Fields) -> Exported:
    """Several classes are a chain: a model for each, then one that names the class of each output."""
    chained = model.find("Segmentation[@multipleModelMethod='modelChain']") is not None
    parts = model.findall("Segmentation/Segment/*[@functionName]") if chained else [model]
    if {part.tag for part in parts} != {"RegressionModel"}:
        inside = dict.fromkeys(part.tag for part in model.iterfind(".//*[@functionName]"))
        raise NotCovered(
            f"a PMML {model.tag}" + f" of {', '.join(inside)}" * bool(inside), "give a single SVM"
        )
    tables = parts[-1].findall("RegressionTable")
    labels = [table.attrib["targetCategory"] for table in tables] if kind == "classification" else []
    if chained:
        source = {out.attrib["name"]: part for part in parts[:-1] for out in part.iter("OutputField")}
        links = [list(_terms(table).items()) for table in tables]
        if not all(len(link) == 1 and link[0][0] in source and link[0][1] == 1 for link in links):
            raise NotCovered("a PMML chain of regressions", ALONE)
        tables = [_child(source[link[0][0]], "RegressionTable") for link in links]
    terms = list(map(_terms, tables))
    names = list(dict.fromkeys(name for some in terms for name in some))
    require(names, "it has no coefficients")
    w = numbers([[some.get(name, 0) for name in names] for some in terms])
    b = numbers([table.attrib["intercept"] for table in tables])
    function = Weights(w[:1] - w[1:], b[:1] - b[1:]) if len(labels) == 2 else Weights(w, b)
    return linear(
        f"PMML {model.tag}", kind, labels, function, Features.joined(list(map(fields.named, names)))
    )


def _terms(table: Element) -> dict[str, float]:
    for term in table:
        if term.tag not in ("NumericPredictor", "Extension") or float(term.get("exponent", 1)) != 1:
            raise NotCovered(f"a PMML regression with a {term.tag} that is not linear", ALONE)
    return {term.attrib["name"]: float(term.attrib["coefficient"]) for term in table.iter("NumericPredictor")}


def _child(element: Element, path: str) -> Element:
    if (child := element.find(path)) is None:
        raise KeyError(path)
    return child


class Fields:
    """The inputs, and the fields that are derived from one of them by scaling."""

    def __init__(self, root: Element, model: Element) -> None:
        schema = _child(model, "MiningSchema").findall("MiningField")
        active = {one.attrib["name"] for one in schema if one.get("usageType", "active") == "active"}
        self.inputs = [one.attrib["name"] for one in root.iter("DataField") if one.get("name") in active]
        self.column = {name: column for column, name in enumerate(self.inputs)}
        self.derived = {one.attrib["name"]: one for one in root.iter("DerivedField")}

    def named(self, name: str) -> Features:
        if name in self.column:
            return Features.raw(self.inputs, [self.column[name]])
        return self.of(next(one for one in self.derived[name] if one.tag != "Extension"))

    def of(self, expression: Element) -> Features:
        parts: list[Any] = [one for one in expression if one.tag != "Extension"]
        operation = expression.get("function", expression.tag)
        if operation in ("+", "*") and parts[0].tag == "Constant":
            parts.reverse()
        match operation, *(part.tag for part in parts):
            case ("FieldRef",):
                return self.named(expression.attrib["field"])
            case "+" | "-", _, "Constant":
                return self.of(parts[0]).then(plus=float(parts[1].text) * (1 if operation == "+" else -1))
            case "*" | "/", _, "Constant":
                return self.of(parts[0]).then(times=float(parts[1].text) ** (1 if operation == "*" else -1))
            case "NormContinuous", _, _ if expression.get("outliers", "asIs") == "asIs":
                (x0, y0), (x1, y1) = ((float(p.attrib["orig"]), float(p.attrib["norm"])) for p in parts)
                return self.named(expression.attrib["field"]).then(plus=-x0).then((y1 - y0) / (x1 - x0), y0)
        raise NotCovered(f"a PMML model with the step {operation!r} before its SVM", ALONE)
