"""ONNX: one SVM or linear operator, and the scaling in front of it. The graph is read, never run."""

from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...problem import Kind
from .exported import Expansion, Exported, Features, Weights, require, unrecorded
from .reading import NotCovered, numbers, parser, refuse_other_algorithms
from .unnamed import ADVICE, linear

OPERATORS = ("SVMClassifier", "SVMRegressor", "LinearClassifier", "LinearRegressor")
KERNELS = {b"LINEAR": "linear", b"POLY": "polynomial", b"RBF": "rbf", b"SIGMOID": "sigmoid"}
UNCHANGING = ("Identity", "Cast", "Reshape", "Flatten")
FLOATS = (1, 11)  # the element types FLOAT and DOUBLE
MOST_INPUTS = 10_000_000
FLOAT32 = " ONNX rounds to float32, which can spoil an optimal model, so check it before export too."


def read_onnx(path: Path, content: bytes) -> Exported:
    onnx = parser("onnx", path, "an ONNX file")
    model = onnx.load_model_from_string(content)
    declared = {one.domain for one in model.opset_import}  # they come after the graph
    require(
        model.graph.node and all(node.domain in declared for node in model.graph.node), "it ends too soon"
    )
    graph = Graph(onnx, model.graph)
    found = [node for node in graph.nodes if node.op_type in OPERATORS]
    if len(found) != 1:
        names = ", ".join(dict.fromkeys(node.op_type for node in found or graph.nodes))
        raise NotCovered(
            f"an ONNX graph of {len(found) if found else 'the'} operators {names}",
            f"give one with a single {' or '.join(OPERATORS)}",
        )
    (node,) = found
    given, name = graph.attributes(node), f"ONNX {node.op_type}"
    labels = given.get("classlabels_ints") or [text.decode() for text in given.get("classlabels_strings", [])]
    kind: Kind = "classification" if "Classifier" in node.op_type else graph.kind_of_regressor(node)
    if node.op_type.startswith("Linear"):
        refuse_other_algorithms("LogisticRegression" if _is_transformed(given) else model.graph.name)
        w = numbers(given["coefficients"])
        w = w.reshape(len(given.get("intercepts", [])) or len(labels) or given.get("targets", 1), -1)
        function = Weights(w, numbers(given.get("intercepts", np.zeros(len(w)))))
        if len(labels) == 2 and len(w) == 1:  # the one score is the second class's
            labels = labels[::-1]
        elif len(labels) == 2:  # the scores are −f and f
            function = Weights(-np.diff(function.w, axis=0) / 2, -np.diff(function.b) / 2)
        return linear(name, kind, labels, function, graph.features(node, w.shape[1]), ADVICE + FLOAT32)
    expansion = _expansion(given, len(labels))
    features = graph.features(node, expansion.vectors.shape[1])
    return Exported(name, kind, labels, expansion, unrecorded(kind), ADVICE + FLOAT32, features=features)


def _is_transformed(given: dict[str, Any]) -> bool:
    return bool(given.get("post_transform", b"NONE") != b"NONE")


def _expansion(given: dict[str, Any], n_classes: int) -> Expansion:
    """Its rho is added, where LIBSVM's is subtracted."""
    counts = given.get("vectors_per_class", [given.get("n_supports", 0)])
    if not any(counts):
        raise NotCovered("an ONNX SVM operator with no support vectors", "export it as a linear operator")
    require(len(counts) == max(1, n_classes), "its counts of vectors do not fit its classes")
    vectors = numbers(given["support_vectors"]).reshape(sum(counts), -1)
    return Expansion(
        KERNELS[given.get("kernel_type", b"LINEAR")],
        dict(zip(("gamma", "coef0", "degree"), given.get("kernel_params", []), strict=False)),
        vectors,
        np.repeat(np.arange(len(counts)), counts),
        numbers(given["coefficients"]).reshape(max(1, n_classes - 1), -1),
        numbers(given["rho"]),
    )


class Graph:
    def __init__(self, onnx: Any, graph: Any) -> None:
        self.onnx, self.nodes = onnx, list(graph.node)
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        for node in self.nodes:
            if node.op_type == "Constant":
                self.constants[node.output[0]] = self.attributes(node)["value"]
        self.inputs = [one for one in graph.input if one.name not in self.constants]

    def attributes(self, node: Any) -> dict[str, Any]:
        return {one.name: self.onnx.helper.get_attribute_value(one) for one in node.attribute}

    def constant(self, name: str) -> Array:
        if self.constants[name].external_data:  # it could name any file
            raise NotCovered("an ONNX graph with data in other files", "save it as one file")
        return numbers(self.onnx.numpy_helper.to_array(self.constants[name])).ravel()

    def kind_of_regressor(self, regressor: Any) -> Kind:
        """A one-class model is a regressor whose sign is taken."""
        values, after, given = set(regressor.output), set(), self.attributes(regressor)
        for node in self.nodes:
            if values.intersection(node.input):
                values.update(node.output)
                after.add(node.op_type)
        if "Sign" in after or given.get("one_class"):
            return "one-class"
        if changes := sorted(after - set(UNCHANGING)) + ["a post_transform"] * _is_transformed(given):
            raise NotCovered(f"an ONNX regressor followed by {changes[0]}", "export the regressor alone")
        return "regression"

    def features(self, svm: Any, width: int) -> Features:
        """What the operators before it make of the inputs. A file lists them in the order of their use."""
        shapes = [one.type.tensor_type.shape.dim for one in self.inputs]
        widths = [(shape[1].dim_value or width) if len(shape) > 1 else width for shape in shapes]
        require(0 < min(widths) <= sum(widths) <= MOST_INPUTS, "its inputs are too wide")
        named = len(widths) > 1 and set(widths) == {1}
        every = Features.raw([one.name for one in self.inputs] if named else sum(widths))
        values = {
            one.name: every.picked(slice(end - size, end))
            for one, size, end in zip(self.inputs, widths, np.cumsum(widths), strict=True)
        }
        needed, before = {svm.input[0]}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output) and node.op_type != "Constant":
                needed.update(node.input)
                before.append(node)
        for node in reversed(before):
            values[node.output[0]] = self._applied(node, values)
        return values[svm.input[0]]

    def _applied(self, node: Any, values: dict[str, Features]) -> Features:
        given, names = self.attributes(node), list(node.input)
        if node.op_type in ("Add", "Mul") and names[0] in self.constants:
            names.reverse()
        known = [self.constant(name) if name in self.constants else values[name] for name in names]
        match node.op_type, *known:
            case "Identity", Features() as x:
                return x
            case "Cast", Features() as x if given["to"] in FLOATS:
                return x
            case "Scaler", Features() as x:
                return x.then(plus=-numbers(given.get("offset", 0))).then(times=given.get("scale", 1))
            case "Add" | "Sub", Features() as x, np.ndarray() as constant:
                return x.then(plus=constant if node.op_type == "Add" else -constant)
            case "Mul" | "Div", Features() as x, np.ndarray() as constant:
                return x.then(times=constant if node.op_type == "Mul" else 1 / constant)
            case "ArrayFeatureExtractor", Features() as x, np.ndarray() as places:
                return x.picked(places.astype(np.intp))
            case "Concat", *_ if given["axis"] in (1, -1) and set(names) <= set(values):
                require(sum(len(values[name].columns) for name in names) <= MOST_INPUTS, "it is too wide")
                return Features.joined([values[name] for name in names])
        raise NotCovered(
            f"an ONNX graph with the operator {node.op_type} before its SVM",
            "export the SVM alone, and give the rows that it was trained on",
        )
