"""What the readers of other libraries' files share: their parsers, and their two ways to refuse."""

import importlib
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Array
from ...errors import InputError

NOT_SVMS = re.compile(r"Logistic\w*|LinearRegression|Ridge\w*|Lasso\w*|ElasticNet\w*|Perceptron|\bg?lm\b")


def parser(module: str, path: Path, kind: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{path} is {kind}, and reading it needs {module.partition('.')[0]}; "
            'in the folder of verify-margin, run: pip install ".[models]"'
        ) from None


class NotCovered(Exception):
    """A whole file of something else. The arguments are what it is, and what to give instead."""


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Whatever goes wrong in a parser, or with what it returns, becomes one line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError, MemoryError:
        raise
    except NotCovered as error:
        what, fix = error.args
        raise InputError(f"{path} is {_brief(what)}, which is not covered; {fix}") from None
    except Exception as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else str(error) or type(error).__name__
        raise InputError(
            f"{path} is {kind} that is damaged or cut short ({_brief(fault)}); save or copy the model again"
        ) from None


def _brief(text: str) -> str:
    return " ".join(text.split())[:160]


def refuse_other_algorithms(title: str) -> None:
    """ONNX and PMML hold every linear model alike, so only the writer's title can tell."""
    if found := NOT_SVMS.search(title):
        raise NotCovered(f"a {found[0]} model", "give an SVM")


def read_xml(path: Path, content: bytes) -> Element:
    """The root, with no namespaces in the tags."""
    library = parser("defusedxml.ElementTree", path, "an XML file")
    try:
        root: Element = library.fromstring(content)
    except library.EntitiesForbidden:
        raise NotCovered("XML that declares entities", "export the model again, without them") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def numbers(values: Any) -> Array:
    """From numbers, their spellings, or one text with spaces between them."""
    return np.array(values.split() if isinstance(values, str) else values, dtype=np.float64)
