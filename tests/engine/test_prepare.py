"""Prepared checks are not bound again, and never give a stale answer."""

import datetime as dt
import gc
import weakref

import polars as pl
import pytest

import sparkdq
from sparkdq.core import ConditionCheck
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import MissingColumnError
from sparkdq.sql import expression

NUMBERS = pl.DataFrame({"n": [1, 2, 3, 10]})


def check(name, **parameters):
    return {"check": f"{name}-check", "check_id": name, **parameters}


def failures(data, prepared, **run):
    return [each.failed_rows for each in prepared.validate(data, **run).report(samples=0).checks]


def test_later_batches_are_counted_afresh_but_not_bound_again(monkeypatch):
    checks = sparkdq.prepare([check("sql", condition="n < 3"), check("row-count-min", min_count=3)])
    bound, bind = [], Rules.bind
    monkeypatch.setattr(Rules, "bind", lambda rules, each, *rest: bound.append(each) or bind(rules, each, *rest))
    assert [failures(NUMBERS.head(rows), checks) for rows in (4, 3, 2, 4)] == [[2, 0], [1, 0], [0, 2], [2, 0]]
    assert [each.check_id for each in bound] == ["sql", "row-count-min"]


def test_each_batch_gets_its_own_verdicts_on_any_engine(engine):
    suite = [check("unique", columns=["n"]), check("row-count-min", min_count=2, group_by=["n"])]
    checks = sparkdq.prepare(suite)
    batches = [engine.frame("n int", [(each,) for each in values]) for values in ([1, 1, 2], [3, 3, 3])]
    assert [failures(each, checks) for each in batches] == [[2, 1], [3, 0]]


def test_the_clock_is_each_runs_own():
    times = pl.DataFrame({"at": [dt.datetime(2024, 6, 1, 23, tzinfo=dt.UTC)], "id": 1})
    suite = [
        check("not-in-future", columns=["at"]),
        check("sql", check_id="today", condition="at < current_date"),
        check("sql", check_id="filter", condition="false", where="unix_timestamp() < unix_timestamp(at)"),
        check("lookup", columns=["id"], reference_dataset="r", condition="r.at < now()"),
        check("date-max", columns=["at"], max_value="2024-06-02"),
    ]
    checks = sparkdq.prepare(suite, references={"r": times})
    for _ in range(2):
        assert failures(times, checks, now="2024-01-01") == [1, 1, 1, 1, 0]
        assert failures(times, checks, now="2025-01-01") == [0, 0, 0, 0, 0]
    assert checks.validate(times, now="2024-01-01").fail_df()["_dq_validation_ts"][0].year == 2024


def test_another_schema_or_reference_is_bound_anew(tmp_path):
    suite = [check("sql", condition="n < '3'"), check("reference", columns=["n"], reference_dataset="r")]
    reference, texts = tmp_path / "r.parquet", NUMBERS.cast(pl.String)
    checks = sparkdq.prepare(suite, references={"r": reference})
    (tmp_path / "strays.csv").write_text("n\n" + "1\n" * 99 + "?\n")
    (tmp_path / "clean.csv").write_text("n\n" + "1\n" * 99 + "10\n")
    for data, known, expected in [
        (NUMBERS, NUMBERS, [2, 0]),
        (NUMBERS, NUMBERS.head(1), [2, 3]),
        (NUMBERS, texts.head(2), [2, 2]),
        (texts, texts, [1, 0]),
        (tmp_path / "clean.csv", NUMBERS, [1, 0]),
        (tmp_path / "strays.csv", NUMBERS, [1, 1]),
        (NUMBERS, NUMBERS, [2, 0]),
    ]:
        known.write_parquet(reference)
        assert failures(data, checks) == expected
    with pytest.raises(MissingColumnError):
        checks.validate(NUMBERS.rename({"n": "m"}))


def test_a_text_files_own_spellings_of_null_are_bound_anew(tmp_path):
    checks = sparkdq.prepare([check("is-not-contained-in", forbidden_values={"code": ["N/A"]})])
    for number, (value, expected) in enumerate([("NULL", 0), ("N/A", 1), ("NULL", 0)]):
        (path := tmp_path / f"{number}.csv").write_text(f"id,code\n1,a\n2,{value}\n")
        assert failures(path, checks) == [expected]


def test_later_changes_to_the_set_reach_validate_but_not_prepared_checks():
    checks = sparkdq.CheckSet.of([check("is-contained-in", allowed_values={"n": [1]})])
    prepared = sparkdq.prepare(checks)
    checks.get_all()[0].allowed_values["n"].append(2)
    checks.add_checks_from_dicts([check("null", columns=["n"])])
    assert failures(NUMBERS, prepared) == [3]
    assert sparkdq.validate(NUMBERS, checks).summary().failed_records == 2


def test_a_custom_check_is_bound_for_each_batch():
    class Below(ConditionCheck):
        def holds(self, table):
            return f"n < {limits[-1]}"

    limits, checks = [2], sparkdq.prepare([Below(check_id="below")])
    assert failures(NUMBERS, checks) == [3]
    limits.append(4)
    assert failures(NUMBERS, checks) == [1]


def test_a_stream_that_can_be_read_once_serves_every_batch_and_the_data_too():
    suite = [check("lookup", columns=["n"], reference_dataset="r", condition="n > r.n")]
    checks = sparkdq.prepare(suite, references={"r": NUMBERS.to_arrow().to_reader()})
    assert failures(NUMBERS, checks) == failures(NUMBERS, checks) == [4]
    stream = NUMBERS.to_arrow().to_reader()
    assert sparkdq.validate(stream, suite, references={"r": stream}).summary().failed_records == 4


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="fail_level"):
        sparkdq.validate(NUMBERS, [check("null", columns=["n"])], fail_level=["warning"])


def test_no_data_is_kept_and_the_rest_goes_with_the_set():
    def live_expressions():
        gc.collect()
        return list(expression._interned.values())

    suite = [check("is-contained-in", allowed_values={"n": ["a secret"]}), check("not-in-future", columns=["n"])]
    checks, sizes = sparkdq.prepare(suite), []
    for _ in range(4):
        data = NUMBERS.cast(pl.String)
        assert failures(data, checks)[0] == 4
        rows, data = weakref.ref(data), None
        sizes.append(len(live_expressions()))
        assert rows() is None
    assert sizes[-1] <= sizes[-2]
    del checks
    assert "a secret" not in [node.value for node in live_expressions() if node.is_literal]
