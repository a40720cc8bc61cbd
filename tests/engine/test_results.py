import polars as pl
import pytest

import sparkdq
from sparkdq.checks import NullCheck, RowCountMinCheck
from sparkdq.core import ValidationSummary
from sparkdq.engine import BatchDQEngine
from sparkdq.exceptions import DataAccessError, DataQualityError
from tests.support.engines import NOW, check

SUITE = [
    check("null", check_id="present", columns=["a"]),
    check("numeric-max", check_id="small", columns=["id"], max_value=3, severity="warning"),
]
ROWS = [(1, "x"), (2, None), (3, "y"), (4, None)]


def ids(engine, frame):
    return sorted(row["id"] for row in engine.rows(frame.select("id")))


def names(engine, frame):
    return [name for name, _ in engine.columns(frame)]


def test_the_views_split_the_rows(engine):
    result = engine.validate(engine.frame("id int, a string", ROWS), SUITE)
    assert [ids(engine, view) for view in (result.pass_df(), result.fail_df(), result.warn_df())] == [
        [1, 3],
        [2, 4],
        [3],
    ]
    assert names(engine, result.df) == ["id", "a", "_dq_passed", "_dq_errors"]
    assert names(engine, result.pass_df()) == result.input_columns == ["id", "a"]
    assert names(engine, result.fail_df()) == ["id", "a", "_dq_errors", "_dq_passed", "_dq_validation_ts"]
    assert names(engine, result.warn_df()) == ["id", "a", "_dq_errors", "_dq_validation_ts"]
    assert engine.rows(result.warn_df().select("_dq_errors")) == [
        {"_dq_errors": [{"check": "NumericMaxCheck", "check-id": "small", "severity": "warning"}]}
    ]
    assert result.summary() == ValidationSummary(4, 2, 2, 1, 0.5, NOW)


def test_fail_levels_choose_what_fails_a_row(engine):
    frame = engine.frame("id int, a string", ROWS)
    result = engine.validate(frame, SUITE, fail_levels=["critical", "WARNING"])
    assert (ids(engine, result.pass_df()), result.summary().failed_records) == ([1], 3)


def test_every_outcome_has_the_same_schemas(engine):
    def schemas(rows, suite=SUITE):
        result = engine.validate(engine.frame("id int, a string", rows), suite)
        return [engine.columns(view) for view in (result.df, result.pass_df(), result.fail_df(), result.warn_df())]

    assert schemas(ROWS) == schemas([]) == schemas([(1, "x")]) == schemas([(9, None)]) == schemas(ROWS, [])


def test_validating_again_replaces_the_annotations(engine):
    failed = engine.validate(engine.frame("id int, a string", ROWS), SUITE).fail_df()
    shape = check("schema", check_id="shape", expected_schema={"id": "int", "a": "string"})
    assert engine.errors(failed, [SUITE[1], shape]) == {4: ["small"]}


def test_awkward_names_pass_through(engine):
    awkward = ["id", "a", "A", "${x}", "^a$", "*", "back`tick", "b.c"]
    frame = engine.load(pl.DataFrame({name: [1, None if index else 2] for index, name in enumerate(awkward)}))
    suite = [check("null", check_id=name, columns=[name]) for name in awkward]
    assert engine.errors(frame, suite) == {2: awkward[1:]}
    assert names(engine, engine.validate(frame, suite).pass_df()) == awkward


def test_more_checks_than_one_mask_holds_keep_their_order(engine):
    suite = [check("numeric-min", check_id=f"c{n}", columns=["id"], min_value=n) for n in range(120)]
    frame = engine.frame("id int", [(0,), (99,), (500,)])
    assert engine.errors(frame, suite) == {id: [f"c{n}" for n in range(id, 120)] for id in (0, 99)}


def test_a_tolerance_keeps_the_gate_open_and_still_quarantines(engine):
    tolerances = {"count": 2, "share": "50%", "low": 1, "just-under": "49.9%"}
    suite = [SUITE[0] | {"check_id": id, "tolerance": value} for id, value in tolerances.items()]
    frame = engine.frame("id int, a string", ROWS)
    report = engine.validate(frame, suite).report(samples=0)
    assert [each.status for each in report.checks] == ["tolerated", "tolerated", "failed", "failed"]
    tolerant = engine.validate(frame, suite[:2])
    tolerant.raise_on_failure()
    assert ids(engine, tolerant.fail_df()) == [2, 4]


def test_a_closed_gate_raises_with_its_report():
    with pytest.raises(DataQualityError, match="present") as raised:
        sparkdq.validate(pl.DataFrame({"id": [1], "a": [None]}), SUITE).raise_on_failure()
    assert not raised.value.report.passed


