import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from verify_margin import files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX modes and pipes")


@pytest.mark.parametrize("mode", [0o600, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, mode):
    (tmp_path / "file").touch()
    (tmp_path / "file").chmod(mode)
    (tmp_path / "link").symlink_to("file")
    files.write(tmp_path / "link", b"new")
    assert ((tmp_path / "file").read_bytes(), stat.S_IMODE((tmp_path / "file").stat().st_mode)) == (
        b"new",
        mode,
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "link"]


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        files.require_writable(pipe)
        files.write(pipe, b"through")
        assert (received.result(10), pipe.is_fifo()) == (b"through", True)
