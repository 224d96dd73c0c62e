"""Is a mutant wrong, equivalent to its base, or unclear? Nothing here uses verify_margin.

An answer's error is its distance from the optimum in units of f; a perceptron's is 0 if it separates, else 1.
"""

import multiprocessing
import os
import random
import signal
import warnings
from functools import cache

import numpy as np

from .catalogue import BASES
from .problems import problems

VERSION = 1  # of the cached labels: raise it when the rules or the problems change
CLOSE, FAR = 1e-3, 0.02
SECONDS, LONG_SECONDS = 2, 20  # of processor time for one fit, so that a busy machine changes no label
NEVER_RUNS = "never runs"
FORK = multiprocessing.get_context("fork")


class Contradiction(Exception):
    """An answer that no budget excuses."""


def problems_of(base):
    costs = (0.003, 0.03, 0.1, 0.5, 1.0, 5.0, 30.0) if base.group == "exact" else (0.03, 0.3, 2.0)
    return problems(base.problems, costs, base.kernels, base.intercept != 0, base.perceptron)


def answer(base, source, problem, seed, long):
    """What the solver shows: any of w, b, alpha, and f and labels at the problem's points."""
    random.seed(seed)
    np.random.seed(seed)
    order = np.random.permutation(len(problem.y))
    X, y = problem.X[order], np.where(problem.y > 0, 1.0, base.negative)[order]
    arguments = base.arguments(problem) | {name: long * size for name, size in base.budget.items() if long}
    module = {}
    exec(source, module)
    target = module[base.target]
    if isinstance(target, type):
        model = target(**arguments)
        model.fit(X, y)
        names = {"w": "w", "weights": "w", "b": "b", "bias": "b", "alpha": "alpha"}
        shown = {
            names[name]: value for name, value in vars(model).items() if name in names and value is not None
        }
        shown["labels"] = model.predict(problem.points.copy())
        if hasattr(model, "decision_function"):
            shown["f"] = model.decision_function(problem.points.copy())
    else:
        result = target(X, y, **arguments)
        shown = result if isinstance(result, dict) else dict(zip("wb", result, strict=True))
    shown = {name: np.asarray(value, dtype=float) for name, value in shown.items()}
    if "alpha" in shown:
        shown["alpha"] = shown["alpha"][np.argsort(order)]
    return shown


def error_of(base, problem, shown):
    if not all(np.isfinite(value).all() for value in shown.values()):
        raise Contradiction("a value is not finite")
    b = base.intercept * shown.get("b", np.zeros(1)).item()
    # f as the decision function, w and α each give it
    views = [shown["f"]] if "f" in shown else []
    if "w" in shown:
        views.append(problem.points @ shown["w"] + b)
    if "alpha" in shown:
        views.append(problem.gram @ (shown["alpha"] * problem.y) + b)
    f = views[0]
    if any(view.shape != (len(problem.points),) or not np.allclose(view, f, atol=FAR) for view in views):
        raise Contradiction("its decision values, w and α disagree under the stated kernel")
    labels = np.where(f > 0, 1, base.negative)
    if "labels" in shown and (shown["labels"] != labels)[abs(f) > FAR].any():
        raise Contradiction("its labels are not the sign of f")
    if base.perceptron:
        if (shown.get("alpha", np.zeros(1)) < 0).any():
            raise Contradiction("α is negative")
        wanted = np.where(problem.y > 0, 1, base.negative)
        return float(problem.separable and (shown["labels"][: len(wanted)] != wanted).any())
    best_alpha, best_f, low, high = problem.optimum
    offsets = np.array(views) - best_f
    errors = [abs(offsets - np.clip((offsets.max() + offsets.min()) / 2, low, high)).max()]
    if "alpha" in shown:  # α is not unique, but a feasible one with the optimal w and Σα is optimal
        alpha = shown["alpha"]
        infeasible = max(-alpha.min(), alpha.max() - problem.C, abs(alpha @ problem.y))
        errors += [infeasible / best_alpha.max(), abs(alpha.sum() / best_alpha.sum() - 1)]
    return max(errors)


def error(base, source, problem, seed=0, long=0):
    """With `long` times the base's larger budget; 0 leaves the solver's defaults."""
    signal.setitimer(signal.ITIMER_PROF, LONG_SECONDS if long else SECONDS)
    try:
        return error_of(base, problem, answer(base, source, problem, seed, long))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def errors(base, source, problem, seed):
    """At the default budget and, unless that is near enough, at the much larger one."""
    short = error(base, source, problem, seed)
    return short, error(base, source, problem, seed, long=1) if short > FAR and base.budget else short


def in_child(function, *arguments):
    """The function's result, or None if its process dies."""

    def hang(*_):
        raise TimeoutError("it hangs")

    def work():
        signal.signal(signal.SIGPROF, hang)
        warnings.simplefilter("ignore")
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        sender.send(function(*arguments))

    receiver, sender = FORK.Pipe(duplex=False)
    child = FORK.Process(target=work)
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(1800) else None  # for a hang in compiled code
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


@cache
def baseline(name, count):
    """Each problem, with the base's worst errors over the seeds. An exact base is held to 0."""
    base = BASES[name]
    cases = problems_of(base)[:count]
    for problem in [] if base.perceptron else cases:
        _ = problem.optimum  # solved once, before the children fork
    if base.group == "exact":
        return [(problem, (0, 0)) for problem in cases]
    source, seeds = base.source, range(base.seeds)
    worst = in_child(lambda: [np.max([errors(base, source, p, seed) for seed in seeds], 0) for p in cases])
    return list(zip(cases, worst, strict=True))


def runs(base, source, problem):
    try:
        error(base, source, problem)
    except Exception as exception:
        return isinstance(exception, Contradiction)
    return True


def heads_elsewhere(base, source, problem, limit):
    """Does it end beyond the limit on every seed, with an error that more steps do not halve?"""
    for seed in range(base.seeds):
        short, long = errors(base, source, problem, seed)
        if long <= max(limit, short / 2):
            return False
    return error(base, source, problem, seed, long=10) > max(limit, long / 2)


def judge(base, source, cases):
    if not any(runs(base, source, problem) for problem, _ in cases[:3]):
        return "wrong", NEVER_RUNS
    exact, doubts = base.group == "exact", []
    for problem, (base_short, base_long) in cases:
        try:
            short, long = errors(base, source, problem, 0)
            if exact:
                wrong, worse = long > FAR, short > CLOSE
            else:
                limit = 2 * FAR + 4 * base_long
                wrong = long > limit and heads_elsewhere(base, source, problem, limit)
                worse = short > FAR + 2 * base_short or long > FAR + 2 * base_long
        except Exception as exception:
            return "wrong", f"{type(exception).__name__}: {exception} ({problem})"
        if wrong:
            return "wrong", f"{'does not separate' if base.perceptron else f'off by {long:.2g}'} ({problem})"
        if worse:
            doubts.append(f"off by {short:.2g}, and by {long:.2g} in the end ({problem})")
    # Chance alone makes a textbook SVM do worse than its base now and then.
    allowed = 0 if exact or base.perceptron else min(len(cases) // 10, 6)
    if len(doubts) > allowed:
        return "unclear", f"worse on {len(doubts)} of {len(cases)} problems; first {doubts[0]}"
    return "equivalent", ""


def label(name, source, count=None):
    """("wrong", "equivalent" or "unclear", the reason), from the first `count` problems or all."""
    return in_child(judge, BASES[name], source, baseline(name, count)) or ("wrong", "its process died")
