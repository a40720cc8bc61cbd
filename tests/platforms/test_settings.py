"""A session's settings change no verdict. Where one must, the run is refused by the setting's name."""

import datetime as dt
import re

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import RuntimeCheckConfigurationError
from tests.differential.evaluation import settings
from tests.support.engines import Engine, check

UNUSUAL = {
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.ansi.enforceReservedKeywords": "true",
    "spark.sql.caseSensitive": "true",
    "spark.sql.datetime.java8API.enabled": "true",
    "spark.sql.groupByAliases": "false",
    "spark.sql.groupByOrdinal": "false",
    "spark.sql.lateralColumnAlias.enableImplicitResolution": "false",
    "spark.sql.legacy.createEmptyCollectionUsingStringType": "true",
    "spark.sql.legacy.exponentLiteralAsDecimal.enabled": "true",
    "spark.sql.legacy.followThreeValuedLogicInArrayExists": "false",
    "spark.sql.legacy.sizeOfNull": "true",
    "spark.sql.parser.escapedStringLiterals": "true",
    "spark.sql.parser.quotedRegexColumnNames": "true",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
    "spark.sql.variable.substitute": "false",
}
ODD = ["it's", "a\\b", "${env:HOME}", "two\nlines", "é\\"]
DDL = "id int, code string, order string, ns array<int>, at timestamp"
ROWS = [
    (0, "12", ODD[0], [1, None], "2024-01-01T00:00:00Z"),
    (1, "ab", ODD[1], [2], "2025-01-01T00:00:00Z"),
    (2, "12", ODD[2], [1], None),
    (3, "3", ODD[3], None, None),
    (4, "d", ODD[4], [], None),
    (5, None, "its", [], None),
]
SUITE = [
    entry | {"check-id": name}
    for name, entry in {
        "it's \\d": check("regex-match", column="code", pattern=r"^\d+$"),
        "listed": check("is-contained-in", allowed_values={"order": ODD}),
        "quoted": check("sql", condition="""`order` NOT LIKE '%\\\\\\\\%' AND `order` != "it's" """),
        "unknown": check("sql", condition="exists(ns, n -> n > 1) IS NOT NULL"),
        "past": check("not-in-future", columns=["at"]),
        "once": check("unique-rows", subset_columns=["code"]),
        "filled": check("completeness-ratio", column="at", min_ratio=0.5, group_by=["order"]),
    }.items()
]


def outcome(engine):
    frame = engine.frame(DDL, ROWS)
    report = engine.validate(frame, SUITE).report()
    return (
        engine.errors(frame, SUITE),
        [(each.failed_rows, each.metrics, each.samples) for each in report.checks],
        report,
    )


def test_unusual_settings_change_no_verdict_and_no_report(spark_engine):
    *expected, report = outcome(Engine())
    with settings(spark_engine.session, UNUSUAL):
        assert list(outcome(spark_engine)[:2]) == expected
        assert dict(report.to_frame(spark_engine.session).dtypes)["run_at"] == "timestamp"


def test_unusual_settings_change_no_profile(classic_spark):
    frame = classic_spark.frame(DDL, ROWS)
    expected = sparkdq.profile(frame).columns
    with settings(classic_spark.session, UNUSUAL):
        assert sparkdq.profile(frame).columns == expected


def test_sql_that_runs_as_written_keeps_its_strings(classic_spark):
    conditions = {
        "adjacent": r"overlay(s PLACING '' FROM 9) = 'a\\' 'b'",
        "escape": r"overlay(s PLACING '' FROM 9) LIKE 'a\\\\b' ESCAPE '\\'",
    }
    checks = {name: check("sql", condition=each) for name, each in conditions.items()}
    assert classic_spark.failing("s string", ["a\\b", "ab"], **checks) == {"adjacent": [1], "escape": [1]}


def test_an_escaped_string_takes_the_collation_of_its_column(classic_spark):
    if not classic_spark.is_authority:
        pytest.skip("collations came with Spark 4")
    frame = classic_spark.frame("id int, s string", [(1, "IT'S"), (2, "its")])
    frame = frame.selectExpr("id", "s COLLATE UTF8_LCASE AS s")
    suite = [check("sql", condition="s = 'it\\'s'") | {"check-id": "same"}]
    assert classic_spark.errors(frame, suite) == {2: ["same"]}


