"""The models of R's e1071, kernlab and LiblineaR, as saveRDS or save writes them. No R code is run."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from .exported import SVM_TYPES, Expansion, Exported, Features, Weights, require
from .liblinear import SOLVERS, liblinear_model
from .reading import NotCovered, numbers, parser

E1071_KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
KERNLAB_TYPES = dict(
    zip(("C-svc", "nu-svc", "one-svc", "eps-svr", "nu-svr"), SVM_TYPES.values(), strict=True)
)
KERNLAB_KERNELS = {
    "vanillakernel": "linear",
    "polykernel": "polynomial",
    "rbfkernel": "rbf",
    "tanhkernel": "sigmoid",
}
KERNLAB_SETTINGS = {"sigma": "gamma", "scale": "gamma", "offset": "coef0", "degree": "degree"}


class Object:
    """A parsed R object. Only the parts that are asked for are converted, as a model also holds code."""

    def __init__(self, rdata: Any, node: Any) -> None:
        self._rdata, self._node = rdata, node.referenced_object or node
        self.type: str = self._node.info.type.name

    def __bool__(self) -> bool:
        return self.type not in ("NILVALUE", "SYM")  # an empty slot holds a symbol

    def _pairs(self, node: Any) -> dict[str, Object]:
        found = {}
        while node is not None and node.info.type.name in ("LIST", "LANG"):
            if node.tag is not None:
                name = (node.tag.referenced_object or node.tag).value.value.decode(errors="replace")
                found[name] = Object(self._rdata, node.value[0])
            node = node.value[1]
        return found

    def elements(self) -> list[Object]:
        return [Object(self._rdata, node) for node in self._node.value] if self.type == "VEC" else [self]

    def parts(self) -> dict[str, Object]:
        """By name: a list's elements, a call's arguments, and any object's attributes or slots."""
        found = self._pairs(self._node.attributes) | self._pairs(self._node)
        if self.type == "VEC" and "names" in found:
            found |= dict(zip(found.pop("names").values().tolist(), self.elements(), strict=True))
        return found

    def __getitem__(self, name: str) -> Object:
        return self.parts()[name]

    def values(self) -> Any:
        return np.asarray(self._rdata.conversion.convert(self._node, default_encoding="utf-8"))

    def one(self) -> Any:
        return self.values().item()

    def classes(self) -> list[str]:
        return self["class"].values().tolist() if "class" in self.parts() else []


def read_r(path: Path, content: bytes) -> Exported:
    rdata = parser("rdata", path, "an R file")
    saved = Object(rdata, rdata.parser.parse_data(content).object)
    objects = list(saved.parts().values()) if saved.type == "LIST" else [saved]  # save() keeps several
    readers = {"svm": _e1071, "ksvm": _kernlab, "LiblineaR": _liblinear}
    models = [(readers[name], one) for one in objects for name in one.classes() if name in readers]
    if len(models) != 1:
        names = ", ".join(repr((one.classes() or ["no class"])[0]) for one in objects)
        raise NotCovered(f"an R file of {names}", "give one svm of e1071, ksvm of kernlab or LiblineaR")
    ((read, model),) = models
    return read(model)


def _e1071(model: Object) -> Exported:
    """LIBSVM's model, whose labels are positions in `levels`."""
    if model["sparse"].one():
        raise NotCovered("an e1071 model of a sparse matrix", "give the file that write.svm makes of it")
    svm_type = list(SVM_TYPES)[int(model["type"].one())]
    kind, names = SVM_TYPES[svm_type]
    vectors, labels = numbers(model["SV"].values()), []
    counts = [len(vectors)]
    if kind == "classification":
        labels, counts = (
            model["levels"].values()[model["labels"].values() - 1].tolist(),
            model["nSV"].values(),
        )
        require(
            sum(counts) == len(vectors) and len(counts) == len(labels), "its counts of vectors do not fit"
        )
    expansion = Expansion(
        E1071_KERNELS[int(model["kernel"].one())],
        {key: model[key].one() for key in ("gamma", "coef0", "degree")},
        vectors,
        np.repeat(np.arange(len(counts)), counts),
        numbers(model["coefs"].values()).T if model["coefs"] else np.zeros((1, 0)),
        -numbers(model["rho"].values()),
    )
    return Exported(
        f"e1071 {svm_type}",
        kind,
        labels,
        expansion,
        {key: float(model["cost" if key == "C" else key].one()) for key in names},
        "Train again with a smaller tolerance, and scale=TRUE.",
        class_weight=None if svm_type == "c_svc" and _has_class_weights(model["call"]) else (),
        **_scalings(model, model["SV"]),
    )


