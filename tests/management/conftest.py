import textwrap
from pathlib import Path

import pytest

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management import CheckSet


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, name="checks.yml", **variables):
        content = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        Path(name).write_bytes(content)
        return CheckSet.from_file(name, variables)

    return load


@pytest.fixture
def mistakes(load):
    def mistakes(text, **variables):
        with pytest.raises(InvalidCheckConfigurationError) as raised:
            load(text, **variables)
        return str(raised.value).splitlines()

    return mistakes
