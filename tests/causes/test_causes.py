"""A failed row check names the segment that holds its failures."""

import datetime as dt
from decimal import Decimal

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.reports.cause import Cause
from tests.support.engines import check
from tests.support.rewrites import queries_run

N = pl.int_range(pl.len())
AMOUNT = check("null", check_id="amount", columns=["amount"])


def table(rows=600, **columns):
    return pl.select(id=pl.int_range(rows)).with_columns(**columns)


def null_where(condition):
    return pl.when(~condition).then(1)


def either(condition, value, otherwise):
    return pl.when(condition).then(pl.lit(value)).otherwise(pl.lit(otherwise))


def causes(data, *checks, engine=None, **settings):
    report = (engine.open if engine else sparkdq.validate)(
        data, {"checks": list(checks or [AMOUNT]), **settings}
    ).report()
    found = [list(each.causes) for each in report.checks]
    return found if len(checks) > 1 else found[-1]


@pytest.mark.costly
def test_each_kind_of_segment_is_named_and_can_be_pasted(engine):
    is_ios, is_new, at = N % 3 == 0, N % 5 == 0, pl.lit(dt.datetime(2024, 3, 1, tzinfo=dt.UTC))
    symptoms = {"a": is_ios & is_new, "b": N % 7 == 0, "c": N.is_between(240, 359), "d": N % 11 < 2}
    rows = table(
        source=either(is_ios, "ios", "web"),
        version=either(is_new, "5.2", "5.1"),
        coupon=null_where(N % 7 == 0),
        loaded_at=at + pl.duration(minutes=N),
        price=(N % 11).cast(pl.Decimal(5, 2)) / 2,
        **{name: null_where(each).fill_null(-1) for name, each in symptoms.items()},
    )
    data = engine.load(rows)
    suite = [check("sql", check_id=name, condition=f"{name} > 0") for name in symptoms]
    found = [each.causes for each in engine.validate(data, suite).report().checks]
    assert found == [
        [Cause("source = 'ios' AND version = '5.2'", 40, 40)],
        [Cause("coupon IS NULL", 86, 86)],
        [
            Cause(
                "loaded_at >= TIMESTAMP '2024-03-01 04:00:00' AND loaded_at < TIMESTAMP '2024-03-01 06:00:00'", 120, 120
            )
        ],
        [Cause("price IN (0, 0.5)", 110, 110)],
    ]
    pasted = [each | {"where": own[0].where} for each, own in zip(suite, found, strict=True)]
    counts = [(each.checked_rows, each.failed_rows) for each in engine.validate(data, pasted).report(0).checks]
    assert counts == [(own[0].rows, own[0].failed_rows) for own in found]


@pytest.mark.costly
def test_counts_are_exact_where_the_search_saw_only_a_sample(engine):
    rows = table(30_000, shop=N % 10, kind=N % 3, amount=null_where((N % 10 == 4) | (N % 101 == 0)))
    shops = engine.load(pl.DataFrame({"known": [0, 1]}))
    suite = [
        AMOUNT | {"where": "kind < 2"},
        check("reference", check_id="kind", columns=["kind"], reference_dataset="kinds", reference_columns=["known"]),
    ]
    amount, kind = engine.validate(engine.load(rows), suite, references={"kinds": shops}).report().checks
    assert (amount.causes, kind.causes) == ([Cause("shop = 4", 2000, 2000)], [])


@pytest.mark.costly
def test_a_file_is_a_segment(engine, tmp_path):
    if engine.name not in ("polars", "spark"):
        pytest.skip("a table has no files")
    for n in range(4):
        table(50, amount=null_where((N < 40) & (n == 2))).write_parquet(tmp_path / f"part {n}.parquet")
    (cause,) = causes(tmp_path, engine=engine)
    assert cause == Cause("endswith(_dq_source, '/part 2.parquet')", 50, 40)
    (pasted,) = engine.open(tmp_path, [AMOUNT | {"where": cause.where}]).report(0).checks
    assert (pasted.checked_rows, pasted.failed_rows) == (50, 40)