def _kernlab(model: Object) -> Exported:
    """Each pair has its own vectors, and Σ coef·k − b is positive for its later class."""
    svm_type, kernel = model["type"].one(), (model["kernelf"].classes() or ["matrix"])[0]
    if svm_type not in KERNLAB_TYPES or kernel not in KERNLAB_KERNELS:
        raise NotCovered(
            f"a kernlab {svm_type} with a {kernel}",
            f"give one of {', '.join(KERNLAB_TYPES)}, with a vanilladot, polydot, rbfdot or tanhdot",
        )
    kind, names = KERNLAB_TYPES[svm_type]
    labels = model["lev"].values() if kind == "classification" else np.zeros(0)
    if labels.dtype.kind == "U":  # a factor's levels, some of which may be unused
        labels = labels[np.unique(model["ymatrix"].values()) - 1]
    matrices, indices, coefs = (model[name].elements() for name in ("xmatrix", "alphaindex", "coef"))
    _, first, rows = np.unique(
        np.concatenate([one.values() for one in indices]), return_index=True, return_inverse=True
    )
    coefficients = [numbers(one.values()) for one in coefs]
    functions = zip(
        combinations(range(len(labels)), 2) if len(labels) else [(0, 0)],
        np.split(rows, np.cumsum(list(map(len, coefficients)))[:-1]),
        coefficients,
        model["b"].values(),
        strict=True,
    )
    expansion = Expansion.of_functions(
        KERNLAB_KERNELS[kernel],
        {KERNLAB_SETTINGS[key]: value.one() for key, value in model["kernelf"]["kpar"].parts().items()},
        np.concatenate([numbers(one.values()) for one in matrices])[first],
        len(labels),
        [(later, earlier, own, values, -b) for (earlier, later), own, values, b in functions],
    )
    recorded = model["param"].parts()
    return Exported(
        f"kernlab {svm_type}",
        kind,
        labels.tolist(),
        expansion,
        {key: float(recorded[key].one()) if key in recorded else None for key in names},
        "Train again with a smaller tol, and scaled=TRUE.",
        class_weight=None if svm_type == "C-svc" and _has_class_weights(model["kcall"]) else (),
        **_scalings(model["scaling"], matrices[0]),
    )


def _liblinear(model: Object) -> Exported:
    number = int(model["Type"].one())
    solver = next((name for name, (own, *_) in SOLVERS.items() if own == number), None)
    if solver is None:
        raise NotCovered(f"a LiblineaR {model['TypeDetail'].one()}", "give one of type 1 to 4, or 11 to 13")
    labels = model["ClassNames"].values().tolist() if "ClassNames" in model.parts() else []
    bias, w = float(model["Bias"].one()), numbers(model["W"].values())
    width = w.shape[1] - (bias > 0)
    function = Weights(w[:, :width], bias * w[:, -1] if bias > 0 else np.zeros(len(w)))
    return replace(
        liblinear_model(solver, labels, bias, function),
        name=f"LiblineaR type {number}, bias {bias:g}",
        advice="Train again with a smaller epsilon, on scaled features.",
        features=_columns(model["W"], width),
    )


def _has_class_weights(call: Object) -> bool:
    """The weights themselves are kept only as the code that gave them."""
    return any(
        "class.weights".startswith(name) and len(name) > 1 and value.type != "NILVALUE"
        for name, value in call.parts().items()
    )


def _columns(matrix: Object, width: int) -> Features:
    names = matrix["dimnames"].elements()[1] if "dimnames" in matrix.parts() else None
    return Features.raw(names.values().tolist()[:width] if names else width)


def _scalings(record: Object, vectors: Object) -> dict[str, Any]:
    """`scaled` marks the columns that `x.scale` has a centre and a standard deviation for."""
    given, width = record.parts(), int(vectors["dim"].values()[1])
    found = {"features": _columns(vectors, width)}
    if given.get("x.scale"):
        centre, unit, scaled = np.zeros(width), np.ones(width), given["scaled"].values()
        centre[scaled], unit[scaled] = (one.values() for one in given["x.scale"].elements())
        found["features"] = found["features"].standardised(centre, unit)
    if given.get("y.scale"):
        found["targets"] = Features.raw(1).standardised(
            *(one.values() for one in given["y.scale"].elements())
        )
    return found
