"""Single-line changes to Python source. Every other line keeps its text and its number."""

import ast
import copy
import random
from typing import NamedTuple

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("any", "all"), ("sum", "mean")]
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
TWINS = str.maketrans("ij12", "ji21")
DROPPED = ast.Assign | ast.AugAssign | ast.Return | ast.Break | ast.Continue


class Mutant(NamedTuple):
    line: int
    description: str
    source: str


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def constants(value):
    if isinstance(value, bool):
        return [not value]
    if value == 0:
        return [value + 1]
    if isinstance(value, float):
        return [value * 10, value / 2]
    return [value + 1, 0] if value <= 2 else [value * 2, value // 2]


def variants(node, names):
    """The nodes that may stand in this one's place."""
    if isinstance(node, DROPPED):
        yield ast.Pass()
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                for other in OPERATORS.get(type(op), []):
                    yield changed(node, ops=[*ops[:k], other(), *ops[k + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=int() | float() as value):
            yield from map(ast.Constant, constants(value))
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Name(id="min" | "max" | "any" | "all" as name):
            yield changed(node, id=OPPOSITES[name])
        case ast.Name(id=name, ctx=ast.Load()) if (twin := name[:-1] + name[-1].translate(TWINS)) in names:
            yield changed(node, id=twin)


def tree_of(source):
    return ast.dump(ast.parse(source))


def splice(source, node, text):
    lines = source.encode().split(b"\n")  # column offsets count bytes
    line = lines[node.lineno - 1]
    lines[node.lineno - 1] = line[: node.col_offset] + text.encode() + line[node.end_col_offset :]
    return b"\n".join(lines).decode()


def mutants(source):
    """Every distinct mutant, in the order of lines."""
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.expr | ast.stmt)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    found = {tree_of(source): None}
    for node in nodes:
        for variant in variants(node, names) if node.lineno == node.end_lineno else []:
            text = ast.unparse(variant)
            new = splice(source, node, text)
            tree = tree_of(new)
            if isinstance(variant, ast.BinOp | ast.BoolOp):  # brackets, where precedence needs them
                bracketed = splice(source, node, f"({text})")
                if tree_of(bracketed) != tree:
                    new, tree = bracketed, tree_of(bracketed)
            description = f"`{ast.unparse(node)}` → `{text}` at column {node.col_offset + 1}"
            found.setdefault(tree, Mutant(node.lineno, description, new))
    return sorted(filter(None, found.values()))


def sample(source, count, seed):
    """A larger count keeps the mutants of a smaller one."""
    every = mutants(source)
    random.Random(seed).shuffle(every)
    return sorted(every[:count])
