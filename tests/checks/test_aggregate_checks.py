import polars as pl

from tests.support.engines import check, results


def test_row_counts(engine):
    assert results(
        engine,
        engine.frame("a int", [(1,), (2,), (None,)]),
        least=check("row-count-min", min_count=3),
        most=check("row-count-max", max_count=2),
        exact=check("row-count-exact", expected_count=1, where="a > 1"),
        between=check("row-count-between", min_count=0, max_count=3),
    ) == {
        "least": (True, {"actual_row_count": 3, "min_expected": 3}),
        "most": (False, {"actual_row_count": 3, "max_expected": 2}),
        "exact": (True, {"actual_row_count": 1, "expected_row_count": 1}),
        "between": (True, {"actual_row_count": 3, "min_expected": 0, "max_expected": 3}),
    }


RATIOS = {
    "complete": check("columns-are-complete", columns=["a", "b"]),
    "filled": check("completeness-ratio", column="a", min_ratio=0.8),
    "distinct": check("distinct-ratio", column="a", min_ratio=0.75),
    "unique": check("unique-ratio", column="a", min_ratio=0.7),
}


def test_ratios(engine):
    frame = engine.frame("a double, b int", [(0.0, 1), (-0.0, 1), ("NaN", 1), (2, 1), (None, 1)])
    assert results(engine, frame, **RATIOS) == {
        "complete": (False, {"null_counts": {"a": 1, "b": 0}, "failed_columns": ["a"]}),
        "filled": (
            True,
            {"column": "a", "total_count": 5, "non_null_count": 4, "min_required_ratio": 0.8, "actual_ratio": 0.8},
        ),
        "distinct": (True, {"distinct_count": 3, "row_count": 4, "distinct_ratio": 0.75, "min_expected_ratio": 0.75}),
        "unique": (
            False,
            {"column": "a", "total_count": 5, "unique_count": 3, "actual_ratio": 0.6, "min_required_ratio": 0.7},
        ),
    }


def test_ratios_of_no_rows(engine):
    found = results(engine, engine.frame("a double, b int", []), **RATIOS)
    assert (found["filled"][0], found["filled"][1]["actual_ratio"]) == (True, 1)
    assert (found["distinct"][0], found["distinct"][1]["distinct_ratio"]) == (False, 0)


def test_duplicates_are_found_in_columns_of_any_type(engine):
    frame = pl.DataFrame(
        {
            "tags": [[1, None], [1, None], [2]],
            "labels": pl.Series([{"a": 1, "b": 2}, {"b": 2, "a": 1}, None], dtype=pl.Map(pl.String, pl.Int64)),
            "note": pl.Series([None, None, "x"]),
        }
    )
    found = results(
        engine,
        engine.load(frame),
        rows=check("unique-rows"),
        notes=check("unique-rows", subset_columns=["note"], nulls="pass"),
    )
    assert found == {
        "rows": (False, {"duplicate_row_groups": 1, "checked_columns": ["tags", "labels", "note"]}),
        "notes": (True, {"duplicate_row_groups": 0, "checked_columns": ["note"]}),
    }


def test_freshness_is_measured_from_the_runs_now(engine):
    def within(interval, period, column="at"):
        return check("freshness", column=column, interval=interval, period=period)

    frame = engine.frame(
        "at timestamp, never date, text string",
        [("2024-05-30T12:00:00Z", None, "2024-06-01"), ("2020-01-01T00:00:00Z", None, "soon")],
    )
    found = results(
        engine,
        frame,
        days=within(2, "day"),
        hours=within(47, "hour"),
        month=within(1, "MONTH"),
        never=within(1, "year", "never"),
        text=within(1, "year", "text"),
    )
    assert [passed for passed, _ in found.values()] == [True, False, True, False, False]
    assert found["days"][1] == {"max_timestamp": "2024-05-30 12:00:00", "freshness_threshold": "2 day"}
    assert found["text"][1]["unreadable_values"] == 1


