"""Counts and shares get room for chance, and no more."""

from statistics import mean

import polars as pl
import pytest

from benchmarks.anomalies import MEANS, RATES, SHARE, count_alarms, flagged, replay, share_alarms, smallest_drop
from sparkdq.checks.measure_kinds import as_proportion, counts_things
from sparkdq.sql import Expr, sql, types

COLUMNS = {"a": Expr("column", (), types.BIGINT, "a"), "b": Expr("column", (), types.BOOLEAN, "b")}


@pytest.mark.parametrize("rows", MEANS)
def test_under_one_good_day_in_a_hundred_is_flagged(rows):
    by_day = count_alarms("Poisson", rows, series=30)
    assert max(mean(by_day), mean(by_day[:7])) < 0.01
    assert mean(count_alarms("Poisson", rows, series=15, season="none")) < 0.01
    assert mean(count_alarms("weekends at 50% and 30%", rows, series=15)) < 0.01
    assert mean(count_alarms("Poisson", rows, series=4, groups=10)) < 0.01


def test_counts_that_vary_more_than_poisson():
    assert mean(count_alarms("negative binomial, 30%", 1000, series=40)) < 0.01


def test_the_drops_that_are_caught():
    drops = [smallest_drop(rows, series=10) for rows in MEANS]
    assert drops == pytest.approx([0.8, 0.44, 0.25, 0.14, 0.09, 0.09], abs=0.03)


@pytest.mark.parametrize("rate", RATES)
def test_good_shares_are_seldom_flagged(rate):
    assert mean(share_alarms(rate, rows, series=10) for rows in (20, 300, 10_000)) < 0.01


def test_a_count_that_stands_still_gets_no_room_for_chance():
    assert flagged([50] * 7 + [51, 40]) == [8]
    assert flagged([50, 44, 57, 50, 41, 53, 48, 51, 40]) == []


def test_a_total_gets_room_for_chance_in_its_step():
    steps = [20, 21, 20, 19, 20, 22, 20, 20, 30, 20, 20, 20, 70]
    totals = [10**6 + sum(steps[:day]) for day in range(14)]
    assert flagged(totals, method="change", season="none") == [13]


def test_more_groups_widen_the_fences_of_each():
    counts = [100, 90, 110, 95, 105, 88, 112, 35]
    assert (flagged(counts), flagged(counts, groups=1000)) == ([7], [])


@pytest.mark.parametrize("side", [lambda share: share, lambda share: 1 - share])
def test_shares_near_0_and_near_1_are_judged_alike(side):
    def alarms(shares, rows):
        return flagged([side(share) for share in shares], SHARE, [rows] * len(shares))

    assert alarms([0] * 30 + [0.02, 0.1], 100) == [31]
    assert alarms([0] * 30 + [0.02], 10_000) == [30]
    # A long incident is no burst: it stays flagged, and does not hide the next.
    incident = [0.3] * 10
    assert alarms([0.01] * 40 + incident + [0.01] * 21 + [0.3], 10_000) == [*range(40, 50), 71]


@pytest.mark.parametrize(
    ("metric", "kind"),
    [
        ("count(:a)", "count"),
        ("count(DISTINCT :a)", "count"),
        ("count(*) - count(:a)", "count"),
        ("count_if(:b) + count(:a)", "count"),
        ("coalesce(sum(CASE WHEN :b THEN 1 END), 0)", "count"),
        ("count_if(:b) / count(*)", 1),
        ("1 - count(:a) / count(*)", 1),
        ("(count(*) - count(:a)) / count(*)", 1),
        ("count(DISTINCT :a) / count(:a)", 1),
        ("count_if(:b AND :a > 1) / count(*) FILTER (WHERE :b)", 1),
        ("sum(int(:b)) / count(*)", 1),
        ("avg(double(:a > 1))", 1),
        ("avg(IF(:b, 1.0, 0)) FILTER (WHERE :a > 1)", 1),
        ("avg(IF(:b, 100, 0))", 100),
        ("count_if(:b) / count(*) * 100", 100),
        ("round(100.0 * count_if(:b) / nullif(count(*), 0), 1)", 100),
        ("sum(:a)", None),
        ("avg(:a)", None),
        ("avg(IF(:b, 5, NULL))", None),
        ("avg(IF(:b, :a, 0))", None),
        ("avg(IF(:b, 1, 2))", None),
        ("sum(IF(:b, -1, 0))", None),
        ("count(:a) - count_if(:b)", None),
        ("count(*) / count_if(:b)", None),
        ("count(*) / count(DISTINCT :a)", None),
        ("2 - count_if(:b) / count(*)", None),
        ("-1 * count_if(:b) / count(*)", None),
        ("int(count_if(:b) / count(*))", None),
    ],
)
def test_the_kind_of_a_measure_is_read_from_its_sql(metric, kind):
    measure = sql(metric, **COLUMNS)
    share = as_proportion(measure)
    assert ("count" if counts_things(measure) else share and share.full) == kind


def orders(rows, late):
    return pl.DataFrame({"shop": "a", "late": [True] * late + [False] * (rows - late)})


@pytest.mark.costly
def test_a_share_of_fewer_rows_gets_more_room(engine, run):
    share = "count_if(late) / count(*)"
    checks = [
        {"metric": share},
        {"metric": "avg(IF(late, 1, 0))", "group-by": "shop", "where": "shop = 'a'"},
        {"metric": "round(100.0 * count_if(NOT late) / count(*), 1)"},
    ]
    for day in range(7):
        run(day, orders(2000, 100), *checks)
    few = run(7, engine.load(orders(20, 3)), *checks, validate=engine.validate)
    many = run(7, engine.load(orders(2000, 300)), *checks, validate=engine.validate)
    assert [check.status for check in (*few.checks, *many.checks)] == ["passed"] * 3 + ["failed"] * 3
    for report, rows in ((few, 20), (many, 2000)):
        ((_, fences),) = replay([0.05] * 8, SHARE, [2000] * 7 + [rows])
        metrics = report.checks[0].metrics
        assert (metrics["expected_min"], metrics["expected_max"]) == pytest.approx((fences.low, fences.high))
    empty = run(7, orders(20, 3).clear(), *checks)
    assert [check.status for check in empty.checks] == ["failed"] * 3


def test_runs_that_recorded_no_denominator_serve_as_a_baseline(run, tmp_path):
    check = {"metric": "count_if(late) / count(*)", "min-runs": 3}
    for day in range(3):
        run(day, orders(100, 0), check)
    for file in (tmp_path / "history").iterdir():
        entries = pl.read_parquet(file)
        assert entries.filter(level="measure")["measure"].to_list() == ["value", "whole"]
        entries.filter(pl.col("measure").ne_missing("whole")).write_parquet(file)
    assert [run(3, orders(100, late), check).passed for late in (2, 20)] == [True, False]
