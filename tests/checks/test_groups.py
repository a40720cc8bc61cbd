import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import MissingColumnError
from tests.support.engines import check

pytestmark = pytest.mark.costly

ROWS = [(1, "a", 1), (2, "a", 1), (3, "b", None), (4, "b", 7), (5, None, 2), (6, "c", 3), (7, "c", 2)]


def test_only_a_failing_groups_rows_get_the_error(engine):
    frame = engine.frame("id int, g string, x int", ROWS)
    suite = {
        "few": check("row-count-min", min_count=2),
        "holes": check("columns-are-complete", columns=["x"]),
        "repeats": check("unique-rows", subset_columns=["x"]),
        "varied": check("distinct-ratio", column="x", min_ratio=1),
        "known": check("foreign-key", column="x", reference_dataset="r", reference_column="x", nulls="pass"),
        "filtered": check("metric", metric="sum(x)", max_value=2, where="id != 7"),
        "has": check("values-present", column="x", values=[1]),
        "shape": check("column-presence", required_columns=["x"]),
    }
    checks = [entry | {"check_id": id, "group_by": "g", "severity": "warning"} for id, entry in suite.items()]
    assert engine.errors(frame, checks, references={"r": engine.frame("x int", [(1,), (2,), (3,)])}) == {
        1: ["repeats", "varied"],
        2: ["repeats", "varied"],
        3: ["holes", "known", "filtered", "has"],
        4: ["holes", "known", "filtered", "has"],
        5: ["few", "has"],
        6: ["filtered", "has"],
        7: ["has"],
    }


def test_the_metrics_count_the_groups_and_list_those_that_fail(engine):
    frame = engine.frame("id int, day date, x int", [(1, "2024-01-02", None), (2, None, None), (3, "2024-01-01", 1)])
    result = engine.validate(frame, [check("columns-are-complete", check_id="c", columns=["x"], group_by=["day"])])
    findings = {"null_counts": {"x": 1}, "failed_columns": ["x"]}
    assert result.aggregate_results[0].metrics == {
        "groups": 3,
        "failed_groups": 2,
        "first_failed_groups": [
            {"group": {"day": "2024-01-02"}, "rows": 1, "metrics": findings},
            {"group": {"day": None}, "rows": 1, "metrics": findings},
        ],
    }
    assert result.summary().failed_records == 2


def test_a_hundred_failing_groups_are_listed_and_all_are_counted(engine):
    frame = engine.load(pl.select(id=pl.int_range(5000)))
    result = engine.validate(frame, [check("row-count-min", check_id="c", min_count=2, group_by="id")])
    metrics = result.aggregate_results[0].metrics
    assert [each["group"]["id"] for each in metrics["first_failed_groups"]] == list(range(100))
    assert metrics["failed_groups"] == result.summary().failed_records == 5000


def test_a_sensitive_group_key_stays_out_of_the_report():
    suite = {"sensitive": "name", "checks": [check("row-count-min", check_id="c", min_count=2, group_by="name")]}
    report = sparkdq.validate(pl.DataFrame({"name": ["private"]}), suite).report()
    assert report.checks[0].metrics == {"groups": 1, "failed_groups": 1}


def test_a_missing_group_column_is_named():
    with pytest.raises(MissingColumnError, match="region"):
        sparkdq.validate(
            pl.DataFrame({"a": [1]}), [check("row-count-min", check_id="c", min_count=1, group_by="region")]
        )