def test_a_database_has_causes_too(database):
    rows = table(5_000, shop=N % 10, day=(N % 7).cast(pl.Date), amount=null_where((N % 10 == 4) & (N % 7 == 1)))
    assert database.validate(database.load(rows), [AMOUNT]).report().checks[0].causes == [
        Cause("shop = 4 AND day = DATE '1970-01-02'", 71, 71)
    ]


def test_a_time_is_written_in_the_runs_zone():
    at = pl.lit(dt.datetime(2024, 3, 1, tzinfo=dt.UTC)) + pl.duration(minutes=N)
    found = causes(table(at=at, amount=null_where(N >= 510)), **{"time-zone": "Asia/Kolkata"})
    assert found == [Cause("at >= TIMESTAMP '2024-03-01 14:00:00'", 90, 90)]


def test_prepared_checks_read_each_batchs_own_file(tmp_path):
    prepared = sparkdq.prepare([AMOUNT | {"where": "endswith(_dq_source, '/b.parquet')"}])
    for name in "ab":
        table(amount=null_where(N < 9)).write_parquet(tmp_path / f"{name}.parquet")
    assert [prepared.validate(tmp_path / f"{name}.parquet").summary().failed_records for name in "ab"] == [0, 9]
    with pytest.raises(sparkdq.exceptions.MissingColumnError, match="_dq_source"):
        prepared.validate(table(amount=N))


def test_the_simplest_segment_wins():
    rows = table(
        source=either(N % 4 == 0, "ios", "web"), plan=N % 40 > 0, amount=null_where((N % 4 == 0) & (N % 40 > 0))
    )
    assert causes(rows) == [Cause("source = 'ios'", 150, 135)]


def test_two_causes_are_both_named():
    rows = table(shop=N % 10, coupon=null_where(N % 13 == 0), amount=null_where((N % 10 == 4) | (N % 13 == 0)))
    assert causes(rows) == [Cause("shop = 4", 60, 60), Cause("coupon IS NULL", 47, 47)]


def test_checks_with_one_cause_give_it_one_name():
    at, inside = pl.lit(dt.datetime(2024, 3, 1)) + pl.duration(seconds=N * 7), N.is_between(31_234, 36_789)
    rows = table(90_000, at=at, a=null_where(inside & (N % 7 == 0)), b=null_where(inside & (N % 11 == 3)))
    one, two = causes(rows, *(check("null", check_id=name, columns=[name]) for name in "ab"))
    assert one[0].where == two[0].where
    assert one[0].where.startswith("at >= TIMESTAMP '2024-03-03 12:4")


def test_columns_that_are_null_together_do_not_hide_where_they_are():
    lost = null_where((N % 10 == 4) & (N % 7 > 0))
    rows = table(shop=N % 10, amount=lost, **{f"c{n}": lost for n in range(12)})
    assert causes(rows) == [Cause("c0 IS NULL", 51, 51), Cause("shop = 4", 60, 51)]
    found = causes(rows.select("shop", "amount", "c0"), AMOUNT, check("null", check_id="c0", columns=["c0"]))
    assert [[each.where for each in own] for own in found] == [
        ["shop = 4", "c0 IS NULL"],
        ["shop = 4", "amount IS NULL"],
    ]


@pytest.mark.parametrize("rows", [600, 60_000])
def test_checks_that_fail_together_by_value_do_not_point_at_each_other(rows):
    is_bad = (N % 10 == 4) & (N % 7 > 0)
    data = table(rows, shop=N % 10, total=either(is_bad, -1, 1), currency=either(is_bad, "???", "EUR"))
    rules = {"total": "total > 0", "currency": "currency = 'EUR'"}
    found = causes(data, *(check("sql", check_id=name, condition=rule) for name, rule in rules.items()))
    assert [[each.where for each in own] for own in found] == [
        ["shop = 4", "currency = '???'"],
        ["shop = 4", "total = -1"],
    ]


def test_a_column_with_other_failures_of_its_own_can_be_the_first_cause():
    rows = table(shop=N % 20, region=N % 10, amount=null_where(N % 20 == 4))
    found, _ = causes(rows, AMOUNT, check("sql", check_id="shop", condition="shop < 19"))
    assert found == [Cause("shop = 4", 30, 30)]


