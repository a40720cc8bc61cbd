"""Values on which a database's own arithmetic, casts and aggregates would raise, or would give another answer."""

import pytest

from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from sparkdq.plan.staging import group, select
from sparkdq.sql.functions.summaries import at_percents, counts_below, estimate_distinct
from tests.differential import evaluation
from tests.differential.on_databases import embedded_parts_of_sql, queries_run_again
from tests.support.engines import NOW, Engine, polars_frame

ODD = ["NaN", "Infinity", "-Infinity", -0.0, None]
PREVIOUS = "OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
TRAPS = {
    "integers overflow": (
        "bigint",
        [2**63 - 1, -(2**63), -1, 0, None],
        ["x + 1", "x * x", "x div -1", "x % -1", "pmod(-5L, x)", "abs(x)", "shiftleft(x, 65)", "x >>> 1", "int(x)"],
    ),
    "decimals round once": (
        "decimal(38,18)",
        ["9" * 20, "9" * 20, "0.0000005", "-2.5", "1e-18", None],
        ["x * x", "x + 0.1", "x / 3", "x div 0.001", "bround(x)", "ceil(x, -1)", "double(x)", "sum(x)", "avg(x)"],
    ),
    "a decimal keeps its places": ("decimal(2,2)", ["0.5", "-0.01", "0"], ["string(x)", "string(x * 2)", "avg(x)"]),
    "doubles go by their shortest digits": (
        "double",
        [1.005, 0.1 + 0.2, 2.0**-24, 2.0**63, 1e23, 1e7, 1e-4, *ODD],
        ["string(x)", "round(x, 2)", "bround(x, 16)", "CAST(x AS decimal(38,23))", "bigint(x)", "x % 0.1", "floor(x)"],
    ),
    "doubles out of range": ("double", [1e300, 1e-320, -1000.0, *ODD], ["float(x)", "string(x)", "sqrt(x)"]),
    "powers and logarithms": ("double", [-4.0, 1.0, *ODD], ["pow(x, -1)", "pow(x, 0.5)", "log(x, 1)", "exp(x * 1e3)"]),
    "text is read as Java reads it": (
        "string",
        ["1e400", "-1e-400", "1e99999", "1.5f", "\t+12\n", "1_000", "0x10", "1.5", "-nan", "inf", "on", " Yes", "٣"],
        ["double(x)", "float(x)", "int(x)", "boolean(x)", "CAST(x AS decimal(9,0))"],
    ),
    "an exponent moves every digit": ("string", ["0." + "0" * 48 + "1e49", "1" * 50 + "e-45"], ["decimal(x)"]),
    "a subtotal may overflow": ("bigint", [2**63 - 1, 2**63 - 1, -(2**63)], ["sum(x)", "sum(abs(x))"]),
    "equal values have no spread": ("double", [0.1] * 7, ["stddev(x)", "var_pop(x)", "median(x)"]),
    "a percentile between infinities": ("double", [1.0, "Infinity", "Infinity"], ["percentile(x, 0.75)"]),
    "text goes by code point": ("string", ["a", "B", "ä", "z"], ["min(x)", "max(x)", "rank() OVER (ORDER BY x)"]),
    "windows skip nulls": (
        "int",
        [None, 3, None, None, 1, None],
        [
            f"last(x) IGNORE NULLS {PREVIOUS}",
            "first(x) IGNORE NULLS OVER (ORDER BY id div 2 RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
            "min(x) OVER (ORDER BY x ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)",
        ],
    ),
}


def frame_of(type, values):
    return polars_frame(f"id int, part int, x {type}", [(id, 0, value) for id, value in enumerate(values)])


@pytest.mark.parametrize("trap", TRAPS)
def test_the_database_itself_gives_the_embedded_answer(database, trap):
    type, values, texts = TRAPS[trap]
    table = database.load(frame := frame_of(type, values))
    assert embedded_parts_of_sql(database, table, texts) == [[]] * len(texts)
    for text in texts:
        with queries_run_again() as messages:
            (found,) = evaluation.ours(database, table, [text])
        assert not isinstance(found, evaluation.Failure)
        assert (text, found, messages) == (text, *evaluation.ours(Engine(), frame, [text]), [])


@pytest.mark.parametrize(
    ("values", "expected"),
    [([*range(1, 101), None], ([1, 7, 50, 99], [0, 9, 100], 100)), ([None], ([None] * 4, [0, 0, 0], 0))],
    ids=["a hundred values", "none"],
)
def test_a_profile_s_summaries_are_exact(database, values, expected):
    inputs = open_inputs(database.load(frame_of("int", values)), None, Settings(), database.time_zone, NOW)
    table = Table(inputs.catalog)
    x = table.column("x")
    measures = [at_percents(x, [1, 7, 50, 99]), counts_below(x, [1, 10, 500]), estimate_distinct(x)]
    assert inputs.backend.embedded_parts(measures) == []
    assert inputs.backend.frame(select(*group(table.rows, [], measures))).collect().rows() == [expected]
