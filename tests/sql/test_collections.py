import pytest

from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from sparkdq.plan.staging import select
from sparkdq.sql.binder import sql
from sparkdq.sql.functions.lambdas import any_element
from tests.differential import evaluation
from tests.support.engines import NOW


def values(engine, ddl, rows, text):
    frame = engine.frame(f"id int, {ddl}", [(id, *row) for id, row in enumerate(rows)])
    (answer,) = evaluation.ours(engine, frame, [text], only_ours=False)
    return answer if isinstance(answer, evaluation.Failure) else answer[1]


def test_any_element_nests_and_is_false_where_there_are_no_elements(engine):
    rows = [(0, [[1], [None, 2]]), (1, [[1], None, []]), (2, []), (3, None)]
    inputs = open_inputs(engine.frame("id int, grid array<array<int>>", rows), None, Settings(), engine.time_zone, NOW)
    table = Table(inputs.catalog)
    found = any_element(table.column("grid"), lambda row: any_element(row, lambda cell: sql(":x IS NULL", x=cell)))
    frame = inputs.backend.frame(select(table.rows, [table.column("id"), found]))
    assert sorted(tuple(row) for row in (frame.collect() if engine.name == "spark" else frame.collect().rows())) == [
        (0, True),
        (1, False),
        (2, False),
        (3, False),
    ]


def test_a_position_outside_the_array_gives_null(engine):
    rows = [([5, 6], position) for position in (0, 3, -3, -(2**31), -2)]
    assert values(engine, "a array<int>, i int", rows, "element_at(a, i)") == [None, None, None, None, 5]


@pytest.mark.parametrize(("cast", "expected"), [("CAST", None), ("try_cast", [1, None])])
def test_a_bad_element_spoils_a_cast_but_not_a_try_cast(engine, cast, expected):
    assert values(engine, "a array<string>", [(["1", "x"],)], f"{cast}(a AS ARRAY<INT>)") == [expected]


def test_a_sum_that_overflows_on_its_way_is_null(engine):
    rows = [([2**31 - 1, 1, -1],), ([2**31 - 1, -1, 1],)]
    assert values(engine, "a array<int>", rows, "aggregate(a, 0, (sum, x) -> sum + x)") == [None, 2**31 - 1]


def test_structs_can_be_compared_where_one_side_is_null_in_every_row(engine):
    rows = [({"n": 1},)] * 4
    assert values(engine, "s struct<n:int>", rows, "s = IF(id > 9, s, NULL)") == [None] * 4


def test_an_unknown_function_with_a_lambda_runs_on_spark_only(engine):
    answer = values(engine, "a array<int>", [([1, 2],)], "zip_with(a, a, (x, y) -> x + y)")
    assert answer == [[2, 4]] if engine.name == "spark" else '"zip_with" with a lambda runs on Spark only' in answer
