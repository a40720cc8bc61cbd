"""Row checks whose verdict depends on other rows."""

import math
from itertools import product

import polars as pl
import pytest

import sparkdq
from sparkdq.backends.choice import backend_for
from sparkdq.backends.stored import Dataset
from sparkdq.core import sql
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.optimize.spark.percentiles import bracket_percentiles
from sparkdq.plan.relations import Aggregate, Scan, named
from sparkdq.sql.expression import column
from sparkdq.sql.types import DOUBLE
from tests.support.engines import check

pytestmark = pytest.mark.costly

BIG = 2**63 - 1


def test_every_row_of_a_repeated_key_fails(engine):
    unique = check("unique", columns=["a", "b"])
    assert engine.failing(
        "a double, b string",
        [(0.0, "x"), (-0.0, "x"), (1, "x"), (None, "x"), (None, "x"), ("NaN", "y"), ("NaN", "y")],
        plain=unique,
        strict=unique | {"nulls": "fail"},
        filtered=unique | {"where": "id > 0"},
    ) == {"plain": [0, 1, 5, 6], "strict": [0, 1, 3, 4, 5, 6], "filtered": [5, 6]}


def test_one_row_of_a_key_can_be_kept(engine):
    first = check("unique", columns=["k"], keep="first", order_by="at")
    assert engine.failing(
        "k int, at int",
        [(1, 2), (1, 1), (1, 3), (2, None), (2, 5), (3, 1), (None, 1), (None, 2)],
        first=first,
        last=first | {"keep": "last"},
        filtered=first | {"where": "at > 1"},
    ) == {"first": [0, 2, 3], "last": [0, 1, 4], "filtered": [2]}


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize(
    ("rule", "failing"),
    [
        (check("unique", columns=["at"], keep="first", order_by="v"), 2),
        (check("unique", columns=["at"], keep="last", order_by="v"), 1),
        (check("monotonic", column="v", order_by="at"), 1),
        (check("monotonic", column="v", order_by="at", direction="decreasing", strict=True), 2),
        (check("no-gaps", column="at"), 1),
    ],
)
def test_ties_break_by_the_other_columns_in_rows_and_in_counts(engine, rule, failing, turn):
    frame = engine.frame("id int, at int, v int", [(0, 1, 9), (1, 5, 3), (2, 5, 3)][::turn])
    other = check("numeric-max", check_id="other", columns=["id"], max_value=2)
    errors = engine.errors(frame, [rule | {"check-id": "rule"}, other])
    assert [id for id, ids in errors.items() if "rule" in ids] == [failing]


def test_a_determinant_has_one_dependent(engine):
    rule = check("functional-dependency", determinant="zip", dependent=["city", "tags"])
    rows = [(1, "a"), (1, "a"), (2, "a"), (2, "b"), (3, "a"), (3, None), (None, "a"), (None, "b")]
    assert engine.failing(
        "zip int, city string, tags array<int>",
        [(*row, [1]) for row in rows],
        plain=rule,
        strict=rule | {"nulls": "fail", "where": "id != 3"},
    ) == {"plain": [2, 3, 4, 5], "strict": [4, 5, 6, 7]}


def test_numbers_and_times_depend_as_text_does(engine):
    rule = check("functional-dependency", determinant="k", dependent=["n", "day"])
    one, two = "2024-01-01", "2024-01-02"
    rows = [(1, None, one), (1, None, one), (2, 1, one), (2, 1, two), (3, 1, one), (3, None, one), (None, 1, one)]
    for nulls, failing in {"pass": [2, 3, 4, 5], "fail": [2, 3, 4, 5, 6]}.items():
        assert engine.failing("k int, n int, day date", rows, alone=rule | {"nulls": nulls}) == {"alone": failing}


def test_a_value_is_compared_with_the_last_readable_one(engine):
    rising = check("monotonic", column="v", order_by="id", partition_by="k")
    assert engine.failing(
        "k string, v double",
        [("a", 5), ("a", None), ("a", 4), ("a", "NaN"), ("a", 4), ("a", 6), (None, 2), (None, 1)],
        rising=rising,
        strict=rising | {"strict": True, "nulls": "fail"},
        falling=rising | {"direction": "decreasing"},
        filtered=rising | {"where": "id > 0"},
    ) == {"rising": [2, 3, 7], "strict": [1, 2, 3, 4, 7], "falling": [3, 5], "filtered": [3, 7]}


