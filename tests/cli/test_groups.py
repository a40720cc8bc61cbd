import json
import sys
from pathlib import Path

import pytest

SUITE = "checks: [{check: metric-check, check-id: paid, metric: sum(amount), min-value: 0, group-by: land}]"
COMMAND = "check checks.yml orders.csv --report report.json"


@pytest.fixture(autouse=True)
def _grouped_suite(folder):
    Path("checks.yml").write_text(SUITE)


def test_a_log_and_a_file_count_failing_groups_and_name_them_only_with_samples(sparkdq):
    out = sparkdq(COMMAND).out
    assert "paid  sum(amount) >= 0 per land  2 of 3 groups, 2 rows\n\n" in out
    (check,) = json.loads(Path("report.json").read_text())["checks"]
    assert check["metrics"] == {"groups": 3, "failed_groups": 2}
    sparkdq(f"{COMMAND} --samples 1")
    (check,) = json.loads(Path("report.json").read_text())["checks"]
    assert [each["group"] for each in check["metrics"]["first_failed_groups"]] == [{"land": "FR"}, {"land": "XX"}]


def test_samples_name_that_many_groups(sparkdq):
    assert '2 rows\n    e.g. land="FR" (1 row): value=-777\n\n' in sparkdq(f"{COMMAND} --samples 1").out


def test_a_terminal_names_groups_unless_told_not_to(sparkdq, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert 'e.g. land="XX" (1 row): value=NULL' in sparkdq(COMMAND).out
    assert "XX" not in sparkdq(f"{COMMAND} --samples 0").out


@pytest.mark.parametrize(("column", "value"), [("land", "FR"), ("amount", "-777")])
def test_no_group_shows_a_sensitive_value(sparkdq, column, value):
    Path("checks.yml").write_text(f"sensitive: {column}\n{SUITE}")
    out = sparkdq(f"{COMMAND} --samples 5").out
    assert "2 of 3 groups, 2 rows" in out
    assert value not in out + json.dumps(json.loads(Path("report.json").read_text())["checks"])
