"""The conventions of a regression, one-class or multiclass solver that only its answers show."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from ..cost_rules import C_RULES, LAMBDA_RULES
from ..diagnosis.costs import other_rule
from ..errors import InputError
from ..reference.solving import optimum_of
from ..results import Cause
from ..targets.classes import JOINT
from ..targets.multipliers import UnreadableError
from ..targets.probes import Prober, probe_problem
from ..targets.reading import Probe
from ..targets.spec import Spec
from .family import answer_of, verdict_on
from .patience import longer_runs

NEAR = 0.05  # of the spread of f: the rivals lie further apart than this


@np.errstate(all="ignore")
def with_settled_objective(spec: Spec, probe: Prober, tol: float) -> Spec:
    """The rival nearest to its answers, with more steps if it takes them."""
    if len(rivals := list(_rivals(spec))) == 1 and spec.kind != "multiclass":
        return spec
    least, best = _nearest(spec, rivals, probe, tol)
    weights = spec.classes and spec.classes.weights
    own_b = weights and weights.b not in (None, "first", "last") and spec.origins.get("intercept") != "named"
    if (spec.kind, spec.intercept) == ("multiclass", "free") or (
        own_b and least > NEAR and spec.origins["intercept"] != "given"
    ):
        raise InputError(
            "it seems to have one objective for all classes and a free intercept for each, which is not "
            "covered; if b is penalised, pass --map intercept=penalised"
        )
    return best.knowing("observed", _in_words(best, spec))


@np.errstate(all="ignore")
def heads_elsewhere(spec: Spec, probe: Prober, tol: float) -> list[Cause]:
    """For a solver too inexact for any one answer to show it: the other C that it heads for."""
    if spec.cost.rule != "C" or not spec.cost.parameter:
        return []
    least, best = _nearest(
        spec, [replace(spec, cost=replace(spec.cost, rule=rule)) for rule in C_RULES], probe, tol
    )
    return [other_rule(best.cost.rule)] if least < NEAR and best.cost.rule != "C" else []


def _nearest(spec: Spec, rivals: list[Spec], probe: Prober, tol: float) -> tuple[float, Spec]:
    """Of those that are about as near, the first."""
    sizes = ((spec.least_rows + 11, 0.25), (spec.least_rows + 18, 0.1))
    problems = [probe_problem(n, spec.n_features or 3, gap=-0.1, offset=0.5).replace(C=C) for n, C in sizes]
    least, best = np.inf, rivals[0]
    for settings in ({}, *longer_runs(spec)[:6]):
        probes = [probe(replace(spec, arguments=spec.arguments | settings), one) for one in problems]
        if any(seen.trouble for _, seen in probes):
            break
        for rival in rivals:
            if (misfit := max(_misfit(rival, one, tol) for one in probes)) < 0.9 * least:
                least, best = misfit, rival
        if least < NEAR:
            break
    return least, best


def _rivals(spec: Spec) -> Iterator[Spec]:
    """The spec's own reading comes first."""
    free_rule = spec.cost.rule in LAMBDA_RULES and spec.origins.get("cost") != "given"
    free_loss = spec.kind == "multiclass" and spec.classes and not spec.classes.scheme
    for rule, loss, unit_sum in product(
        dict.fromkeys([spec.cost.rule, *(LAMBDA_RULES if free_rule else ())]),
        dict.fromkeys([spec.loss, *(JOINT if free_loss else ())]),
        [False, True][: 1 + (spec.kind == "one-class")],
    ):
        yield replace(spec, cost=replace(spec.cost, rule=rule), loss=loss, unit_sum=unit_sum)


def _misfit(rival: Spec, probe: Probe, tol: float) -> float:
    call, seen = probe
    problem, cost = call.problem, rival.cost
    value = cost.fixed or call.arguments.get(str(cost.parameter))
    changes = {"C": cost.C(value, problem.n_rows), "loss": rival.loss} if value else {}
    optimum = optimum_of(problem := problem.replace(**changes))
    with suppress(UnreadableError):
        call = replace(call, problem=problem)
        if optimum and (answer := answer_of(rival, call, seen)):
            ours = optimum.decision_function(problem.X)
            theirs = (
                problem.decision_function(answer, problem.X) if answer.decision is None else answer.decision
            )
            return float(np.nan_to_num(np.std(theirs - ours) / np.std(ours), nan=np.inf))
        if optimum:
            return verdict_on(rival, call, seen, optimum, None, tol).checks[0].residual or 0.0
    return np.inf


def _in_words(best: Spec, spec: Spec) -> str:
    parts = [f"the {best.loss.title().replace('_', '–')} objective"] * (spec.kind == "multiclass")
    parts += [f"C = {best.cost}"] * (best.cost.rule in LAMBDA_RULES)
    parts += ["multipliers that sum to 1"] * best.unit_sum
    parts += ["no intercept"] * (spec.kind == "multiclass" and best.intercept == "none")
    return f"judged with {', '.join(parts)}" if parts else ""
