"""One call of the target, and everything that can be seen afterwards. This runs in the worker process."""

import copy
import difflib
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, Literal

import numpy as np

from ...arrays import Array, dense
from ...kernels import Kernel
from ...problem import Problem
from . import names
from .interface import Shape, kernels_beside

Form = Literal["arrays", "column", "matrix", "lists", "transposed", "pandas"]
Style = Literal["all rows at once", "one row at a time", "one 1 × d row at a time"]
STYLES: tuple[Style, ...] = ("all rows at once", "one row at a time", "one 1 × d row at a time")
MAX_FIELD = 1_000_000  # numbers


@dataclass(frozen=True)
class KernelFunction:
    """A kernel to pass as a function: the target's own, or ours if there is no `name`."""

    name: str | None
    use: Literal["as it is", "bound", "called"] = "as it is"
    arguments: dict[str, Any] = field(default_factory=dict)
    ours: Kernel | None = None


@dataclass(frozen=True)
class Call:
    problem: Problem
    arguments: dict[str, Any]
    queries: Array
    seed: int
    form: Form = "arrays"
    negative_label: float = -1.0
    fields: tuple[str, ...] | None = None  # None: all that can be found
    methods: dict[str, Style] | None = None  # None: all that can be found, in whichever style works


@dataclass
class Observation:
    fields: dict[str, Array] = field(default_factory=dict)  # numeric attributes and returned values
    outputs: dict[str, Array] = field(default_factory=dict)  # of its methods, at the queries
    styles: dict[str, Style] = field(default_factory=dict)
    trouble: Literal["", "crash", "timeout", "unsupported", "set-up"] = ""
    error: str = ""
    printed: str = ""

    @property
    def cannot_predict(self) -> bool:
        """It has a method to predict with, which raised in every style."""
        return bool(self.error) and not self.outputs


class _UnknownArgumentError(Exception):
    def __init__(self, name: str, known: Iterable[str]) -> None:
        near = difflib.get_close_matches(name, list(known), 1, 0.5)
        hint = f"did you mean {near[0]!r}?" if near else "check --param and --map"
        super().__init__(f"the target has no argument or attribute {name!r}; {hint}")


