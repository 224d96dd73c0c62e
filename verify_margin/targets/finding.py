"""From a target's signature and its behaviour on probes to its whole `Spec`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from . import kernels, matching, names
from .calling import working_call
from .describing import Options, describe
from .kinds import regresses
from .multipliers import signs_of
from .probes import KERNELS, Prober, probe_problem
from .reading import Parameters, Probe, Reading
from .signature import KernelFunction, Signature
from .spec import KernelUse, Spec


@np.errstate(all="ignore")
def find_spec(signature: Signature, options: Options, probe: Prober) -> Spec:
    declared = dict(signature.declared)
    kind: Any = declared.pop("kind", None)
    options = Options(options.params, declared | options.mapping, options.kind or kind)
    given, spec = options.mapping, working_call(signature, options, probe)
    if not options.kind and regresses(spec, signature, options, probe):
        options = replace(options, kind="regression")
        spec = working_call(signature, options, probe).knowing("observed", kind="regression")
    probes = [one for one in probe.ordinary(spec) if not one.seen.error]
    matching.require_fields(probes[0], given)
    if spec.entrance.data == ("problem",):
        spec = _with_supported_costs(spec, probe)
    elif not signature.is_function:  # a C that is no argument may exist only once there is an object
        scalars = {name: value.item() for name, value in probes[0].seen.fields.items() if value.size == 1}
        steady = {
            name: value
            for name, value in scalars.items()
            if all(np.array_equal(s.fields.get(name, ()), value) for _, s in probes)
        }
        fuller = describe(signature, spec.entrance, options, steady)
        spec = replace(
            spec,
            values=fuller.values | spec.filled,
            cost=fuller.cost,
            origins=spec.origins | {"cost": fuller.origins.get("cost", "named")},
        )
    for role, patterns in (("classes", "classes"), ("converged", names.CONVERGED)):
        name = names.first(probes[0].seen.fields, patterns)
        spec = replace(spec, roles=spec.roles | {role: name}) if name else spec
    if not (probes[0].seen.outputs or "b" in given or spec.entrance.data == ("problem",)):
        spec = replace(spec, origins=spec.origins | {"sign of b": "assumed"})
    spec = _with_kernels(spec, signature, given, probe)
    spec = _with_intercept(spec, given, probe)
    if spec.entrance.shows_locals:
        spec = spec.knowing("observed", "it returns no model, so its local variables were judged")
    if "labels" not in given and spec.input.labels[0] == -1 and _says_zero_for_negative(spec, probes):
        other = "it is trained on −1 and 1, but predicts 0 and 1; if that is meant, pass --map labels=-1,1"
        spec = replace(spec, unsettled=(*spec.unsettled, other))
    return _with_count_of_updates(spec, probe) if spec.kind == "perceptron" else spec


def _says_zero_for_negative(spec: Spec, probes: list[Probe]) -> bool:
    said = [values for _, seen in probes for values in list(seen.outputs.values())[-1:]]
    return spec.kind in ("svm", "perceptron") and bool(said) and set(np.concatenate(said)) == {0, 1}


def _with_supported_costs(spec: Spec, probe: Prober) -> Spec:
    """A target that takes a `Problem` declines what it does not cover with NotImplementedError."""

    def takes(**changes: object) -> bool:
        return probe(spec, probe_problem(11, 2).replace(**changes)).seen.trouble != "unsupported"

    if spec.kind != "svm" or spec.cost.fixed or not spec.cost.soft:
        return replace(spec, weighted=spec.weighted and spec.kind != "svm")
    return spec.knowing(
        "observed",
        cost=replace(spec.cost, hard=takes(C=None)),
        weighted=takes(sample_weight=np.full(11, 2.0)),
    )


def _with_kernels(spec: Spec, signature: Signature, given: dict[str, str], probe: Prober) -> Spec:
    found, has_choice = dict[str, KernelUse](), kernels.is_choice(spec)
    for kind in KERNELS:
        known = next((use.reading.shown for use in found.values() if use.reading.shown), None)
        if (has_choice or not found) and (use := _kernel(spec, signature, given, probe, kind, known)):
            found[kind] = use
    if not found:
        raise InputError(_why_none(spec, probe))
    reading = found["linear"].reading if "linear" in found else None
    unseen = reading and not reading.methods and not (reading.shown and reading.shown.w)
    curved = unseen and not has_choice and "kernel" not in given and kernels.written_in(signature)
    if curved and (use := _kernel(spec, signature, given, probe, curved, None)):
        found = {curved: use}
    elif curved and not matching.holds_gram(probe.ordinary(replace(spec, kernels=found))):
        settings = "--map gamma=VALUE" if curved == "rbf" else "--map degree=2 --map coef0=1"
        raise InputError(
            f"it gives only α, and its code mentions a {curved} kernel that no prediction confirms; pass "
            f"--map kernel={curved} {settings}, or else --map kernel=linear"
        )
    spec = replace(spec, kernels={}).knowing("observed", kernels=found)
    offered, tested = kernels.offered(spec, signature) if "kernel" not in given else [], ",".join(found)
    unsettled = [
        f"its {kind} kernel follows no formula that is known here; pass --map kernel={tested} to leave it out"
        for kind in offered
        if kind in KERNELS and kind not in found
    ]
    unsettled += [_misfit(use.reading) for use in found.values() if use.reading.claimed]
    caveats = [f"its {name} kernel is not covered" for name in offered if name not in KERNELS]
    if ours := [kind for kind, use in found.items() if KernelFunction(None) in use.choice.values()]:
        own = "none of its own kernels was tested: " * (len(ours) == len(found))
        caveats.append(f"{own}our {', '.join(ours)} kernel stood in")
    if spec.kind != "perceptron" and any(
        not (use.reading.shown or use.reading.valued or use.reading.claimed) for use in found.values()
    ):
        caveats.append("judged by its labels, which do not show the scale of f")
    return replace(spec, caveats=(*spec.caveats, *caveats), unsettled=tuple(dict.fromkeys(unsettled)))


def _misfit(reading: Reading) -> str:
    claimed, has_w = reading.claimed, reading.shown and reading.shown.w
    assert claimed
    part, name = (
        ("alpha", claimed.alpha.name) if claimed.alpha and (has_w or not claimed.w) else ("w", claimed.w)
    )
    return f"its predictions do not follow from its {name}; if that is meant, pass --map {part}=none"


def _kernel(
    spec: Spec,
    signature: Signature,
    given: dict[str, str],
    probe: Prober,
    kind: str,
    known: Parameters | None,
) -> KernelUse | None:
    """A use of this kernel that its behaviour confirms; else one that it names, for the cases to judge."""
    named_only, plausible, timeouts = None, None, probe.timeouts
    for use in sorted(kernels.uses(spec, signature, given, kind), key=lambda one: not one.named):
        # A guess must not stand in for a kernel that it names.
        if probe.timeouts > timeouts or ((plausible or named_only) and not use.named):
            break
        probes = probe.ordinary(trying := replace(spec, kernels={kind: use}))
        if not (ran := [one for one in probes if not one.seen.error]):
            by_word = probes[0].seen.trouble != "unsupported" and any(
                isinstance(one, str) for one in use.choice.values()
            )
            if use.named and by_word and not kernels.takes_a_function(spec):  # the cases will show the crash
                methods = probe.ordinary(spec)[0].seen.styles
                named_only = named_only or replace(use, reading=Reading(methods))
            continue
        reading = matching.read(ran, given, known, any_scale=spec.kind == "perceptron")
        if not reading.methods and reading.shown and reading.shown.b in matching.ENDS and "b" not in given:
            reading = replace(reading, shown=_with_end(trying, reading.shown, probe))
        if KernelFunction(None) in use.choice.values() and not all(one.seen.used_ours for one in ran):
            continue
        if reading.shown and (reading.methods or (kind != "linear" and matching.holds_gram(ran))):
            return replace(use, reading=reading)
        if reading.methods and matching.follows_kernel(reading, ran):
            if not reading.claimed:
                return replace(use, reading=reading)
            # Polynomials of one degree span the same functions, so its α may fit another of them.
            plausible = plausible or replace(use, reading=reading)
        # With no word for it, only a w says that the kernel is linear.
        stated = (
            kind != "linear" or use.choice or not reading.methods or (reading.claimed and reading.claimed.w)
        )
        readable = named_only and (
            named_only.reading.shown or named_only.reading.claimed or named_only.reading.valued
        )
        known_by_us = not reading.methods and KernelFunction(None) in use.choice.values()  # it calls ours
        known_by_us |= not reading.methods and bool(reading.shown and reading.shown.w)  # so it is linear
        if (use.named or known_by_us) and stated and (reading.shown or reading.methods) and not readable:
            named_only = replace(use, reading=reading)
    return plausible or named_only


def _with_end(spec: Spec, parameters: Parameters, probe: Prober) -> Parameters:
    """With no predictions to go by: a feature that is always 0 gets no weight, so it shows where w ends."""
    problem = probe_problem(spec.least_rows + 9, spec.n_features or 3)
    _, seen = probe(
        spec, problem.replace(X=problem.X * (np.arange(problem.n_features) < problem.n_features - 1))
    )
    w = np.abs(seen.fields.get(str(parameters.w), np.ones(2)).ravel())
    if w[-2:].min() <= 1e-3 * w.max() and not w[-2] == w[-1] != 0:
        return replace(parameters, b="first" if w[-1] < w[-2] else "last")
    # From a random start it does not, but only one reading may get its own rows right.
    probes = [one for one in probe.ordinary(spec) if not one.seen.error]
    right = [
        one
        for one in (replace(parameters, b=end) for end in matching.ENDS)
        if all(
            (c.problem.margins(c.problem.decision_function(one.solution(c, s), c.problem.X)) > 0).all()
            for c, s in probes
        )
    ]
    if len(right) != 1:
        raise InputError(
            f"it is not clear which end of {parameters.w} is b; pass --map b=first or --map b=last"
        )
    return right[0]


def _why_none(spec: Spec, probe: Prober) -> str:
    seen = probe.ordinary(spec)[0].seen
    if seen.outputs:
        return (
            "its predictions are not those of a plane, and nothing says which kernel it uses; "
            "pass --map kernel=rbf --map gamma=VALUE"
        )
    fields = {name: value for name, value in seen.fields.items() if "−" not in name}  # not our differences
    vectors = [name for name, value in fields.items() if value.size > 1]
    scalars = [name for name, value in fields.items() if value.size == 1 and name not in spec.values]
    option = f"--map w={vectors[0]} --map b={(scalars or ['none'])[0]}" if vectors else "--map predict=NAME"
    shown = ", ".join(list(fields)[:12])
    return f"it has no predict, and none of its numbers ({shown}) can be read as w or α; try {option}"


def _with_intercept(spec: Spec, given: dict[str, str], probe: Prober) -> Spec:
    """A target with no b at all is judged without one. If its α balance, it has only left b to its caller."""
    kind, use = next(iter(spec.kernels.items()))
    shown, probes = use.reading.shown, [one for one in probe.ordinary(spec) if not one.seen.error]
    if "intercept" in given or not probes or spec.kind == "one-class":
        return spec
    if spec.intercept == "none":  # a fit_intercept=False may only mean that it adds no column of ones
        has_b = shown and any(shown.solution(*one).b for one in probes)
        return spec.knowing("observed", intercept="free") if has_b else spec
    if shown and not shown.b and shown.alpha and not use.reading.methods and spec.kind == "svm":
        alphas = [(signs_of(call.problem), shown.solution(call, seen).alpha) for call, seen in probes]
        if all(alpha is not None and abs(alpha @ y) <= 1e-3 * alpha.sum() for y, alpha in alphas):
            return replace(spec, roles=spec.roles | {"b": "left out"}).knowing(
                "observed", "it gives no b, so only α and w were judged"
            )
    if ((held := shown or use.reading.counts) and not held.b) or (
        not shown and not use.reading.claimed and kind == "linear" and all(map(_through_origin, probes))
    ):
        return spec.knowing("observed", "it has no intercept, and is judged without one", intercept="none")
    return spec


def _through_origin(probe: Probe) -> bool:
    astride = probe.seen.points[len(probe.call.points) :]
    spread = np.linalg.svd(astride, compute_uv=False)
    return len(astride) > 2 * astride.shape[1] and bool(spread[-1] < 2e-3 * spread[0])


def _with_count_of_updates(spec: Spec, probe: Prober) -> Spec:
    """A perceptron's count of updates, where Novikoff's bound applies."""
    problem = probe_problem(spec.least_rows + 9, 4)
    call, seen = probe(spec, problem.replace(X=problem.X * [1, 1, 0, 0] + [0, 0, 0, 1]))
    scalars = [name for name, value in seen.fields.items() if value.size == 1]
    shown = spec.kernels["linear"].reading.shown if "linear" in spec.kernels else None
    if (
        not seen.error
        and not spec.n_features
        and shown
        and (found := shown.solution(call, seen)).w is not None
    ):
        from_zero = found.w[2] == 0  # no update touches the weight of a feature that is always 0
        own_rate = found.w[3] * found.b > 0 and not np.isclose(found.w[3], found.b, 1e-6, 0)  # for b
        batched = any(spec.values[name] != 1 for name in names.ranked(spec.values, names.BATCH))
        if from_zero and not (own_rate or batched) and seen.fields.get("history.novikoff", 1):
            name = names.first(scalars, names.UPDATES)
            return replace(spec, roles=spec.roles | {"updates": name}) if name else spec
    return spec
