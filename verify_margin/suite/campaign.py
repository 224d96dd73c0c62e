"""One whole run on one target: map it, try it, and explain and shrink what fails."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from .. import progress
from ..adapters.code.errors import unclear
from ..adapters.code.inference import NeverRanError, infer
from ..adapters.code.mapping import Mapping
from ..adapters.code.settings import Options
from ..diagnosis import cause
from ..diagnosis.mixtures import diagnose_run
from ..diagnosis.perceptron import diagnose_perceptron
from ..problem import Problem
from ..reference.solving import optimum_of
from ..results import Cause, Reach
from . import envelope
from .cases import OPTIMALITY, OWN_DATA, Exercise, cases_for
from .patience import part_way, with_more_time
from .relations import RELATIONS
from .shrinking import shrink
from .target import Target
from .trials import MAX_TIMEOUTS, Bench, Outcome
from .worker import Worker

CHUNK = 25  # the fewest cases in one task for an executor


@dataclass(frozen=True)
class Plan:
    target: Target
    options: Options
    examples: int
    seed: int
    tol: float
    timeout: float
    strict: bool = False
    explore: bool = True
    data: Problem | None = None
    executor: Executor | None = None


@dataclass
class Campaign:
    plan: Plan
    mapping: Mapping
    outcomes: list[Outcome] = field(default_factory=list)  # those that decide the verdict
    envelope: list[Reach] = field(default_factory=list)
    not_tested: list[str] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    smallest: Outcome | None = None


def run_campaign(plan: Plan, only: Exercise | None = None) -> Campaign:
    """With `only`, that one case is run as it is."""
    fit_method = plan.options.overrides.get("fit")
    progress.advance("Loading the target", 0)
    with Worker(plan.target, fit_method, plan.timeout) as worker:
        stuck = None
        try:
            mapping = infer(worker.interface(), plan.options, worker.run, plan.seed)
        except NeverRanError as error:
            mapping, stuck = error.mapping, error.probe
        bench = Bench(plan.target, fit_method, mapping, plan.seed, plan.tol, plan.timeout)
        campaign = _Campaign(plan, bench, worker)
        if stuck:
            name = "separates" if mapping.kind == "perceptron" else "hard-margin"
            campaign.run.outcomes.append(
                bench.outcome(Exercise(name, "first case", stuck[0].problem), *stuck)
            )
            campaign.run.not_tested.append("everything else: it never gave an answer")
        elif only:
            campaign.try_own(only)
        else:
            campaign.try_all()
        campaign.explain(shrinking=not only)
        return campaign.run


class _Campaign:
    def __init__(self, plan: Plan, bench: Bench, worker: Worker) -> None:
        self.plan, self.bench, self.worker, self.mapping = plan, bench, worker, bench.mapping
        self.run = Campaign(plan, bench.mapping, not_tested=list(bench.mapping.not_tested))

    def try_all(self) -> None:
        plan, run = self.plan, self.run
        progress.advance("Generating cases", 0)
        cases = cases_for(self.mapping, plan.examples, plan.seed)
        started = time.perf_counter()
        if not self._try("Running cases", cases):
            return
        pace = (time.perf_counter() - started) / max(len(cases), 1)
        if self.mapping.kind == "svm" and not self._try("Running relations", list(self._images())):
            return
        if plan.data is None:
            rows = max((case.problem.n_rows for case in cases), default=0)
            run.not_tested.append(f"more than {rows} rows: add a larger table with --data")
        else:
            kernel = (
                plan.data.kernel
                if self.mapping.kernels.keys() >= {plan.data.kernel.name}
                else next(iter(self.mapping.kernels))
            )
            self.try_own(Exercise(OWN_DATA, "your data", plan.data.replace(kernel=kernel)))
        if self.mapping.kind != "svm" or not plan.explore:
            return
        if any(outcome.status == "fail" for outcome in run.outcomes):
            run.not_tested.append("the envelope: it is measured only for a solver that passes")
            return
        # Hard cases are expected to be slow, so unless they decide the verdict they get less time.
        brief = (
            self.bench
            if plan.strict
            else replace(self.bench, timeout=min(plan.timeout, math.ceil(50 * pace)))
        )
        for reach, outcomes in envelope.explore(self.mapping, lambda case: brief.run_one(self.worker, case)):
            run.envelope.append(reach)
            run.outcomes += outcomes if plan.strict else []

    def try_own(self, case: Exercise) -> None:
        problem = self.mapping.adapt(case.problem)
        if problem and problem.C is None and self.mapping.kind == "svm" and optimum_of(problem) is None:
            self.run.not_tested.append(
                f"{case.family}: it is not separable, and the target has only a hard margin"
            )
        elif problem is None:
            self.run.not_tested.append(f"{case.family}: the target cannot be asked that problem")
        else:
            self.run.outcomes.append(self.bench.run_one(self.worker, replace(case, problem=problem)))

    def _try(self, task: str, cases: list[Exercise]) -> bool:
        """Whether all the cases were run. The outcomes are the same however the work is shared out."""
        timeouts = 0
        for done, outcome in enumerate(self._outcomes(cases), 1):
            progress.advance(task, done, len(cases))
            self.run.outcomes.append(outcome)
            if (timeouts := timeouts + (outcome.trouble == "timeout")) == MAX_TIMEOUTS:
                self.run.not_tested.append(
                    f"the remaining cases: the run stopped after {MAX_TIMEOUTS} timeouts"
                )
                return False
        return True

    def _outcomes(self, cases: list[Exercise]) -> Iterator[Outcome]:
        if self.plan.executor is None:
            yield from self.bench.run(self.worker, cases)
            return
        size = max(CHUNK, math.isqrt(len(cases)) * 5)  # each task pays for starting a worker
        tasks = [
            self.plan.executor.submit(self.bench.run_alone, cases[i : i + size])
            for i in range(0, len(cases), size)
        ]
        try:
            for task in tasks:
                yield from task.result()
        finally:
            for task in tasks:
                task.cancel()

    def _images(self) -> Iterator[Exercise]:
        """Cases that it got right, changed in ways that keep the optimum."""
        right = [o.case for o in self.run.outcomes if o.status == "pass" and o.case.property in OPTIMALITY]
        each = max(1, self.plan.examples // 40)
        for offset, (name, (relation, _)) in enumerate(RELATIONS.items()):
            spread = right[offset :: max(1, len(right) // (2 * each))]
            images = (
                Exercise(name, case.family, image)
                for case in spread[::2] + spread[1::2]
                if (image := relation(case.problem))
            )
            fitting = (case for case in images if self.mapping.adapt(case.problem) is case.problem)
            yield from (case for case, _ in zip(fitting, range(each), strict=False))

    def explain(self, *, shrinking: bool) -> None:
        failures = [outcome for outcome in self.run.outcomes if outcome.status == "fail"]
        counts = Counter(outcome.symptom for outcome in failures)
        if any(outcome.trouble == "timeout" for outcome in failures):
            counts["timeout"] *= len(self.run.outcomes) // len(failures)  # they cut the run short
        for symptom, _ in counts.most_common():
            group = [outcome for outcome in failures if outcome.symptom == symptom]
            causes, typical = (
                self._diagnosis(group) if symptom == "wrong" else ([_plain_cause(symptom, group)], group)
            )
            self.run.causes += causes
            if self.run.smallest is None:
                self.run.smallest = shrink(typical, self.mapping, self._run_one) if shrinking else typical[0]
        # With the wrong kernel, it predicts otherwise even where its multipliers happen to be right.
        mispredicted = [o.case.problem for o in failures if o.symptom == "predict-mismatch"]
        if any(one.id == "wrong-kernel" for one in self.run.causes) and not any(
            problem.is_linear for problem in mispredicted
        ):
            self.run.causes = [one for one in self.run.causes if one.id != "predict-mismatch"]

    def _run_one(self, case: Exercise) -> Outcome:
        return self.bench.run_one(self.worker, case)

    def _diagnosis(self, group: list[Outcome]) -> tuple[list[Cause], list[Outcome]]:
        """The causes of these wrong answers, and those that show the first cause."""
        failures = [outcome.failure for outcome in group]

        def improves() -> str:
            return with_more_time(group, self.bench, self.worker) or part_way(group, len(self.run.outcomes))

        if self.mapping.kind == "perceptron":
            return diagnose_perceptron(failures, improves), group
        diagnosis, typical = diagnose_run(failures, improves)
        causes = diagnosis.causes
        if not causes or causes[0].id == "not-converged":
            causes = self._no_intercept() + self._one_kernel(group, causes)
        if diagnosis.ids[:2] == ["wrong-intercept", "flipped-sign"] and not self.mapping.sign_confirmed:
            b = next(iter(self.mapping.kernels.values())).reading.b
            raise unclear(f"no prediction shows whether f is w·x + b or w·x − b (--map b={b} or b=-{b})")
        return causes, [outcome for outcome in group if outcome.failure in typical]

    def _no_intercept(self) -> list[Cause]:
        """Without a b no number of steps would do, whatever else is wrong."""
        use = next(iter(self.mapping.kernels.values()))
        reading = use.reading
        has_b = reading.b or reading.b_in_w or reading.b_in_alpha or reading.centre or reading.decision
        mispredicts = any(o.verdict and o.verdict.failed("predict") for o in self.run.outcomes)
        if has_b or not use.methods or mispredicts or self.mapping.intercept == "none":
            return []
        return [cause("no-intercept", "It has no b: its predictions are those of b = 0 in every case.")]

    def _one_kernel(self, group: list[Outcome], otherwise: list[Cause]) -> list[Cause]:
        """Stopping early would not spoil most cases under one kernel and none under another."""
        name, *others = {outcome.case.problem.kernel.name for outcome in group}
        tried = Counter(outcome.case.problem.kernel.name for outcome in self.run.outcomes)
        if others or name == "linear" or len(tried) == 1 or len(group) < tried[name] / 2:
            return otherwise
        if 2 * sum(outcome.failure.verdict.failed("predict") for outcome in group) > len(group):
            summary = f"Only the {name} kernel fails, and it predicts with another formula there."
            return [cause("wrong-kernel", summary)]
        return [] if name == "rbf" and len(group) >= 0.75 * tried[name] else otherwise


def _plain_cause(symptom: str, group: list[Outcome]) -> Cause:
    cases = f"{len(group)} case{'s' * (len(group) > 1)}"
    if symptom == "timeout" and all(outcome.case.property == "stops" for outcome in group):
        summary = f"It does not stop on data that is not separable, in {cases}."
        return cause(symptom, summary, "Limit the number of passes, and say when that limit is met.")
    if symptom == "not-finite":
        return cause(symptom, f"Its answer holds NaN or infinity in {cases}.")
    if symptom == "predict-mismatch":
        return cause(symptom, f"Its parameters are right, but in {cases} its predictions are not theirs.")
    error, _ = Counter(outcome.error for outcome in group).most_common(1)[0]
    return cause(symptom, f"It gave no answer in {cases}: {error}.")