@pytest.mark.parametrize(
    ("name", "value", "condition"),
    [
        ("legacy.timeParserPolicy", "legacy", "to_date(s, 'yyyy-MM-dd') IS NOT NULL"),
        ("legacy.timeParserPolicy", "LEGACY", "date_format(at, 'ss.SSSSSS') > '0'"),
        ("timestampType", "TIMESTAMP_NTZ", "to_timestamp(s, 'yyyy-MM-dd HH:mmXXX') < at"),
        ("decimalOperations.allowPrecisionLoss", "false", "wide * wide > 0"),
        ("legacy.interval.enabled", "true", "at - at < INTERVAL 1 DAY"),
        ("legacy.statisticalAggregate", "true", "stddev(id) OVER (PARTITION BY s) > 0"),
        ("legacy.castComplexTypesToString.enabled", "true", "CAST(array(id) AS string) = '[1]'"),
    ],
)
def test_a_setting_that_would_change_a_check_refuses_only_that_check(classic_spark, name, value, condition):
    frame = classic_spark.session.sql("SELECT 1 id, 'a' s, now() `at`, CAST(1 AS decimal(38,18)) wide")
    with settings(classic_spark.session, {f"spark.sql.{name}": value}):
        assert sparkdq.validate(frame, [check("sql", condition="id * 2.5 > 0") | {"check-id": "it"}]).report(0).passed
        with pytest.raises(RuntimeCheckConfigurationError, match=f'check "it": .*{re.escape(name)} set to'):
            sparkdq.validate(frame, [check("sql", condition=condition) | {"check-id": "it"}])


def test_a_name_is_never_taken_for_a_pattern(classic_spark):
    frame = classic_spark.session.range(1).selectExpr("id", "id AS `total ($)`")
    with (
        settings(classic_spark.session, {"spark.sql.parser.quotedRegexColumnNames": "true"}),
        pytest.raises(RuntimeCheckConfigurationError, match="quotedRegexColumnNames"),
    ):
        sparkdq.validate(frame, [check("null", columns=["id"]) | {"check-id": "it"}])


def test_groupings_without_their_keys_are_refused_by_name(classic_spark):
    with (
        settings(classic_spark.session, {"spark.sql.retainGroupColumns": "false"}),
        pytest.raises(RuntimeCheckConfigurationError, match="retainGroupColumns"),
    ):
        sparkdq.validate(classic_spark.session.range(1), [check("unique", columns=["id"]) | {"check-id": "it"}])


def test_settings_change_nothing_that_is_read_from_parquet(classic_spark, tmp_path):
    columns = {"raw": [b"\xff"], "wall": [dt.datetime(2024, 1, 1)], "early": [dt.date(1500, 1, 1)]}
    for name in ("a", "b"):
        pl.DataFrame(columns).write_parquet(tmp_path / f"{name}.parquet")
    changes = {
        "spark.sql.parquet.binaryAsString": "true",
        "spark.sql.parquet.inferTimestampNTZ.enabled": "false",
        "spark.sql.parquet.datetimeRebaseModeInRead": "LEGACY",
        "spark.sql.files.ignoreMissingFiles": "true",
    }
    with settings(classic_spark.session, changes):
        rows = classic_spark.open(tmp_path, [check("null", columns=["raw"]) | {"check-id": "it"}]).pass_df()
        assert classic_spark.rows(rows) == pl.DataFrame(columns).to_dicts() * 2
        (tmp_path / "b.parquet").unlink()
        with pytest.raises(Exception, match=r"FILE_NOT_EXIST|does not exist"):
            rows.filter("raw IS NOT NULL").collect()


@pytest.mark.parametrize(
    "folders",
    [
        {"c.y=M%C3%BCnchen": "München", "c.y=ü%C3%BC%2F": "üü/", "c.y=Paris": "Paris"},
        {"c.y=%C3%BC": "ü", "c.y=Ã¼": "Ã¼"},
        {"c.y=": "", "c.y=a": "a", "c.y=__HIVE_DEFAULT_PARTITION__": None},
    ],
    ids=["mended", "two that Spark reads alike", "empty"],
)
def test_percent_encoded_partition_values_are_utf_8(engine, tmp_path, folders):
    for id, folder in enumerate(folders):
        (tmp_path / folder).mkdir()
        pl.DataFrame({"id": [id]}).write_parquet(tmp_path / folder / "a.parquet")
    rows = engine.rows(engine.open(tmp_path, [check("null", columns=["id"]) | {"check-id": "it"}]).pass_df())
    assert {row["id"]: row["c.y"] for row in rows} == dict(enumerate(folders.values()))
