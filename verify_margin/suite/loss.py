"""One whole run on a loss function: find its convention, try it on generated batches, shrink what fails."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, product
from typing import Any

import numpy as np

from .. import progress
from ..checks.loss import Errors
from ..diagnosis.causes import cause
from ..diagnosis.loss import Finding, wrong_gradient, wrong_loss
from ..diagnosis.loss_convention import Answers, Convention, convention_of, not_covered
from ..errors import InputError
from ..results import Cause, Location
from ..targets import locating
from ..targets.driving import Observation
from ..targets.loss import LossOptions, LossSignature
from ..targets.loss_forms import Batch, Form, LossCall, forms
from .worker import OutOfTimeError, Worker

PROPERTIES = {
    "loss": "The loss is the objective's value.",
    "gradient": "Away from kinks, the gradient is the objective's.",
    "kinks": "At a kink, the gradient is one of the objective's sub-gradients.",
}
# Rows, features and classes. They are few, because JAX compiles for each.
PROBED = ((7, 5, 4), (11, 3, 6))
ORDINARY = (*PROBED, (40, 8, 10), (4, 4, 4), (5, 9, 3))
SMALL = ((1, 3, 4), (3, 3, 2), (2, 3, 5))  # a function may decline these, which lack rows or classes
FAMILIES = (
    "random",
    "small weights",
    "large weights",
    "beside kinks",
    "at kinks",
    "at kinks",
    "zero weights",
)
PROBES = 24  # batches of each shape; far more than the terms that are fitted to them


@dataclass(frozen=True)
class Outcome:
    family: str
    batch: Batch
    seen: Observation
    errors: Errors | None  # None if there was no answer

    @property
    def symptom(self) -> str:
        """The id of the cause that it shows; empty if it is right."""
        if self.errors is None:
            return self.seen.trouble
        if not np.isfinite([self.errors.loss, self.errors.gradient or 0]).all():
            return "not-finite"
        return "wrong-loss" if self.errors.wrong_loss else "wrong-gradient" * self.errors.wrong_gradient

    @property
    def at_kinks(self) -> bool:
        return bool(self.errors and self.errors.at_kink)


@dataclass
class LossRun:
    worker: Worker
    options: LossOptions
    convention: Convention | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    declined: list[Outcome] = field(default_factory=list)
    smallest: Outcome | None = None
    causes: list[Cause] = field(default_factory=list)
    locations: list[Location] = field(default_factory=list)
    cut_short: str = ""
    interrupted: bool = False

    def check(self, examples: int, seed: int, budget: float, only: Batch | None) -> None:
        """With `only`, that one batch is run as it is."""
        self.worker.deadline = time.monotonic() + budget
        try:
            signature: Any = self.worker.signature()
            self.convention = convention = self._find(signature)
            if only and (only.W.shape[1] == 1) != convention.form.binary:
                raise InputError("the saved case is for another number of classes; run check-solver again")
            cases = [("the saved case", only)] if only else batches(convention, examples, seed)
            for done, (family, batch) in enumerate(cases):
                progress.advance("Running cases", done, examples)
                outcome = self._try(family, batch)
                small = len(batch.y) <= 3 and convention.form.X != "flat" and not only
                (self.declined if small and outcome.symptom == "crash" else self.outcomes).append(outcome)
                if outcome.symptom == "timeout":
                    break
            self._explain(shrinking=not only)
        except OutOfTimeError:
            self.cut_short = f"the budget of {budget:g} s ran out"
        except KeyboardInterrupt:
            self.cut_short, self.interrupted = "it was interrupted", True

    def _call(self, form: Form, batch: Batch, watch: bool = False) -> Observation:
        call: Any = LossCall(form, batch, self.options.params, watch)
        return self.worker.run(call)

    def _try(self, family: str, batch: Batch) -> Outcome:
        assert self.convention
        seen = self._call(self.convention.form, batch := self.convention.form.posed(batch))
        errors = None if seen.trouble else Errors.of(self.convention.objective, batch, seen.fields)
        return Outcome(family, batch, seen, errors)

    def _find(self, signature: LossSignature) -> Convention:
        """The form and the objective under which it does best."""
        found, errors = list[Convention](), list[Observation]()
        assignments = signature.assignments(self.options.mapping)
        for features, library, roles in product((0, 2), signature.libraries, assignments):
            progress.advance("Finding its convention", 0)
            for form in forms(roles, library, features):
                if isinstance(answers := self._probe(form), Observation):
                    errors.append(answers)
                    continue
                found.append(convention := convention_of(form, *answers))
                if convention.right[0] and (convention.right[1] or "gradient" in convention.fits):
                    return convention
                if name := not_covered(convention, ""):
                    raise _refusal(name)
            if any(one.fits for one in found):
                break
        found = [one for one in found if one.fits or not one.form.features] or found
        best = max(found, key=lambda one: one.merit, default=None)
        if best and (name := not_covered(best, signature.words)):
            raise _refusal(name)
        if best is None:
            furthest = max(errors, key=lambda seen: seen.location.line if seen.location else np.inf)
            raise InputError(
                f"it gives no loss in any layout of its arguments: {' '.join(furthest.error.split())}"
                f"{locating.where(furthest.location)}; fix that, or wrap it as loss(W, X, y, reg)"
            )
        return best

    def _probe(self, form: Form) -> list[Answers] | Observation:
        """Its answers on two shapes of batch, or else the first error."""
        random, found = np.random.default_rng(0), list[Answers]()
        for shape, reg, margin in zip(PROBED, (0.375, 1.625), (1.5, 0.75), strict=True):
            found.append([])
            for _, scale in zip(range(PROBES), cycle((0.5, 0.125, 1, 0.25, 2, 8))):
                batch = form.posed(_batch(random, shape, form.binary, scale, reg, margin))
                if (seen := self._call(form, batch)).trouble == "timeout":
                    raise InputError(
                        f"{seen.error}{locating.where(seen.location)}; fix that, or raise --timeout"
                    )
                if seen.trouble:
                    return seen
                found[-1].append((batch, seen.fields))
        return found

    def _explain(self, shrinking: bool) -> None:
        """A wrong loss comes first, as it leaves open what the gradient should be."""
        assert self.convention
        form, probe = self.convention.form, self.convention.answers[0][0]
        failures = [one for one in self.outcomes if one.symptom]
        symptoms = [one.symptom for one in failures]
        order = sorted(set(symptoms), key=lambda one: (one != "wrong-loss", -symptoms.count(one), one))
        for symptom in order:
            if symptom == "wrong-gradient" and "wrong-loss" in order:
                continue
            alike = [one for one in failures if one.symptom == symptom]
            finding = self._finding(alike)
            self.causes.append(finding.cause)
            if self.smallest is None:
                self.smallest = min(
                    alike, key=lambda one: (one.at_kinks, one.batch.X.size + one.batch.W.size)
                )
                self.locations = [place] if (place := self.smallest.seen.location) else []
                if finding.suspects:
                    trace = self._call(form, probe, watch=True).trace
                    self.locations = finding.locations(trace) if trace else []
        while shrinking and (now := self.smallest) and now.symptom != "timeout":
            tried = (self._try(now.family, batch) for batch in _simpler(now.batch, form) if form.takes(batch))
            if not (simpler := next((one for one in tried if _is_alike(one, now)), None)):
                break
            self.smallest = simpler

    def _finding(self, alike: list[Outcome]) -> Finding:
        assert self.convention
        if (symptom := alike[0].symptom) == "wrong-loss":
            return wrong_loss(self.convention)
        if symptom == "wrong-gradient":
            return wrong_gradient(self.convention, all(one.at_kinks for one in alike))
        if symptom == "not-finite":
            fix = "Guard the divisions, and square W's entries: the norm itself has no gradient at 0."
            return Finding(cause(symptom, "It returns NaN or infinity.", fix))
        return Finding(cause(symptom, f"It gives no answer: {alike[0].seen.error}"))


def _refusal(name: str) -> InputError:
    return InputError(f"it has {name}, which is not covered; only the hinge and squared hinge with ‖W‖² are")


def _batch(
    random: np.random.Generator, shape: tuple[int, ...], binary: bool, scale: float, reg: float, margin: float
) -> Batch:
    """Of numbers that float32 holds, and with every class if there are rows enough."""
    n, d, K = shape
    X, W = (
        random.normal(size=size).astype(np.float32).astype(float)
        for size in ((n, d), (d, 1 if binary else K))
    )
    y = np.resize(random.permutation(2 if binary else K), n)
    return Batch(X, random.permutation(y), scale * W, reg, margin)


def batches(convention: Convention, count: int, seed: int) -> Iterator[tuple[str, Batch]]:
    """Whole numbers in X, and multiples of Δ in W, put many terms exactly at a kink."""
    random, form = np.random.default_rng(seed), convention.form
    for _, family, shape in zip(range(count), cycle(FAMILIES), cycle(ORDINARY + SMALL)):
        reg, margin = float(random.choice([2**-6, 0.25, 1, 3, 40])), float(random.choice([0.5, 1, 2]))
        scale = {"small weights": 2**-6, "large weights": 32, "zero weights": 0}.get(family, 1)
        batch = _batch(random, shape, form.binary, scale, reg, margin)
        if "kinks" in family:
            step = convention.objective.hinge.margin or (margin if "margin" in form.roles else 1)
            W = np.round(batch.W * 0.75) + (family == "beside kinks") * batch.W / 128
            batch = replace(batch, X=np.round(batch.X * 0.75), W=step * W)
        if form.takes(batch):
            yield family, batch


def _simpler(batch: Batch, form: Form) -> Iterator[Batch]:
    """With a row, a feature or a class less, or with plainer numbers."""
    X, y, W = batch.X, batch.y, batch.W
    features = len(W) - bool(form.bias)
    for rows in [
        slice(len(y) // 2),
        slice(len(y) // 2, None),
        *(np.arange(len(y)) != i for i in range(len(y))),
    ]:
        if 0 < len(y[rows]) < len(y):
            yield replace(batch, X=X[rows], y=y[rows])
    for j in range(features) if "X" in form.roles and features > 1 else ():
        yield replace(batch, X=np.delete(X, j, 1), W=np.delete(W, j, 0))
    for k in range(W.shape[1]) if W.shape[1] > 2 else ():
        if k not in y:
            yield replace(batch, y=y - (y > k), W=np.delete(W, k, 1))
    if batch.reg != 1:
        yield replace(batch, reg=1.0)
    for name, values in (("X", X), ("W", W)):
        plain = [0 * values, np.sign(values), np.round(values), np.round(values, 1), np.round(values, 3)]
        for simple in plain[name == "X" :]:
            if np.array_equal(simple, values):
                break
            changed: dict[str, Any] = {name: simple + 0.0}
            yield replace(batch, **changed)


def _is_alike(one: Outcome, other: Outcome) -> bool:
    return one.symptom == other.symptom and one.seen.location == other.seen.location