def test_a_later_cause_has_no_value_that_only_overlaps_an_earlier_one():
    is_ios, zone = N % 10 == 0, pl.when(N % 50 == 0).then(pl.lit("port")).otherwise(pl.format("z{}", N % 7))
    zone = pl.when(N % 20 == 1).then(pl.lit("airport")).otherwise(zone)
    rows = table(source=either(is_ios, "ios", "web"), zone=zone, amount=null_where(is_ios | (N % 20 == 1)))
    rows = rows.with_columns(borough=either((N % 20 == 1) | (N % 30 == 0) | (N % 40 == 3), "east", "west"))
    assert causes(rows) == [Cause("source = 'ios'", 60, 60), Cause("zone = 'airport'", 30, 30)]


@pytest.mark.parametrize("failing", [N % 7 == 0, N < 4, N >= 0], ids=["evenly", "too few", "all"])
def test_nothing_is_said_of_failures_that_have_no_segment(failing):
    assert causes(table(shop=N % 10, first=N < 4, amount=null_where(failing))) == []


def test_a_segment_has_no_column_that_the_check_reads():
    rows = table(order=pl.struct(total=N % 10, shop=N % 5), kind=N % 10)
    rule = check("sql", check_id="total", condition="`order`.total != 3", where="kind >= 0")
    assert causes(rows, rule) == [Cause("order.shop = 3", 120, 60)]


@pytest.mark.parametrize("value", ["it's", "a\\b", "${home}", "<b>|`x`", "", "é\t\x1b[31m"])
def test_any_text_and_any_name_is_written_as_sql(value):
    rows = table(**{"a `b`.c": either(N % 9 == 0, value, "other")}, amount=null_where(N % 9 == 0))
    (cause,) = causes(rows)
    assert sparkdq.validate(rows, [AMOUNT | {"where": cause.where}]).report(0).checks[0].checked_rows == 67


@pytest.mark.parametrize(
    ("values", "where"),
    [
        ((N * 1e300).cast(pl.Float64), "x >= 5E+302"),
        (N * (1.7976e308 / 599), "x >= 1.5E+308"),
        (N / 1e9, "x >= 0.0000005"),
        (N - 1000, "x >= -500"),
        (N * 10**15 + 1, "x >= 500000000000000000"),
        (pl.lit(dt.date(2024, 1, 1)) + pl.duration(days=N), "x >= DATE '2025-05-15'"),
        (pl.when(N > 0).then(N).otherwise(float("-inf")), "x >= 500"),
        (N.cast(pl.Decimal(38, 20)) * Decimal("0.001"), "x >= 0.5"),
    ],
)
def test_a_range_has_a_round_end(values, where):
    assert causes(table(x=values, amount=null_where(N >= 500)).drop("id")) == [Cause(where, 100, 100)]


def test_odd_values_are_no_trouble():
    nan, far = pl.when(N % 5 == 0).then(float("nan")).otherwise(N), (N % 5 * 10**7).cast(pl.Date)
    rows = table(nan=nan, far=far, list=pl.concat_list(N), none=None, blob=pl.lit(b"x"), amount=null_where(N % 5 == 0))
    assert causes(rows) == [Cause("far = DATE '1970-01-01'", 120, 120)]


def test_a_sensitive_column_or_partition_is_in_no_segment(tmp_path):
    for name in ("alice", "bob", "carol"):
        rows = table(50, card=pl.struct(owner=pl.lit(name)), amount=null_where((N >= 0) & (name == "bob")))
        rows.write_parquet(tmp_path / f"name={name}" / "rows.parquet", mkdir=True)
    assert causes(tmp_path) == [Cause("name = 'bob'", 50, 50)]
    assert causes(tmp_path, sensitive=["name"]) == [Cause("card.owner = 'bob'", 50, 50)]
    assert causes(tmp_path, sensitive=["name", "card"]) == []


def test_a_path_in_another_column_does_not_give_a_sensitive_partition_away():
    rows = table(ssn=N, path=pl.format("in/ssn={}/rows.csv", N % 9), amount=null_where(N % 9 == 0))
    assert causes(rows, sensitive=["ssn"]) == []


