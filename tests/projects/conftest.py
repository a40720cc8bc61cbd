import shlex
from pathlib import Path
from textwrap import dedent

import pytest

from sparkdq.cli import main
from tests.cli.conftest import Outcome


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes files into the working folder, which is new."""
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")

    def write(contents):
        for name, text in contents.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(dedent(text).lstrip("\n"))

    return write


@pytest.fixture
def command(files, capsys):
    def run(line):
        with pytest.raises(SystemExit) as raised:
            main(shlex.split(line))
        return Outcome(raised.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def shop(files):
    """Three tables, of which `orders` has a bad row."""
    files(
        {
            "customers.csv": "id,email\n1,a@example.com\n2,b@example.com\n",
            "orders.csv": "id,customer_id,amount\n1,1,10\n2,2,-777\n",
            "landing/day=2024-06-01/events.jsonl": '{"customer_id": 1}\n{"customer_id": 2}\n',
            "suites/orders.yml": """
                columns:
                  amount: {min: 0, tags: money}
                  customer_id: {references: customers.id, tags: keys}
                """,
            "sparkdq.yml": """
                history: history
                variables: {day: 2024-06-01}
                tables:
                  customers:
                    path: customers.csv
                    columns:
                      id: [required, {unique: true, tags: keys}]
                  orders:
                    path: orders.csv
                    owner: finance
                    suite: suites/orders.yml
                  events:
                    path: landing/day=${day}/*.jsonl
                    columns:
                      customer_id: {references: customers.id}
                    passed: lake/events
                    failed: quarantine/events
                """,
        }
    )
