"""Find a method, a form of input and labels under which a target trains, and the sizes that it takes."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice, product
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from . import kernels, locating, matching, names
from .arguments import STEPS, choices
from .describing import Options, describe
from .driving import Observation
from .inputs import FORMS
from .multipliers import UnreadableError, signs_of
from .probes import KERNELS, Prober, probe_problem
from .reading import Probe
from .signature import REQUIRED, Signature
from .spec import Spec

MAX_TIMEOUTS = 2
UNLOADED = ("ModuleNotFoundError", "ImportError", "SyntaxError", "IndentationError", "TabError")
MANY_ROWS = 300
FEW_STEPS = 2000
QUICK = 200_000  # lines for one probe; unlike seconds, they are the same on every machine
MANY_LINES = 1e6  # how far a call gets that trains, and then cannot predict
POOR = 0.5  # the score of a call that runs, but gets many rows wrong


def working_call(signature: Signature, options: Options, probe: Prober) -> Spec:
    """The first call under which it gets the probes' own rows right, or else the best. It has one kernel."""
    best: tuple[float, Spec] | None = None
    troubles: list[tuple[Spec, Observation]] = []
    idle = []  # entrances that ran, and did not train
    for entrance in signature.entrances:
        if entrance.shows_locals and (best is None or _gives_a_function(best[1], probe)):
            break
        if entrance.method is None and best and names.first([best[1].entrance.method or ""], names.FIT):
            break  # an object that is only made may get rows right by luck
        spec = describe(signature, entrance, options, {})
        for attempt in _attempts(spec, signature, options, probe):
            ran = (
                best[1].input.form
                if best and best[1].entrance is entrance and not _is_turned(best[1])
                else ""
            )
            if probe.timeouts >= MAX_TIMEOUTS or (
                ran and attempt.input.form not in ("arrays", "column", ran)
            ):
                break
            attempt, probes = _on_its_own_sizes(attempt, probe)
            if probes[0].seen.error:
                troubles.append((attempt, probes[0].seen))
            elif (
                score := _score(
                    attempt, [one for one in probes if not one.seen.error], options.mapping.get("fit")
                )
            ) is None:
                idle.append(entrance)
            else:
                score = _with_classes_swapped(score, attempt, probe)
                best = max(best or (score, attempt), (score, attempt), key=lambda pair: pair[0])
                if score >= 1:
                    return _with_least_rows(attempt, probe)
        if best and names.first([entrance.method or "fit"], names.FIT) and best[0] > 0.7:
            break
    hung = any(seen.trouble == "timeout" for _, seen in troubles)
    # A poor result does not show that the call was right, if another hung or the data was turned to get it.
    guessed = best is not None and ((hung and not _is_plainly_called(best, probe)) or _is_turned(best[1]))
    if best is None or (troubles and best[0] < POOR - 0.025) or (guessed and best[0] <= POOR):
        raise InputError(_why_not([one for one in troubles if one[0].entrance not in idle], signature))
    return _with_least_rows(best[1], probe)


def _is_plainly_called(best: tuple[float, Spec], probe: Prober) -> bool:
    """It was given fewer steps, or else it heeds ±1 and predicts those labels."""
    score, spec = best
    return bool(spec.fewer_steps or (score == POOR and probe.ordinary(spec)[0].seen.outputs))


def _gives_a_function(spec: Spec, probe: Prober) -> bool:
    return bool(functions_at_rows([one for one in probe.ordinary(spec) if not one.seen.error]))


def _with_classes_swapped(score: float, spec: Spec, probe: Prober) -> float:
    """Code for ±1 may get its rows right with 0 and 1 by luck. Code for 0 and 1 may not heed ±1 at all."""
    usual, is_signed = probe.ordinary(spec), spec.input.labels[0] == -1
    if (is_signed and score > POOR) or spec.kind not in ("svm", "perceptron") or usual[-1].seen.error:
        return score
    swapped = [probe(spec, call.problem.replace(y=-signs_of(call.problem))) for call, _ in usual]
    if any(seen.error for _, seen in swapped):
        return score
    if score > POOR and _accuracy(swapped) > 0.75:
        return score
    before, after = (functions_at_rows(each)[:1] for each in (usual, swapped))
    same = before and after and all(map(np.array_equal, before[0], after[0], strict=True))
    return min(score, POOR) - 0.02 * bool(same) - 0.01 * (not is_signed)


