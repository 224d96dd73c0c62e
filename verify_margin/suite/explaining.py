"""Gathering the evidence on a run's failures, by running the target again: watched, for longer, on less."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import cast

from msgspec import convert, structs

from ..diagnosis import cause
from ..diagnosis.headings import rival_heading
from ..diagnosis.outcome import Outcome
from ..diagnosis.perceptron import GO_ON
from ..diagnosis.runs import Explanation, as_a_broken_condition, as_a_separator, as_untrained, explain
from ..diagnosis.sightings import (
    Sighting,
    far_short,
    is_settled,
    lines_for,
    objective_of_steps,
    other_sign_of_b,
    spoilt_b,
    stopping_point,
    wrong_step,
)
from ..diagnosis.steps import GLARING, all_right, is_telling
from ..errors import InputError
from ..problem import Problem
from ..results import Cause, CheckStatus, Location
from ..targets.reading import Reading
from .approximation import as_its_steps_show, is_a_miss, only_stops_short, ordinary
from .callers import HABITS
from .patience import longer_runs, with_more_time
from .repairing import find_repair
from .trials import Bench
from .watching import Watcher, descends
from .worker import Worker

WORST = 4  # failures under each kernel that are searched for the reason of a miss

# A rival problem that its answers solve says more than the step at which it parts from ours.
# For these, that step's line is still the one to show.
_IN_A_STEP = ("wrong-c", "wrong-loss", "penalised-intercept", "no-intercept")
_ELSEWHERE = ("wrong-kernel", "wrong-data", "weights-ignored", "flipped-sign", "predict-mismatch")


@dataclass(frozen=True)
class Investigation:
    bench: Bench
    worker: Worker
    watcher: Watcher
    outcomes: list[Outcome]

    @cached_property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "fail"]

    @cached_property
    def sightings(self) -> list[Sighting]:
        """The usual cases, and then under each kernel the worst failures, until one shows a wrong step."""
        found = list(self.watcher.usual)
        if self.bench.spec.kind != "svm" or descends(found):
            return found  # among a failure's round numbers, one sum of rows passes for another
        answered = [one for one in self.failures if not one.trouble and one.exercise.property not in HABITS]
        for kernel in (
            name
            for name, use in self.bench.spec.kernels.items()
            if name == "linear" or not use.reading.claimed
        ):
            group = sorted(
                (one for one in answered if one.problem.kernel.name == kernel),
                key=lambda one: -one.verdict.residual,
            )
            usual = self.watcher.under(kernel) if group else []  # their numbers do not coincide
            worst = [one.exercise.problem for one in [*group[:2], *group[2:][len(group) // 2 :][:1]]]
            for problem in [*usual, *worst]:
                if not is_settled(found) and (sighting := self.watcher.of(problem)):
                    found.append(sighting)
        return found

    def as_a_variant(self) -> list[Outcome] | None:
        """The outcomes, if it is an averaged or voted perceptron, whose weights need not separate."""
        if self.bench.spec.kind != "perceptron" or not all_right(
            watched := [one.watched for one in self.watcher.usual]
        ):
            return None
        if not any(one.variant in ("averaged", "voted") and one.returns_right for one in watched):
            return None
        return [
            excused(one, "pass") if one.verdict.without("separates").status != "fail" else one
            for one in self.outcomes
        ]

    def approximate(self) -> Explanation | None:
        if not all(is_a_miss(outcome, slips=True) for outcome in self.failures):
            return None
        watched = [one.watched for one in self.sightings]
        if any(one.method == "smo" for one in watched) and (
            not all_right(watched) or spoilt_b(self.sightings)
        ):
            return None
        if any(
            one.returns_right is False or (one.wrong and not one.wrong.may_be_harmless) for one in watched
        ):
            return None
        if not (spec := as_its_steps_show(self.bench.spec, self.sightings)):
            return None
        seen = all_right(watched) and bool(self.short_falls)
        if seen and any(one.method == "smo" for one in watched) and self._misses_after_ending_well():
            return None
        if not seen and {one.id for each in self.by_answers for one in each.causes} - {"not-converged"}:
            return None
        more = [one for one in self.short_falls if one.watched.method == "smo"] if seen else []
        sightings = list({id(one.trace): one for one in self.sightings + more}.values())
        found = only_stops_short(self.bench, self.worker, self.failures, sightings, spec, seen)
        return (
            Explanation("wrong", [found], self.failures, locations=stopping_point(sightings)[1])
            if found
            else None
        )

    def _misses_after_ending_well(self) -> bool:
        """Does an SMO's answer miss by far where its steps reached the optimum? Then they are no excuse."""
        far = [one for one in self.failures if one.solution and one.verdict.residual > GLARING]
        far = [one for one in far if is_telling(cast(Problem, one.problem)) and one.failure.fault != "b"]
        far = sorted(far, key=lambda one: one.problem.n_rows)[: 2 * WORST]
        seen = (self.watcher.of(one.exercise.problem) for one in far[:: len(far) // WORST + 1])
        return any(one and not one.trace.cut and one.watched.ended and not one.watched.left for one in seen)

    @cached_property
    def short_falls(self) -> list[Sighting]:
        """Under each kernel that fails, a run whose right steps fall short; none unless each has one.

        An SMO must do so on a failure, and is recorded to its end only on a small one. A descent shows its
        steps on wide cases alone.
        """
        found = []
        for kernel in dict.fromkeys(one.problem.kernel.name for one in self.failures):
            group = [one for one in self.failures if one.problem.kernel.name == kernel]
            group.sort(key=lambda one: -one.verdict.residual)
            problems = [cast(Problem, one.exercise.problem) for one in group]
            problems.sort(key=lambda one: (not is_telling(one), one.n_rows // 8))
            usual = [one for one in self.watcher.usual if one.watched.method != "smo"]
            seen = filter(None, chain(usual, map(self.watcher.of, problems[:WORST])))
            short = (one for one in seen if one.problem.kernel.name == kernel and one.watched.may_fall_short)
            if not (first := next(short, None)):
                return []
            found.append(first)
        return found

    @cached_property
    def by_answers(self) -> list[Explanation]:
        words = {name: habit.words for name, habit in HABITS.items()}

        def improves(group: list[Outcome]) -> str:
            # It hangs, or its steps say more.
            known = not self.watcher.finish or any(
                one.watched.wrong or one.watched.C for one in self.sightings
            )
            return "" if known else with_more_time(self.bench, self.worker, group)

        return explain(self.outcomes, self.bench.spec.kind, words, improves)

    def explanations(self) -> list[Explanation]:
        first, *rest = self.by_answers
        ids = [one.id for one in first.causes]
        if ids[:2] == ["wrong-intercept", "flipped-sign"] and "sign of b" in self.bench.spec.origins:
            shown = self._reading.shown
            raise InputError(
                "no prediction shows whether f is w·x + b or w·x − b, and only the latter fits; "
                f"pass --map b=-{shown and shown.b} if that is meant"
            )
        if first.symptom not in HABITS:
            first = self._with_repair(first if first.symptom == "crash" else self._with_steps(first, ids))
        if not first.causes and first.symptom == "wrong" and self.bench.spec.kind == "svm":
            first = replace(first, causes=self._heading())
        for last_resort in (
            (as_untrained, as_a_broken_condition, as_a_separator) if self.bench.spec.kind == "svm" else ()
        ):
            first = first if first.causes else last_resort(first)
        return [first, *rest]

    def _heading(self) -> list[Cause]:
        """Of a solver whose steps cannot be watched: what its answers to ordinary cases approach."""
        for settings in [{}, *longer_runs(self.bench.spec)[:3]]:
            outcomes = list(self.bench.with_arguments(settings).run(self.worker, ordinary(self.bench)))
            if any(one.symptom != "wrong" or not one.solution for one in outcomes) or len(outcomes) < 3:
                break
            if causes := rival_heading([one.failure for one in outcomes]):
                return causes
        return []

    def _with_repair(self, first: Explanation) -> Explanation:
        edit = find_repair(self.bench, self.outcomes, self.sightings, first.locations, self.worker.deadline)
        if edit is None:
            return first
        mends = f"With line {edit.line} as `{edit.new}`, the cases that were tried again come right."
        lead, *others = first.causes or [cause("wrong-step", "One small change mends it.")]
        where = convert(
            replace(edit.statement, line=edit.line, code=edit.old), Location, from_attributes=True
        )
        return replace(
            first, causes=[structs.replace(lead, fix=f"{lead.fix} {mends}"), *others], locations=[where]
        )

    def _with_steps(self, first: Explanation, ids: list[str]) -> Explanation:
        vague, is_wrong = ids[:1] in ([], ["not-converged"]), first.symptom == "wrong"
        # Where w is optimal, no step that moves w was wrong.
        relevant = [
            one for one in self.sightings if ids[:1] != ["wrong-intercept"] or one.watched.method == "smo"
        ]
        if (step := wrong_step(relevant)) and not set(ids[:1]) & set(_ELSEWHERE):
            if ids and ids[0] in _IN_A_STEP and len(ids) < 3:
                return replace(first, causes=[*first.causes, step[0]], locations=step[1])
            others: list[Cause] = [] if vague or is_wrong else first.causes
            return replace(first, causes=[step[0], *others], locations=step[1])
        if is_wrong and (causes := objective_of_steps(self.sightings)):
            return replace(first, causes=causes, fits=lambda _: True)
        if vague and is_wrong and (spoilt := spoilt_b(self.sightings)):
            return replace(first, causes=[spoilt[0]], locations=spoilt[1])
        watched = [one.watched for one in self.sightings]
        trains_b = self._reading.methods and all_right(watched) and any(one.trains_b for one in watched)
        if trains_b and (causes := other_sign_of_b(first.typical)):
            first = replace(first, causes=causes, fits=lambda _: True)
        elif vague and is_wrong and (stopped := self._as_stopping_early(first, all_right(watched))):
            return stopped
        return replace(first, locations=self._lines(first))

    def _as_stopping_early(self, first: Explanation, right: bool) -> Explanation | None:
        words, ended = stopping_point(self.sightings)
        if words:
            found = cause("not-converged", f"Every step watched is right, but it stops early. {words}")
            return replace(first, causes=[found], locations=ended)
        if right and self.bench.spec.kind == "perceptron":
            found = cause(
                "not-converged", "Every step watched is right, but it stops with mistakes left.", GO_ON
            )
            first = replace(first, causes=first.causes or [found])
            return (
                replace(first, locations=self._lines(first, "gives up"))
                if first.causes[0].fix == GO_ON
                else first
            )
        return replace(first, causes=[far_short(first.typical)]) if right and self.short_falls else None

    def _lines(self, first: Explanation, name: str = "") -> list[Location]:
        """Where the quantity that its first cause is about was computed, in a typical failure."""
        shown = max(first.typical, key=lambda one: min(one.problem.n_rows, 12) - one.problem.n_rows / 100)
        own_alpha = bool(shown.solution and shown.solution.alpha is not None)  # else any wrong w breaks that
        ids = [one.id for one in first.causes] or [
            "stationarity" * (own_alpha and shown.verdict.failed("stationarity"))
        ]
        name = name or ids[0]
        if not (sighting := self.watcher.of(shown.exercise.problem) if name and not shown.trouble else None):
            return first.locations
        subtracts = self._reading.shown and self._reading.shown.b_sign < 0 and self._reading.methods
        stored_right = subtracts and ids[:2] == ["wrong-intercept", "flipped-sign"]
        if name != "predict-mismatch" and not stored_right:
            return lines_for(name, sighting)
        anywhere = [sighting, *self.sightings * shown.problem.is_linear]  # any run shows how it predicts
        predicting = next(filter(None, (lines_for("predict-mismatch", one) for one in anywhere)), [])
        if name == "predict-mismatch":
            notes = (check.note for check in shown.verdict.checks if check.name == "predict" and check.note)
            only_labels = {note.split()[0] for note in notes} & set(list(self._reading.methods)[1:])
            return predicting[-1:] if only_labels else predicting
        return predicting[:1] + lines_for(name, sighting)

    @property
    def _reading(self) -> Reading:
        return next(iter(self.bench.spec.kernels.values())).reading


def excused(outcome: Outcome, status: CheckStatus) -> Outcome:
    """The same outcome, with this status for each check that it failed, or missed by a rounding error."""
    checks = [
        structs.replace(one, status=status)
        if one.status == "fail" or (one.status, one.name) == ("inconclusive", "optimality")
        else one
        for one in outcome.verdict.checks
    ]
    return replace(outcome, verdict=replace(outcome.verdict, checks=checks))