@pytest.mark.parametrize(
    ("type", "step", "values", "failing"),
    [
        ("bigint", 1, [BIG, BIG - 1, -BIG - 1, None, BIG - 3, BIG], [1, 4]),
        ("tinyint", 200.5, [-128, 73, 127], [1]),
        ("decimal(5,2)", "0.1", ["0.1", "0.2", "0.31"], [2]),
        ("decimal(38,18)", 1, ["-1", "0", "1.000000000000000001", "2.000000000000000001"], [2]),
        ("double", 0.1, [0.7, 0.8, 1.0, "NaN", "inf", "inf"], [2, 3, 4]),
        ("float", 0.1, [0.1, 0.2, 0.3, 0.4, 0.6], [4]),
        ("string", 1, ["9", "10", "n/a", str(2**53), str(2**53 + 1), str(2**53 + 3)], [2, 3, 5]),
        ("string", "1 hour", ["2024-01-01 01:00:00", "soon", "2024-01-01T02:00:00Z", "2024-01-01 03:00:01"], [1, 3]),
        ("date", "1 month", ["2024-01-31", "2024-02-29", "2024-03-31", "2024-05-01"], [3]),
        ("date", 1, ["2024-02-28", "2024-02-29", "2024-03-02"], [2]),
    ],
)
def test_the_row_after_a_gap_fails(engine, type, step, values, failing):
    assert engine.failing(f"v {type}", values, gap=check("no-gaps", column="v", step=step)) == {"gap": failing}


def test_a_day_follows_the_calendar_and_hours_do_not(engine):
    with engine.in_zone("Europe/Berlin"):
        assert engine.failing(
            "v timestamp",
            ["2024-10-26 12:00:00+02:00", "2024-10-27 12:00:00+01:00"],
            day=check("no-gaps", column="v", step="1 day"),
            hours=check("no-gaps", column="v", step="24 hours"),
        ) == {"day": [], "hours": [1]}


def test_both_rows_of_an_overlap_fail(engine):
    rule = check("no-overlap", start="s", end="e", partition_by="k")
    long = [(1, 0, 10), (1, 1, 2), (1, 5, 6), (1, 10, 11), (1, 3, 3)]
    open = [(2, 0, 1), (2, 1, None), (2, 2, 3), (2, 8, 9)]
    odd = [(3, 0, 9), (3, 5, 4), (3, None, 5), (3, 1, "NaN")]
    assert engine.failing(
        "k int, s int, e double",
        long + open + odd,
        plain=rule,
        strict=rule | {"nulls": "fail", "where": "id NOT IN (0, 6)"},
    ) == {"plain": [0, 1, 2, 6, 7, 8, 10, 12], "strict": [10, 11, 12]}


def test_rounding_neither_makes_nor_hides_an_outlier(engine):
    values = [(BIG - 100 + n, small) for n, small in [(0, 0.1), (1, 0.3), (2, 0.3), (3, None), (50, None)]]
    assert engine.failing(
        "large bigint, small decimal(9,2)",
        values,
        large=check("outlier", column="large"),
        on_the_fence=check("outlier", column="small", threshold=1),
    ) == {"large": [4], "on_the_fence": []}


def test_outliers(engine):
    rule = check("outlier", column="v", partition_by="k")
    spread = [(None, v) for v in (1, 2, 3, 4, 7, 100, "NaN", "inf", None)]
    flat = [(1, 0.1), (1, 0.1), (1, 0.1), (1, 0.1), (1, 0.2), (2, 5)]
    assert engine.failing(
        "k int, v double",
        spread + flat,
        iqr=rule,
        fence=check("outlier", column="v", where="id < 5"),
        z=rule | {"method": "zscore", "threshold": 2},
        constant=rule | {"method": "zscore", "threshold": 0.1, "where": "id IN (8, 9, 10, 11)", "nulls": "fail"},
        mad=rule | {"method": "mad"},
    ) == {"iqr": [5, 6, 7, 13], "fence": [], "z": [5, 6, 7], "constant": [8], "mad": [5, 6, 7, 13]}


def test_stray_text_in_a_file_fails_alone(engine, tmp_path):
    values = ["oops" if id == 30 else id - (id > 30) for id in range(60)]
    (tmp_path / "rows.csv").write_text("id,v,w,none\n" + "".join(f"{i},{v},{v},\n" for i, v in enumerate(values)))
    suite = [
        check("monotonic", column="v", order_by="id"),
        check("monotonic", column="id", order_by="v"),
        check("no-gaps", column="v"),
        check("no-overlap", start="v", end="w"),
        check("outlier", column="v"),
        check("unique", columns=["v"]),
        check("no-gaps", column="id", partition_by="none"),
        check("no-gaps", column="none"),
    ]
    report = engine.open(tmp_path / "rows.csv", [each | {"check-id": str(n)} for n, each in enumerate(suite)]).report()
    assert [each.failed_rows for each in report.checks] == [1, 1, 1, 1, 1, 0, 0, 0]


def failed_rows(frame, *suite):
    report = sparkdq.validate(frame, [each | {"check-id": str(n)} for n, each in enumerate(suite)]).report()
    return [each.failed_rows for each in report.checks]


def test_nanoseconds_count():
    frame = pl.DataFrame({"s": [2, 1, 1003], "e": [1004, 2, 1005]}).cast(pl.Datetime("ns")).with_row_index("id")
    assert failed_rows(
        frame,
        check("unique", columns=["s"]),
        check("monotonic", column="s", order_by="id"),
        check("no-gaps", column="s", step="1 microsecond"),
        check("no-overlap", start="s", end="e"),
    ) == [0, 1, 1, 2]


