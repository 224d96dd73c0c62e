"""LIBSVM's model file."""

import re
from array import array

import numpy as np

from ...arrays import Array, Matrix
from ...errors import InputError
from .exported import KERNEL_SETTINGS, SVM_TYPES, Expansion, Exported
from .text import Lines, natural

KEYS = {
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "nr_sv",
}
UNUSED_KEYS = {"probA", "probB", "prob_density_marks"}
ADVICE = "Train again with a smaller -e, on features scaled as by svm-scale."
FEATURES = re.compile(r"(?:[0-9]{1,10}:[^\s:]++\s++)*+")


def read_libsvm(lines: Lines) -> Exported:
    """The vectors are CSR, and a column's number is the file's literal index."""
    lines.read_header(KEYS | UNUSED_KEYS, end="SV")
    svm_type, kernel = lines.value("svm_type", str), lines.value("kernel_type", str)
    if svm_type not in SVM_TYPES:
        raise InputError(
            f"{lines.path} is an unknown kind of model ({svm_type[:30]!r}), which is not covered; "
            "give a model of -s 0 to 4"
        )
    if kernel not in KERNEL_SETTINGS:
        raise lines.damaged(f"the header's kernel_type {kernel[:30]!r} is not known")
    settings = {
        key: lines.value(key, natural if key == "degree" else float) for key in KERNEL_SETTINGS[kernel]
    }
    kind, names = SVM_TYPES[svm_type]
    labels = lines.labels() if kind == "classification" else []
    rho = lines.values("rho", float, len(labels) * (len(labels) - 1) // 2 or 1)
    total = lines.value("total_sv", natural)
    counts = lines.values("nr_sv", natural, len(labels)) if labels else [total]
    if sum(counts) != total:
        raise lines.damaged(f"the header's nr_sv add up to {sum(counts)} but its total_sv is {total}")
    coefficients, vectors = _support_vectors(lines, total, max(1, len(labels) - 1))
    classes = np.repeat(np.arange(len(counts)), counts)
    function = Expansion(kernel, settings, vectors, classes, coefficients, -np.array(rho))
    return Exported(
        f"LIBSVM {svm_type}", kind, labels, function, dict.fromkeys(names), ADVICE, numbered_from=1
    )


def _support_vectors(lines: Lines, total: int, n_coefficients: int) -> tuple[Array, Matrix]:
    from scipy.sparse import csr_array

    coefficients, values, indices, ends = array("d"), array("d"), array("q"), [0]
    for line in lines.body(total, "support vectors"):
        words = line.split(None, n_coefficients)
        coefficients.extend(lines.numbers(words[:n_coefficients], n_coefficients))
        features = "".join(words[n_coefficients:])
        if not FEATURES.fullmatch(features):
            raise lines.damaged(f"{n_coefficients} coefficient(s) must be followed by index:value pairs")
        words = features.replace(":", " ").split()
        columns = list(map(int, words[::2]))
        if len(set(columns)) < len(columns):
            raise lines.damaged("a feature index occurs twice")
        indices.extend(columns)
        values.extend(lines.numbers(words[1::2], len(columns)))
        ends.append(len(values))
    index = np.frombuffer(indices, dtype=np.int64)
    vectors = csr_array((np.frombuffer(values), index, ends), shape=(total, int(index.max(initial=0)) + 1))
    vectors.eliminate_zeros()
    vectors.sort_indices()
    return np.frombuffer(coefficients).reshape(total, n_coefficients).T, vectors
