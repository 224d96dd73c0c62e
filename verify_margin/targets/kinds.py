"""What a target's behaviour adds to its names: that it regresses, or that it takes more than two classes."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError
from . import locating, names
from .calling import functions_at_rows
from .classes import SCHEMES, Classes, read_classes
from .describing import Options, describe
from .fields import COUNT
from .probes import Prober, clouds
from .reading import Probe
from .signature import Signature
from .spec import Spec


def regresses(spec: Spec, signature: Signature, options: Options, probe: Prober) -> bool:
    """It has an epsilon, gives no labels, and its values follow targets that are far from ±1."""
    outputs = probe.ordinary(spec)[0].seen.outputs.values()
    if spec.kind != "svm" or any(set(one) <= {-1, 0, 1} for one in outputs):
        return False
    try:
        named = describe(signature, spec.entrance, replace(options, kind="regression"), {})
    except InputError:
        return False
    if not (named.roles.keys() | named.fixed.keys()) & {"epsilon", "nu"}:
        return False
    probes = probe.ordinary(replace(named, input=spec.input, kernels=spec.kernels, filled=spec.filled))
    return not any(seen.error for _, seen in probes) and any(
        all(
            np.std(f - vars(c.problem)["y"]) < np.std(vars(c.problem)["y"]) / 2
            for f, (c, _) in zip(one, probes, strict=True)
        )
        for one in functions_at_rows(probes)
    )


def with_classes(spec: Spec, signature: Signature, options: Options, probe: Prober) -> Spec:
    """A classifier takes more than two classes if it tells three apart, has weights for each, or says so."""
    scheme = options.mapping.get("classes", "")
    insists = options.kind == "multiclass" or scheme in SCHEMES
    says = bool(re.search(names.SEVERAL_CLASSES, signature.lineage[0].rpartition(".")[2].lower()))
    hints = names.first(
        signature.mentions, rf"unique\w* \w*classes\w* argmax \w*({names.SEVERAL_CLASSES})\w*"
    )
    takes = spec.kind in ("svm", "perceptron") and scheme != "two" and spec.input.form != "classes"
    takes = takes and spec.cost.rule != "nu"  # each part would have a C of its own
    if not takes or not (insists or ((says or hints) and spec.entrance.data != ("problem",))):
        return spec
    shapes = [
        (spec.least_rows + 13, spec.n_features or 2, 3),
        (spec.least_rows + 18, spec.n_features or 5, 4),
    ]
    problems, found = [clouds(*shape, 0.5) for shape in shapes], list[tuple[float, Classes]]()
    for labels in ((0, 1), (1, 2), (0.0, 1.0)):
        trying = replace(spec, classes=Classes(labels))
        if (first := probe(trying, problems[0])).seen.trouble == "timeout":
            break
        if first.seen.trouble or not read_classes(labels, [first]):
            continue
        probes = [one for one in (first, probe(trying, problems[1])) if not one.seen.error]
        if probes and (classes := read_classes(labels, probes)):
            said = classes.said(*first)[: problems[0].n_rows]
            if (
                any(len(set(classes.said(*one))) > 2 for one in probes)
                or classes.weights
                or says
                or insists
                or _has_a_model_for_each(probes)
            ):
                found.append((float(np.mean(said == problems[0].y)), replace(classes, scheme=scheme)))
        if found and found[-1][0] == 1:
            break
    if found:
        return spec.knowing("observed", classes=max(found, key=lambda pair: pair[0])[1])
    option = "--kind svm " * (options.kind == "multiclass") + "--map classes=two"
    trouble = (
        f"it gives no answer on three classes: {first.seen.error or 'its labels are not theirs'}"
        f"{locating.where(first.seen.location)}; fix that, or pass {option}"
    )
    if insists:
        raise InputError(trouble)
    return replace(spec, unsettled=(*spec.unsettled, trouble)) if says else spec


def _has_a_model_for_each(probes: list[Probe]) -> bool:
    """Three for three classes, and for four classes one for each or for each pair."""
    counts = [
        [seen.fields[name].item() for _, seen in probes if name in seen.fields]
        for name in probes[0].seen.fields
        if name.endswith(COUNT)
    ]
    return [3, 4] in counts or [3, 6] in counts
