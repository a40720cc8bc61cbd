"""A reference that only skipped or untagged checks name is never opened."""

import polars as pl
import pytest

import sparkdq
from sparkdq.core import ConditionCheck
from sparkdq.exceptions import DataAccessError, MissingColumnError, SparkDQError
from sparkdq.linting import lint
from sparkdq.management import CheckSet

ROWS = pl.DataFrame({"id": [1]})
FILLED = {"check": "null-check", "check-id": "filled", "columns": ["id"], "tags": ["quick"]}
KNOWN = {"check": "reference-check", "check-id": "known", "columns": ["id"], "reference-dataset": "people"}


def suite(path, *checks, **settings):
    return CheckSet.of({"references": {"people": str(path)}, "checks": [FILLED, KNOWN, *checks], **settings})


@pytest.mark.parametrize("choice", [{"skip": ["known"]}, {"tags": ["quick"]}])
def test_it_need_not_exist(tmp_path, choice):
    checks = suite(tmp_path / "gone.csv").select(**choice)
    assert sparkdq.validate(ROWS, checks).passed
    assert sparkdq.prepare(checks).validate(ROWS).passed
    assert lint(checks, ROWS) == []


class Own(ConditionCheck):
    def holds(self, table):
        return "id > 0"


@pytest.mark.parametrize("other", [KNOWN | {"check-id": "again"}, Own(check_id="own")])
def test_it_is_opened_if_another_check_may_read_it(tmp_path, other):
    with pytest.raises(DataAccessError, match='the reference "people"'):
        sparkdq.validate(ROWS, suite(tmp_path / "gone.csv", other).select(skip=["known"]))


def test_a_sensitive_column_may_be_its_own(tmp_path):
    (path := tmp_path / "people.csv").write_text("id,ssn\n1,x\n")
    assert sparkdq.validate(ROWS, suite(path, sensitive=["ssn"]), tags=["quick"]).passed
    with pytest.raises(MissingColumnError, match="snn"):
        sparkdq.validate(ROWS, suite(path, sensitive=["snn"]), tags=["quick"])


def test_no_output_replaces_it(tmp_path):
    (path := tmp_path / "people.csv").write_text("id\n7\n")
    with pytest.raises(SparkDQError, match=r"input|reads"):
        sparkdq.validate(ROWS, suite(path), tags=["quick"]).write(passed=path, overwrite=True)
    assert path.read_text() == "id\n7\n"
