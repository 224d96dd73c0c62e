"""One reader for labelled data.

Text, spreadsheets, Parquet and ARFF each become a `Grid` of cells. `layout` finds its header, `columns` the
role of each column, and `table` its numbers. svmlight, npz and MATLAB files need none of that.
"""

from .dataset import Dataset
from .reader import read_data

__all__ = ["Dataset", "read_data"]