def observe(target: Any, shape: Shape, call: Call) -> Observation:
    random.seed(call.seed)
    np.random.seed(call.seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(call.seed)
    seen = Observation()
    try:
        model, result = _fit(target, shape, call)
        seen.fields = dict(_fields(model, result, shape.returns, call.fields))
        _ask(model, result, call, seen)
    except _UnknownArgumentError as error:
        seen.trouble, seen.error = "set-up", str(error)
    except BaseException as error:  # sys.exit too
        seen.trouble = "unsupported" if isinstance(error, NotImplementedError) else "crash"
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
        where = f" (in {own[-1].name}, line {own[-1].lineno})" if own else ""
        seen.error = f"{type(error).__name__}: {str(error)[:500]}{where}"
        if isinstance(error, ImportError):
            seen.trouble, seen.error = "set-up", f"the target cannot run: {seen.error}; install what it needs"
    return seen


def _fit(target: Any, shape: Shape, call: Call) -> tuple[Any, Any]:
    """The fitted object, if any, and what fitting returned."""
    arguments = {
        name: _kernel(target, value) if isinstance(value, KernelFunction) else copy.deepcopy(value)
        for name, value in call.arguments.items()
    }
    y = np.where(call.problem.y > 0, 1.0, call.negative_label)
    labels = _shaped(y[:, None] if call.form in ("column", "matrix") else y, call.form)
    data = (
        [call.problem] if shape.data == ("problem",) else [_shaped(dense(call.problem.X), call.form), labels]
    )

    def invoke(function: Callable[..., Any], parameters: dict[str, Any], with_data: bool) -> Any:
        given = {name: value for name, value in arguments.items() if name in parameters}
        if with_data and tuple(parameters)[: len(data)] == shape.data:
            return function(*data, **given)
        return function(**given, **(dict(zip(shape.data, data, strict=True)) if with_data else {}))

    known = shape.make_parameters | shape.fit_parameters
    spare = sorted(arguments.keys() - known.keys())
    if shape.make is None and shape.fit is None:
        if spare and all(p.kind is not p.VAR_KEYWORD for p in inspect.signature(target).parameters.values()):
            raise _UnknownArgumentError(spare[0], known)
        return None, invoke(target, shape.fit_parameters | arguments, True)
    model = (
        invoke(shape.make, shape.make_parameters, shape.data_to_make) if shape.make else copy.deepcopy(target)
    )
    for name in spare:
        if not hasattr(model, name):
            raise _UnknownArgumentError(name, [*known, *getattr(model, "__dict__", ())])
        setattr(model, name, arguments[name])
    if shape.fit is None:
        return model, None
    return model, invoke(getattr(model, shape.fit), shape.fit_parameters, not shape.data_to_make)


def _shaped(X: Array, form: Form) -> Any:
    if form == "pandas":
        return getattr(import_module("pandas"), "DataFrame" if X.ndim == 2 else "Series")(X.copy())
    if form == "transposed":
        return X.T.copy()
    return X.tolist() if form == "lists" else np.matrix(X) if form == "matrix" else X.copy()


def _kernel(target: Any, wanted: KernelFunction) -> Any:
    if wanted.name is None:
        assert wanted.ours is not None
        return partial(_our_kernel, wanted.ours)
    function = kernels_beside(target)[wanted.name]
    if wanted.use == "called":
        return function(**wanted.arguments)
    return partial(function, **wanted.arguments) if wanted.use == "bound" else function


def _our_kernel(kernel: Kernel, A: Any, B: Any) -> Any:
    """Takes two vectors, two matrices or one of each."""
    A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
    return kernel(np.atleast_2d(A), np.atleast_2d(B)).reshape(A.shape[:-1] + B.shape[:-1])[()]


def _fields(
    model: Any, result: Any, returns: tuple[str, ...], wanted: tuple[str, ...] | None
) -> Iterator[tuple[str, Array]]:
    parts = dict(_parts(model, wanted))
    if isinstance(result, tuple | list) and len(result) <= 8 and not all(map(np.isscalar, result)):
        parts |= {f"result[{index}]": value for index, value in enumerate(result)}
        parts |= dict(zip(getattr(result, "_fields", returns), result, strict=False))
    elif result is not model:
        parts |= {"result": result, **dict(_parts(result, wanted))}
    for name, value in list(parts.items()):
        if wanted is None or any(key.startswith(f"{name}.") for key in wanted):
            parts |= {f"{name}.{key}": inner for key, inner in _parts(value, None)}
    for name, value in parts.items():
        if (wanted is None or name in wanted) and (array := _numbers(value)) is not None:
            yield name, array


def _parts(holder: Any, wanted: tuple[str, ...] | None) -> Iterator[tuple[str, Any]]:
    if isinstance(holder, Mapping):
        yield from ((key, value) for key, value in holder.items() if isinstance(key, str))
    elif holder is not None and not isinstance(
        holder, np.ndarray | np.generic | str | float | int | list | type
    ):
        if wanted is None:
            computed = names.ranked(
                dir(holder), names.W + names.B + names.ALPHA + names.SUPPORT + names.CONVERGED
            )
            wanted = (
                *getattr(holder, "__dict__", ()),
                *getattr(holder, "__slots__", ()),
                *getattr(holder, "_fields", ()),
                *computed,
            )
        for name in dict.fromkeys(name.partition(".")[0] for name in wanted):
            with suppress(Exception):  # a property that does not apply, like coef_ under a kernel
                yield name, getattr(holder, name)


def _numbers(value: Any) -> Array | None:
    if value is None or isinstance(value, str | Mapping):
        return None
    try:
        if isinstance(value, list) and any(map(np.ndim, value)):  # a list that mixes numbers and 1 × 1 arrays
            value = [np.asarray(entry).ravel() for entry in value]
        array = dense(value.detach() if hasattr(value, "detach") else value).astype(np.float64)
    except Exception:
        return None
    return array if array.size <= MAX_FIELD else None


def _ask(model: Any, result: Any, call: Call, seen: Observation) -> None:
    """Call the decision function and `predict` at the queries."""
    methods: dict[str, Callable[..., Any]] = (
        {"result": result} if callable(result) and result is not model else {}
    )
    for holder in (model, result):
        public = (name for name in dir(holder) if not name.startswith("_"))
        known = names.ranked(public, names.DECISION + names.PREDICT) if call.methods is None else call.methods
        methods |= {name: getattr(holder, name) for name in known if callable(getattr(holder, name, None))}
    if call.methods is not None:
        for name, style in call.methods.items():
            seen.outputs[name] = _outputs(methods[name], call, style)
        return
    for name, method in methods.items():
        for style in STYLES:
            try:
                seen.outputs[name], seen.styles[name] = _outputs(method, call, style), style
                break
            except Exception as error:
                seen.error = seen.error or f"{name} raised {type(error).__name__}: {str(error)[:300]}"


def _outputs(method: Callable[..., Any], call: Call, style: Style) -> Array:
    def ask(rows: Array, count: int) -> Array:
        answer = method(_shaped(rows, call.form))
        values = _numbers(answer[0] if isinstance(answer, tuple) and len(answer) != count else answer)
        if values is None or values.size != count:
            raise ValueError(
                f"it returned {type(answer).__name__} {getattr(values, 'shape', '')} for {count} rows"
            )
        return values.ravel()

    if style == "all rows at once":
        return ask(call.queries, len(call.queries))
    return np.concatenate(
        [ask(row if style == "one row at a time" else row[None], 1) for row in call.queries]
    )
