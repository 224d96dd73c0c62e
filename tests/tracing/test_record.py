import pickle
import sys

import numpy as np
import pytest

from verify_margin.tracing import record, recorder


def written(trace, name):
    return [each.value.tolist() for each in trace.writes if each.name == name and each.value is not None]


def test_values_are_copied_and_linked_to_their_inputs():
    def double(v):
        v *= 2

    def run():
        a = np.ones(2)
        double(a)
        total = a.sum()
        return total

    trace = pickle.loads(pickle.dumps(record(run)))
    assert written(trace, "a") == [[1, 1], [2, 2]]
    (total,) = (each for each in trace.writes if each.name == "total")
    source = trace.locations[trace.writes[total.reads[0]].statement]
    assert (source.function, source.code, trace.cut) == ("double", "v *= 2", None)


def test_statements_that_share_a_line_are_kept_apart():
    def run():
        a = [0, 0]; a[0] += 1; a[1] += 2  # fmt: skip  # noqa: E702

    assert written(record(run), "a") == [[0, 0], [1, 0], [1, 2]]


def test_the_target_computes_the_same_and_no_property_is_called():
    class Target:
        calls = 0

        @property
        def draw(self):
            self.calls += 1
            return np.random.rand()

    def run():
        np.random.seed(3)
        target = Target()
        results.append((sum(target.draw for _ in range(5)), target.calls, np.random.rand()))

    results = []
    run()
    record(run)
    assert results[0] == results[1]


def test_a_long_loop_is_skipped_and_its_end_is_seen(monkeypatch):
    monkeypatch.setattr(recorder, "WRITES", (100, 100))

    def run():
        count = 0
        while count < 20_000:
            count += 1
        half = count / 2
        return half

    trace = record(run)
    (end,) = (each for each in trace.writes if each.kind == "exit")
    assert (trace.cut, written(trace, "half")) == (101, [10_000])
    assert trace.locations[end.statement].code == "while count < 20_000:"


def test_an_endless_run_can_be_abandoned(monkeypatch):
    monkeypatch.setattr(recorder, "WRITES", (100,))

    def run():
        count = 0
        while count >= 0:
            count += 1

    assert record(run, finish=False).cut == 101


def test_exceptions_propagate_and_the_tracer_is_removed():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        record(lambda: 1 / 0)
    assert sys.gettrace() is before


def test_libraries_are_not_followed():
    trace = record(lambda: np.median([1.0, 2.0]))
    assert {each.file for each in trace.locations} == {__file__}
