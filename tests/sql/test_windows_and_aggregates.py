from random import Random

import pytest

from sparkdq.backends.runner import Runner
from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from sparkdq.plan.measures import shared
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import Extend, Scan, steps
from sparkdq.plan.staging import select
from tests.differential import evaluation
from tests.differential.expressions import FORMS, draw
from tests.differential.frames import draw_frame
from tests.support.engines import NOW, Engine, check

GREATEST = 2**63 - 1


def opened(engine, frame):
    return open_inputs(frame, None, Settings(), engine.time_zone, NOW)


def measured(engine, frame, texts, where=None):
    inputs = opened(engine, frame)
    table = Table(inputs.catalog, where=where)
    measures = [shared(table, table.sql(text)) for text in texts]
    values = Runner(inputs.backend).measure(Plan(measures))
    return ["NaN" if values[each] != values[each] else values[each] for each in measures]


def above(limit, **options):
    """Fails the rows whose `x` is not above the limit."""
    return check("column-greater-than", column="x", limit=limit, **options)


@pytest.mark.parametrize("rows", [0, 1, 40])
def test_ungrouped_aggregates_agree_with_polars(spark_engine, rows):
    random = Random(rows)
    frame = draw_frame(random, 40).head(rows)
    forms = [form for form in FORMS if form.family == "aggregates"]
    texts = [draw(random, form, 0).text for form in forms]
    texts = [text for text in texts if not text.startswith(("min", "max"))]
    ours, theirs = (measured(each, each.load(frame), texts) for each in (Engine(), spark_engine))
    assert [each for each in zip(texts, ours, theirs, strict=True) if not evaluation.same(*each[1:], True)] == []


def test_aggregates_of_no_rows_are_null_and_counts_are_zero(engine):
    texts = ["count(*)", "count(DISTINCT x)", "sum(x)", "avg(x)", "max(x)", "stddev(x)", "median(x)", "every(x > 0)"]
    assert measured(engine, engine.frame("x int", []), texts) == [0, 0, *[None] * 6]


def test_a_sum_is_null_only_if_the_total_overflows(engine):
    frame = engine.frame("x bigint, wide decimal(38,0)", [(GREATEST, "9" * 38), (GREATEST, "9" * 38), (-GREATEST, 0)])
    assert measured(engine, frame, ["sum(x)", "sum(abs(x))", "sum(wide)"]) == [GREATEST, None, None]


def test_a_percentile_next_to_an_infinity_is_the_same_everywhere(engine):
    frame = engine.frame("x double", [("-inf",), (1,), ("inf",)])
    texts = [f"percentile(x, {fraction})" for fraction in (0, 0.25, 0.5, 0.75)]
    assert measured(engine, frame, texts) == [float("-inf"), "NaN", 1, float("inf")]


def test_where_keeps_other_rows_out_of_windows(engine):
    assert engine.failing(
        "x int, seen boolean",
        [(1, True), (100, False), (2, True), (100, None), (0, True)],
        rising=above("lag(x, 1, 0) OVER (ORDER BY id)", where="seen"),
        large=above("avg(x) OVER ()", where="seen"),
        many=above("count(*) OVER () - 2", where="seen"),
    ) == {"rising": [4], "large": [0, 4], "many": [0, 4]}


def test_where_may_have_a_window_of_its_own(engine):
    frame = engine.frame("id int, x int", list(enumerate([1, 5, 9, 2, 7])))
    texts = ["max(x - lag(x) OVER (ORDER BY id))", "max(sum(x) OVER ())"]
    assert measured(engine, frame, texts, where="x > avg(x) OVER ()") == [4, 21]
    assert engine.failing(
        "x int",
        [1, 5, 9, 2, 7],
        large=above("lag(x, 1, 0) OVER (ORDER BY id)", where="x > avg(x) OVER ()"),
        late=above("avg(x) OVER ()", where="rank() OVER (ORDER BY id) > 2"),
    ) == {"large": [4], "late": [3]}


def test_ties_do_not_depend_on_the_order_of_the_rows(engine):
    rows = [(id, id % 2, id * 7 % 5) for id in range(8)]
    texts = [f"{call} OVER (ORDER BY k)" for call in ("row_number()", "lag(x)", "last(x)", "rank()")]
    one, two = (
        evaluation.ours(engine, engine.frame("id int, k int, x int", each), texts) for each in (rows, rows[::-1])
    )
    assert one == two
    assert [values for _, values in one] == [
        [1, 5, 2, 6, 3, 7, 4, 8],
        [None, 1, 3, 0, 2, 4, 0, 2],
        [4] * 8,
        [1, 5] * 4,
    ]


def test_polars_keeps_the_order_of_the_rows():
    engine = Engine()
    frame = engine.frame("id int, x int", [(id, id * 7 % 5) for id in range(20)])
    limit = "rank() OVER (PARTITION BY id > 5 ORDER BY x DESC) - avg(x) OVER ()"
    assert engine.validate(frame, [above(limit) | {"check-id": "high"}]).df.select("id", "x").equals(frame)


def test_windows_with_the_same_keys_share_a_step():
    table = Table(opened(Engine(), Engine().frame("k int, x int", [])).catalog)
    query = select(Scan(), [table.sql(f"{call} OVER (ORDER BY k)") for call in ("rank()", "sum(x)", "max(x)")])
    assert [len(step.columns) for step in steps(query) if isinstance(step, Extend)] == [3]


def test_a_total_moves_no_rows_on_spark(classic_spark):
    frame = classic_spark.frame("id int, x int", [(0, 1)])
    rows = classic_spark.validate(frame, [above("avg(x) OVER ()", where="id >= 0") | {"check-id": "high"}]).df
    assert "Window" not in rows._jdf.queryExecution().executedPlan().toString()


def test_where_refuses_a_window_that_runs_as_written(spark_engine):
    limit = "ntile(2) OVER (ORDER BY id)"
    assert spark_engine.failing("x int", [2, 2], high=above(limit)) == {"high": [1]}
    assert spark_engine.failing("x int", [0, 0], high=above("0", where=f"{limit} = 1")) == {"high": [0]}
    with pytest.raises(UnsupportedExpressionError, match="cannot keep rows out of a window"):
        spark_engine.failing("x int", [2, 2], high=above(limit, where="id > 0"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lag(x)", "needs a window"),
        ("rank() OVER ()", "needs an ORDER BY"),
        ("abs(x) OVER ()", "only a window function"),
        ("sum(sum(x)) OVER ()", "values of one row"),
        ("count(DISTINCT x) OVER ()", "without DISTINCT"),
        ("sum(x) OVER (ORDER BY id RANGE 1 PRECEDING)", "RANGE frame"),
        ("stddev(x) OVER (ORDER BY id)", "over this frame runs on Spark only"),
    ],
)
def test_polars_refuses_a_window_by_its_cause(text, cause):
    with pytest.raises((InvalidSQLExpressionError, UnsupportedExpressionError), match=cause):
        Engine().failing("x int", [1], high=above(text))
