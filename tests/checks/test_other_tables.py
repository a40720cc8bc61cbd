from itertools import product

import polars as pl
import pytest

from tests.support.engines import Engine, check, results

pytestmark = pytest.mark.costly


def test_a_reference_check_fails_only_the_rows_whose_key_is_missing(engine):
    known = check("reference", columns=["a", "b"], reference_dataset="r", reference_columns=["x", "y"])
    assert engine.failing(
        "a int, b string",
        [(1, "p"), (1, "q"), (None, "p"), (2, "p")],
        references={"r": engine.frame("x bigint, y string", [(1, "p"), (1, "p"), (None, "p"), (2, None)])},
        known=known,
        strict=known | {"nulls": "fail"},
    ) == {"known": [1, 3], "strict": [1, 2, 3]}


@pytest.mark.parametrize("repeated", [False, True])
def test_a_lookup_holds_for_every_match(engine, repeated):
    planes = [("a", 2000), ("b", 2020), ("c", None), (None, 2050), *[("a", 2011), ("b", 2020)] * repeated]
    built = check("lookup", columns=["tail"], reference_dataset="planes", condition="year >= planes.year")
    assert engine.failing(
        "tail string, year int",
        [("a", 2010), ("b", 2010), ("c", 2010), ("z", 2010), (None, 2010), ("a", 2012)],
        references={"planes": engine.frame("tail string, year int", planes)},
        built=built,
        lenient=built | {"nulls": "pass"},
        own=built | {"condition": "year > 2010"},
    ) == {"built": [0] * repeated + [1, 2], "lenient": [0] * repeated + [1], "own": [0, 1, 2]}


def test_metrics(engine):
    frame = engine.frame(
        "a int, b double, day date", [(1, 0.5, "2024-01-01"), (3, "NaN", "2024-02-01"), (3, None, None)]
    )
    assert results(
        engine,
        frame,
        ratio=check("metric", metric="sum(a) / count(*)", min_value=2, max_value=3),
        edge=check("metric", metric="max(a)", max_value=3, inclusive=False),
        distinct=check("metric", metric="count(DISTINCT a) + count(b)", min_value=4),
        null=check("metric", metric="avg(a)", min_value=0, where="a > 5"),
        nan=check("metric", metric="isnan(max(b))", min_value=1),
        time=check("metric", metric="max(day)", min_value="2024-02-01"),
        present=check("values-present", column="a", values=[1, 2, None]),
    ) == {
        "ratio": (True, {"value": 7 / 3}),
        "edge": (False, {"value": 3}),
        "distinct": (True, {"value": 4}),
        "null": (False, {"value": None}),
        "nan": (True, {"value": True}),
        "time": (True, {"value": "2024-02-01"}),
        "present": (False, {"missing_values": [2, None]}),
    }


@pytest.mark.parametrize(("dtype", "bits"), [(pl.Int8, 8), (pl.Int32, 32), (pl.Int64, 64)])
def test_a_difference_of_columns_that_overflows_is_null(dtype, bits):
    least, greatest = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    pairs = list(product([least, least + 1, -1, 0, 1, greatest], repeat=2))
    rows = [(a, b, a - b if least <= a - b <= greatest else None) for a, b in pairs]
    frame = pl.DataFrame(rows, schema=dict.fromkeys("abc", dtype), orient="row")
    right = check("metric", metric="count_if(a - b <=> c)", min_value=1)
    assert results(Engine(), frame, right=right)["right"][1] == {"value": len(pairs)}


def test_a_metric_may_use_any_of_sparks_aggregates(spark_engine):
    frame = spark_engine.frame("a int", [(1,), (1,), (2,), (9,)])
    mode = check("metric", metric="mode(a) + max(a)", max_value=3, where="a < 5")
    assert results(spark_engine, frame, mode=mode) == {"mode": (True, {"value": 3})}


def test_metrics_match_within_a_number_or_a_share(engine):
    def match(**options):
        return check("metric-match", metric="sum(a)", reference_dataset="r", **options)

    found = results(
        engine,
        engine.frame("a int", [(100,), (1,)]),
        references={"r": engine.frame("a int, total double", [(100, 101)])},
        exact=match(),
        number=match(within=1),
        share=match(within="1%"),
        tight=match(within="0.99%"),
        other=match(reference_metric="max(total)"),
    )
    assert [passed for passed, _ in found.values()] == [False, True, True, False, True]
    assert found["exact"][1] == {"value": 101, "reference_value": 100}


def test_a_group_that_only_the_reference_has_fails(engine):
    frame = engine.frame("id int, g string", [(1, "a"), (2, None)])
    reference = {"r": engine.frame("id int, g string", [(1, "a"), (2, None), (3, "gone")])}
    suite = {
        "match": check("metric-match", metric="count(*)", reference_dataset="r", group_by="g"),
        "same": check("reconcile", key="id", reference_dataset="r", group_by="g"),
    }
    for passed, metrics in results(engine, frame, reference, **suite).values():
        assert (passed, metrics["groups"], metrics["failed_groups"]) == (False, 3, 1)
        assert [(each["group"], each["rows"]) for each in metrics["first_failed_groups"]] == [({"g": "gone"}, 0)]


def test_a_group_that_one_side_lacks_fails_even_where_the_other_has_no_value(engine):
    frame = engine.frame("g string, a int", [("both", None), ("ours", None)])
    reference = {"r": engine.frame("g string, a int", [("both", None), ("theirs", None)])}
    match = check("metric-match", metric="sum(a)", reference_dataset="r", group_by="g")
    _, metrics = results(engine, frame, reference, match=match)["match"]
    assert [each["group"]["g"] for each in metrics["first_failed_groups"]] == ["ours", "theirs"]


def test_rows_that_share_a_key_are_paired_by_value_with_nulls_last(engine):
    ddl, rows = "k int, a int, tags array<int>", [(1, 5, [1]), (1, 5, [2]), (2, 5, [])]
    frame, reference = engine.frame(ddl, [(2, None, []), *rows]), {"r": engine.frame(ddl, rows[::-1])}
    found = results(engine, frame, reference, same=check("reconcile", key="k", reference_dataset="r"))
    assert found["same"][1] == {"missing": 0, "extra": 1, "changed": 0}


@pytest.mark.parametrize("repeated", [0, 1])
def test_reconciling_counts_missing_extra_and_changed_rows(engine, repeated):
    data = [
        (1, 1.0, "a"),
        (2, 2.1, None),
        (3, "NaN", "x"),
        (None, 0.0, "n"),
        (5, 5.0, "e"),
        *[(1, 1.0, "a")] * repeated,
    ]
    source = [(1, 1.0, "a"), (2, 2.0, None), (3, "NaN", "y"), (None, 0.0, "n"), (6, 6.0, "f"), (7, 7.0, "g")]

    def counts(extra, changed, missing=2):
        return (not (missing or extra or changed), {"missing": missing, "extra": extra, "changed": changed})

    same = check("reconcile", reference_dataset="r", key=["k"])
    assert results(
        engine,
        engine.frame("k int, x double, s string", data),
        references={"r": engine.frame("k bigint, x double, S string", source)},
        all=same,
        close=same | {"within": 0.1},
        some=same | {"columns": ["x"], "within": 0.1, "where": "k IN (2, 3)"},
    ) == {"all": counts(1 + repeated, 2), "close": counts(1 + repeated, 1), "some": counts(0, 0, 0)}
