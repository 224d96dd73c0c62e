"""One call of the target, and everything that can be seen afterwards."""

import copy
import difflib
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from .. import tracing
from ..arrays import Array
from ..errors import InputError
from ..problem import AnyProblem
from ..results import Location
from . import inputs, loading, locating, names
from .arguments import Derived
from .fields import fields_of, last_locals, numbers_in
from .keys import packed
from .methods import methods_of
from .scanning import returned_names
from .signature import (
    ATTRIBUTES,
    Entrance,
    KernelFunction,
    declared_by,
    kernels_beside,
    parameters_of,
    positional,
)

STYLES = ("all rows at once", "one row at a time", "one 1 × d row at a time")


@dataclass(frozen=True)
class Call:
    entrance: Entrance
    problem: AnyProblem
    arguments: dict[str, Any]
    points: Array  # where to ask for predictions
    seed: int
    input: inputs.Input
    methods: dict[str, str] | None = None  # with their styles; None: a probe, which tries all that it finds
    other: AnyProblem | None = None  # trained on too: by the same object first, or by a second one afterwards
    refit: bool = False
    only_method: str | None = None
    watch: Literal["", "all", "start"] = ""  # how much of it runs, if it runs under the tracer
    most_lines: int = 0  # if set, all that is asked is whether it trains within so many


@dataclass
class Observation:
    fields: dict[str, Array] = field(default_factory=dict)  # numeric attributes and returned values
    points: Array = field(default_factory=lambda: np.zeros((0, 0)))  # those asked; a probe adds its own
    outputs: dict[str, Array] = field(default_factory=dict)  # of each method, at the points
    styles: dict[str, str] = field(default_factory=dict)
    trouble: Literal["", "crash", "timeout", "unsupported", "set-up"] = ""
    error: str = ""  # without `trouble`, it is from a method that a probe could not predict with
    location: Location | None = None
    lines: int = 0  # of a probe that raised: how many of its own lines ran first
    used_ours: bool = False  # it called the kernel that we gave it
    is_long: bool = False  # it ran past `most_lines`
    trace: tracing.Trace | None = None
    overwrote: bool = False  # the caller's X or y
    printed: str = ""


def observe(target: Any, call: Call) -> Observation:
    seen, fitted = Observation(points=call.points), list[Any]()

    def run() -> None:
        model = _train(target, call, call.other, None, seen)[0] if call.other and call.refit else None
        model, parts, known = _train(target, call, call.problem, model, seen)
        if call.other and not call.refit:
            _train(target, call, call.other, None, seen)
        methods = methods_of(target, model, parts["result"], known | parts, call)
        if not methods and any(value is Derived.X for value in call.arguments.values()):
            methods = {"its result": partial(_as_held_out, target, call)}
        _predict(methods, call, seen)
        if ((model is None and parts["result"] is not None) or "its result" in methods) and not seen.outputs:
            seen.error, seen.location = "", None  # a predict beside a function may be meant for another
        fitted.extend([model, parts])

    if call.most_lines:
        lines = locating.lines_run(lambda: _train(target, call, call.problem, None, seen), call.most_lines)
        return Observation(lines=len(set(lines)), is_long=len(lines) >= call.most_lines)
    try:
        if call.watch:
            seen.trace = tracing.record(run, finish=call.watch == "all")
        else:
            run()
        seen.fields = dict(fields_of(*fitted)) if fitted else {}
    except BaseException as error:  # sys.exit too
        seen.trouble = "unsupported" if isinstance(error, NotImplementedError) else "crash"
        _note(error, seen)
        seen.lines = len(set(locating.lines_run(run, 5000))) if call.methods is None else 0
        if isinstance(error, _ArgumentError):
            seen.trouble, seen.error = "set-up", str(error)
    return seen


class _ArgumentError(InputError):
    pass


def _note(error: BaseException, seen: Observation) -> None:
    error = loading.first_cause(error)
    seen.error = f"{type(error).__name__}: {str(error)[:500]}".encode(errors="backslashreplace").decode()
    seen.location = locating.of_error(error)