def _accuracy(probes: list[Probe]) -> float:
    """On their own rows, under the best reading."""
    shares = (
        [np.mean((f > 0) == (signs_of(c.problem) > 0)) for f, (c, _) in zip(one, probes, strict=True)]
        for one in functions_at_rows(probes)
    )
    return float(max(map(np.mean, shares), default=0))


def _is_turned(spec: Spec) -> bool:
    return spec.input.form.startswith("transposed")


def _attempts(spec: Spec, signature: Signature, options: Options, probe: Prober) -> Iterator[Spec]:
    given, tabular = options.mapping, len(spec.entrance.data) == 1 and spec.kind != "one-class"
    every = [(kind, use) for kind in KERNELS for use in kernels.uses(spec, signature, given, kind)]
    every.sort(key=lambda pair: not pair[1].named)
    distinct = {repr(use.choice): {kind: use} for kind, use in every[::-1]}
    uses = [distinct[choice] for choice in dict.fromkeys(repr(use.choice) for _, use in every)][:6]
    if not uses:
        raise InputError(
            "the target's kernel is not linear, polynomial or RBF; choose one of those with --param"
        )
    if spec.entrance.data == ("problem",):
        specs = [replace(spec, kernels=use) for use in uses]
        yield from (
            one for each in specs for one in (each, replace(each, cost=replace(each.cost, soft=False)))
        )
        return
    forms = ["table", "arrays", "lists", "pairs", "by-label"] if tabular else [*list(FORMS)[:8], "classes"]
    forms = [spec.input.form] if "input" in given or spec.input.form == "gram" else forms
    forms = (
        ["classes"]
        if "input" not in given and names.first(spec.entrance.data[:1], names.POSITIVES)
        else forms
    )
    labels = [(-1.0, 1.0), (0.0, 1.0), (-1, 1), (0, 1), (1, 2)]
    labels = [spec.input.labels] if "labels" in given or spec.kind in ("regression", "one-class") else labels
    settled = ""
    for form, use in product([one for one in forms if one != "pandas" or find_spec("pandas")], uses):
        if form == settled:
            continue
        plain = replace(spec.input, form=form if form in forms[:2] else forms[0])
        filled = _in_time(_furthest(replace(spec, kernels=use, input=plain), signature, probe), probe)
        ran: list[bool] = []
        for pair in labels:
            if pair == (1, 2) and any(ran):  # wrong code for ±1 may get its rows right with these by luck
                break
            attempt = filled.knowing("observed", input=replace(spec.input, form=form, labels=pair))
            attempt = _with_fewer_steps(attempt, probe)
            yield attempt
            ran.append(not _on_its_own_sizes(attempt, probe)[1][0].seen.error)
        if ran[0] or (any(ran) and all(one.named for one in use.values())):
            settled = form  # another kernel would only hide that it is poor


def _furthest(spec: Spec, signature: Signature, probe: Prober) -> Spec:
    """With its other arguments filled in. Each in turn gets the value with which it runs furthest."""
    ((kind, use),) = spec.kernels.items()
    taken = {spec.cost.parameter, *spec.roles.values(), *use.arguments(KERNELS[kind])}
    free = {name: spec.values[name] for name in spec.entrance.parameters if name in spec.settable - taken}
    words = sorted(word for word in signature.literals if isinstance(word, str) and word.isidentifier())
    options = choices([name for name in free if free[name] == REQUIRED], free, words)

    def having(filled: dict[str, Any]) -> Spec:
        return replace(spec, filled=filled, values=spec.values | filled)

    def reach(filled: dict[str, Any]) -> float:
        seen = probe.ordinary(having(filled))[0].seen
        if not seen.error and not any(one.any() for name, one in seen.fields.items() if one.size > 1):
            return probe(having(filled), probe_problem(11, 2), most_lines=5000).seen.lines  # it may give up
        return math.inf if not seen.error or seen.trouble == "timeout" else seen.lines or MANY_LINES

    best = {name: values[0] for name, values in options.items()}
    for name, values in options.items():
        for value in values[1:]:
            best = (
                best | {name: value}
                if reach(best) < math.inf and reach(best | {name: value}) > reach(best)
                else best
            )
    return having(best)


