"""What Spark does to save time on a large Parquet input changes no answer."""

import datetime as dt
import operator
import random
import re
from collections import Counter
from decimal import Decimal

import polars as pl
import pytest

import sparkdq
from sparkdq.core import AggregateEvaluationResult, ObservableAggregateCheck
from sparkdq.plan.queries import Write
from sparkdq.plan.relations import Filter, steps
from sparkdq.sql.expression import FALSE, find
from tests.differential.evaluation import settings
from tests.support.engines import check, polars_frame
from tests.support.rewrites import conditions_in, queries_run

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.fixture
def large(classic_spark, tmp_path, monkeypatch):
    """Stores a frame as Parquet that counts as large."""
    monkeypatch.setattr("sparkdq.backends.spark.estimates.LARGE", 0)

    def store(frame, name="rows", **options):
        frame.write_parquet(tmp_path / f"{name}.parquet", row_group_size=250, **options)
        return classic_spark.session.read.parquet(str(tmp_path / f"{name}.parquet"))

    return store


@pytest.fixture
def queries():
    with queries_run("spark") as run:
        yield run


def narrowings(queries):
    """How the search for offending keys was narrowed: to no row, to some, or not at all."""
    kinds = []
    for query in (
        each
        for each in queries
        if any(map(is_search, steps(each.input))) and "ranges" not in each.reason and not conditions_in([each])
    ):
        tests = [step.condition for step in steps(query.input) if isinstance(step, Filter)]
        kinds.append("none" if FALSE in tests else "some" if "keys-by-bitmaps" in query.rewrites else "all")
    return Counter(kinds)


def is_search(step):
    return getattr(step, "mostly_unique", False) or getattr(step, "how", None) == "anti"


@pytest.fixture
def without_broadcasts(classic_spark):
    """Spark takes every table for too large to broadcast."""
    with settings(classic_spark.session, {"spark.sql.autoBroadcastJoinThreshold": "-1"}):
        yield


def failed_rows(data, suite, **run):
    return [each.failed_rows for each in sparkdq.validate(data, suite, **run).report(samples=0).checks]


@pytest.mark.parametrize("statistics", [True, False])
def test_what_a_probe_proves_clean_leaves_the_pass(large, queries, statistics):
    # The offenders of "often" fill the first round, and hide the last row from it.
    columns = {"clean": (1, 2), "often": (9, 1), "high": (1, 9), "hole": (1, None), "nan": (1.0, float("nan"))}
    frame = pl.DataFrame({name: [common] * 1999 + [last] for name, (common, last) in columns.items()})
    # Statistics keep only the first 64 bytes of a text.
    texts = {name: pl.Series(["a" * 99] * 1999 + [last]) for name, last in (("cut", "a" * 100), ("gap", None))}
    rows = large(frame.with_columns(full=1, **texts), statistics=statistics)
    suite = [
        *(check("numeric-between", check_id=name, columns=[name], min_value=0, max_value=5) for name in columns),
        check("null", check_id="null", columns=["clean", "hole"]),
        *(check("completeness-ratio", check_id=f"{name}?", column=name, min_ratio=1) for name in ("full", "hole")),
        check("is-contained-in", check_id="cut", allowed_values={"cut": ["a" * 99]}),
        check("null", check_id="gap", columns=["gap"]),
    ]
    for data in (rows, rows.where("rand() < 2").repartition(1)):
        assert failed_rows(data, suite) == [0, 1999, 1, 0, 1, 1, 0, 2000, 1, 1]
    pruned, whole = ([{each.value for each in find([one], "column")} for one in own] for own in conditions_in(queries))
    assert [(n, all - left) for n, (all, left) in enumerate(zip(whole, pruned, strict=True)) if all != left] == [
        (0, {"clean"}),
        (3, {"hole"}),
        (5, {"clean"}),
    ]
    measures = next(
        step.measures
        for query in queries
        for step in steps(query.input)
        if conditions_in([query]) and hasattr(step, "measures")
    )
    assert [each.value for each in find([value for _, value in measures], "column")] == ["hole"]


def test_values_known_to_match_leave_the_others_to_the_pattern(large, queries):
    rows = large(pl.DataFrame({"code": ["it's", "b", None, "B"] * 1500 + ["c", "b ", "C"]}))
    result = sparkdq.validate(rows, [check("regex-match", check_id="code", column="code", pattern="^[a-z']+$")])
    assert result.summary().failed_records == 1502
    assert Counter(row.code for row in result.fail_df().collect()) == {"B": 1500, "b ": 1, "C": 1}
    assert [each.value for each in find(*conditions_in(queries), "in")[0].args[1:]] == ["b", "it's"]


