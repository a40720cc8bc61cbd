"""Rows' values stay out of logs and reports unless they are asked for, and sensitive ones always."""

import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, cli, put, suite


@pytest.mark.parametrize(
    "rule",
    [
        check("drift", column="diagnosis", reference_dataset="before"),
        check("row-count-min", min_count=3, group_by=["diagnosis"]),
    ],
    ids=["drift-categories", "group-keys"],
)
def test_by_default_no_log_or_plain_report_holds_a_value(rule):
    put("in.csv", "id,diagnosis\n1,measles\n2,measles\n")
    checks = suite(rule, references={"before": put("before.csv", "id,diagnosis\n1,asthma\n2,asthma\n")})
    done = cli("check", checks, "in.csv", "--report", "r.json", "--report", "r.xml", "--report", "r.md")
    texts = {"pipe": done.stdout} | {name: Path(name).read_text("utf-8") for name in ("r.json", "r.xml", "r.md")}
    assert done.returncode == 1
    assert all(rule["check-id"] in text for text in texts.values())
    assert [name for name, text in texts.items() if re.search("measles|asthma", text)] == []


def test_an_error_of_the_engine_holds_no_sensitive_value():
    put("in/a.parquet", {"salary": pa.array([Decimal("7" * 30)], pa.decimal128(38, 0))})
    put("in/b.parquet", {"salary": pa.array([Decimal(1)], pa.decimal128(38, 18))})
    checks = suite(check("numeric-max", columns=["salary"], max_value=2), sensitive=["salary"])
    try:
        done = cli("check", checks, "in")
    except SparkDQError as refusal:
        assert "777777" not in str(refusal)
    else:
        assert (done.returncode, "777777" in done.stdout) == (1, False)


@pytest.mark.parametrize("report", ["r.html", "r.json"])
def test_a_value_recorded_before_its_column_became_sensitive_is_in_no_later_report(report):
    rule = check("metric", metric="max(salary)", max_value=1_000_000)
    cli("check", suite(rule), put("a.csv", "salary\n187654\n"), "--history", "runs", "--now", "2024-06-01")
    later = suite(rule, sensitive=["salary"]), put("b.csv", "salary\n50000\n")
    done = cli("check", *later, "--history", "runs", "--now", "2024-06-02", "--report", report)
    text = Path(report).read_text("utf-8")
    assert (done.returncode, "max(salary)" in text) == (0, True)
    assert re.findall("187,?654", text + done.stdout) == []
