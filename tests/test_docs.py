"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
from sklearn.datasets import load_iris

import verify_margin as vm
from docs import write_api
from tests.samples import EXAMPLES, ROOT, python
from verify_margin.checks.verdict import CONDITIONS
from verify_margin.diagnosis.causes import FIXES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "reports" / "README.md"]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name)


def wording(text):
    """The numbers depend on what the installed Hypothesis generates."""
    return " ".join(re.sub(r"-?\d[\d./]*", "#", text).split())


@pages_with("python")
def test_python_examples(page, scratch):
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target_names[iris.target]).to_csv("iris.csv", index=False)
    source, solver = "\n".join(blocks(page, "python")), text_of(EXAMPLES / "my_smo.py")
    for old, new in re.findall(r"^-(.*)\n\+(.*)", "".join(blocks(page, "diff")), re.M):
        solver = solver.replace(old, new)
    (scratch / "my_smo.py").write_text(solver, encoding="utf-8")
    if "def test_" in source:
        (scratch / "test_example.py").write_text(source, encoding="utf-8")
        run = python("-m", "pytest")
        assert run.returncode == 0, run.stdout
    else:
        exec(compile(source, page.name, "exec"), {"__name__": "__main__"})


@pages_with("console")
def test_commands_print_what_is_shown(page, scratch):
    shutil.copytree(EXAMPLES, scratch / "docs" / "examples")
    shutil.copy(EXAMPLES / "my_smo.py", scratch)
    for example in "".join(blocks(page, "console")).split("$ verify-margin ")[1:]:
        command, shown = example.split("\n", 1)
        printed = wording(python("-m", "verify_margin", *shlex.split(command)).stdout)
        for passage in re.split(r"\n…?\n", shown):
            assert wording(passage) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings]


def test_the_api_reference_is_whole_and_current():
    assert text_of(write_api.PAGE) == write_api.page(), "run python docs/write_api.py"
    assert [name for name in vm.__all__ if f"# vm.{name}\n" not in write_api.page()] == []


@pytest.mark.parametrize(("page", "names"), [("causes.md", FIXES), ("guarantees.md", CONDITIONS)])
def test_every_name_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in text_of(ROOT / "docs" / page)] == []
