"""Parts of a mapping that take probes of their own, once the target's answer can be read."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...checks import examine
from ...problem import Problem
from . import names
from .errors import unclear
from .mapping import LAMBDA_RULES, KernelUse, Mapping
from .probes import PROBE_KERNELS, probe_problem
from .reading import Probe, Reading, UnreadableError, disagreement, gives_labels
from .settings import Settings

Ask = Callable[[Mapping, Problem], Probe]


def oriented(ask: Ask, base: Mapping, use: KernelUse, probe: Probe, known: KernelUse | None) -> KernelUse:
    """Which class the target takes for positive may depend on the data. Its predictions show that."""
    problem, turned = probe[0].problem, replace(use.reading, by_first_label=True)
    if known:
        return replace(use, reading=turned, methods=known.methods) if known.reading.by_first_label else use
    labelling = [name for name, outputs in probe[1].outputs.items() if gives_labels(name, outputs)]
    if not labelling or use.reading.decision:
        return use

    def follows(reading: Reading, probe: Probe) -> list[str]:
        return [name for name in probe[1].outputs if disagreement(reading, [probe], name) == 0]

    mapping = replace(base, kernels={problem.kernel.name: use})
    swapped = ask(mapping, problem.replace(y=-problem.y))
    if labelling[0] in follows(use.reading, swapped) or labelling[0] not in follows(turned, swapped):
        return use
    rolled = ask(mapping, problem.subset(np.roll(np.arange(problem.n_rows), -1)))
    if labelling[0] not in follows(turned, rolled):
        raise unclear("which class the target takes for positive changes with the data")
    inner = follows(use.reading, rolled)  # like LIBSVM's decision values, these are for the first label
    return replace(use, reading=turned, methods={k: v for k, v in use.methods.items() if k not in inner})


def with_lambda_rule(ask: Ask, mapping: Mapping) -> Mapping:
    """Choose, once, the objective that a λ belongs to."""
    kernel = next(kernel for kernel in PROBE_KERNELS if kernel.name in mapping.kernels)
    misfit = dict.fromkeys(LAMBDA_RULES, 0.0)
    for rows, C in ((11, 0.05), (14, 0.1), (23, 0.03)):
        call, seen = ask(mapping, probe_problem(rows, 3, kernel, gap=-0.1).replace(C=C))
        lam = mapping.cost.fixed or call.arguments[str(mapping.cost.parameter)]
        for rule in LAMBDA_RULES:
            problem = call.problem.replace(C=replace(mapping.cost, rule=rule).C(lam, rows))
            try:
                solution = mapping.answer(call, seen)[1]
            except (UnreadableError, KeyError):
                break
            verdict = examine(problem, solution)
            margins, best = verdict.margins, verdict.optimum
            if margins is not None and best:
                misfit[rule] += float(np.std(problem.y * (margins - examine(problem, best).margins)))
    return replace(mapping, cost=replace(mapping.cost, rule=min(misfit, key=misfit.__getitem__)))


def with_extras(ask: Ask, mapping: Mapping, settings: Settings) -> Mapping:
    """A perceptron's own word on converging, and its count of updates where Novikoff's bound applies."""
    kernel = next(kernel for kernel in PROBE_KERNELS if kernel.name in mapping.kernels)
    problem = probe_problem(11, 4, kernel)
    call, seen = ask(mapping, problem.replace(X=problem.X * [1, 1, 0, 0] + [0, 0, 0, 1]))
    scalars = [name for name, value in seen.fields.items() if value.size == 1]
    extras = {"converged": names.first(scalars, names.CONVERGED)}
    if not seen.trouble and problem.is_linear:
        found = mapping.answer(call, seen)[1]
        w, b = (np.zeros(4), 0.0) if found.w is None else (found.w, found.b)
        from_zero = w[2] == 0  # no update touches the weight of a feature that is always 0
        own_rate = w[3] * b > 0 and not np.isclose(w[3], b, 1e-6, 0)  # for b, which changes the bound
        batched = any("batch" in name and value != 1 for name, value in settings.values.items())
        if from_zero and not (own_rate or batched) and seen.fields.get("history.novikoff", 1):
            extras["updates"] = names.first(scalars, names.UPDATES)
    return replace(mapping, extras={key: name for key, name in extras.items() if name})
