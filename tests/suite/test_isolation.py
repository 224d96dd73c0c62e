import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil
import pytest

import verify_margin as vm
from tests.zoo import WRONG
from tests.zoo.linear import TextbookSVM

QUICK = {"examples": 5, "envelope": False, "failures": None}
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")


def with_accident(accident):
    class Solver(TextbookSVM):  # defined inside a function, so it can travel only by value
        def fit(self, X, y):
            if X.shape == (3, 5):
                accident()
            return super().fit(X, y)

    return Solver


@pytest.mark.parametrize(
    ("accident", "cause", "words"),
    [
        (lambda: 1 / 0, "crash", "ZeroDivisionError"),
        (lambda: sys.exit(4), "crash", "SystemExit"),
        (lambda: os._exit(7), "crash", "exited with code 7"),
        pytest.param(lambda: ctypes.string_at(0), "crash", "Segmentation", marks=posix),
        (input, "crash", "EOFError"),
        (lambda: [print("last words"), time.sleep(99)], "timeout", "no answer within 1 s"),
    ],
)
def test_an_accident_is_a_finding_and_the_run_goes_on(accident, cause, words):
    report = vm.check_solver(with_accident(accident), timeout=1, **QUICK)
    assert (report.causes, (report.case.n_rows, report.case.n_features)) == ([cause], (3, 5))
    assert words in report.case.error
    assert report.trials[-1].status == "pass"
    assert cause != "timeout" or report.case.output.strip() == "last words"


def test_noise_and_scribbling_change_nothing(capfd):
    class Messy(TextbookSVM):
        def fit(self, X, y):
            print("x" * 1_000_000)
            os.write(1, b"\x80\x04 not a reply")
            assert os.environ["MPLBACKEND"] == "Agg"
            assert not hasattr(self, "w")
            super().fit(X.copy(), y.copy())
            X[:], y[:] = 0, 0

    vm.check_solver(Messy, **QUICK).assert_passed()
    assert capfd.readouterr() == ("", "")


def test_the_same_seed_gives_the_same_report_even_for_a_random_solver():
    def guess(X, y, C):
        return np.random.normal(size=X.shape[1]), 0.0

    first, again, other = (vm.check_solver(guess, seed=seed, **QUICK) for seed in (1, 1, 2))
    assert first == again
    assert first.trials != other.trials


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL", None])
def test_no_process_is_left_behind(scratch, ending):
    (scratch / "hangs.py").write_text(
        "import os, subprocess, sys, time\n"
        "def fit(X, y):\n"
        "    child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
        "    print(os.getpid(), child.pid, file=open('pids', 'a'), flush=True)\n"
        "    time.sleep(99)\n"
    )
    arguments = ["check-solver", "hangs.py", "--timeout", "60" if ending else "0.1"]
    run = subprocess.Popen(
        [sys.executable, "-m", "verify_margin", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    while not ((scratch / "pids").exists() and (scratch / "pids").read_text()):
        assert run.poll() is None
        time.sleep(0.05)
    if ending:
        run.send_signal(getattr(signal, ending))
    assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == {"SIGINT": 130, "SIGTERM": -15, "SIGKILL": -9, None: 2}[ending]
    pids, deadline = set(map(int, (scratch / "pids").read_text().split())), time.monotonic() + 5
    while alive := [
        p for p in psutil.process_iter(["status"]) if p.pid in pids and p.info["status"] != "zombie"
    ]:
        assert time.monotonic() < deadline, alive


def test_executors_give_the_serial_report():
    from distributed import Client

    target = next(entry.target for entry in WRONG if entry.name == "MeanOverRows")
    options = {"examples": 40, "failures": None}
    serial = vm.check_solver(target, **options)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert vm.check_solver(target, executor=pool, **options) == serial
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        assert vm.check_solver(target, executor=client.get_executor(), **options) == serial


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_a_run_on_several_cores_ends_at_once(scratch, ending):
    (scratch / "slow.py").write_text(
        "import time, verify_margin as vm\n"
        "def fit(X, y):\n"
        "    if X.shape == (3, 5): open('busy', 'w'); time.sleep(99)\n"
        "    return vm.solve(vm.Problem(X, y))\n"
    )
    arguments = ["check-solver", "slow.py", "--jobs", "2", "--timeout", "99", "--json"]
    run = subprocess.Popen([sys.executable, "-m", "verify_margin", *arguments], stdout=subprocess.PIPE)
    while not (scratch / "busy").exists():
        assert run.poll() is None
        time.sleep(0.05)
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(getattr(signal, ending))
    printed = run.communicate(timeout=10)[0]
    assert ending == "SIGTERM" or (run.returncode, json.loads(printed)["status"]) == (130, "inconclusive")
    assert all(child.status() == "zombie" for child in psutil.wait_procs(children, 3)[1])


def test_a_budget_ends_with_a_partial_report_that_is_no_pass():
    report = vm.check_solver(with_accident(lambda: time.sleep(99)), budget=4, **QUICK)
    assert (report.status, "the budget of 4 s ran out" in report.summary) == ("inconclusive", True)


def test_an_error_may_hold_any_text(scratch):
    def fail():
        raise ValueError("\udc80")

    report = vm.check_solver(with_accident(fail), **QUICK | {"failures": scratch})
    assert (report.case.error, bool(report.replay_file)) == ("ValueError: \\udc80", True)
