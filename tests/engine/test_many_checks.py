"""The tests' Spark has no fallback for code that it cannot compile, so a method past the JVM's limit fails here."""

from collections import Counter

import polars as pl

from tests.support.engines import Engine, check

ROWS = pl.DataFrame({"id": range(120)}).with_columns(
    n=pl.when(pl.col("id") % 11 > 0).then(pl.col("id") * 7 % 100), text=(pl.col("id") % 100).cast(pl.String)
)


def suite(size):
    """Each of the row checks fails some row, but for a whole mask of them in the middle."""
    kinds = [
        lambda k: check("numeric-max", columns=["id"], **{"max-value": 118 - k % 40}),
        lambda k: check("is-not-contained-in", **{"forbidden-values": {"text": [str(k % 50), f"x{k}"]}}),
        lambda k: check("regex-match", column="text", pattern=f"^(?!{k % 50}$)", severity="warning"),
        lambda k: check("null", columns=["n"], where=f"id > {k % 100}"),
    ]
    checks = [kinds[index % len(kinds)](index // len(kinds)) for index in range(size)]
    checks[100:100] = [check("numeric-min", columns=["id"], **{"min-value": -1 - k}) for k in range(50)]
    checks.append(check("distinct-ratio", column="text", **{"min-ratio": 0.5}))
    checks.append(check("metric", metric="max(n)", **{"max-value": 99}))
    return [each | {"check-id": f"c{index}"} for index, each in enumerate(checks)]


def outcome(engine, rows, checks):
    result = engine.validate(engine.load(rows), checks)
    report = result.report(samples=2)
    failed = engine.rows(result.fail_df().select("id", "_dq_errors"))
    return (
        result.summary(),
        [(each.check_id, each.failed_rows, each.top_values, each.samples) for each in report.checks],
        [(each.passed, each.metrics) for each in result.aggregate_results],
        report.overlaps,
        {row["id"]: [error["check-id"] for error in row["_dq_errors"]] for row in failed},
    )


def test_hundreds_of_failing_checks_give_on_spark_what_they_give_embedded(classic_spark):
    checks = suite(500)
    found = summary, counts, _, overlaps, errors = outcome(classic_spark, ROWS, checks)
    assert found == outcome(Engine(), ROWS, checks)
    assert Counter(failed > 0 for _, failed, *_ in counts)[True] == 500
    assert 0 < len(errors) == summary.failed_records < len(ROWS)
    assert overlaps


def test_many_checks_count_no_rows_as_zero(classic_spark):
    result = classic_spark.validate(classic_spark.load(ROWS.clear()), suite(100)[:-2])
    assert result.summary().total_records == 0
    assert {each.failed_rows for each in result.report().checks} == {0}
