"""One whole run on one target: find its spec, try it, and explain and shrink what fails."""

import math
import time
from collections.abc import Generator, Iterator
from concurrent.futures import wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from .. import progress
from ..checks.perceptron import POCKET
from ..diagnosis.outcome import Exercise, Outcome
from ..diagnosis.sightings import Sighting
from ..problem import Problem
from ..reference.solving import optimum_of
from ..results import Check
from ..targets import names
from ..targets.finding import find_spec
from ..targets.kinds import with_classes
from ..targets.probes import Prober
from ..targets.spec import Spec
from . import envelope, further
from .cases import FIXED, OPTIMALITY, OWN_DATA, exercises_for
from .classes import with_joint_objective, with_scheme
from .explaining import Investigation, excused
from .family_settling import heads_elsewhere, with_settled_objective
from .marking import borrowing
from .patience import hangs
from .posing import posed
from .record import Campaign, Plan
from .relations import RELATIONS
from .settling import with_settled_cost
from .shrinking import shrink
from .trials import MAX_TIMEOUTS, Bench
from .watching import Watcher
from .worker import OutOfTimeError, Worker

CHUNK = 25  # the fewest cases in one task for an executor
ENOUGH = 20  # failures among the generated cases; more would change neither the verdict nor its cause
FOR_CASES = 0.7  # of the budget; the rest is for the diagnosis


def run_campaign(plan: Plan, only: Exercise | None = None) -> Campaign:
    """With `only`, that one case is run as it is."""
    run, started, sightings = Campaign(plan, examined=bool(only)), time.monotonic(), dict[object, Sighting]()
    progress.advance("Loading the target", 0)
    with Worker(plan.target, plan.options, plan.timeout) as worker:
        with _until(started + FOR_CASES * plan.budget, run, worker):
            run.spec = _spec_of(plan, worker, sightings)
            runner = _Runner(run, worker, sightings)
            runner.try_own(only) if only else runner.try_all()
        if run.failures and not run.interrupted:
            with _until(started + plan.budget, run, worker):
                runner.explain(shrinking=not only)
        if run.failures and not run.smallest:
            run.smallest = min(run.failures, key=lambda outcome: outcome.problem.X.shape)
    return run


def _spec_of(plan: Plan, worker: Worker, sightings: dict[object, Sighting]) -> Spec:
    """What its behaviour shows, and then what only the optimum can."""
    signature, probe = worker.signature(), Prober(worker.run, plan.seed)
    spec = find_spec(signature, plan.options, probe)
    # Copies of a program, or of code that writes files, would get in one another's way.
    if not (plan.target.is_command or names.first(signature.mentions, names.FILES)):
        worker.spare_cores = plan.jobs - 1
        worker.crew()
    spec = with_joint_objective(with_classes(spec, signature, plan.options, probe), probe, plan.tol)
    if spec.kind not in ("svm", "perceptron"):
        return with_settled_objective(spec, probe, plan.tol)
    spec = with_settled_cost(
        spec, signature, probe, lambda spec: Watcher(spec, worker, plan.seed, seen=sightings).usual
    )
    return with_scheme(spec, probe, plan.tol)


@contextmanager
def _until(deadline: float, run: Campaign, worker: Worker) -> Iterator[None]:
    worker.deadline = deadline
    try:
        yield
    except OutOfTimeError:
        run.cut_short = f"the budget of {run.plan.budget:g} s ran out"
        worker.stop()
    except KeyboardInterrupt:
        run.cut_short, run.interrupted = "it was interrupted", True


