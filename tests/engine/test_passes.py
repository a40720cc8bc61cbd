"""How often the data is read. The sources count the rows that they hand out."""

import datetime as dt
import re
from decimal import Decimal
from pathlib import Path
from unittest import mock

import polars as pl
import pytest
from polars.io.plugins import register_io_source

import sparkdq
from sparkdq.backends.polars import estimates
from sparkdq.backends.spark.clients import is_connect
from sparkdq.checks.keys import UniqueCheck
from sparkdq.checks.references import ReferenceCheck
from sparkdq.core import sql
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from sparkdq.sql.expression import find
from tests.support.engines import check
from tests.support.rewrites import conditions_in, queries_run, rewrites_in, thresholds_at_zero

SCAN_SUITE = sparkdq.CheckSet.from_file(Path(__file__).parents[2] / "benchmarks" / "lineitem.yml").get_all()[:23]
ROWS = 100


def lineitem():
    money = pl.Decimal(15, 2)
    return pl.select(l_orderkey=pl.int_range(ROWS)).with_columns(
        **dict.fromkeys(["l_partkey", "l_suppkey", "l_linenumber"], 1),
        **dict.fromkeys(["l_discount", "l_tax"], pl.lit(Decimal("0.05"), money)),
        **dict.fromkeys(["l_shipdate", "l_commitdate"], dt.date(1995, 1, 1)),
        l_receiptdate=dt.date(1995, 1, 2),
        l_quantity=pl.col("l_orderkey").cast(money),
        l_extendedprice=pl.lit(Decimal(99_000), money),
        l_returnflag=pl.lit("A"),
        l_linestatus=pl.lit("F"),
        l_shipmode=pl.lit("AIR"),
        l_shipinstruct=pl.lit("NONE"),
        l_comment=pl.lit("long enough text"),
    )


def assert_one_pass(data, rows_read, for_causes):
    result = sparkdq.validate(data, SCAN_SUITE)
    assert rows_read() == 0
    assert result.summary().total_records == ROWS
    assert [each.passed for each in result.aggregate_results] == [False, True, True]
    assert {each.check_id: each.failed_rows for each in result.report(samples=0).checks}["quantity"] == 50
    result.fail_df()
    assert rows_read() == ROWS
    assert result.report(samples=3).checks[2].samples
    assert rows_read() == (2 + for_causes) * ROWS


def test_the_scan_suite_takes_one_pass_embedded():
    frame, batches = lineitem(), []

    def source(columns, predicate, limit, batch_size):
        batches.append(frame.height)
        rows = frame if predicate is None else frame.filter(predicate)
        yield rows.select(columns or frame.columns)

    assert_one_pass(register_io_source(source, schema=frame.schema), lambda: sum(batches), for_causes=1)


def test_the_scan_suite_takes_one_pass_on_spark(classic_spark):
    spark, frame = classic_spark.session, classic_spark.load(lineitem())
    counter = spark.sparkContext.accumulator(0)
    counted = spark.createDataFrame(frame.rdd.map(lambda row: counter.add(1) or row), frame.schema)
    assert_one_pass(counted, lambda: counter.value, for_causes=2)


@pytest.mark.parametrize("stored", ["memory", "parquet", "scan without statistics"])
def test_rewrites_on_a_large_input_change_no_count(tmp_path, stored):
    def last_is(common, odd, dtype=None):
        return pl.Series([common] * estimates.LARGE + [odd], dtype=dtype)

    frame = pl.DataFrame(
        {
            "clean": last_is(1, 2),
            "high": last_is(1, 9),
            "hole": last_is(1, None),
            "nan": last_is(1.0, float("nan")),
            "price": last_is(Decimal("1.00"), Decimal("5.01"), pl.Decimal(9, 2)),
            "code": last_is("a" * 100, "a" * 100 + "!"),
            "full": last_is(1, 2),
            "gap": last_is(1, None),
            "day": last_is(dt.date(2024, 1, 1), dt.date(2024, 1, 2)),
        }
    )
    numbers = ["clean", "high", "hole", "nan", "price"]
    suite = [
        *(check("numeric-between", check_id=name, columns=[name], min_value=0, max_value=5) for name in numbers),
        check("null", check_id="null", columns=["clean", "hole"]),
        check("numeric-min", check_id="null fails", columns=["hole"], min_value=0, nulls="fail"),
        check("regex-match", check_id="pattern", column="code", pattern="^a+$"),
        check("is-contained-in", check_id="list", allowed_values={"code": ["a" * 100, "b"]}),
        check("null", check_id="only null", columns=["full", "gap"]),
        check("date-max", check_id="day", columns=["day"], max_value="2024-01-02", inclusive=True),
    ]
    if stored != "memory":
        frame.write_parquet(tmp_path / "rows.parquet", statistics=stored == "parquet", row_group_size=50_000)
        frame = tmp_path / "rows.parquet" if stored == "parquet" else pl.scan_parquet(tmp_path / "rows.parquet")
    with queries_run("polars") as queries:
        report = sparkdq.validate(frame, suite).report(samples=0)
    assert [each.failed_rows for each in report.checks] == [0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0]
    cleared = set(frame.collect_schema() if stored != "parquet" else pl.read_parquet_schema(frame))
    cleared -= {column.value for column in find(*conditions_in(queries), "column")}
    assert cleared == (set() if stored == "memory" else {"clean", "full", "day"})