def _train(
    target: Any, call: Call, problem: AnyProblem, model: Any, seen: Observation
) -> tuple[Any, dict[str, Any], dict[str, Any]]:
    """The fitted object, if any; what fitting returned, whole and by its parts; and the arguments passed."""
    random.seed(call.seed)
    np.random.seed(call.seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(call.seed)
    entrance, data = call.entrance, call.input.data(problem, call.entrance.data)
    # With one row more, so that what it makes of held-out data is not taken for α.
    wanted = any(value is Derived.X for value in call.arguments.values())
    held_out = (
        call.input.data(problem.subset(np.arange(-1, problem.n_rows)), entrance.data) if wanted else data
    )
    arguments = {
        name: _kernel(target, value, seen)
        if isinstance(value, KernelFunction)
        else _value(value, problem, held_out)
        for name, value in call.arguments.items()
    }
    unused = dict(arguments) if model is None else {}

    def invoke(function: Callable[..., Any], with_data: bool) -> Any:
        parameters = parameters_of(function)
        others = parameters.keys() - set(entrance.data if with_data else ())
        given = {name: value for name, value in arguments.items() if name in others}
        for name in given:
            unused.pop(name, None)
        if with_data and positional(function)[: len(data)] == entrance.data:
            return function(*data, **packed(given))
        return function(**packed(given | (dict(zip(entrance.data, data, strict=True)) if with_data else {})))

    if model is None and (isinstance(target, type) or entrance.method):
        arguments |= zip(entrance.made_with, data, strict=False)
        model = (
            invoke(target, entrance.data_method == "__init__")
            if isinstance(target, type)
            else copy.deepcopy(target)
        )
    if entrance.data_method == ATTRIBUTES:
        vars(model).update(zip(entrance.data, data, strict=True))
    elif entrance.data_method not in (None, "__init__"):
        invoke(getattr(model, str(entrance.data_method)), True)
    fit = getattr(model, entrance.method) if entrance.method else target if model is None else None
    for name in unused.keys() - (parameters_of(fit).keys() if fit else set()):
        if model is not None and hasattr(model, name):
            setattr(model, name, arguments[name])
        elif fit and any(p.kind is p.VAR_KEYWORD for p in declared_by(fit)):
            fit = partial(fit, **{name: arguments[name]})
        else:
            near = difflib.get_close_matches(
                name, [*entrance.parameters, *getattr(model, "__dict__", ())], 1, 0.5
            )
            hint = f"did you mean {near[0]!r}?" if near else "check --param and --map"
            raise _ArgumentError(f"the target has no argument or attribute {name!r}; {hint}")
    with last_locals(fit if entrance.shows_locals or call.methods is None else None) as local:
        result = invoke(fit, not entrance.data_method) if fit else None
    seen.overwrote |= not call.input.is_intact(data, problem, entrance.data)
    parts = {"result": None if result is model else result}
    if isinstance(result, tuple | list) and len(result) <= 8 and not all(map(np.isscalar, result)):
        variables = getattr(result, "_fields", returned_names(fit)) or [""] * len(result)
        for index, (name, value) in enumerate(zip(variables, result, strict=False)):
            parts |= {} if names.first([name], names.BOOKKEEPING) else {f"result[{index}]": value}
            parts |= {name: value} if name else {}
    elif len(returned := returned_names(fit)) == 1 and result is not model:
        parts[returned[0]] = result
    for name in sorted(local.keys() - parameters_of(fit).keys()) if fit and local else ():
        array = numbers_in(local[name])
        # An n × n local may be the kernel's matrix.
        if array is not None and (entrance.shows_locals or array.shape == (problem.n_rows,) * 2):
            parts[f"local.{name}"] = array
    defaults = {name: value for name, value in entrance.parameters.items() if type(value) in (int, float)}
    return model, parts, defaults | arguments | dict(zip(entrance.data, data, strict=True))


def _as_held_out(target: Any, call: Call, rows: Any) -> Any:
    """What it returns for these rows, if it trains and predicts in one call."""
    given = {Derived.X: rows, Derived.Y: np.full(len(rows), call.input.labels[1])}
    arguments = {
        name: given.get(one, one) if isinstance(one, Derived) else one for name, one in call.arguments.items()
    }
    parts = _train(target, replace(call, arguments=arguments), call.problem, None, Observation())[1]
    numbers = map(numbers_in, parts.values())
    return next(one for one in numbers if one is not None and one.size == len(rows) > 1)


def _value(argument: Any, problem: AnyProblem, held_out: list[Any]) -> Any:
    if type(argument) is str:
        return sys.intern(argument)  # as a literal is, for code that compares with `is`
    return copy.deepcopy(argument.of(problem, held_out) if isinstance(argument, Derived) else argument)


def _kernel(target: Any, wanted: KernelFunction, seen: Observation) -> Any:
    def ours(A: Any, B: Any) -> Any:
        """Takes two vectors, two matrices or one of each."""
        seen.used_ours = True
        A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
        return wanted.ours(np.atleast_2d(A), np.atleast_2d(B)).reshape(A.shape[:-1] + B.shape[:-1])[()]

    function = kernels_beside(target)[wanted.name] if wanted.name else ours
    if wanted.use == "called":
        return function(**wanted.parameters)
    return partial(function, **wanted.parameters) if wanted.use == "bound" else function


def _predict(methods: dict[str, Callable[[Any], Any]], call: Call, seen: Observation) -> None:
    if call.methods is not None:
        seen.outputs = {name: _ask(methods[name], call, style) for name, style in call.methods.items()}
        return
    for name, method in methods.items():
        seen.error = ""
        for style in STYLES:
            try:
                seen.outputs[name], seen.styles[name] = _ask(method, call, style), style
                break
            except Exception as error:
                if not seen.error:
                    _note(error, seen)
    if seen.outputs and list(methods)[-1] not in seen.outputs:  # decision values excuse no broken predict
        seen.outputs, seen.styles = {}, {}
    if seen.outputs:
        seen.error, seen.location = "", None
    if seen.outputs and call.problem.kind in ("classification", "one-class"):
        last = list(seen.outputs)[-1]
        ask = {name: partial(_ask, methods[name], style=style) for name, style in seen.styles.items()}
        positive = seen.outputs[last] > 0
        if count := min(12, int(positive.sum()), int((~positive).sum())):
            ends = call.points[positive][-count:], call.points[~positive][-count:]
            near = np.vstack(astride(lambda points: ask[last](replace(call, points=points)) > 0, *ends))
            seen.points = np.vstack([call.points, near])
            seen.outputs = {
                name: np.append(seen.outputs[name], ask[name](replace(call, points=near))) for name in ask
            }


def astride(is_inside: Callable[[Array], Any], inside: Array, outside: Array) -> tuple[Array, Array]:
    """Pairs of points just either side of a boundary, by bisection between these pairs."""
    for _ in range(10):
        side = is_inside(middle := (inside + outside) / 2)[:, None]
        inside, outside = np.where(side, middle, inside), np.where(side, outside, middle)
    return inside, outside


def _ask(method: Callable[[Any], Any], call: Call, style: str) -> Array:
    def ask(rows: Array, count: int) -> Array:
        answer = method(call.input.points(rows, call.problem))
        answer = answer[0] if isinstance(answer, tuple) and len(answer) != count else answer
        values = numbers_in(call.input.decoded(answer) if call.problem.kind == "classification" else answer)
        if values is None or values.size != count:
            raise ValueError(
                f"it returned {type(answer).__name__} {getattr(values, 'shape', '')} for {count} rows"
            )
        return values.ravel()

    if style == STYLES[0]:
        return ask(call.points, len(call.points))
    return np.concatenate([ask(row if style == STYLES[1] else row[None], 1) for row in call.points])
