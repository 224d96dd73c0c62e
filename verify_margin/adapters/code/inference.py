"""Finding a target's mapping by running it on a few probes.

A convention is taken from the target's own predictions, never from what would make it pass. The one
exception is which textbook objective a λ belongs to, since no prediction shows that and none is standard.
`doubts` uses the optimum too, but only to decline a reading.
"""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import get_args

import numpy as np

from ... import kernels
from ...errors import InputError
from ...problem import Problem
from . import doubts
from .candidates import candidates, centred, require_fields, with_shown_w
from .driving import STYLES, Call, Form, KernelFunction, Observation
from .errors import unclear
from .interface import Interface, kernel_kind
from .kernel_uses import kernel_uses, offered_kernels
from .mapping import LAMBDA_RULES, KernelUse, Mapping
from .probes import PROBE_KERNELS, accuracy, fits, probe_problem
from .reading import ENDS, Probe, Reading, disagreement, gives_labels, gives_values, methods_of
from .refinements import oriented, with_extras, with_lambda_rule
from .settings import SKLEARN_SGD, Options, Settings

Runner = Callable[[Call], Observation]
CURVED = "its predictions are not those of a plane"


class NeverRanError(Exception):
    """The target failed on the probes however it was called, which is a finding."""

    def __init__(self, mapping: Mapping, probe: Probe) -> None:
        self.mapping, self.probe = mapping, probe


def infer(interface: Interface, options: Options, run: Runner, seed: int) -> Mapping:
    return _Inference(interface, options, run, seed).mapping()