@pytest.mark.parametrize("rows", [0, 2])
def test_a_column_without_a_type_passes(rows):
    assert (
        failed_rows(
            pl.DataFrame({"v": [None] * rows, "w": [None] * rows}),
            check("unique", columns=["v"]),
            check("unique", columns=["v"], keep="first", order_by="v"),
            check("functional-dependency", determinant="v", dependent="w"),
            check("monotonic", column="v", order_by="w"),
            check("no-gaps", column="v", step="1 day"),
            check("no-overlap", start="v", end="w"),
            check("outlier", column="v", method="mad", partition_by="w"),
        )
        == [0] * 7
    )


@pytest.mark.parametrize(
    "rule",
    [
        check("unique", columns=["k"], keep="first"),
        check("no-gaps", column="k", step=0),
        check("no-gaps", column="k", step="1 fortnight"),
        check("outlier", column="k", threshold=-1),
    ],
)
def test_an_impossible_parameter_is_refused(rule):
    with pytest.raises(InvalidCheckConfigurationError):
        failed_rows(pl.DataFrame({"k": [1]}), rule)


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (check("unique", columns=["k"]), {"nulls": "fail"}),
        (check("unique", columns=["k"], keep="first", order_by="v"), {"keep": "last"}),
        (check("no-gaps", column="v", partition_by="k"), {"step": 5}),
        (check("outlier", column="v", partition_by="k"), {"threshold": 3}),
    ],
)
def test_two_checks_on_one_key_share_a_step(one, two):
    def costly_steps(*suite):
        frame = pl.LazyFrame({"k": [1], "v": [1]})
        plan = sparkdq.validate(frame, [each | {"check-id": str(n)} for n, each in enumerate(suite)]).df
        text = plan.explain(optimized=False).lower()
        return text.count("sort by"), text.count("left join")

    assert costly_steps(one, one | two) == costly_steps(one) != (0, 0)


@pytest.mark.parametrize("type", [pl.Float64, pl.String, pl.Int64, pl.Decimal(9, 1)])
def test_a_few_repeats_are_found_among_many_keys(type):
    twins = ([0.0, -0.0, math.nan, -math.nan] if type == pl.Float64 else [-1, -1, -2, -2]) + [None, None, 1]
    frame = pl.DataFrame({"a": pl.Series([*range(1, 200), *twins], strict=False).cast(type)}).with_columns(
        b=pl.lit("x")
    )
    unique = check("unique", columns=["a", "b"])
    assert failed_rows(frame, unique, unique | {"nulls": "fail"}) == [6, 8]


@pytest.mark.parametrize(
    ("type", "values"),
    [
        (pl.Int64, [-BIG - 1, -BIG, -1, 0, BIG - 1, BIG]),
        (pl.Int64, [4 - BIG, 0, BIG - 4]),
        (pl.Int8, [-128, 0, 127]),
        (pl.Float64, [-math.inf, -1.5, 0.0, 5e-324, math.inf, math.nan]),
    ],
)
def test_two_sort_keys_keep_their_order_at_the_ends_of_their_range(type, values):
    rows = []
    for a, b in product([*enumerate(values), (len(values), None)], repeat=2):
        rows.append({"a": a[1], "b": b[1], "up": len(rows) + 1, "down": (len(values) + 1) ** 2 - len(rows)})
    frame = pl.DataFrame(rows, schema_overrides={"a": type, "b": type}).sample(fraction=1, shuffle=True, seed=1)
    suite = [
        check("sql", condition="row_number() OVER (ORDER BY a NULLS LAST, b NULLS LAST) = up"),
        check("sql", condition="row_number() OVER (ORDER BY a DESC NULLS FIRST, b DESC NULLS FIRST) = down"),
    ]
    assert failed_rows(frame, *suite) == [0, 0]


def test_an_open_end_covers_the_greatest_start():
    frame = pl.DataFrame({"s": [0, 1, BIG, -BIG - 1], "e": [None, 2, None, -BIG]})
    assert failed_rows(frame, check("no-overlap", start="s", end="e")) == [3]


@pytest.mark.spark
def test_percentiles_of_many_rows_are_exact(classic_spark):
    x = "CASE WHEN id % 10 = 0 THEN double('NaN') WHEN id % 10 > 1 THEN sqrt(id * 7919 % 30011) END"
    rows = classic_spark.session.range(30_003, numPartitions=3).selectExpr(f"{x} AS x")
    fractions = [0.25, 0.251, 0.75, 0.95]
    measures = named(sql("percentile(:x, :p)", x=column("x", DOUBLE), p=each) for each in fractions)
    backend, plain = backend_for({None: Dataset(rows)}), Aggregate(Scan(), (), measures)
    quick = bracket_percentiles.apply(plain, None)
    assert list(map(repr, backend.frame(quick).first())) == list(map(repr, backend.frame(plain).first()))
    assert backend.frame(quick.input).distinct().count() < 1000
