import polars as pl
import pytest

import sparkdq
from sparkdq.core import BaseAggregateCheck, BaseAggregateCheckConfig
from sparkdq.core.results import AggregateEvaluationResult
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.reports import Report
from tests.support.engines import check

ROWS = [(1, "a", 5), (2, "a", -1), (3, "b", None), (4, "c", -2)]
FRAME = pl.DataFrame(ROWS, ["id", "g", "x"], orient="row")
PRESENT = check("null", check_id="present", columns=["x"])
POSITIVE = check("sql", check_id="positive", condition="x > 0", nulls="pass", quarantine=False)


def test_a_check_without_quarantine_is_counted_and_marks_no_row(engine):
    suite = [
        POSITIVE,
        PRESENT,
        check("unique", check_id="single", columns=["g"], severity="warning", quarantine=False),
        check("row-count-min", check_id="many", min_count=9, quarantine=False),
        check("row-count-min", check_id="pairs", min_count=2, group_by="g", quarantine=False),
    ]
    result = engine.validate(engine.frame("id int, g string, x int", ROWS), suite)
    errors = {row["id"]: [each["check-id"] for each in row["_dq_errors"]] for row in engine.rows(result.df)}
    assert errors == {1: [], 2: [], 3: ["present"], 4: []}
    assert engine.rows(result.warn_df()) == []
    report = result.report()
    assert (report.summary.failed_records, report.summary.warning_records) == (1, 0)
    assert [each.failed_rows for each in report.checks] == [2, 1, 2, 4, 2]
    assert [each.check_id for each in report.blocking] == ["positive", "present", "many", "pairs"]
    assert sorted(each["x"] for each in report.checks[0].samples) == [-2, -1]


@pytest.mark.parametrize(("tolerance", "is_open"), [(1, False), (2, True)])
def test_the_gate_follows_the_tolerance_in_a_stored_report_too(tmp_path, tolerance, is_open):
    sparkdq.validate(FRAME, [POSITIVE | {"tolerance": tolerance}]).report().save(tmp_path / "report.json")
    report = Report.load(tmp_path / "report.json")
    assert (report.passed, report.summary.failed_records, report.checks[0].quarantine) == (is_open, 0, False)
    assert "marks no row" in str(report)


@pytest.mark.parametrize("append", [False, True])
def test_outputs_hold_no_trace_of_it_and_the_gate_still_closes(tmp_path, append):
    result = sparkdq.validate(FRAME, [POSITIVE, PRESENT])
    result.write(tmp_path / "passed.parquet", tmp_path / "failed.parquet", append=append)
    assert sorted(pl.read_parquet(tmp_path / "passed.parquet")["id"]) == [1, 2, 4]
    assert pl.read_parquet(tmp_path / "failed.parquet")["id"].to_list() == [3]
    assert [(each.check_id, each.failed_rows) for each in result.report().blocking] == [("positive", 2), ("present", 1)]


def test_a_custom_check_takes_the_option(spark):
    class Never(BaseAggregateCheck):
        def _evaluate_logic(self, df):
            return AggregateEvaluationResult(False)

    class NeverConfig(BaseAggregateCheckConfig):
        check_class = Never

    checks = sparkdq.CheckSet().add_check(NeverConfig(check_id="never", quarantine=False))
    result = sparkdq.validate(spark.range(3), checks)
    assert (result.passed, result.pass_df().count()) == (False, 3)


def test_a_stream_refuses_it_as_it_has_no_verdict(spark):
    with pytest.raises(RuntimeCheckConfigurationError, match=r"quarantine: false.*BatchHandler"):
        sparkdq.validate(spark.readStream.format("rate").load(), [POSITIVE | {"condition": "value > 0"}])
