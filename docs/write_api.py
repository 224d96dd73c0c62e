"""Write api.md from the docstrings: python docs/write_api.py"""

import inspect
import textwrap
from annotationlib import Format
from pathlib import Path

from hypothesis.strategies import SearchStrategy

import verify_margin as vm

PAGE = Path(__file__).with_name("api.md")
OPENING = """# API reference

After `import verify_margin as vm`. This page is made from the docstrings, by `python docs/write_api.py`.
"""
# Each name, with those of its members that are for users.
SECTIONS = {
    "Checks": dict.fromkeys(
        [
            "check_solver",
            "check_model",
            "check_solution",
            "check_certificate",
            "replay",
            "parametrize_with_checks",
        ],
        "",
    ),
    "Problems": {
        "Problem": "replace subset describe",
        "RegressionProblem": "",
        "OneClassProblem": "",
        "MulticlassProblem": "",
    },
    "Solving": {
        "solve": "",
        "smo": "",
        "perceptron": "",
        "Solution": "",
        "Optimum": "decision_function predict proof certificate",
        "Certificate": "kind verify save load",
    },
    "Reports": {"Report": "passed assert_passed text save load optimum", "Scoreboard": "load"},
    "Errors": dict.fromkeys(["VerifyMarginError", "InputError", "NotSeparableError", "UndecidedError"], ""),
}
MODULES = ["kernels", "estimators", "strategies", "reference"]
LEFT_OUT = {"Kernel", "Planted", "Optimum", "solve"}  # of the modules: base types, and those given above
NO_CALL = {"Optimum", "Certificate", "Report", "Scoreboard", *SECTIONS["Errors"]}  # users do not make them
NO_CALL |= set(vm.estimators.__all__)  # their arguments are the installed scikit-learn's


def page():
    parts = [OPENING]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}\n")
        parts += [entry(f"vm.{name}", getattr(vm, name), members) for name, members in names.items()]
    for name in MODULES:
        module = getattr(vm, name)
        parts += [f"## vm.{name}\n", f"{prose(module)}\n"]
        parts += [
            entry(f"vm.{name}.{one}", getattr(module, one)) for one in module.__all__ if one not in LEFT_OUT
        ]
    return "\n".join(parts)


def entry(name, value, members=""):
    parts = [f"### {name}"]
    if value.__name__ not in NO_CALL:
        call = textwrap.fill(
            f"{name}{arguments(value)}", 100, subsequent_indent="    ", break_on_hyphens=False
        )
        parts.append(f"```text\n{call}\n```")
    parts.append(prose(value))
    items = ((one, getattr(value, one)) for one in members.split())
    parts.append("\n".join(f"- `.{one}{arguments(it)}`: {' '.join(prose(it).split())}" for one, it in items))
    return "\n\n".join(filter(None, parts)) + "\n"


def arguments(value):
    """Without the types, which an editor shows better."""
    if not callable(value):
        return ""
    shown = [
        one.replace(annotation=one.empty, default=plain(one.default))
        for one in inspect.signature(value, annotation_format=Format.STRING).parameters.values()
        if one.name != "self" and "Never" not in str(one.annotation)
    ]
    return str(inspect.Signature(shown)).replace("=Ellipsis", "=...")


def plain(default):
    """The same on every system, and with every version of Hypothesis."""
    if isinstance(default, Path):
        return default.as_posix()
    return ... if isinstance(default, SearchStrategy) else default


def prose(value):
    return inspect.cleandoc(value.__doc__ or "")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