def test_foreign_keys_count_rows_and_match_across_types(engine):
    def known(column, **options):
        return check("foreign-key", column="k", reference_dataset="ref", reference_column=column, **options)

    reference = engine.frame("n bigint, s string", [(1, "1.0"), (1, "2.5"), (None, "x")])
    found = results(
        engine,
        engine.frame("k int", [(1,), (2,), (2,), (None,)]),
        references={"ref": reference},
        numbers=known("n"),
        text=known("s", nulls="pass"),
        filtered=known("n", where="k = 1"),
    )
    assert found == {
        "numbers": (False, {"missing_foreign_keys": 3, "total_rows": 4, "missing_ratio": 0.75}),
        "text": (False, {"missing_foreign_keys": 2, "total_rows": 4, "missing_ratio": 0.5}),
        "filtered": (True, {"missing_foreign_keys": 0, "total_rows": 1, "missing_ratio": 0.0}),
    }


def test_structure_is_a_finding_and_not_an_error(engine):
    frame = engine.frame("id bigint, Price decimal(9,2), at struct<x:array<int>>, extra string", [])
    expected = {"ID": "LONG", "price": "numeric(9, 3)", "at": "STRUCT<x: ARRAY<INTEGER>>", "gone": "map"}
    assert results(
        engine,
        frame,
        present=check("column-presence", required_columns=["price", "at.x", "gone"]),
        shape=check("schema", expected_schema=expected),
        loose=check("schema", expected_schema={"price": "decimal"}, strict=False),
    ) == {
        "present": (False, {"missing_columns": ["gone"]}),
        "shape": (
            False,
            {
                "missing_columns": ["gone"],
                "type_mismatches": {"price": {"expected": "numeric(9, 3)", "actual": "decimal(9,2)"}},
                "unexpected_columns": ["extra"],
            },
        ),
        "loose": (True, {"missing_columns": [], "type_mismatches": {}, "unexpected_columns": []}),
    }


def test_a_failed_aggregate_marks_the_rows_that_it_saw_after_their_own_errors(engine):
    frame = engine.frame("id int, a int", [(1, None), (2, 5), (3, 9)])
    suite = [
        check("row-count-min", check_id="few", min_count=5, where="id < 3"),
        check("row-count-max", check_id="many", max_count=1, severity="warning"),
        check("null", check_id="present", columns=["a"]),
    ]
    assert engine.errors(frame, suite) == {1: ["present", "few", "many"], 2: ["few", "many"], 3: ["many"]}
    summary = engine.validate(frame, suite).summary()
    assert (summary.failed_records, summary.warning_records) == (2, 1)


def test_a_measure_may_have_to_lie_outside_its_bounds_or_be_null(engine):
    def metric(name, **keys):
        return {"check": "metric-check", "metric": f"max({name})", "min-value": 1, "max-value": 3} | keys

    checks = {
        f"{name}_{option}": metric(name, **keys)
        for name in ("inside", "above", "nan", "empty")
        for option, keys in {"outside": {"outside": True}, "nulls": {"nulls": "pass"}}.items()
    }
    failing = engine.failing("inside int, above int, nan double, empty int", [(3, 4, "NaN", None)], **checks)
    assert {id for id, rows in failing.items() if not rows} == {"inside_nulls", "above_outside", "empty_nulls"}


def test_a_repeated_key_counts_once_and_one_with_a_null_does_not(engine):
    def count(**keys):
        return {"check": "duplicate-count-check", "columns": ["a", "b"]} | keys

    failing = engine.failing(
        "a int, b string",
        [(1, "x"), (1, "x"), (1, "x"), (2, "x"), (2, "x"), (2, "y"), (3, None), (3, None)],
        two=count(min_value=2, max_value=2),
        under_two=count(max_value=2, inclusive=False),
        not_two=count(min_value=2, max_value=2, outside=True),
        quarter=count(min_value=25, max_value=25, percent=True),
    )
    assert {id for id, rows in failing.items() if not rows} == {"two", "quarter"}
