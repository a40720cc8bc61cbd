from pathlib import Path
from typing import NamedTuple

import pytest

from sparkdq.cli import main

FILES = {
    "orders.csv": "id,amount,land,day\n1,10,DE,2024-06-01\n2,-777,FR,2024-06-01\n3,NA,XX,2024-06-02\n",
    "lands.csv": "code\nDE\nFR\n",
    "checks.yml": """\
variables: {low: 0}
checks:
  - {check: null-check, check-id: id-present, columns: [id], tags: keys}
  - {check: numeric-min-check, check-id: positive, columns: [amount], min-value: "${low}"}
  - {check: null-check, check-id: amount-present, columns: [amount], severity: warning}
""",
}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content)
    return tmp_path


@pytest.fixture
def sparkdq(folder, capsys):
    def run(command):
        with pytest.raises(SystemExit) as raised:
            main(command.split())
        return Outcome(raised.value.code, *capsys.readouterr())

    return run
