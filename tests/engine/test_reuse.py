"""A CheckSet that runs again is not bound again, and never gives a stale answer."""

import datetime as dt
import gc
import weakref

import polars as pl
import pytest

import sparkdq
from sparkdq.core import ConditionCheck
from sparkdq.engine.binding import Rules
from sparkdq.exceptions import MissingColumnError, MissingReferenceDatasetError
from sparkdq.sql import expression

NUMBERS = pl.DataFrame({"n": [1, 2, 3, 10]})


def check(name, **parameters):
    return {"check": f"{name}-check", "check_id": name, **parameters}


def failures(data, checks, **run):
    return [each.failed_rows for each in sparkdq.validate(data, checks, **run).report(samples=0).checks]


def test_later_batches_are_counted_afresh_but_not_bound_again(monkeypatch):
    checks = sparkdq.CheckSet.of([check("sql", condition="n < 3"), check("row-count-min", min_count=3)])
    bound, add = [], Rules.add
    monkeypatch.setattr(Rules, "add", lambda rules, each, origin: bound.append(each) or add(rules, each, origin))
    assert [failures(NUMBERS.head(rows), checks) for rows in (4, 3, 2, 4)] == [[2, 0], [1, 0], [0, 2], [2, 0]]
    assert bound.count(checks.get_all()[0]) == 1
    assert sparkdq.validate(NUMBERS, checks, fail_levels=["warning"]).summary().failed_records == 0


def test_the_clock_and_the_zone_are_each_runs_own():
    times = pl.DataFrame({"at": [dt.datetime(2024, 6, 1, 23, tzinfo=dt.UTC)], "id": 1})
    checks = sparkdq.CheckSet.of(
        [
            check("not-in-future", columns=["at"]),
            check("sql", check_id="today", condition="at < current_date"),
            check("sql", check_id="filter", condition="false", where="unix_timestamp() < unix_timestamp(at)"),
            check("lookup", columns=["id"], reference_dataset="r", condition="r.at < now()"),
            check("date-max", columns=["at"], max_value="2024-06-02"),
        ]
    )
    early, late = ({"now": now, "references": {"r": times}} for now in ("2024-01-01", "2025-01-01"))
    for _ in range(2):
        assert failures(times, checks, **early) == [1, 1, 1, 1, 0]
        assert failures(times, checks, **late) == [0, 0, 0, 0, 0]
        assert failures(times, checks, **late, time_zone="Asia/Tokyo") == [0, 0, 0, 0, 1]
    assert sparkdq.validate(times, checks, **early).fail_df()["_dq_validation_ts"][0].year == 2024


def test_another_schema_or_reference_is_bound_anew(tmp_path):
    suite = [check("sql", condition="n < '3'"), check("reference", columns=["n"], reference_dataset="r")]
    checks, texts = sparkdq.CheckSet.of(suite), NUMBERS.cast(pl.String)
    (tmp_path / "strays.csv").write_text("n\n" + "1\n" * 99 + "?\n")
    for data, reference, expected in [
        (NUMBERS, NUMBERS, [2, 0]),
        (NUMBERS, NUMBERS.head(1), [2, 3]),
        (NUMBERS, texts.head(2), [2, 2]),
        (texts, texts, [1, 0]),
        (tmp_path / "strays.csv", NUMBERS, [1, 1]),
        (NUMBERS, NUMBERS, [2, 0]),
    ]:
        assert failures(data, checks, references={"r": reference}) == expected
    with pytest.raises(MissingReferenceDatasetError):
        sparkdq.validate(NUMBERS, checks)
    with pytest.raises(MissingColumnError):
        sparkdq.validate(NUMBERS.rename({"n": "m"}), checks, references={"r": NUMBERS})


def test_changed_and_custom_checks_are_bound_anew():
    class Below(ConditionCheck):
        def holds(self, table):
            return f"n < {limits[-1]}"

    limits, checks = [2], sparkdq.CheckSet.of([check("is-contained-in", allowed_values={"n": [1]})])
    checks.add_check(Below(check_id="below"))
    assert failures(NUMBERS, checks) == failures(NUMBERS, checks) == [3, 3]
    limits.append(4)
    checks.get_all()[0].allowed_values["n"].append(2)
    assert failures(NUMBERS, checks) == [2, 1]
    checks.clear()
    checks.add_checks_from_dicts([check("is-contained-in", allowed_values={"n": [1, 2, 3, 10]})])
    assert failures(NUMBERS, checks) == [0]


def test_no_data_is_kept_and_the_rest_goes_with_the_set():
    def live_expressions():
        gc.collect()
        return list(expression._interned.values())

    suite = [check("is-contained-in", allowed_values={"n": ["a secret"]}), check("not-in-future", columns=["n"])]
    checks, sizes = sparkdq.CheckSet.of(suite), []
    for _ in range(4):
        data = NUMBERS.cast(pl.String)
        assert failures(data, checks)[0] == 4
        rows, data = weakref.ref(data), None
        sizes.append(len(live_expressions()))
        assert rows() is None
    assert sizes[-1] <= sizes[-2]
    del checks
    assert "a secret" not in [node.value for node in live_expressions() if node.is_literal]