def test_passes_that_run_side_by_side_stay_in_the_callers_job_group(classic_spark):
    context, frame = classic_spark.session.sparkContext, classic_spark.load(lineitem())
    suite = [*SCAN_SUITE, check("unique-rows", check_id="key", subset_columns=["l_orderkey"])]
    jobs_in = context.statusTracker().getJobIdsForGroup
    context._jsc.sc().listenerBus().waitUntilEmpty()
    ungrouped = set(jobs_in(None))
    context.setJobGroup("nightly", "checks")
    try:
        assert sparkdq.validate(frame, suite).aggregate_results[-1].passed
    finally:
        context._jsc.clearJobGroup()
    context._jsc.sc().listenerBus().waitUntilEmpty()
    assert len(jobs_in("nightly")) >= 2
    assert set(jobs_in(None)) <= ungrouped


def test_a_subclass_with_its_own_rule_is_not_counted_as_its_parent(tmp_path, monkeypatch):
    class Positive(UniqueCheck):
        def fails(self, table):
            return sql(":fails OR :key < 0", fails=super().fails(table), key=table.column("key"))

    class Lenient(ReferenceCheck):
        def fails(self, table):
            return sql(":fails AND :key > 0", fails=super().fails(table), key=table.column("key"))

    monkeypatch.setattr(estimates, "LARGE", 0)
    rows, references = pl.DataFrame({"key": [1, -1, 9]}), {"known": pl.DataFrame({"key": [1]})}
    for own, guilty in (
        (Positive(check_id="own", columns=["key"]), [-1]),
        (Lenient(check_id="own", columns=["key"], reference_dataset="known"), [9]),
    ):
        result = sparkdq.validate(rows, sparkdq.CheckSet().add_check(own), references=references)
        result.write(failed=tmp_path / "failed.parquet", overwrite=True)
        assert result.summary().failed_records == 1
        assert pl.read_parquet(tmp_path / "failed.parquet")["key"].to_list() == guilty
        assert result.fail_df()["key"].to_list() == guilty


def test_a_write_that_is_tried_again_does_not_trust_the_keys_of_another_file(tmp_path):
    path, failed = tmp_path / "rows.parquet", tmp_path / "failed.parquet"
    pl.DataFrame({"key": [1, 2, 3]}).write_parquet(path)
    result = sparkdq.validate(path, [check("unique", check_id="key", columns=["key"])])
    full = mock.patch.object(Draft, "sink", side_effect=OSError("No space left on device"))
    with full, pytest.raises(DataAccessError):
        result.write(failed=failed)
    pl.DataFrame({"key": [1, 1, 3]}).write_parquet(path)
    with pytest.raises(DataAccessError, match="it changed"):
        result.write(failed=failed)
    assert not failed.exists()


def test_explain_and_the_log_give_each_query_its_reason_and_rewrites(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(estimates, "LARGE", 0)
    pl.DataFrame({"key": [1, 2], "code": ["secret", "b"]}).write_parquet(path := tmp_path / "rows.parquet")
    suite = [
        check("unique", check_id="key", columns=["key"]),
        check("regex-match", check_id="code", column="code", pattern="^s"),
    ]
    result = sparkdq.validate(path, suite)
    with queries_run("polars") as queries:
        before = str(result.explain())
    assert queries == []
    assert "count the rows that break a rule on keys\n     scan the data\n     group by `key`" in before
    with caplog.at_level("INFO", "sparkdq"):
        result.summary()
    for text in (str(result.explain()), caplog.text):
        assert re.search(
            r"count the failures.*\n +scan the data\n +evaluate 1 check\n.*\n +rewrites: clear-keys.*known-matches",
            text,
        )
        assert "secret" not in text
    assert re.search(r"\d\.\d{3} s", caplog.text)
    plain = sparkdq.validate(path, suite, optimize=False)
    assert plain.summary().failed_records == 1
    assert len(plain.explain().passes) == 1
    assert "rewrites" not in str(plain.explain())


def test_the_readmes_example_with_outputs_and_samples_takes_four_rounds_of_queries(tmp_path, caplog):
    example = Path(__file__).parents[2] / "examples" / "flights"
    with caplog.at_level("INFO", "sparkdq"):
        result = sparkdq.validate(example / "flights.csv", example / "checks.yml")
        result.write(tmp_path / "passed.parquet", tmp_path / "failed.parquet")
        assert result.report().summary.warning_records == 742
    reasons = [record.getMessage().splitlines()[1] for record in caplog.records]
    assert reasons == [
        "count the failures, and take the measures",
        "write the rows",
        "find samples of the failures",
        "count the rows of the likely causes",
    ]


@pytest.mark.costly
@pytest.mark.frames_only
def test_a_folder_of_parquet_files_is_pruned_by_its_statistics(engine, tmp_path):
    if engine.name == "spark" and is_connect(engine.session):
        pytest.skip("Connect does not show its plans")
    for name in "ab":
        pl.DataFrame({"x": [1, 2], "y": [1, None]}).write_parquet(tmp_path / f"{name}.parquet")
    suite = [check("null", check_id=name, columns=[name]) for name in "xy"]
    with thresholds_at_zero(engine), queries_run(engine.name) as queries:
        assert engine.open(tmp_path, suite).summary().failed_records == 2
    assert "prune-by-statistics" in rewrites_in(queries)