class _Runner:
    def __init__(self, run: Campaign, worker: Worker, sightings: dict[object, Sighting]) -> None:
        assert run.spec
        self.run, self.plan, self.spec, self.worker = run, run.plan, run.spec, worker
        self.watcher = Watcher(run.spec, worker, run.plan.seed, seen=sightings)
        self.investigation: Investigation | None = None
        self.bench = Bench(
            run.plan.target, run.plan.options, run.spec, run.plan.seed, run.plan.tol, run.plan.timeout
        )

    def try_all(self) -> None:
        plan, run, spec = self.plan, self.run, self.spec
        progress.advance("Generating cases", 0)
        exercises, started = exercises_for(spec, plan.examples, plan.seed), time.perf_counter()
        stops = [done for done, one in enumerate(exercises, 1) if one.family not in FIXED][ENOUGH - 1 :]
        run.marked = min(stops, default=len(exercises))
        if plan.target.is_submission and exercises:
            run.borrowed = borrowing(self.worker, self.bench.question(exercises[0]).call)
        if not self._try("Running cases", exercises, run.marked) and not run.too_slow:
            return
        pace = (time.perf_counter() - started) / max(len(run.outcomes), 1)
        relating = spec.kind == "svm" and "the remaining cases" not in run.skipped
        if relating and not self._try("Running relations", list(self._images())) and not run.too_slow:
            return
        if plan.data is not None:
            kernel = plan.data.kernel if plan.data.kernel.name in spec.kernels else next(iter(spec.kernels))
            self.try_own(Exercise(OWN_DATA, "your data", plan.data.replace(kernel=kernel)))
        for problem in self.watcher.overlapping() if self._has_a_pocket() else ():
            run.outcomes.append(self._with_pocket(self._run_one(Exercise("stops", "overlapping", problem))))
        self.excuse_misses()
        if run.failures:
            run.skipped["larger cases, other ways of calling it and the envelope"] = "it fails before those"
            return
        further.try_classes(run, self.bench, self.worker)
        further.try_habits(run, self.bench, self.worker)
        if run.approximation:
            run.skipped |= dict.fromkeys(
                ("many-rows", "many-features", "the envelope"), "it is not exact on small cases"
            )
            return
        further.try_larger(run, self.bench, self.worker)
        if spec.kind == "svm" and plan.explore and not run.failures:
            # Hard cases are expected to be slow, so unless they decide the verdict they get less time.
            brief = replace(
                self.bench, timeout=plan.timeout if plan.strict else min(plan.timeout, math.ceil(50 * pace))
            )
            for reach, outcomes in envelope.explore(spec, partial(brief.run_one, self.worker)):
                run.envelope.append(reach)
                run.outcomes += outcomes if plan.strict else []

    def excuse_misses(self) -> None:
        """Failures stand unless its steps show another contract, or a right solver that stops short."""
        run = self.run
        if run.failures and (outcomes := self._investigate().as_a_variant()):
            run.outcomes, run.spec = (
                outcomes,
                self.spec.knowing("observed", "it averages or votes, so its weights need not separate"),
            )
        if run.failures and (found := self._investigate().approximate()):
            run.outcomes, run.approximation = [excused(one, "approximate") for one in run.outcomes], found
        run.examined = True

    def _investigate(self) -> Investigation:
        if self.investigation is None or self.investigation.outcomes != self.run.outcomes:
            ends = all(outcome.trouble != "timeout" for outcome in self.run.outcomes)
            watcher = replace(self.watcher, finish=ends)
            self.investigation = Investigation(self.bench, self.worker, watcher, list(self.run.outcomes))
        return self.investigation

    def try_own(self, exercise: Exercise) -> None:
        problem = posed(self.spec, exercise.problem)
        hard = isinstance(problem, Problem) and problem.C is None and self.spec.kind == "svm"
        if problem and hard and optimum_of(problem) is None:
            self.run.skipped[exercise.family] = "it is not separable, and the target has only a hard margin"
        elif problem is None:
            self.run.skipped[exercise.family] = "the target cannot be asked that problem"
        else:
            outcome = self._run_one(replace(exercise, problem=problem))
            self.run.outcomes.append(self._with_pocket(outcome) if self._has_a_pocket() else outcome)

    def _has_a_pocket(self) -> bool:
        names_one = names.first(self.worker.signature().mentions, names.POCKET)
        return self.spec.kind == "perceptron" and bool(names_one)

    def _with_pocket(self, outcome: Outcome) -> Outcome:
        """On data that cannot be separated, only its steps show whether it kept the best weights."""
        seen = None if outcome.trouble else self.watcher.of(outcome.exercise.problem)
        if not (seen and seen.watched.variant == "pocket" and seen.watched.returns_right is not None):
            return outcome
        check = Check(name="pocket", formula=POCKET, status="pass" if seen.watched.returns_right else "fail")
        return replace(outcome, verdict=outcome.verdict.plus(check))

    def _try(self, task: str, exercises: list[Exercise], marked: int = 0) -> bool:
        """Whether to go on. The outcomes are the same however the work is shared out."""
        timeouts, failures, late = 0, 0, list[Outcome]()
        with closing(self._outcomes(exercises)) as outcomes:
            for done, outcome in enumerate(outcomes, 1):
                progress.advance(task, done, len(exercises))
                timeouts += outcome.trouble == "timeout"
                if outcome.trouble == "timeout" and self.worker.is_slow:
                    late.append(outcome)
                else:
                    self.run.outcomes.append(outcome)
                if done <= marked:
                    self.run.reached = len(self.run.outcomes)
                failures += outcome.status == "fail" and outcome.exercise.family not in FIXED
                if timeouts == MAX_TIMEOUTS:
                    self.run.skipped["the remaining cases"] = f"the run stopped after {MAX_TIMEOUTS} timeouts"
                    break
                if failures == ENOUGH and done < len(exercises) and not self.plan.every_case:
                    self.run.skipped["the remaining cases"] = f"it had missed {ENOUGH} generated ones"
                    break
        if late and hangs(self.bench, self.worker, late[0]):
            self.run.outcomes.append(late[0])
        else:
            self.run.too_slow += len(late)
        return timeouts < MAX_TIMEOUTS

    def _outcomes(self, exercises: list[Exercise]) -> Generator[Outcome]:
        if self.plan.executor is None:
            yield from self.bench.run(self.worker, exercises)
            return
        size = max(CHUNK, math.isqrt(len(exercises)) * 5)  # each task pays for starting a worker
        tasks = [
            self.plan.executor.submit(self.bench.run_alone, exercises[i : i + size])
            for i in range(0, len(exercises), size)
        ]
        try:
            for task in tasks:
                while not wait([task], 0.1).done:
                    self.worker.require_time()
                yield from task.result()
        finally:
            for task in tasks:
                task.cancel()

    def _images(self) -> Iterator[Exercise]:
        """Cases that it got right, changed in ways that keep the optimum."""
        right = [
            o.exercise for o in self.run.outcomes if o.status == "pass" and o.exercise.property in OPTIMALITY
        ]
        each = max(1, self.plan.examples // 40)
        for offset, (name, (relation, _)) in enumerate(RELATIONS.items()):
            spread = right[offset :: max(1, len(right) // (2 * each))]
            images = (
                Exercise(name, one.family, image)
                for one in spread[::2] + spread[1::2]
                if isinstance(one.problem, Problem) and (image := relation(one.problem))
            )
            fitting = (one for one in images if posed(self.spec, one.problem) is one.problem)
            yield from (one for one, _ in zip(fitting, range(each), strict=False))

    def explain(self, *, shrinking: bool) -> None:
        if not self.run.examined:
            self.excuse_misses()
        if not self.run.failures:
            return
        run, investigation = self.run, self._investigate()
        run.explanations = investigation.by_answers  # these stand if the time runs out
        run.explanations = investigation.explanations()
        first = run.explanations[0]
        vague = first.symptom == "wrong" and {one.id for one in first.causes} <= {"not-converged"}
        if vague and self.spec.kind in ("regression", "multiclass"):
            causes = heads_elsewhere(self.spec, Prober(self.worker.run, self.plan.seed), self.plan.tol)
            first = run.explanations[0] = replace(first, causes=causes or first.causes)
        run.smallest = min(first.typical, key=lambda outcome: outcome.problem.X.shape)
        if shrinking:
            run.smallest = shrink(
                first, self.spec, partial(replace(self.bench, timeout=self.worker.ample).run_one, self.worker)
            )

    def _run_one(self, exercise: Exercise) -> Outcome:
        return self.bench.run_one(self.worker, exercise)
