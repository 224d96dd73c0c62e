import runpy

import pytest

SOURCE = """
from verify_margin.jit import jit

@jit
def double(x):
    return 2 * x
"""


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_compiles_where_the_package_folder_cannot_be_written(tmp_path, monkeypatch, home_is_writable):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    home = tmp_path / "home" if home_is_writable else blocked
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "loop.py").write_text(SOURCE)
    assert runpy.run_path(str(tmp_path / "loop.py"))["double"](21) == 42
    assert any(tmp_path.rglob("*.nbi")) == home_is_writable
