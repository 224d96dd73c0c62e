"""What behaviour cannot show is found afterwards, against the optimum, and stands in the verdict's line."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..checks.boundary import label_error
from ..cost_rules import LAMBDA_RULES
from ..diagnosis.sightings import SAME, Sighting
from ..errors import InputError
from ..portable import command_line
from ..problem import Problem
from ..reference.solving import optimum_of
from ..targets import names
from ..targets.multipliers import UnreadableError
from ..targets.probes import Prober, probe_problem
from ..targets.reading import Probe
from ..targets.signature import Signature
from ..targets.spec import Cost, Spec

Watch = Callable[[Spec], list[Sighting]]
EXACT = 0.01  # in f: a misfit this small is no coincidence


@np.errstate(all="ignore")
def with_settled_cost(spec: Spec, signature: Signature, probe: Prober, watch: Watch) -> Spec:
    if spec.kind != "svm" or spec.origins.get("cost") == "given" or spec.entrance.data == ("problem",):
        return spec
    if not spec.cost.soft:
        return _soft_after_all(spec, signature, probe, watch)
    name = names.plain(spec.cost.parameter or "")
    if spec.cost.rule not in LAMBDA_RULES and not name.startswith("reg"):
        return spec
    # No objective for a λ is standard, and "regularisation" is as often a C.
    rules = [spec.cost.rule, *LAMBDA_RULES, *["C", "C/n"] * name.startswith("reg")]
    if cost := _of_steps(spec, watch(spec), [replace(spec.cost, rule=rule) for rule in rules]):
        same = cost.rule == "C" == spec.cost.rule
        return (
            spec
            if same
            else spec.knowing("observed", f"judged with C = {cost}, which its steps show", cost=cost)
        )
    reading = next(iter(spec.kernels.values())).reading
    # Under a small C, only the scale of f depends on it, and labels do not show that.
    larger = 1 if reading.shown or reading.valued else 20
    sizes = (11, 0.05), (14, 0.1), (23, 0.03)
    probes = [probe(spec, _case(spec, rows, -0.1).replace(C=larger * C)) for rows, C in sizes]
    misfits = {rule: _misfit(spec, replace(spec.cost, rule=rule), probes) for rule in rules}
    cost = replace(spec.cost, rule=min(misfits, key=misfits.__getitem__))
    if spec.cost.rule == "C" and misfits[cost.rule] > misfits["C"] / 4:
        return spec
    return spec.knowing("observed", f"judged with C = {cost}, which fits best", cost=cost)


def _soft_after_all(spec: Spec, signature: Signature, probe: Prober, watch: Watch) -> Spec:
    """No name says that it has a C. On a thin margin, it shows whether it has one."""
    probes = [probe(spec, _case(spec, rows, 0.125)) for rows in (11, 23)]
    if any(seen.trouble for _, seen in probes) or _misfit(spec, spec.cost, probes) < EXACT:
        return spec.knowing("observed", cost=spec.cost)
    numbers = {
        name: value
        for name, value in spec.values.items()
        if type(value) in (int, float) and 0 < value < np.inf
    }
    known = f"{names.SETTINGS} {names.INCIDENTAL} {names.WIDTH} {names.DEGREE} {names.COEF0}"
    arguments = [name for name in numbers if name in spec.settable and not names.first([name], known)]
    literals = sorted(
        value for value in signature.literals if type(value) in (int, float) and 0 < value < 1e4
    )
    holders = [
        *((name, numbers[name]) for name in arguments),
        *((None, value) for value in dict.fromkeys([*numbers.values(), *literals])),
    ]
    costs = [
        Cost(name, rule, value, soft=True, hard=False)
        for name, value in holders[:20]
        for rule in ("C", *LAMBDA_RULES)
    ]
    exact = next((cost for cost in costs if _misfit(spec, cost, probes) < EXACT), None)
    sightings = [] if exact else watch(spec)
    read = [(one.watched.C, one.problem.n_rows) for one in sightings if one.watched.C]
    costs += [
        Cost(None, rule, C * n**power, soft=True, hard=False)
        for C, n in read[:1]
        for rule, power in (("C", 0), ("C/n", 1))
    ]
    if cost := exact or _of_steps(spec, sightings, costs):
        cost = replace(cost, fixed=None) if cost.parameter else cost
        return spec.knowing(
            "observed", f"judged with C = {cost}, which its {'answers' if exact else 'steps'} show", cost=cost
        )
    for name in arguments:
        other = probe(
            replace(spec, arguments=spec.arguments | {name: numbers[name] * 4}), _case(spec, 11, 0.125)
        )
        if (
            not other.seen.trouble
            and np.abs(_behaviour(spec, other) - _behaviour(spec, probes[0])).max() > EXACT
        ):
            raise InputError(
                f"its answer changes with {name}, which may be a λ or a C, and is not a hard margin's; "
                f"pass --map {command_line([f'lambda={name}'])}, or else --map C={name} or --map C=none"
            )
    return spec.knowing("assumed", "judged as a hard margin, since it shows no C", cost=spec.cost)


def _of_steps(spec: Spec, sightings: list[Sighting], costs: list[Cost]) -> Cost | None:
    """The first of these that gives the C which its steps descend, in every run that shows one."""
    read = [(one.problem, one.watched.C) for one in sightings if one.watched.C]
    for cost in costs if read else ():
        if all(
            math.isclose(cost.C(cost.fixed or spec.cost.value(problem) or 1, problem.n_rows), C, rel_tol=SAME)
            for problem, C in read
        ):
            return cost
    return None


def _case(spec: Spec, rows: int, gap: float) -> Problem:
    return probe_problem(
        rows + spec.least_rows - 2, spec.n_features or 3, gap=gap, offset=1.5 * (spec.intercept != "none")
    )


def _behaviour(spec: Spec, probe: Probe) -> Array:
    """f at the rows, or else the labels at all the points that were asked."""
    call, seen = probe
    reading = spec.kernels[call.problem.kernel.name].reading
    if solution := reading.solution(call, seen):
        return (
            solution.decision
            if solution.decision is not None
            else call.problem.decision_function(solution, call.problem.X)
        )
    return list(seen.outputs.values())[-1][: len(call.points)]


def _misfit(spec: Spec, cost: Cost, probes: list[Probe]) -> float:
    """How far its answers are from the optima under this cost, apart from b, which may be wrong too."""
    misfits: list[Any] = []
    for call, seen in (one for one in probes if not one.seen.error):
        value = cost.fixed or call.arguments.get(str(cost.parameter))
        optimum = optimum_of(call.problem.replace(C=value and cost.C(value, call.problem.n_rows)))
        reading = spec.kernels[call.problem.kernel.name].reading
        try:
            if optimum and (reading.shown or reading.valued):
                misfits.append(
                    np.std(
                        _behaviour(spec, Probe(call, seen))
                        - call.problem.decision_function(optimum, call.problem.X)
                    )
                )
            elif optimum:
                misfits.append(label_error(optimum, seen.points, list(seen.outputs.values())[-1] > 0))
        except UnreadableError:
            continue
    return float(np.nan_to_num(np.mean(misfits), nan=np.inf)) if misfits else np.inf