def _in_time(spec: Spec, probe: Prober) -> Spec:
    """Steps that we choose are as many as it takes quickly."""
    ours = [name for name in names.ranked(spec.filled, names.STEPS) if spec.filled[name] == STEPS[0]]
    for steps in STEPS if ours else ():
        fewer = dict.fromkeys(ours, steps)
        trying = replace(spec, filled=spec.filled | fewer, values=spec.values | fewer)
        if not probe(trying, probe_problem(11, 2), most_lines=QUICK).seen.is_long:
            return trying
    return spec


def _with_fewer_steps(spec: Spec, probe: Prober) -> Spec:
    """Its own steps are cut only if it gives no answer."""
    limits = {
        name: spec.values[name] for name in names.ranked(spec.settable - spec.filled.keys(), names.STEPS)
    }
    fewer = {
        name: int(min(value / 100, FEW_STEPS))
        for name, value in limits.items()
        if type(value) in (int, float) and value >= 1000
    }
    if fewer and probe.ordinary(spec)[0].seen.trouble == "timeout":
        return replace(spec, filled=spec.filled | fewer, values=spec.values | fewer, fewer_steps=fewer)
    return spec


def _on_its_own_sizes(spec: Spec, probe: Prober) -> tuple[Spec, list[Probe]]:
    """If it raises on few rows or on two features, it may need more. If on all others, it needs two."""
    probes = probe.ordinary(spec)
    if probes[0].seen.trouble == "crash" and spec.input.form in ("arrays", "table"):
        for other in (replace(spec, least_rows=MANY_ROWS), *(replace(spec, n_features=d) for d in (3, 4))):
            if not (found := probe.ordinary(other))[0].seen.trouble:
                spec, probes = other, found
                break
    if not probes[0].seen.trouble and not spec.n_features:
        widths = [
            {name: seen.fields[name].size for name in names.ranked(seen.fields, names.W)[:1]}
            for _, seen in probes
        ]
        stuck = bool(probes[-1].seen.error) and bool(
            probe(spec, probe_problem(spec.least_rows + 12, 4)).seen.error
        )
        if (stuck and probes[-1].seen.trouble != "timeout") or (
            widths[0] == widths[-1] and set(widths[0].values()) & {2, 3}
        ):
            spec = replace(spec, n_features=2)
            probes = probe.ordinary(spec)
    return spec, probes


def _score(spec: Spec, probes: list[Probe], given: str | None) -> float | None:
    """How many of its own rows it gets right; a little less if it predicts other labels than it was given.

    None if nothing shows that it trained. A method that is named for training is taken at its word.
    """
    functions = functions_at_rows(probes)
    if spec.kind in ("regression", "one-class"):  # any answer at all will do
        return (
            1.0 if functions else POOR if spec.entrance.method in (None, given, *names.FIT.split()) else None
        )
    varies = any(len(set(f > 0)) > 1 for one in functions for f in one)
    named = spec.entrance.method and (
        spec.entrance.method == given or names.first([spec.entrance.method], names.FIT)
    )
    is_function = not spec.entrance.method and not spec.entrance.data_method
    if (functions or not spec.entrance.method) and not (varies or named or is_function):
        return None
    said = set(np.concatenate(functions[0])) if probes and all(seen.outputs for _, seen in probes) else set()
    accuracy = _accuracy(probes) if len(probes) == 2 else 0.0
    moved = any(s.fields[name].any() for _, s in probes for name in names.ranked(s.fields, names.PLAINLY))
    telling = (said - {0} or (said and moved)) and said <= {-1, 0, 1}  # 0 may be the sign of an f that is 0
    other_labels = bool(telling) and (0 in said and -1 not in said) != (spec.input.labels[0] == 0)
    # Code for ±1 that is given 0 and 1 still says ±1, and may get most rows right by luck.
    enough = 0.99 if other_labels and spec.input.labels[0] == 0 else 0.85
    return (accuracy if accuracy > enough else POOR - 0.02 * (not functions)) - 0.1 * other_labels