def test_no_rows_close_the_gate_unless_allowed():
    empty = pl.DataFrame(schema={"id": pl.Int32, "a": pl.String})
    assert not sparkdq.validate(empty, SUITE).report().passed
    assert not sparkdq.validate(empty, SUITE).summary().all_passed
    assert sparkdq.validate(empty, SUITE, allow_empty=True).report().passed


def test_a_summary_never_shows_100_percent_while_a_row_failed():
    assert "99.99%" in str(ValidationSummary(10**7, 10**7 - 1, 1, 0, 1 - 1e-7, NOW))


def test_samples_hold_the_key_and_what_the_check_reads(engine):
    frame = engine.frame(
        "id int, code string, day date, secret string",
        [(1, "b", "2024-01-01", "s"), (2, "c", "2019-01-01", "s"), (3, "c", None, "s"), (4, "a", None, None)],
    )
    checks = [
        check("is-contained-in", check_id="code", allowed_values={"code": ["a"]}),
        check("date-min", check_id="day", columns=["day"], min_value="2020-01-01"),
        check("string-min-length", check_id="secret", column="secret", min_length=5),
    ]
    report = engine.validate(frame, {"key": "id", "sensitive": ["secret"], "checks": checks}).report(samples=2)
    code, day, secret = report.checks
    assert code.samples == [{"id": 1, "code": "b"}, {"id": 2, "code": "c"}]
    assert [(top.values, top.count) for top in code.top_values] == [({"code": "c"}, 2), ({"code": "b"}, 1)]
    assert day.samples == [{"id": 2, "day": "2019-01-01"}]
    assert (secret.samples, secret.top_values) == ([{"id": 1}, {"id": 2}], [])


def test_a_sensitive_maximum_stays_out_of_the_report():
    fresh = check("freshness", check_id="f", column="born", interval=1, period="day")
    frame = pl.DataFrame({"born": ["1990-04-05"]})
    assert "1990" not in str(sparkdq.validate(frame, {"sensitive": "born", "checks": [fresh]}).report().to_dict())


@pytest.mark.frames_only
def test_one_check_runs_alone(engine):
    frame = engine.frame("id int, a string", ROWS)
    marked = NullCheck(check_id="no a", columns=["a"]).validate(frame)
    assert {row["id"]: row["no a"] for row in engine.rows(marked)} == {1: False, 2: True, 3: False, 4: True}
    assert RowCountMinCheck(check_id="n", min_count=5).evaluate(frame).to_dict() == {
        "check": "RowCountMinCheck",
        "check-id": "n",
        "severity": "critical",
        "parameters": {"min_count": 5},
        "result": {"passed": False, "metrics": {"actual_row_count": 4, "min_expected": 5}},
    }


def test_frames_come_back_as_the_kind_that_came_in(tmp_path):
    frame = pl.DataFrame({"id": [1], "a": ["x"]})
    frame.write_parquet(tmp_path / "rows.parquet")
    kinds = [type(sparkdq.validate(data, SUITE).pass_df()) for data in (frame, frame.lazy(), tmp_path / "rows.parquet")]
    assert kinds == [pl.DataFrame, pl.LazyFrame, pl.LazyFrame]


def test_caching_df_serves_every_view(classic_spark):
    check_set = sparkdq.CheckSet().add_checks_from_dicts(SUITE)
    result = BatchDQEngine(check_set).run_batch(classic_spark.frame("id int, a string", ROWS))
    result.df.cache()
    try:
        for view in (result.pass_df(), result.fail_df(), result.warn_df()):
            assert "InMemoryRelation" in view._jdf.queryExecution().optimizedPlan().toString()
    finally:
        result.df.unpersist()


def test_a_text_file_gives_the_same_verdicts_on_each_engine(engine, tmp_path):
    path = tmp_path / "rows.csv"
    good = "".join(f"{id},10,007\n" for id in range(5, 200))
    path.write_text(f"id,n,code\n1,9,007\n2,abc,007\n3,NA,7\n4,10\n{good}")
    suite = [
        check("numeric-min", check_id="bound", columns=["n"], min_value=9),
        check("column-less-than", check_id="sql", column="id", limit="coalesce(n, 0) + 1000"),
        check("string-min-length", check_id="text", column="code", min_length=3),
        check("is-contained-in", check_id="listed", allowed_values={"n": [9, 10, "abc"]}),
    ]
    result = engine.open(path, suite)
    failed = {row["id"]: row for row in engine.rows(result.fail_df())}
    errors = {id: [error["check-id"] for error in row["_dq_errors"]] for id, row in failed.items()}
    assert errors == {"1": ["bound"], "2": ["bound", "sql"], "3": ["text"], "4": ["readable-record"]}
    assert failed["2"]["n"] == "abc"
    assert result.summary().passed_records == len(engine.rows(result.pass_df())) == 195


