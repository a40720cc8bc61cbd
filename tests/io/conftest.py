import pytest

from sparkdq.core.read_options import ReadOptions
from sparkdq.io import open_source
from tests.support.iceberg import catalog  # noqa: F401


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and open it."""

    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_source(path, ReadOptions(**options))

    return read
