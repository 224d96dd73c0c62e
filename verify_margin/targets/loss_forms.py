"""The forms in which a loss function may want its arguments, and one call in one of them."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .. import tracing
from ..arrays import Array, Indices
from . import locating
from .driving import Observation
from .loss import Library, bind

Layout = Literal["as is", "transposed", "flat"]
LABELS: dict[str, Callable[[Indices, int], Any]] = {
    "−1 and 1": lambda y, K: 2.0 * y[:, None] - 1,
    "0 and 1": lambda y, K: y[:, None],
    "from 0": lambda y, K: y[:, None],
    "from 1": lambda y, K: y[:, None] + 1,
    "one-hot": lambda y, K: np.eye(K)[y],
    "one-hot in ±1": lambda y, K: 2 * np.eye(K)[y] - 1,
}
# Where b is. It is "for a column" of ones that X already has, or else the function adds it to X·W.
IN_W = ("first in W, for a column of ones", "last in W, for a column of ones", "first in W", "last in W")
BESIDE_W = ("added", "subtracted", "in a pair (W, b)", "in a dict of w and b")


@dataclass(frozen=True, eq=False)
class Batch:
    """The scores are X·W. Two classes have one column of W. A bias is W's last row, with X's last column."""

    X: Array
    y: Indices  # from 0
    W: Array
    reg: float
    margin: float


@dataclass(frozen=True)
class Form:
    roles: dict[str, str]  # the argument for each role
    library: Library
    binary: bool
    X: Layout  # flat: it takes one row
    W: Layout
    y: Layout
    labels: str
    bias: str  # empty if there is none
    features: int = 0  # if it is written for just so many

    def posed(self, batch: Batch) -> Batch:
        """The nearest batch that can be put in this form."""
        rows = slice(1 if self.X == "flat" else None)
        kept = slice(self.features + bool(self.bias) if self.features else None)
        X, y, W = batch.X[rows, kept].copy(), batch.y[rows], batch.W[kept]
        if self.bias:
            X[:, -1] = -1 if self.bias == "subtracted" else 1
        if "X" not in self.roles:
            X, W = np.eye(len(X)), X @ W
        return Batch(X, y, W, batch.reg, batch.margin if "margin" in self.roles else 1.0)

    def takes(self, batch: Batch) -> bool:
        """A gradient of one number could be taken for the loss."""
        W = self.posed(batch).W
        return self.parts(W)[0].size > 1 and len(W) - bool(self.bias) >= self.features

    def parts(self, W: NDArray[Any]) -> list[NDArray[Any]]:
        """W, or anything of its shape, as the function has it: one array, or two with a separate b."""
        if self.bias in BESIDE_W:
            b = W[-1, 0] if self.binary else W[-1:].T if self.X == self.W == "transposed" else W[-1]
            return [_laid(W[:-1], self.W), np.array(b)]
        return [_laid(np.roll(W, self.bias.startswith("first"), axis=0), self.W)]

    def values(self, batch: Batch) -> dict[str, Any]:
        """By role."""
        X = batch.X[:, :-1] if self.bias and "column" not in self.bias else batch.X
        X = np.roll(X, self.bias == IN_W[0], axis=1)
        y = _laid(LABELS[self.labels](batch.y, batch.W.shape[1]), self.y)
        return dict(zip("Wb", self.parts(batch.W), strict=False)) | {
            "X": _laid(X, self.X),
            "y": y.squeeze() if self.X == "flat" else y,
            "reg": batch.reg,
            "margin": batch.margin,
        }

    def __str__(self) -> str:
        rows, columns = "d" if "X" in self.roles else "n", "1" if self.binary else "K"
        W = {"as is": f"{rows} × {columns}", "transposed": f"{columns} × {rows}", "flat": "a vector"}[self.W]
        X = {"as is": "n × d", "transposed": "d × n", "flat": "one row"}[self.X]
        words = [f"{self.roles['W']} is {W}"]
        words += [f"{self.roles['X']} is {X}" if "X" in self.roles else "it holds the scores"]
        words += [f"labels {self.labels}", *[f"{self.roles.get('b', 'b')} {self.bias}"] * bool(self.bias)]
        return ", ".join(words + [f"only {self.features} features"] * bool(self.features))


def _laid(values: Array, layout: Layout) -> Array:
    return (values.T if layout == "transposed" else values.ravel() if layout == "flat" else values).copy()


def forms(roles: dict[str, str], library: Library, features: int) -> Iterator[Form]:
    """The commonest first."""
    every: tuple[Layout, ...] = ("as is", "transposed", "flat")
    biases = BESIDE_W[:2] if "b" in roles else ("", *IN_W, *BESIDE_W[2:]) if "X" in roles else ("",)
    for X, bias, y, W, labels in product(
        every if "X" in roles else every[:1], biases, every[::-1], every[::-1], LABELS
    ):
        binary = labels in ("−1 and 1", "0 and 1")
        if (binary or W != "flat") and (y == "flat" if X == "flat" else y != "flat" or "hot" not in labels):
            yield from [Form(roles, library, binary, X, W, y, labels, bias, features)] * (
                binary or not features
            )


@dataclass(frozen=True)
class LossCall:
    form: Form
    batch: Batch
    params: dict[str, Any]
    watch: bool = False

    def run(self, target: Any) -> Observation:
        """In the worker. The fields are "loss" and, laid out as the batch's W, "gradient" and "given"."""
        seen = Observation()
        try:
            with np.errstate(all="ignore"):
                if self.watch:
                    seen.trace = tracing.record(lambda: self._evaluate(target, seen))
                else:
                    self._evaluate(target, seen)
        except BaseException as error:  # sys.exit too
            text = f"{type(error).__name__}: {str(error)[:300]}".encode(errors="backslashreplace").decode()
            return replace(seen, trouble="crash", error=text, location=locating.of_error(error))
        return seen

    def _evaluate(self, target: Any, seen: Observation) -> None:
        form = self.form
        values = {role: _converted(value, role, form) for role, value in form.values(self.batch).items()}
        before = {role: _array(values[role]).copy() for role in "WXy"}
        weights = [values[role] for role in "Wb" if role in values]

        def call(*weights: Any) -> list[Any]:
            given = values | dict(zip("Wb", weights, strict=False))
            if form.bias in BESIDE_W[2:]:
                given["W"] = weights if "pair" in form.bias else dict(zip("wb", weights, strict=True))
            arguments = {name: given[role] for role, name in form.roles.items()}
            return list(_leaves(bind(target, arguments | self.params)))

        returned = call(*weights)
        seen.overwrote = any(not np.array_equal(_array(values[role]), before[role]) for role in "WXy")
        loss, arrays = _loss_and_rest(returned, scalar_b=form.binary and len(weights) == 2)
        library = type(loss).__module__
        if not arrays and library.startswith("jax"):
            jax, floats = importlib.import_module("jax"), importlib.import_module("jax.numpy")
            differentiate = jax.grad(lambda parts: call(*parts)[0].sum())
            arrays = differentiate([floats.asarray(part) for part in weights])
        elif not arrays and library.startswith("torch"):
            if form.library != "autograd":
                raise TypeError("it returns a tensor and no gradient")
            if loss.requires_grad and weights[0].grad is None:
                loss.backward()
            arrays = [0 * part if part.grad is None else part.grad for part in weights]
        seen.fields = {"loss": _array(loss).reshape(()), **self._gradient([*map(_array, arrays)])}

    def _gradient(self, arrays: list[Array]) -> dict[str, Array]:
        """With "given", which is 0 for a b that it leaves out; or only the "shape" of what cannot be one."""
        W = self.batch.W
        gradient, given = np.zeros(W.size), np.zeros(W.size)
        for places, array in zip(self.form.parts(np.arange(W.size).reshape(W.shape)), arrays, strict=False):
            if np.squeeze(array).shape != np.squeeze(places).shape:
                return {"shape": np.array(array.shape)}
            gradient[places.ravel()], given[places.ravel()] = array.ravel(), 1
        return {"gradient": gradient.reshape(W.shape), "given": given.reshape(W.shape)} if arrays else {}


def _converted(value: Any, role: str, form: Form) -> Any:
    if role in ("reg", "margin"):
        return value
    if form.library == "numpy":
        return value[()] if value.ndim == 0 else value
    torch = importlib.import_module("torch")
    tensor = torch.tensor(value, dtype=torch.float32 if value.dtype.kind == "f" else torch.int64)
    return tensor.requires_grad_(form.library == "autograd" and role in "Wb")


def _leaves(result: Any) -> Iterator[Any]:
    if isinstance(result, list) and all(map(np.isscalar, result)):
        yield np.array(result)
    elif isinstance(result, tuple | list | Mapping):
        for part in result.values() if isinstance(result, Mapping) else result:
            yield from _leaves(part)
    elif result is not None:
        yield result


def _loss_and_rest(returned: list[Any], scalar_b: bool) -> tuple[Any, list[Any]]:
    """The loss comes first or last. The gradient starts at the first array."""
    is_number = [_array(one).size == 1 for one in returned]
    if is_number[:1] == [True]:
        return returned[0], returned[is_number.index(False) :] if not all(is_number) else []
    if len(returned) > 1 + scalar_b and is_number[-1]:
        return returned[-1], returned[:-1]
    raise TypeError("it returns no single number as its loss")


def _array(value: Any) -> Array:
    return np.asarray(value.detach() if hasattr(value, "detach") else value, dtype=np.float64)