class _Inference:
    def __init__(self, interface: Interface, options: Options, run: Runner, seed: int) -> None:
        self.interface, self.options, self.run, self.seed = interface, options, run, seed
        self.settings = Settings(interface, options, {})
        self.base = self.settings.mapping()
        self.first_trouble: tuple[Mapping, Probe] | None = None
        self.timeouts, self.predict_error, self.not_tested = 0, "", list[str]()

    def mapping(self) -> Mapping:
        self._find_input()
        not_tested, found = self.not_tested, dict[str, KernelUse]()
        for kernel in PROBE_KERNELS:
            if self.base.kind == "svm" or not found:
                use, why = self._find_kernel(kernel, next(iter(found.values()), None))
                found |= {kernel.name: use} if use else {}
                not_tested += [] if use or self.base.kind != "svm" else [f"the {kernel.name} kernel: {why}"]
                if use and KernelFunction(None) in use.choice.values():
                    own = [name for name in self.interface.kernels if kernel_kind(name) == kernel.name]
                    not_tested += [f"its own {name}: a function of ours stood in for it" for name in own]
        if not found and self.predict_error:
            raise unclear(
                f"the target's predictions cannot be had: {self.predict_error} "
                "(fix that, or judge its parameters alone with --map predict=none)"
            )
        if not found and any(CURVED in line for line in not_tested):
            raise unclear(f"{CURVED}, and nothing says which kernel it uses")
        if not found:
            raise unclear("it is not clear where the target keeps w, b or α, or which kernel it uses")
        first = next(iter(found.values()))
        by_contract = self.interface.is_function and not self.interface.predicts_beside
        confirmed = bool(first.methods) or by_contract or "b" in self.options.overrides
        mapping = replace(self.base, kernels=found, sign_confirmed=confirmed)
        settled = "lambda-rule" in self.options.overrides or SKLEARN_SGD in self.interface.lineage
        if mapping.kind == "perceptron":
            mapping = with_extras(self._try, mapping, self.settings)
        elif mapping.cost.rule in LAMBDA_RULES and not settled:
            mapping = with_lambda_rule(self._try, mapping)
        missed = tuple(
            name for name in offered_kernels(self.settings) if mapping.kind == "svm" and name not in found
        )
        return replace(mapping, not_tested=tuple(dict.fromkeys(not_tested)), missed_kernels=missed)

    def _try(self, mapping: Mapping, problem: Problem) -> Probe:
        call = mapping.call(mapping.adapt(problem) or problem, self.seed, probing=True)
        if (method := self.options.overrides.get("predict")) == "none":
            call = replace(call, methods={})
        elif method:
            tries = (replace(call, methods={method: style}) for style in STYLES)
            call = next((attempt for attempt in tries if not self.run(attempt).trouble), call)
        seen = self.run(call)
        seen.styles = call.methods or seen.styles
        self.timeouts += seen.trouble == "timeout"
        if seen.trouble == "set-up":
            raise InputError(seen.error)
        return call, seen

    def _probes(self, mapping: Mapping, kernel: kernels.Kernel, use: KernelUse) -> list[Probe]:
        """The probes that ran."""
        mapping, probes = replace(mapping, kernels={kernel.name: use}), list[Probe]()
        for rows, features, C in ((11, 3, 0.5), (29, 2, 2.0), (14, 5, 0.5)):
            if self.timeouts >= 2 or len(probes) == 2:
                break
            probe = self._try(mapping, probe_problem(rows, features, kernel).replace(C=C))
            if not probe[1].trouble:
                probes.append(probe)
            elif probe[1].trouble != "unsupported":
                self.first_trouble = self.first_trouble or (mapping, probe)
                if probe[1].trouble == "timeout":
                    break
        return probes

    def _find_input(self) -> None:
        """The form of the data and the labels under which the target runs and predicts its own rows."""
        settings, overrides = self.settings, self.options.overrides
        uses = [(kernel, use) for kernel in PROBE_KERNELS for use, _ in kernel_uses(settings, kernel.name)]
        if not uses:
            raise InputError(
                "the target's kernel is not linear, polynomial, or RBF with a known name for its width; "
                "choose one of those with --param, or name the width with --map gamma=NAME"
            )
        settings.require_arguments(
            {str(self.base.cost.parameter), *uses[0][1].choice, *uses[0][1].parameters.values()}
        )
        forms = [form for form in get_args(Form) if form != "pandas" or find_spec("pandas")]
        forms = [self.base.form] if "input" in overrides or self.interface.takes_problem else forms
        if self.interface.takes_problem:
            self.base = self._supported_costs(self.base, uses)
        fallback = None
        for kernel, use, form in ((kernel, use, form) for form in forms for kernel, use in uses[:8]):
            mapping, probes = self._find_labels(replace(self.base, form=form), kernel, use)
            if probes:
                fallback = fallback or (None if form == "transposed" else (mapping, probes))
                if probes[0][1].outputs or (not probes[0][1].error and candidates(probes, overrides)[0]):
                    fallback = mapping, probes
                    break
        if fallback is None:
            if self.first_trouble is None:
                raise InputError("the target supports none of the problems that it was asked; implement one")
            raise NeverRanError(*self.first_trouble)
        mapping, probes = fallback
        require_fields(probes[0][1], overrides)
        # A C that is no parameter may exist only once the object has been made or fitted.
        scalars = {name: value.item() for name, value in probes[0][1].fields.items() if value.size == 1}
        steady = {
            k: v for k, v in scalars.items() if all(seen.fields.get(k) == v for _, seen in probes) and v > 0
        }
        self.settings = Settings(self.interface, self.options, {} if self.interface.is_function else steady)
        cost = mapping.cost if self.interface.takes_problem else self.settings.mapping().cost
        self.base = replace(mapping, cost=cost)

    def _supported_costs(self, mapping: Mapping, uses: list[tuple[kernels.Kernel, KernelUse]]) -> Mapping:
        """A target that takes a `Problem` declines what it does not cover with NotImplementedError."""
        if mapping.kind != "svm" or mapping.cost.fixed or not mapping.cost.soft:
            return mapping
        trying = replace(mapping, kernels={kernel.name: use for kernel, use in uses})

        def takes(**changes: object) -> bool:
            problems = (probe_problem(11, 3, kernel).replace(**changes) for kernel, _ in uses)
            return self.timeouts > 0 or any(
                self._try(trying, p)[1].trouble != "unsupported" for p in problems
            )

        cost = replace(mapping.cost, soft=takes(), hard=takes(C=None))
        return replace(mapping, cost=cost, weighted=cost.soft and takes(sample_weight=np.full(11, 2.0)))

    def _find_labels(
        self, mapping: Mapping, kernel: kernels.Kernel, use: KernelUse
    ) -> tuple[Mapping, list[Probe]]:
        signed = self._probes(mapping, kernel, use)
        if "labels" in self.options.overrides or self.interface.takes_problem:
            return mapping, signed
        predicted = [
            out for _, seen in signed for name, out in seen.outputs.items() if gives_labels(name, out)
        ]
        says_zero = any(0 in out and -1 not in out and 1 in out for out in predicted)
        if signed and not says_zero and (not signed[0][1].outputs or accuracy(signed) > 0.9):
            return mapping, signed
        binary = self._probes(other := replace(mapping, negative_label=0.0), kernel, use)
        if not binary or (binary[0][1].outputs and accuracy(binary) < 0.9):
            return mapping, signed
        if not binary[0][1].outputs and not any(
            fits(reading, binary) for reading in candidates(binary, {})[0]
        ):
            return mapping, signed
        if signed and not says_zero and (readings := candidates(binary, {})[0]):
            # Rows labelled 0 drop out of a solver for ±1, whose predictions can still be right by luck.
            methods = methods_of(binary)
            if not any(disagreement(one, binary, method) == 0 for one in readings for method in methods):
                return mapping, signed
        return other, binary

    def _find_kernel(self, kernel: kernels.Kernel, known: KernelUse | None) -> tuple[KernelUse | None, str]:
        """A way to use this kernel that reproduces the target's predictions; else one that it declares."""
        declared_only, why = None, "the target has no such option, or no known name for its parameters"
        for use, declared in kernel_uses(self.settings, kernel.name):
            if declared_only and not declared:
                break  # a kernel of ours must not stand in for a faulty one of its own
            self.timeouts = min(self.timeouts, 1)
            self.first_trouble = None
            probes = self._probes(self.base, kernel, use)
            if probes and probes[0][1].cannot_predict:
                self.predict_error = self.predict_error or probes[0][1].error
                self.first_trouble, probes = (self.base, probes[0]), []
            if not probes:
                by_name = not any(isinstance(choice, KernelFunction) for choice in use.choice.values())
                if self.first_trouble and declared and by_name and known:  # the run will show the crash
                    dual = replace(known.reading, w=None, b_in_w=None, centre=None)
                    declared_only = declared_only or replace(use, reading=dual, methods=known.methods)
                elif self.first_trouble and declared:
                    why = f"it raised {self.first_trouble[1][1].error}"
                continue
            reading, reproduced = self._find_reading(probes, known)
            if reading and not (reproduced or use.choice) and doubts.has_own_kernel(reading, probes):
                why = CURVED
                continue
            use = replace(use, reading=reading or Reading(), methods=probes[0][1].styles)
            if use.reading.w and (reproduced or not use.methods):
                is_claimed = self.interface.is_function or "alpha" in self.options.overrides
                use, left_out = doubts.without_own_terms(use, probes, keep_alpha=is_claimed)
                self.not_tested += left_out
            if reading and reproduced and (declared or kernel.name == "linear" or not reading.decision):
                return oriented(self._try, self.base, use, probes[0], known), ""
            standard = kernel.name != "polynomial" or not use.fixed
            if reading and declared and standard:
                declared_only = declared_only or use
            elif declared:
                why = (
                    "its formula could not be confirmed"
                    if reading
                    else "it shows neither α nor decision values"
                )
        return declared_only, why

    def _find_reading(self, probes: list[Probe], known: KernelUse | None) -> tuple[Reading | None, bool]:
        """The reading, and whether it reproduces the target's own predictions."""
        named, unnamed = candidates(probes, self.options.overrides)
        methods = methods_of(probes)
        valued = [name for name in methods if gives_values(name, probes)]
        if not methods:
            return self._without_predictions(named, probes[0][0].problem), False
        others = [replace(reading, sign=-1, alpha=None) for reading in named if reading.w]
        others += centred(named, probes)
        spare = [one for one in unnamed if one.w and one.w not in {reading.w for reading in named}]
        if spare and named and not doubts.is_optimal(named[0], probes):  # else it is predict that strays
            others += spare
        for method in valued + [name for name in methods if name not in valued]:
            for reading in (*named, *(unnamed if method in valued or not named else ()), *others):
                if disagreement(reading, probes, method) == 0:
                    return with_shown_w(reading, named, probes), True
        method = (valued + methods)[0]
        misread = named and doubts.is_misread(named[0], probes, method, self.base.kind)
        if misread and (named[0].w or not valued):
            raise unclear(f"its predictions look right, but they are not those of {named[0]}")
        if misread:
            self.not_tested.append(f"{named[0]}: {method} does not follow from these, and is judged instead")
        if named and not misread:
            best = named[0]  # its predictions disagree with its own parameters, which the run will show
            other = replace(best, b_sign=-best.b_sign)
            if known and known.reading.b == best.b:
                return replace(best, b_sign=known.reading.b_sign), False
            nearer = other in named and 2 * disagreement(other, probes, method) < disagreement(
                best, probes, method
            )
            return other if nearer else best, False
        if known and known.reading in unnamed and not valued:  # so it is this kernel that is at fault
            return known.reading, False
        if valued:
            reading = Reading(decision=valued[0])
            return reading, probes[0][0].problem.is_linear and disagreement(reading, probes, valued[0]) == 0
        return None, False

    def _without_predictions(self, named: list[Reading], problem: Problem) -> Reading | None:
        """The likeliest reading, where there are no predictions to confirm it."""
        given = self.options.overrides.get("b")
        folded = {reading.b_in_w: reading for reading in named[::-1] if reading.b_in_w}
        best = next((reading for reading in named if not reading.b_in_w), None)
        if folded and not (best and best.b):
            if given in ENDS:
                return named[0]
            # A feature that is always 0 gets no weight, which shows where the features end.
            use = next(kernel_uses(self.settings, "linear"))[0]
            blank = problem.replace(X=problem.X * (np.arange(problem.n_features) < problem.n_features - 1))
            _, seen = self._try(replace(self.base, kernels={"linear": use}), blank)
            w = np.abs(seen.fields.get(name := str(folded["last"].w), np.ones(2)).ravel())
            if w[-2:].min() > 1e-6 * w.max() or w[-2] == w[-1] != 0:
                raise unclear(f"it is not clear which end of {name} is b (--map b=first or b=last)")
            return folded["first" if w[-1] < w[-2] else "last"]
        if best and not (best.w or best.b or given) and self.base.intercept == "free":
            raise unclear("the target shows α but no b (--map intercept=none if it has none)")
        return best
