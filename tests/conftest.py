import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

CAMPAIGNS = tuple(
    f"tests/{name}"
    for name in (
        "api/test_marking.py",
        "diagnosis/test_runs.py",
        "losses/",
        "mutation/",
        "suite/test_family.py",
        "suite/test_isolation.py",
        "suite/test_lines.py",
        "suite/test_settling.py",
        "suite/test_verdicts.py",
        "suite/test_zoo.py",
        "targets/test_conventions.py",
        "targets/test_row_order.py",
        "targets/test_targets.py",
        "test_adapters.py",
        "test_docs.py::test_commands",
        "test_docs.py::test_python",
        "test_pytest_plugin.py",
    )
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(CAMPAIGNS):
            item.add_marker("campaign")


@pytest.fixture(autouse=True)
def _no_search_for_repairs(monkeypatch):
    """It costs seconds for each wrong solver, so only its own tests make it."""
    monkeypatch.setattr("verify_margin.suite.repairing.SECONDS", 0)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
