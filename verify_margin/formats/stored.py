"""What certificates and saved failures share: a versioned JSON envelope, and a problem as plain data."""

import inspect
import json
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from .. import files, kernels
from ..arrays import is_sparse
from ..errors import InputError
from ..family import BY_KIND
from ..problem import AnyProblem, Intercept, Kind, Problem

Index = Annotated[int, Meta(ge=0, le=100_000_000)]


class Sparse(Struct, forbid_unknown_fields=True):
    """Compressed rows: row i holds `values[starts[i]:starts[i + 1]]` in those `columns`."""

    n_features: Index
    starts: list[Index]
    columns: list[Index]
    values: list[float]


class StoredKernel(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: Literal["linear", "polynomial", "rbf", "sigmoid", "precomputed"]
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None


class StoredProblem(Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """The arguments of the problem of this `kind`, and no others. Classes are stored as numbers."""

    kind: Kind = "classification"
    X: list[list[float]] | Sparse
    y: list[int | float] | UnsetType = UNSET
    C: float | UnsetType | None = UNSET
    epsilon: float | UnsetType | None = UNSET
    nu: float | UnsetType | None = UNSET
    kernel: StoredKernel
    sample_weight: list[float] | None
    loss: str | UnsetType = UNSET
    intercept: Intercept | UnsetType = UNSET
    intercept_scaling: float | UnsetType = UNSET

    @classmethod
    def of(cls, problem: AnyProblem) -> StoredProblem:
        if isinstance(problem.kernel, kernels.Custom):  # a function cannot be stored, but its values can
            problem = problem.replace(X=problem.gram(), kernel="precomputed")
        X, arguments = problem.X, problem.arguments
        if (y := vars(problem).get("y")) is not None:
            arguments["y"] = (y.astype(int) if isinstance(problem, Problem) else y).tolist()
        arguments.update(
            X=Sparse(X.shape[1], X.indptr.tolist(), X.indices.tolist(), X.data.tolist())
            if is_sparse(X)
            else X.tolist(),
            kernel=msgspec.convert({"name": problem.kernel.name, **vars(problem.kernel)}, StoredKernel),
            sample_weight=None if problem.sample_weight is None else problem.sample_weight.tolist(),
        )
        return cls(kind=problem.kind, **arguments)

    def problem(self) -> Any:
        """Of the class that `kind` names."""
        settings = msgspec.to_builtins(self.kernel)
        kernel = kernels.BY_NAME[settings.pop("name")]
        if settings.keys() != vars(kernel()).keys():
            raise InputError(
                f"the {kernel.name} kernel needs exactly these parameters: {list(vars(kernel()))}"
            )
        X = _compressed(self.X) if isinstance(self.X, Sparse) else self.X
        given = {name: value for name, value in msgspec.structs.asdict(self).items() if value is not UNSET}
        given.update(X=X, kernel=kernel(**settings))
        kind = BY_KIND[given.pop("kind")]
        if given.keys() != (needed := inspect.signature(kind).parameters.keys() - {"class_weight"}):
            raise InputError(f"a {self.kind} problem needs exactly these keys: {sorted(needed)}")
        if kind is Problem and not set(given["y"]) <= {-1, 1}:
            raise InputError("its labels are not −1 and 1")
        return kind(**given)


def _compressed(X: Sparse) -> object:
    from scipy.sparse import csr_array

    try:
        matrix = csr_array((np.array(X.values), X.columns, X.starts), shape=(len(X.starts) - 1, X.n_features))
        matrix.check_format(full_check=True)
    except (ValueError, IndexError) as error:
        raise InputError(f"the sparse X is not valid ({error})") from None
    return matrix


class _Envelope(Struct):
    format: str
    version: int


def read[T](path: files.PathLike, kind: type[T], name: str, version: int, limit: int) -> T:
    """Open a file of the format `name`, of this version or an earlier one."""
    content = files.existing(path, limit=limit).read_bytes()
    what = name.removeprefix("verify-margin-")
    try:
        text = content.decode(json.detect_encoding(content))
        envelope = msgspec.json.decode(text, type=_Envelope)
        if envelope.format != name:
            raise InputError(f"{path} is a {envelope.format[:60]!r} file, not a {what}; check the path")
        if not 1 <= envelope.version <= version:
            raise InputError(
                f"{path} is version {envelope.version}, and this release reads up to {version}; "
                "upgrade verify-margin"
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a whole {what} file ({error}); write it again") from None