def functions_at_rows(probes: list[Probe]) -> list[list[Array]]:
    """Its predictions on each probe; failing those, the values of each likely reading of its numbers."""
    if all(seen.outputs for _, seen in probes):
        return [[list(seen.outputs.values())[-1][: call.problem.n_rows] for call, seen in probes]]
    found = []
    for one in islice(matching.candidates(probes, {}, named=True), 12):
        with suppress(UnreadableError):
            found.append([c.problem.decision_function(one.solution(c, s), c.problem.X) for c, s in probes])
    return found


def _with_least_rows(spec: Spec, probe: Prober) -> Spec:
    sizes = range(2, spec.least_rows + 10)

    def runs(rows: int) -> bool:
        return probe(spec, probe_problem(rows, spec.n_features or 2)).seen.trouble != "crash"

    least = 2 if runs(2) else sizes[min(bisect_left(sizes, True, key=runs), len(sizes) - 1)]
    if probe.ordinary(replace(spec, least_rows=least))[0].seen.error:  # it runs on some sizes, not on all
        least = spec.least_rows
    if spec.n_features:
        spec = spec.knowing(
            "observed", f"it takes exactly {spec.n_features} features", n_features=spec.n_features
        )
    return (
        spec.knowing("observed", f"it needs at least {least} rows", least_rows=least)
        if least > 2
        else replace(spec, least_rows=2)
    )


def _why_not(troubles: list[tuple[Spec, Observation]], signature: Signature) -> str:
    if not troubles:
        methods = [entrance.method for entrance in signature.entrances if entrance.method]
        return f"nothing shows that it trained; name the method, as in --map fit={[*methods, 'NAME'][0]}"
    # The call that got furthest says most: to its predictions, to a missing import, or through most lines.
    spec, seen = min(
        troubles,
        key=lambda pair: (
            not names.first([pair[0].entrance.method or ""], names.FIT),
            pair[1].trouble != "",
            not pair[1].error.startswith(UNLOADED),
            pair[1].trouble == "unsupported",
            pair[1].trouble != "timeout",
            -pair[1].lines,
            len(pair[0].guesses),
        ),
    )
    where = locating.where(seen.location)
    if not seen.trouble:
        return (
            f"it trains, but cannot predict: {seen.error}{where}; fix that, or pass --map predict=none to "
            "judge its parameters alone"
        )
    if seen.trouble == "unsupported" and spec.entrance.data == ("problem",):
        return "the target supports none of the problems that it was asked; implement one"
    if seen.trouble == "timeout":
        steps = names.first(spec.settable, names.STEPS)
        fix = (
            f"pass fewer steps, as in --param {steps}=100"
            if steps
            else "pass --timeout 60 if it is only slow"
        )
        return (
            f"it never finished training on {spec.least_rows // 2 * 2 + 9} rows: {seen.error}{where}; {fix}"
        )
    if seen.error.startswith(UNLOADED):
        return f"it never trained: {seen.error}{where}; install or fix that"
    if spec.guesses:
        values = " ".join(f"--param {name}=VALUE" for name in spec.guesses)
        unknown = " and ".join(spec.guesses)
        return f"it never trained, whatever was tried for {unknown}: {seen.error}{where}; pass {values}"
    return (
        f"it never trained, however it was called: {seen.error}{where}; fix that line, or if it needs its "
        "data in a form of its own, check a function fit(X, y, C) that calls it"
    )
