import pytest

from verify_margin.errors import InputError
from verify_margin.formats.data import read_data


@pytest.fixture
def read(tmp_path):
    """Reads a file with this content."""

    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(path, **options)

    return read


@pytest.fixture
def refusal(read):
    """The one-line message with which a file of this content is refused."""

    def refusal(content, name="data.csv", **options):
        with pytest.raises(InputError) as caught:
            read(content, name, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal
