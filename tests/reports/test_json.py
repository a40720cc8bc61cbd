import datetime as dt
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from sparkdq.core import Severity
from sparkdq.exceptions import DataAccessError
from sparkdq.reports import TopValue

LOOP = []
LOOP += [LOOP, LOOP]


def test_the_report_has_the_documented_shape(report_of):
    report = report_of({"samples": [{"end": 25, "start": 30}], "top_values": [TopValue({"end": 25}, 2)]})
    assert report.to_dict() == {
        "format_version": 1,
        "name": "flights",
        "passed": False,
        "status": "closed",
        "error": None,
        "write_failed": False,
        "timestamp": "2024-06-01T12:00:00+00:00",
        "engine": "polars",
        "fail_levels": ["critical"],
        "allow_empty": False,
        "source": None,
        "sample_limit": 0,
        "overlaps": [],
        "skipped": [],
        "summary": {
            "total_records": 3,
            "passed_records": 1,
            "failed_records": 2,
            "warning_records": 0,
            "pass_rate": 1 / 3,
        },
        "checks": [
            {
                "check_id": "end-after-start",
                "check": "ColumnGreaterThanCheck",
                "kind": "row",
                "severity": "critical",
                "status": "failed",
                "expectation": "end > start",
                "checked_rows": 3,
                "failed_rows": 2,
                "metrics": {},
                "samples": [{"end": 25, "start": 30}],
                "top_values": [{"values": {"end": 25}, "count": 2}],
                "where": None,
                "group_by": [],
                "tolerance": 0,
                "description": None,
                "tags": [],
                "distinct_values": None,
                "trend": [],
                "failing_since": None,
                "sample_metrics": [],
                "quarantine": True,
                "error": None,
                "withheld": [],
                "columns": [],
                "causes": [],
                "differences": None,
                "judged": True,
            }
        ],
    }
    (bare,) = report.without_samples().to_dict()["checks"]
    assert bare["samples"] == bare["top_values"] == []


@pytest.mark.parametrize(
    ("value", "saved"),
    [
        ([float("nan"), float("-inf"), Decimal("NaN")], ["NaN", "-Infinity", "NaN"]),
        ([Decimal("0.10"), Decimal("5.00"), 2**63 - 1], [0.1, 5, 2**63 - 1]),
        (Decimal("0.10000000000000000001"), "0.10000000000000000001"),
        ({dt.date(2024, 1, 2): b"\xff\0", None: {2, 1}}, {"2024-01-02": "ff00", "null": [1, 2]}),
        ([np.int64(3), np.bool_(True), np.array([np.nan], "float32")], [3, True, ["NaN"]]),
        ([Severity.WARNING, Fraction(1, 3), dt.timedelta(hours=1)], ["warning", "1/3", "1:00:00"]),
        ("größe \ud800", "größe \ud800"),
        (LOOP, ["...", "..."]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_metric_is_saved_as_strict_json(report_of, tmp_path, value, saved):
    report_of({"metrics": {"value": value}}).save(tmp_path / "report.JSON")
    loaded = json.loads((tmp_path / "report.JSON").read_text("utf-8"), parse_constant=pytest.fail)
    assert loaded["checks"][0]["metrics"] == {"value": saved}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.txt", "must end in .*json"),
        ("file/report.json", "file is a file"),
        ("folder.json", "not a regular"),
    ],
)
def test_a_path_that_cannot_take_a_report_is_refused(report_of, tmp_path, name, cause):
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(DataAccessError, match=cause):
        report_of({}).save(tmp_path / name)


def test_a_write_that_fails_leaves_the_old_report_and_nothing_else(report_of, tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "report.json"
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(DataAccessError, match="cannot write the report"):
            report_of({}).save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