def test_a_field_that_a_broken_record_has_shifted_is_in_no_segment(tmp_path):
    lines = ["secret,ios,1" if n % 9 else "x,secret,,1" for n in range(300)]
    (path := tmp_path / "rows.csv").write_text("\n".join(["ssn,source,amount", *lines]))
    assert "secret" not in str(sparkdq.validate(path, {"sensitive": "ssn", "checks": [AMOUNT]}).report().to_dict())


def test_dates_of_two_meanings_are_in_no_segment(tmp_path):
    lines = [f"0{n % 9 + 1}/02/2024,{n % 9 or ''},{n % 9 == 0}" for n in range(300)]
    (path := tmp_path / "rows.csv").write_text("\n".join(["day,amount,late", *lines]))
    assert causes(path) == [Cause("late = true", 34, 34)]


def test_an_unchecked_column_that_cannot_be_read_costs_only_the_causes(caplog):
    rows = table(shop=N % 10, amount=null_where(N % 10 == 4))
    raising = duckdb.connect().from_arrow(rows.to_arrow()).select("*, ('x' || id)::int AS code")
    for data in (rows.lazy().with_columns(code=pl.format("x{}", "id").cast(pl.Int8)), raising):
        caplog.clear()
        (found,) = sparkdq.validate(data, [AMOUNT]).report().checks
        assert (found.failed_rows, len(found.samples), list(found.causes)) == (60, 5, [])
        assert [each.startswith("No causes are named") for each in caplog.messages] == [True]


def reasons(rows, suite, samples=5):
    with queries_run("polars") as queries:
        sparkdq.validate(rows, suite).report(samples)
    return [each.reason for each in queries]


def test_the_passes_do_not_grow_with_the_checks_or_the_columns():
    rows = table(shop=N % 10, **{f"c{n}": null_where(n % 10 == N % 10) for n in range(30)})
    suite = [check("null", check_id=f"c{n}", columns=[f"c{n}"]) for n in range(30)]
    assert reasons(rows, suite) == reasons(rows.select("shop", "c0"), suite[:1])


def test_nothing_is_spent_without_failures_or_samples_or_if_turned_off():
    bad = table(shop=N % 10, amount=null_where(N % 10 == 4))
    assert len(reasons(table(amount=N), [AMOUNT])) == len(reasons(bad, [AMOUNT], samples=0)) == 1
    assert len(reasons(bad, {"causes": False, "checks": [AMOUNT]})) == 2
    assert sparkdq.validate(bad, [AMOUNT]).report().without_samples().checks[0].causes == ()


def test_free_text_is_not_read_from_a_large_table_unless_it_has_nulls(monkeypatch):
    monkeypatch.setattr("sparkdq.causes.run.LARGE", 0)
    note, failing = pl.format("note {}", N), N % 20 == 0
    rows = table(2_000, note=pl.when(failing).then(pl.lit("to do")).otherwise(note), amount=null_where(failing))
    assert causes(rows) == []
    assert causes(rows.with_columns(note=pl.when(~failing).then(note))) == [Cause("note IS NULL", 100, 100)]


def test_an_incremental_run_does_not_read_old_files_for_causes(tmp_path):
    found = []
    for n in range(2):
        table(shop=N % 10, amount=null_where(N % 10 == 4)).write_parquet(tmp_path / f"t/{n}.parquet", mkdir=True)
        suite = {"name": "t", "checks": [AMOUNT]}
        found += sparkdq.validate(tmp_path / "t", suite, history=tmp_path / "h", incremental=True).report().checks
    assert [list(each.causes) for each in found] == [[], []]


@pytest.mark.costly
def test_the_days_that_stand_for_always_and_never_are_named(engine):
    is_first, is_last, usual = N % 10 == 0, N % 10 == 1, dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    rows = table(
        since=either(is_first, dt.date.min, usual.date()),
        until=either(is_last, dt.datetime(9999, 12, 31, tzinfo=dt.UTC), usual),
        amount=null_where(is_first | is_last),
    )
    found = engine.validate(engine.load(rows), [AMOUNT]).report().checks[0].causes
    assert sorted(found, key=str) == [
        Cause("since = DATE '0001-01-01'", 60, 60),
        Cause("until = TIMESTAMP '9999-12-31 00:00:00'", 60, 60),
    ]
