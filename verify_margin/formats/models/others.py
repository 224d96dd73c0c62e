"""Formats that are not read, so that each is refused by its name."""

import re
from collections.abc import Iterable
from pathlib import Path

from .reading import NotCovered, reading

COVERED = "give a LIBSVM, LIBLINEAR, ONNX, PMML, OpenCV, R, Spark, skops or JSON model"
AS_JSON = "write its w, or its alpha, and b as a JSON model"
OF_SPARK = "if it is part of a Spark model, give the whole folder"
BY_START = {
    rb"\xac\xed\x00\x05": ("a serialised Java object, such as a Weka model", AS_JSON),
    rb"MATLAB \d": ("a MATLAB file", AS_JSON),
    rb"# Created by Octave|Octave-1-": ("an Octave file", AS_JSON),
    rb"\x89HDF": ("an HDF5 file, such as a Keras model", AS_JSON),
    rb"\x93NUMPY": ("a NumPy array", AS_JSON),
    rb'.{4}\0{4}\{"': ("a safetensors file", AS_JSON),
    rb".{4}TFL3": ("a TensorFlow Lite model", AS_JSON),
    rb".{4}ORTM": ("an ONNX Runtime (.ort) model", "give the ONNX file that it was made from"),
    rb"\x08.\x12[\x80-\xff]*.\x0a": ("a Core ML model", "give the model that it was converted from"),
    rb"SVM-(light|multiclass) Version": ("an SVMlight model", AS_JSON),
    rb"tree\r?\nversion=": ("a LightGBM model", "give an SVM"),
    rb"PAR1": ("a Parquet file", OF_SPARK),
}
BY_KEY = {  # at the top of a JSON or XML file, or a name or suffix in an archive
    "learner": ("an XGBoost model", "give an SVM"),
    "sparkVersion": ("the metadata of a Spark model", "give the whole folder"),
    "cereal": ("an mlpack model", AS_JSON),
    "data.pkl": ("a PyTorch file", AS_JSON),
    "model.weights.h5": ("a Keras model", AS_JSON),
    "model.ini": ("an H2O model", AS_JSON),
    "npy": ("a NumPy archive", AS_JSON),
}


def refuse_by_start(path: Path, start: bytes) -> None:
    with reading(path, "a file"):
        for mark, refusal in BY_START.items():
            if re.match(mark, start, re.DOTALL):
                raise NotCovered(*refusal)


def refuse_by_keys(keys: Iterable[str]) -> None:
    for key in keys:
        if key in BY_KEY:
            raise NotCovered(*BY_KEY[key])
