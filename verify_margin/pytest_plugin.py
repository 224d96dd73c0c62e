"""One pytest item for each property of each solver.

No plugin is registered with pytest, so test runs that do not use this pay nothing for it.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

from .errors import InputError

if TYPE_CHECKING:
    from .report import Report


def parametrize_with_checks[F: Callable[..., Any]](
    solvers: Iterable[Any], *, expected_failures: Mapping[str, str] | None = None, **options: Any
) -> Callable[[F], F]:
    """Decorate a test that takes `(solver, check)` and calls `check(solver)`, or takes `check` alone.

    `expected_failures` maps a property's name, or "Solver-property", to a reason; one that passes is then
    an error. A property that does not apply to a solver is skipped. `options` go to `check_solver`.
    """
    import pytest

    from .suite.cases import OWN_DATA, PROPERTIES
    from .suite.loss import PROPERTIES as OF_A_LOSS
    from .suite.target import label_of

    reasons = dict(expected_failures or {})
    unused, items = set(reasons), []
    for solver in solvers:
        label = label_of(solver)
        kind = options.get("kind") or _kind(solver)
        run = cache(partial(_run, solver, dict(options)))
        for name in [
            *(OF_A_LOSS if kind == "loss" else PROPERTIES[kind]),
            *[OWN_DATA] * ("data" in options),
            *["envelope"] * bool(options.get("strict")),
        ]:
            keys = [key for key in (f"{label}-{name}", name) if key in reasons]
            unused -= set(keys)
            marks = [
                pytest.mark.xfail(reason=reasons[key], strict=True, raises=AssertionError) for key in keys[:1]
            ]
            items.append((solver, partial(_check, run, kind, name), f"{label}-{name}", marks))
    if unused:
        raise InputError(
            f"expected_failures names {min(unused)!r}; choose from {', '.join(PROPERTIES['svm'])}"
        )

    def decorate(test: F) -> F:
        names = [
            name
            for name in inspect.signature(test, annotation_format=Format.STRING).parameters
            if name != "self"
        ]
        if "check" not in names:
            raise InputError(f"{test.__name__} must take (solver, check) or (check)")
        first = names[:1] if names[0] != "check" else []
        values = [
            pytest.param(*[solver] * len(first), check, id=id, marks=marks)
            for solver, check, id, marks in items
        ]
        arguments = [*first, "check"]
        return cast(F, pytest.mark.parametrize(arguments, values)(test))

    return decorate


def _kind(solver: Any) -> str:
    """The items must be known before the target is run."""
    from .targets.describing import kind_of
    from .targets.loss import is_loss, is_named_as_loss
    from .targets.signature import lineage_of, parameters_of

    if is_named_as_loss(solver.rpartition(":")[2]) if isinstance(solver, str) else is_loss(solver):
        return "loss"
    if isinstance(solver, str):
        return kind_of([solver.replace(".py:", ".").replace(":", ".")], {})
    inner = solver.func if isinstance(solver, partial) else solver
    owner = inner if hasattr(inner, "__qualname__") else type(inner)
    return kind_of(lineage_of(owner), parameters_of(owner) | vars(inner))


def _run(solver: Any, options: dict[str, Any]) -> Report:
    from .api.solvers import check_solver

    options.setdefault("envelope", False)
    options.setdefault("every_case", True)  # no property may pass on fewer cases because another fails
    return check_solver(cast(object, solver), **options)


def _check(run: Callable[[], Report], kind: str, name: str, solver: object = None) -> None:
    import pytest

    __tracebackhide__ = True
    report = run()
    if report.understood.get("kind", kind) != kind:  # its behaviour showed that it has other properties
        report.assert_passed()
    result = next((one for one in report.properties if one.name == name), None)
    if report.status == "inconclusive" and (result is None or result.status in ("pass", "skipped")):
        raise AssertionError(f"{name}: the run is inconclusive\n\n{report}")
    if result is None or result.status == "skipped":
        pytest.skip(result.note if result else "it was not run")
    if result.status not in ("pass", report.accept):
        raise AssertionError(
            f"{name}: {result.failures} of {result.cases} cases fail ({result.status})\n\n{report}"
        )
