"""The sparse text of LIBSVM and SVMlight: a label, then index:value pairs."""

import io
import re

import numpy as np

from ... import progress
from ...arrays import Mask
from ...errors import InputError
from .cells import is_infinite, is_missing
from .dataset import ReadOptions, quoted
from .labels import Contents, Labels, label_fault

SUFFIXES = (".svm", ".libsvm", ".svmlight")
MAX_INDEX = 20_000_000  # a weight vector is dense
BLOCK_BYTES = 1 << 20

_PAIR = rb"\d++:[+-]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?+\d++)?+"
_ROW = re.compile(rb"\s*+([^\s:,]++)(\s++qid:\d++)?+((?:\s++%s)*+)\s*+" % _PAIR)
_START = re.compile(rb"[^\s:;]++(?:\s++qid:\d++)?+(?:\s++\d++:[^\s:,;]++)++")


def is_svmlight(text: bytes) -> bool:
    """Whether the first line with more than a label is a label and pairs."""
    for line in text[: 1 << 16].split(b"\n"):
        line = line.partition(b"#")[0]
        if len(words := line.split()[:4]) > 1 or b"," in line or b";" in line:
            return bool(_START.fullmatch(b" ".join(words)))
    return False


def read_svmlight(text: bytes, options: ReadOptions) -> Contents:
    options.refuse("label", "features", "drop", "weight", kind="an svmlight file")
    from scipy.sparse import csr_array

    spellings, lines, counts, blocks, has_qid = [], [], [], [], False
    file, line = io.BytesIO(text.replace("−".encode(), b"-").replace("\xa0".encode(), b" ")), 0
    while block := file.readlines(BLOCK_BYTES):
        pairs = []
        for row in block:
            line += 1
            if not (row := row.partition(b"#")[0].strip()):
                continue
            if not (match := _ROW.fullmatch(row)):
                raise _fault(row, line)
            spellings.append(match[1].decode())
            has_qid |= bool(match[2])
            pairs.append(match[3])
            counts.append(match[3].count(b":"))
            lines.append(line)
        blocks.append(np.fromiter(map(float, b"".join(pairs).replace(b":", b" ").split()), float))
        progress.advance("reading data", 100 * file.tell() // len(text), 100)
    codes = {label: code for code, label in enumerate(dict.fromkeys(spellings))}
    for label in codes:
        if fault := label_fault(label):
            raise InputError(f"line {lines[spellings.index(label)]}: {fault}")
    if not any(counts):
        raise InputError("it has no index:value pairs; write each row as, say, 1 1:0.5 2:-3")

    indices, values = (np.concatenate([block[half::2] for block in blocks]) for half in (0, 1))
    starts = np.concatenate([[0], np.cumsum(counts)])

    def refuse(faulty: Mask, fault: str) -> None:
        if faulty.any():
            entry = faulty.argmax()
            row = int(np.searchsorted(starts, entry, side="right")) - 1
            raise InputError(f"line {lines[row]}, feature {indices[entry]:.15g}: {fault}")

    refuse(indices > MAX_INDEX, f"the largest index allowed is {MAX_INDEX:,}; renumber the features")
    refuse(np.isinf(values), "the value is not finite; correct it or delete the row")
    first = int(indices.min() > 0)
    columns = indices.astype(np.int32) - first
    X = csr_array((values, columns, starts.astype(np.int32)), shape=(len(lines), int(columns.max()) + 1))
    if not X.has_canonical_format:
        X.sort_indices()
        indices = X.indices + first
        repeated = np.append(np.diff(indices, prepend=-1) == 0, False)
        repeated[starts] = False
        refuse(repeated, "the index occurs twice; keep one of the values")
    notes = {"skipped": "the qid of each row"} if has_qid else {}
    kind = f"svmlight, indices from {first}"
    labels = Labels.of(list(codes), np.array([codes[label] for label in spellings]), ".")
    return Contents(kind, X, labels, "first on each line", first_index=first, notes=notes)


def _fault(row: bytes, line: int) -> InputError:
    label, *words = row.split()
    if b":" in label:
        return InputError(f"line {line} has no label; put one before the index:value pairs")
    if b"," in label:
        return InputError(f"line {line} starts with {quoted(label.decode())}; give each row one label")
    words = words[bool(re.fullmatch(rb"qid:\d+", words[0])) :]
    word = next(word for word in words if not re.fullmatch(_PAIR, word)).decode()
    index, colon, value = word.partition(":")
    if colon and index.isdecimal() and (is_missing(value) or is_infinite(value)):
        return InputError(
            f"line {line}, feature {index[:20]}: {quoted(value)} is not a finite number; "
            "fill in the value or delete the row"
        )
    return InputError(f"line {line}: {quoted(word)} is not index:value; write it as, say, 3:0.5")