def test_a_ragged_record_gives_no_secret_away(engine, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("id,ssn,code\n1,SECRET1,a\n2,x,SECRET2,b\n3,SECRET3,b\n4,SECRET4,a\n")
    checks = [
        check("is-contained-in", check_id="code", allowed_values={"code": ["a"]}),
        check("row-count-min", check_id="groups", min_count=2, group_by="code"),
    ]
    report = engine.open(path, {"sensitive": "ssn", "key": "code", "checks": checks}).report()
    assert "SECRET" not in str(report.to_dict())
    assert report.checks[0].samples == [{"record": "line 3: expected 3 fields, found 4"}]
    assert report.checks[1].samples == [{"code": "b"}]


def test_a_ragged_record_fails_at_any_level_and_is_refused_in_a_reference(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("a,b\n1,2\n3,4,5\n6,7\n")
    assert sparkdq.validate(path, [], fail_levels=["warning"]).summary().failed_records == 1
    with pytest.raises(DataAccessError, match="too many or too few"):
        sparkdq.validate(pl.DataFrame({"a": [1]}), [], references={"r": path})


def test_a_column_is_sensitive_in_a_reference_and_inside_an_array():
    data = pl.DataFrame({"n": ["a"], "items": [[{"card": "SECRET1"}]]})
    checks = [
        check("metric-match", check_id="m", metric="max(n)", reference_dataset="r", reference_metric="max(ssn)"),
        check("string-max-length", check_id="card", column="items[*].card", max_length=1),
    ]
    suite = {"sensitive": ["ssn", "items[*].card"], "checks": checks}
    report = sparkdq.validate(data, suite, references={"r": pl.DataFrame({"ssn": ["SECRET2"]})}).report()
    assert [each.status for each in report.checks] == ["failed", "failed"]
    assert "SECRET" not in str(report.to_dict())


def test_a_report_counts_offending_values_and_says_which_checks_fail_together(engine):
    rows = engine.frame("n int, s string", [(n % 8, "ab"[n % 2]) for n in range(-6, 60)])
    suite = [check("sql", check_id=f"rare{n}", condition="n < 100") for n in range(2)]
    suite += [check("sql", check_id=f"seven{n}", condition="n != 7") for n in range(50)]
    suite += [check("sql", check_id="low", condition="n < 1"), check("sql", check_id="a", condition="s = 'a' OR n < 0")]
    report = engine.validate(rows, suite).report(samples=2)
    low, a = report.checks[-2:]
    assert (low.distinct_values, [top.values for top in low.top_values]) == (7, [{"n": 2}, {"n": 3}])
    assert [(top.values, top.count) for top in a.top_values] == [({"s": "b", "n": 3}, 9), ({"s": "b", "n": 1}, 8)]
    assert [(each.check_ids, each.rows) for each in report.overlaps] == [
        (["low", "a"], 25),
        ([*(f"seven{n}" for n in range(50)), "low", "a"], 8),
    ]


def test_samples_take_columns_that_cannot_be_null_and_texts_of_any_collation(classic_spark):
    spark = classic_spark.session
    one, two = ("", "") if spark.version < "4" else ("COLLATE UTF8_LCASE", "COLLATE UNICODE")
    rows = spark.range(2).selectExpr("id", f"chr(65 + 32 * id) {one} AS a", f"string(id) {two} AS b")
    rows = rows.selectExpr("*", "array(a) AS x", "array(b) AS y")
    report = sparkdq.validate(
        rows, [check("not-null", check_id=each, columns=[each]) for each in rows.columns]
    ).report()
    found = [[top.values[each.check_id] for top in each.top_values] for each in report.checks]
    assert found == [[0, 1], ["A", "a"], ["0", "1"], [["A"], ["a"]], [["0"], ["1"]]]


def test_a_result_shows_its_verdict_once_it_is_known_and_in_a_notebook():
    rows = pl.DataFrame({"code": ["secret", None]})
    result = sparkdq.validate(rows, [{"check": "not-null-check", "check-id": "empty", "columns": ["code"]}])
    assert repr(result) == "<BatchValidationResult: 1 check on polars, not counted yet>"
    page = result._repr_html_()
    assert "empty" in page
    assert "secret" not in page
    assert "2 rows: 1 passed (50.0%); 1 failed. The gate is closed" in repr(result)