def test_bitmaps_find_the_same_keys_as_a_grouping(large, queries):
    chance, count = random.Random(0), 2500
    ends = [-(2**63), 2**63 - 1, -1, 0, 63, 64, -64, -65]
    columns = {
        "clean": [*ends, *range(100, 92 + count)],
        "few": [*ends, *range(100, 87 + count), 63, 2**63 - 1, None, None, -65],
        "many": [64 * (each // 2) for each in range(count)],
        "sparse": [*(chance.getrandbits(63) for _ in range(count - 2)), 5, 5],
        "small": pl.Series([chance.choice([None, *range(-128, 128)]) for _ in range(count)], dtype=pl.Int8),
        "day": [dt.date(1970, 1, 1) + dt.timedelta(chance.randint(-20, 20)) for _ in range(count)],
        "text": chance.choices(["a", "b", None], [9, 9, 1], k=count),
    }
    frame = pl.DataFrame(columns)
    rows = large(frame)
    keys = [["clean"], ["few"], ["many"], ["sparse"], ["small", "text", "day"], ["text", "clean"]]
    suite = [
        *(check("unique-rows", check_id=f"rows {key}", subset_columns=key) for key in keys),
        *(check("distinct-ratio", check_id=name, column=name, min_ratio=0) for name in ("few", "small", "day")),
        check("metric", check_id="all", metric="count(DISTINCT small, text, day)", min_value=1),
    ]
    theirs, ours = (sparkdq.validate(data, suite).aggregate_results for data in (frame, rows))
    assert [each.metrics for each in ours] == [each.metrics for each in theirs]
    assert [each.metrics["duplicate_row_groups"] for each in ours[:4]] == [0, 4, count // 2, 1]
    assert narrowings(queries) == Counter(none=1, some=3, all=2)
    for nulls, guilty in (("pass", 6), ("fail", 8)):
        result = sparkdq.validate(rows, [check("unique", check_id="key", columns=["few"], nulls=nulls)])
        assert result.summary().failed_records == result.fail_df().count() == guilty


def test_bitmaps_find_the_same_orphans_as_a_join(large, queries):
    chance, count = random.Random(0), 2500
    ends = [-(2**63), 2**63 - 1, -1, -64, -65]
    known = pl.DataFrame(
        {
            "id": [*ends, None, *range(count - 6)],
            "sparse": [chance.getrandbits(63) for _ in range(count)],
            "day": [dt.date(1970, 1, 1) + dt.timedelta(index % 40 - 20) for index in range(count)],
            "text": ["a", "b"] * (count // 2),
        }
    )
    frame = known.with_columns(
        clean=pl.col("id").fill_null(0),
        few=pl.col("id").replace({-1: -2, 7: count, 8: count, 9: 2**63 - 2}),
        many=pl.int_range(count, dtype=pl.Int32) * 64,
        text=pl.Series(["b", None, *known["text"][2:]]),
    )
    links = [
        (["clean"], ["id"], "fail"),
        (["few"], ["id"], "pass"),
        (["few"], ["id"], "fail"),
        (["many"], ["id"], "pass"),
        (["sparse"], ["sparse"], "pass"),
        (["text", "day"], ["text", "day"], "fail"),
    ]
    suite = [
        check("reference", check_id=f"{n}", columns=ours, reference_dataset="k", reference_columns=theirs, nulls=nulls)
        for n, (ours, theirs, nulls) in enumerate(links)
    ]
    counts = failed_rows(large(frame), suite, references={"k": large(known, "known")})
    assert counts == failed_rows(frame, suite, references={"k": known}) == [0, 4, 5, count - 39, 0, 2]
    assert narrowings(queries) == Counter(none=1, some=3, all=2)


@pytest.mark.usefixtures("without_broadcasts")
def test_few_guilty_keys_go_to_the_rows_and_not_the_rows_to_them(large, tmp_path):
    frame = pl.DataFrame(
        {
            "row": range(8),
            "id": [1, 1, 2, 3, None, None, 4, 5],
            "owner": ["1", "1", "9", "x", None, "2", "8", "2"],
            "team": [None, None, "a", "a", "b", "b", "c", "c"],
        }
    )
    owners = pl.DataFrame({"owner": [1, 2, 2, None]})
    suite = [
        check("unique", check_id="key", columns=["id"]),
        check("functional-dependency", check_id="team", determinant=["team"], dependent=["id"], where="row < 6"),
        check("reference", check_id="known", columns=["owner"], reference_dataset="owners", where="row != 6"),
        check("metric", check_id="group", metric="min(row)", min_value=1, group_by=["team"]),
    ]
    guilty = {0: ["key", "group"], 1: ["key", "group"], 2: ["team", "known"], 3: ["team", "known"]}
    rows, references = large(frame), {"owners": large(owners, "owners")}
    embedded = sparkdq.validate(frame, suite, references={"owners": owners}).report()
    # Only files can be trusted to give the orphans' keys and then the same rows.
    for data, shuffles in ((rows, 0), (rows.limit(9), 1)):
        result = sparkdq.validate(data, suite, references=references)
        result.write(failed=tmp_path / "failed", overwrite=True)
        assert sorted(pl.read_parquet(tmp_path / "failed" / "*.parquet")["row"]) == list(guilty)
        assert [each.top_values for each in result.report().checks] == [each.top_values for each in embedded.checks]
        failed = result.fail_df()
        plan = failed._jdf.queryExecution().sparkPlan().toString()
        assert len(re.findall("SortMergeJoin.*LeftOuter", plan)) == shuffles
        assert {row.row: [error["check-id"] for error in row._dq_errors] for row in failed.collect()} == guilty


@pytest.mark.usefixtures("without_broadcasts")
def test_nothing_is_broadcast_where_the_search_for_it_would_be_timed(classic_spark):
    with settings(classic_spark.session, {"spark.sql.adaptive.enabled": "false"}):
        rows = classic_spark.frame("id int", [(1,), (1,), (2,)])
        result = sparkdq.validate(rows, [check("unique", check_id="key", columns=["id"])])
        assert result.summary().failed_records == 2
        assert "Broadcast" not in result.fail_df()._jdf.queryExecution().sparkPlan().toString()


def test_a_write_leaves_out_the_checks_that_have_just_held(large, tmp_path, queries):
    rows = large(pl.DataFrame({"id": [1, 2, 3]}))
    suite = [
        check("unique", check_id="key", columns=["id"]),
        check("sql", check_id="odd", condition="id % 2 = 1"),
        check("sql", check_id="small", condition="id * id < 99"),
        check("row-count-min", check_id="some", min_count=1),
    ]
    counted_earlier = sparkdq.validate(rows, suite)
    counted_earlier.summary()
    for result in (sparkdq.validate(rows, suite), sparkdq.validate(rows.limit(9), suite), counted_earlier):
        result.write(tmp_path / "passed", tmp_path / "failed", overwrite=True)
        assert pl.read_parquet(tmp_path / "failed" / "*.parquet")["id"].to_list() == [2]
    # The computed frame is copied, and counted on its copy.
    # What an earlier call counted is not trusted, so its keys are counted again, and its other checks evaluated.
    written = conditions_in(each for each in queries if isinstance(each, Write))
    assert [[each is FALSE for each in own] for own in written] == [[True, False, True]] * 2 + [[True, False, False]]


@pytest.mark.costly
def test_quicker_comparisons_agree_with_python(engine):
    texts = ["", "a", "é", "😀", "ab", "a ", "😀😀", "abc", "é😀é", "abcd", None]
    numbers = ["0", "-0.5", "0.000001", "0.0000001", "999999999999.9999", "-1000000000000", "12.34", "-12.34", "7"]
    wide = [Decimal(each) if abs(Decimal(each)) < 10**10 else None for each in numbers] + [None] * 2
    long = [Decimal(each) if "000001" not in each else None for each in numbers] + [None] * 2
    frame = polars_frame("text string, wide decimal(18,8), long decimal(18,4)", [*zip(texts, wide, long, strict=True)])
    cases = {
        "length(text)": ([None if each is None else len(each) for each in texts], [-1, 0, 1, 3, 2**31 - 1]),
        "wide": (wide, [Decimal(each) for each in numbers[:4]]),
        "long": (long, [Decimal(each) for each in numbers[4:8]]),
    }
    expected = {
        f"{name} {sign} {bound:{'f' if name != 'length(text)' else 'd'}}": sum(
            value is None or not holds(value, bound) for value in values
        )
        for name, (values, bounds) in cases.items()
        for sign, holds in ORDERINGS.items()
        for bound in bounds
    }
    suite = [check("sql", check_id=each, condition=each, nulls="fail") for each in expected]
    assert failed_rows(engine.load(frame), suite) == list(expected.values())


def test_quicker_forms_hold_under_the_sessions_own_settings(classic_spark):
    from pyspark.sql.functions import count

    class Counted(ObservableAggregateCheck):
        def aggregations(self):
            return {"rows": count("*")}

        def _evaluate_from_agg_results(self, results):
            return AggregateEvaluationResult(passed=True, metrics=results)

    rows = classic_spark.frame("price decimal(9,2), at timestamp", [(1, "2024-01-01T06:00:00Z")])
    # A subquery runs as written, so Spark's parser gives this time its zone, on the thread of one of two passes.
    early = "count_if(at < (SELECT TIMESTAMP '2024-01-01 12:00:00'))"
    suite = sparkdq.CheckSet().add_checks_from_dicts(
        [
            check("numeric-min", check_id="price", columns=["price"], min_value=1.5),
            check("unique-rows", check_id="key", subset_columns=["price"]),
            check("metric", check_id="early", metric=early, min_value=1),
        ]
    )
    session = {"spark.sql.session.timeZone": "Asia/Tokyo", "spark.sql.legacy.interval.enabled": "true"}
    with settings(classic_spark.session, session):
        report = sparkdq.validate(rows, suite.add_check(Counted("custom"))).report(samples=0)
    assert [each.status for each in report.checks] == ["failed", "passed", "failed", "passed"]


def test_heavy_checks_keep_every_generated_method_within_the_jits_limit(classic_spark):
    names = [f"n{index}" for index in range(60)]
    frame = pl.DataFrame({"text": ["abc", "a", "abc"], **dict.fromkeys(names, (1, 1, 1))}).with_columns(
        n59=pl.Series([1, 1, -1])
    )
    suite = [
        check("numeric-between", check_id="wide", columns=names, min_value=0, max_value=9, where="text != ''"),
        *(
            check("string-length-between", check_id=f"{n}", column="text", min_length=2, max_length=n)
            for n in range(3, 33)
        ),
    ]
    failed = sparkdq.validate(classic_spark.load(frame), suite).fail_df()
    assert sorted(len(row._dq_errors) for row in failed.collect()) == [1, 30]
    debug = getattr(getattr(classic_spark.session._jvm.org.apache.spark.sql.execution.debug, "package$"), "MODULE$")
    stages = debug.codegenStringSeq(failed._jdf.queryExecution().executedPlan())
    assert 0 < max(stages.apply(index)._3().maxMethodCodeSize() for index in range(stages.size())) <= 8000


def test_hundreds_of_measures_of_files_are_taken_in_slices(large, queries):
    frame = pl.DataFrame({f"n{index}": [index, None, 3 * index] for index in range(60)})
    suite = [
        check("null", check_id="present", columns=["n0"]),
        *(check("metric", check_id=name, metric=f"max({name}) - min({name})", max_value=99) for name in frame.columns),
    ]
    rows, slices = large(frame), []
    for data in (rows, rows.limit(9)):
        result = sparkdq.validate(data, suite)
        assert [each.metrics["value"] for each in result.aggregate_results] == list(range(0, 120, 2))
        assert result.report(samples=0).checks[0].failed_rows == 1
        slices.append(len(queries) - sum(slices))
    assert slices[0] > 3
    assert slices[1] == 1


def test_measures_keep_their_generated_code_beside_many_others_and_beside_text(large, monkeypatch):
    from sparkdq.backends.spark.backend import SparkBackend

    plans, row = [], SparkBackend._answer

    def watched(backend, query):
        found = row(backend, query)
        plans.append(backend.frame(query.input)._jdf.queryExecution().executedPlan().toString())
        return found

    monkeypatch.setattr(SparkBackend, "_answer", watched)
    rows = large(pl.DataFrame({"text": ["a", "b"], **{f"n{index}": [0, 2 * index] for index in range(40)}}))
    spreads = [check("metric", check_id=name, metric=f"stddev_pop({name})", min_value=0) for name in rows.columns[1:]]
    last = check("metric", check_id="text", metric="length(max(text))", min_value=0)
    for suite, values in ((spreads, [*range(40)]), ([*spreads[:9], last], [*range(9), 1])):
        assert [each.metrics["value"] for each in sparkdq.validate(rows, suite).aggregate_results] == values
    generated = [bool(re.search(r"\*\(\d+\) \w+Aggregate.*partial_stddev", plan)) for plan in plans if "stddev" in plan]
    assert generated == [True] * 3
