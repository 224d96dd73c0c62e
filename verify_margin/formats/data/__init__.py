"""One reader for labelled data: delimited text, spreadsheets, Parquet, svmlight and npz."""

from .dataset import Dataset
from .reader import read_data

__all__ = ["Dataset", "read_data"]
