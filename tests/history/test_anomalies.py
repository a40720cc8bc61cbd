import datetime as dt
import random
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from benchmarks.anomalies import SHARE, flagged, replay
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.sql.syntax.tokens import RefusedSqlError

pytestmark = pytest.mark.costly

NUMBER = "avg(1.5)"


def test_a_year_of_flights(run):
    days = pl.read_csv(Path(__file__).parent / "stored/flights-by-day.csv")
    shares = (days["cancelled"] / days["flights"]).to_list()
    counts = days["flights"].to_list()
    assert len(flagged(counts)) == 10
    assert [fences.admit(counts[day] // 2) for day, fences in replay(counts)] == [False] * 358
    assert flagged(shares, SHARE, counts) == [15, 27, 38, 39, 64, 338, 343, 347]

    def judge(index, kept=1.0):
        _, flights, cancelled = days.row(index)
        rows = pl.DataFrame({"dep_time": [None] * cancelled + [1] * (flights - cancelled)}).head(int(flights * kept))
        report = run(index, rows, {}, {"metric": "count_if(dep_time IS NULL) / count(*)"})
        return [check.status for check in report.checks]

    verdicts = {days["day"][index]: judge(index) for index in range(43)}
    assert verdicts["2013-02-08"][1] == verdicts["2013-02-09"][1] == "failed"
    assert (judge(43)[0], judge(43, kept=0.5)[0]) == ("passed", "failed")


def test_the_baseline():
    assert flagged([1000] * 30 + [1003, 980, 1040, 800]) == [33]
    assert flagged([0] * 30 + [1, 0, 9]) == [32]
    assert flagged([0, 0, 0, 0, 6] * 8 + [60])[-1:] == [40]
    assert not set(flagged([0, 0, 0, 0, 6] * 8)) & set(range(28, 40))
    # Earlier anomalies neither hide the next one nor make a normal day look odd.
    assert flagged([1000] * 35 + ([10] + [1000] * 6) * 2 + [10]) == [35, 42, 49]
    assert flagged([1000] * 35 + [2000] * 40) == list(range(35, 56))
    assert flagged([1000] * 35 + [2000] * 40, season="none") == list(range(35, 46))
    week = [1000] * 5 + [100] * 2
    assert flagged(week * 5 + [100] + week[1:5] + [1000, 50]) == [35, 40, 41]
    hours = ([10] * 8 + [500] * 16) * 5
    assert [n for n in flagged([*hours, 500], step=dt.timedelta(hours=1), season="day") if n >= 72] == [120]
    total = [10**6 + 1000 * day for day in range(30)]
    total[20] = 5
    assert flagged([*total, total[-1]], method="change", season="none") == [20, 30]
    assert flagged([100] * 10 + [119, 121], threshold="20%") == [11]
    assert flagged([1.0] * 10 + [None], NUMBER) == [10]
    assert flagged([1.0, None] * 10, NUMBER) == []


def test_noise_is_seldom_flagged():
    draw = random.Random(1)
    assert len(flagged([draw.gauss(1000, 100) for _ in range(400)], NUMBER)) < 8


def test_verdicts_and_vanished_groups(engine, run):
    def shops(**sizes):
        day = dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC)
        names = {"odd": "o'\"${x}\\é", "none": None}
        rows = [(names.get(name, name), len(name), day, 2.5) for name, size in sizes.items() for _ in range(size)]
        return pl.DataFrame(rows, ["shop", "size", "opened", "price"], orient="row")

    checks = [
        {"min-runs": 2},
        {"min-runs": 2, "group-by": ["shop", "size", "opened"]},
        {"min-runs": 2, "group-by": "shop", "metric": "avg(price)", "where": "price > 0"},
    ]
    usual = shops(a=40, b=40, odd=40, none=40)
    first = run(0, engine.load(usual), *checks, validate=engine.validate)
    assert first.passed
    assert {check.metrics["note"] for check in first.checks} == {"not judged yet: 0 of 2 earlier runs"}
    assert "not judged yet" in str(first)
    run(1, usual, *checks)
    today = engine.load(shops(a=41, none=5, new=3))
    total, counts, prices = run(2, today, *checks, validate=engine.validate).checks
    low, high = pytest.approx(105.8, abs=0.1), pytest.approx(225.2, abs=0.1)
    assert total.metrics == {"value": 49, "expected": 160, "expected_min": low, "expected_max": high}
    assert (total.trend[-1].value, total.trend[-1].low, total.trend[-1].high) == (49, low, high)
    failures = {each["group"]["shop"]: each["metrics"]["value"] for each in counts.metrics["first_failed_groups"]}
    assert failures == {"b": 0, "o'\"${x}\\é": 0, None: 5}
    assert (counts.metrics["groups"], counts.failed_rows) == (5, 5)
    assert [each["group"]["shop"] for each in prices.metrics["first_failed_groups"]] == ["b", "o'\"${x}\\é"]


def test_groups_of_files_and_of_nanoseconds(engine, run, tmp_path):
    file, check = tmp_path / "day.csv", {"min-runs": 1, "group-by": "shop"}
    file.write_text("shop,n\n" + "1,1\n2,1\n" * 50)
    run(0, file, check)
    file.write_text("shop,n\n")
    assert run(1, file, check, validate=engine.open).checks[0].metrics["failed_groups"] == 2
    times = pl.DataFrame({"at": pl.Series([0, 10**9] * 50).cast(pl.Datetime("ns"))})
    check = {"min-runs": 1, "group-by": "at"}
    run(0, times, check)
    times.gather_every(2).write_parquet(tmp_path / "times.parquet")
    metrics = run(1, tmp_path / "times.parquet", check, validate=engine.open).checks[0].metrics
    assert (metrics["groups"], metrics["failed_groups"]) == (2, 1)


def test_refusals(run):
    with pytest.raises(InvalidCheckConfigurationError, match="must be a number"):
        run(0, 1, {"metric": "max(current_date())"})
    with pytest.raises(RuntimeCheckConfigurationError, match=r'check "c0".*1,001 groups'):
        run(0, 1001, {"group-by": "id"})
    with pytest.raises(InvalidCheckConfigurationError, match="suite's name"):
        sparkdq.validate(pl.DataFrame({"a": [1]}), [], history="unused")


@pytest.mark.parametrize(("text", "passes"), [("12", True), (None, True), ("abc", False)])
def test_text_that_spells_no_number_never_becomes_normal(run, text, passes):
    data = pl.DataFrame({"code": [text]}, {"code": pl.String})
    assert [run(day, data, {"metric": "trim(max(code))", "min-runs": 1}).passed for day in range(2)] == [passes] * 2
    with pytest.raises(RefusedSqlError, match="alphabet"):
        run(2, data, {"metric": "max(code)"})


@pytest.mark.parametrize(("metric", "since"), [("count(*)", 10), ("avg(price)", 8)])
def test_a_vanished_group_fails_for_three_weeks_and_then_stays_normal(run, metric, since):
    both = pl.DataFrame({"shop": ["a", "b"] * 500, "price": 2.5})
    check = {"group-by": ["shop"], "metric": metric}
    gates = [run(day, both if day < since else both.filter(shop="a"), check).passed for day in range(since + 29)]
    assert gates == [True] * since + [False] * 21 + [True] * 8
