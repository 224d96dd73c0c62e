"""How often is the first location the mutated line?  python -m tests.diagnosis.steps.campaign FILE…

Each class of each file is a base. A mutant changes one operator, number, index or term in training code.
It is really wrong if, on ordinary problems, its answers are clearly worse than its base's.
"""

import ast
import copy
import random
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

import numpy as np

from verify_margin.diagnosis.steps import all_right
from verify_margin.problem import Problem

from .running import fitted, load, watch_all

SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.And: ast.Or}
SWAPS |= {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
NAMES = {"i": "j", "j": "i", "i1": "i2", "i2": "i1", "min": "max", "max": "min", "L": "H", "H": "L"}


def variants(node):
    changed = copy.deepcopy(node)
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() if type(node.op) in SWAPS:
            changed.op = SWAPS[type(node.op)]()
            yield changed
            yield from (node.left, node.right) if isinstance(node, ast.BinOp) else ()
        case ast.Compare() if type(node.ops[0]) in SWAPS:
            changed.ops[0] = SWAPS[type(node.ops[0])]()
            yield changed
        case ast.UnaryOp(ast.USub()):
            yield node.operand
        case ast.Constant(int() | float()) if node.value in (0, 1, 2):
            yield ast.Constant(type(node.value)(node.value != 1))
        case ast.Name() if node.id in NAMES:
            yield ast.Name(NAMES[node.id])


def mutants(source, ran):
    """(line, source) for each change to one of the lines that ran."""
    lines = source.encode().splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        if getattr(node, "lineno", 0) in ran and node.lineno == node.end_lineno:
            line = lines[node.lineno - 1]
            for changed in variants(node):
                text = ast.unparse(changed) if isinstance(node, ast.stmt) else f"({ast.unparse(changed)})"
                edited = line[: node.col_offset] + text.encode() + line[node.end_col_offset :]
                yield (
                    node.lineno,
                    b"".join([*lines[: node.lineno - 1], edited, *lines[node.lineno :]]).decode(),
                )


def training_lines(solver, problem):
    ran = set()

    def note(frame, event, arg):
        if frame.f_code.co_filename == solver.fit.__code__.co_filename:
            ran.add(frame.f_lineno)
            return note

    sys.settrace(note)
    solver().fit(problem.X.copy(), problem.y.copy(), problem.C)
    sys.settrace(None)
    return ran


def ordinary_problems(kind):
    rng, y = np.random.default_rng(1), np.resize([1.0, -1, -1], 12)
    for _ in range(3):
        X = rng.normal(size=(12, 2))
        X[:, 0] = y * (0.3 + abs(X[:, 0])) if kind == "perceptron" else X[:, 0] + 0.8 * y
        yield Problem(X + np.array([1.2, -0.6]), y, 1.5)


def loss(solver, kind):
    """The mean primal objective, or for a perceptron 1 + its mistakes."""
    losses = []
    for problem in ordinary_problems(kind):
        f = fitted(solver, problem).decision_function
        margins, w = problem.y * f(problem.X), f(np.eye(2)) - f(np.zeros((1, 2)))
        primal = w @ w / 2 + problem.C * np.maximum(0, 1 - margins).sum()
        losses.append(1 + np.sum(~(margins > 0)) if kind == "perceptron" else primal)
    return float(np.nan_to_num(np.mean(losses), nan=np.inf))


def within(seconds, task):
    signal.signal(signal.SIGVTALRM, lambda *_: (_ for _ in ()).throw(TimeoutError()))
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return task()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def judge(solver, kind, line, base_loss, base):
    """Whether the mutant is really wrong, and what watching said; None if it crashes."""
    try:
        try:
            is_wrong, finish = within(1, lambda: loss(solver, kind)) > 1.05 * base_loss, True
        except TimeoutError:
            is_wrong, finish = True, False
        try:
            found = within(5, lambda: watch_all(solver, kind, finish=finish))
        except TimeoutError:
            found = watch_all(solver, kind, finish=False)
    except Exception as error:
        if any(
            "verify_margin/diagnosis" in each.filename for each in traceback.extract_tb(error.__traceback__)
        ):
            raise
        return None
    if wrong := found[-1].wrong:
        lines = [location.line for location in wrong.locations]
        said = "no line" if not lines else "its line" if lines[0] == line else "another line"
        return is_wrong, said, f"{lines} {wrong.values}"
    notes = [
        (each.C and round(each.C, 2), each.left and round(each.left.gap, 2), *each.limits) for each in found
    ]
    same = _objective(found) == _objective(base)
    return (
        is_wrong,
        "nothing" if not all_right(found) else "all right" if same else "another objective",
        str(notes),
    )


def _objective(found):
    return [(each.C and f"{each.C:.2g}", each.intercept) for each in found if each.method][-1:]


def main(files, most=40):
    np.seterr(all="ignore")
    total = Counter()
    for file in files:
        file, _, only = file.partition(":")
        source, kind = Path(file).read_text(), "perceptron" if "perceptron" in file else "svm"
        for name in [node.name for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]:
            base = load(source, name)
            if not hasattr(base, "fit") or only not in ("", name):
                continue
            faithful = [watch_all(base, kind, seed) for seed in range(1)]
            print(name, "base:", [found[-1].wrong or all_right(found) for found in faithful])
            every = list(mutants(source, training_lines(base, next(ordinary_problems(kind)))))
            counts, base_loss = Counter(), loss(base, kind)
            for line, text in sorted(random.Random(0).sample(every, min(most, len(every)))):
                if result := judge(load(text, name), kind, line, base_loss, faithful[0]):
                    counts[result[:2]] += 1
                    if result[1] == "another line" or (result[0] and result[1] != "its line"):
                        print(
                            "  ",
                            *result[:2],
                            line,
                            text.splitlines()[line - 1].strip(),
                            "|",
                            result[2],
                            flush=True,
                        )
            print(name, sorted(counts.items()))
            total += counts
    print("(really wrong, what watching said):", sorted(total.items()))


if __name__ == "__main__":
    main(sys.argv[1:])
