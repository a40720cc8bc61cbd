"""Text that SQL reads as a number or a time, and that is none, never drops out in silence."""

import pytest

import sparkdq
from tests.support.engines import check, results

DDL = "kind string, t string"
ROWS = [("n", "9"), ("n", "1,000"), ("word", "abc"), ("n", None), ("n", "1e50")]


def lenient(condition):
    return check("sql", condition=condition, nulls="pass")


def test_an_implicit_read_that_fails_fails_the_row(engine):
    found = engine.failing(
        DDL,
        ROWS,
        compared=lenient("t > 0"),
        listed=lenient("t NOT IN (1, 2)"),
        defaulted=lenient("coalesce(trim(t) * 1.0, 1) > 0"),
        lagged=lenient("lag(t) OVER (ORDER BY t NULLS FIRST) > 0"),
        filtered=check("null", columns=["kind"], where="t < 0"),
        time=lenient("year(t) > 0") | {"where": "kind = 'word'"},
    )
    assert found == {
        "compared": [1, 2],
        "listed": [1, 2],
        "defaulted": [1, 2],
        "lagged": [4],
        "filtered": [1, 2],
        "time": [2],
    }


def test_a_cast_or_a_guard_keeps_its_meaning(engine):
    found = engine.failing(
        DDL,
        ROWS,
        cast=lenient("CAST(t AS double) > 0 AND try_cast(t AS int) > 0 AND double(t) > 0"),
        either=lenient("kind = 'word' OR t > 0"),
        case=lenient("CASE WHEN kind = 'n' THEN t > 0 ELSE true END"),
        both=check("null", columns=["kind"], where="kind = 'n' AND t > 0"),
        hidden=lenient("coalesce(t > 0, true) OR kind = 'x'"),
    )
    assert found == {"cast": [], "either": [1], "case": [1], "both": [1], "hidden": [1, 2]}


def test_an_implicit_read_that_fails_fails_a_measure(engine):
    def at_most_50(metric, **options):
        return check("metric", metric=metric, max_value=50, **options)

    found = results(
        engine,
        engine.frame(DDL, ROWS[:4]),
        {"ledger": engine.frame(DDL, [("n", "9"), ("n", "$12")])},
        summed=at_most_50("sum(t)"),
        filtered=at_most_50("avg(t) FILTER (WHERE kind = 'n')"),
        cast=at_most_50("sum(try_cast(t AS int))"),
        unseen=at_most_50("sum(t)", where="t = '9'"),
        theirs=check("metric-match", metric="sum(t)", where="t = '9'", reference_dataset="ledger"),
    )
    assert found == {
        "summed": (False, {"value": 9, "unreadable_values": 2}),
        "filtered": (False, {"value": 9, "unreadable_values": 1}),
        "cast": (True, {"value": 9}),
        "unseen": (True, {"value": 9}),
        "theirs": (False, {"value": 9, "reference_value": 9}),
    }


def test_a_match_whose_text_is_no_number_fails_the_row(engine):
    rule = check("lookup", columns=["id"], reference_dataset="floors", condition="price > floors.t", nulls="pass")
    floors = engine.frame("id int, t string", [(1, "1"), (2, "$1")])
    rows = engine.frame("id int, price int", [(1, 5), (2, 5)])
    result = sparkdq.validate(rows, [rule | {"check-id": "c"}], references={"floors": floors})
    assert result.summary().failed_records == 1


@pytest.mark.costly
@pytest.mark.parametrize("type", ["bigint", "decimal(38,0)", "decimal(38,2)"])
def test_text_that_only_rounds_to_a_key_does_not_match_it(engine, type):
    texts = ["1", "1.000", "10e-1", " 1", "0.999", "1.0000000000000000001", "1e-30"]
    rows = engine.frame("id int, k string", list(enumerate(texts)))
    other = engine.frame(f"k {type}", [(0,), (1,)])
    known = {"check": "reference-check", "columns": ["k"], "reference-dataset": "other"}
    failed = engine.validate(rows, [known], references={"other": other}).fail_df()
    assert sorted(row["id"] for row in engine.rows(failed.select("id"))) == [4, 5, 6]
