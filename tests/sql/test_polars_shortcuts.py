"""The embedded engine writes some conditions in a cheaper form, which must have the same value on every row."""

from decimal import Decimal
from itertools import product

import polars as pl

from sparkdq.backends.polars import compiler, guards
from sparkdq.engine.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table

VALUES = {"x": [None, 1.0, 5.0, float("nan")], "y": [None, 1.0, 3.0], "s": [None, "", "é", "abc"]}
TESTS = [
    *("x < 2", "x < y", "x > 0 AND x < 2", "x < 0 OR x > 2", "x > 0 AND y > 2", "x > 2 OR y > 2", "x = NULL"),
    *("x NOT IN (1, 2, 3)", "x IN (1, 2, NULL)", "x <=> 1", "x / 0 > 1", "coalesce(x, 9) > 2", "x > 2 OR NULL"),
    *("length(s) BETWEEN 1 AND 1", "s RLIKE '^a'", "s < 'b'", "cast(s AS int) > 0", "isnan(x)", "array(x) = array(y)"),
]
FORMS = [
    "NOT coalesce({test}, false)",
    "NOT coalesce({test}, true)",
    "{name} IS NOT NULL AND NOT coalesce({test}, false)",
    "{name} IS NOT NULL AND y > 2 AND NOT coalesce({test}, false)",
    "{name} IS NULL OR y IS NULL OR NOT coalesce({test}, false)",
]


def test_folding_guards_changes_no_value(monkeypatch):
    rows = pl.DataFrame(list(product(*VALUES.values())), list(VALUES), orient="row")
    table = Table(open_inputs(rows, None, Settings()).catalog)
    texts = {form.format(name=name, test=test) for form, name, test in product(FORMS, "xs", TESTS)}
    conditions = {text: table.sql(text) for text in sorted(texts)}

    def values():
        compile = compiler.Compiler("UTC")
        return rows.with_columns(**{text: compile(each) for text, each in conditions.items()}).drop(VALUES).to_dicts()

    folded = values()
    assert {"is false", "is not true", "or"} <= {guards.without_guards(each).op for each in conditions.values()}
    monkeypatch.setattr(compiler, "without_guards", lambda node: node)
    assert folded == values()


def test_decimals_compare_as_counts_of_their_last_digit():
    numbers = [None, *map(Decimal, ["0", "0.01", "-0.01", "1", "9", "9999999.99", "-9999999.99"])]
    dtypes = {"a": pl.Decimal(9, 2), "b": pl.Decimal(9, 2), "c": pl.Decimal(12, 4)}
    rows = pl.DataFrame(list(product(numbers, repeat=3)), dtypes, orient="row")
    table, compile = Table(open_inputs(rows, None, Settings()).catalog), compiler.Compiler("UTC")
    for text, test in {
        "a >= b * 900 + c * 0": lambda a, b, c: a >= b * 900,
        "a * b = c": lambda a, b, c: a * b == c,
        "a * (1 - b) - c < a": lambda a, b, c: a * (1 - b) - c < a,
        "-a + c <= cast(b AS decimal(20, 2))": lambda a, b, c: c - a <= b,
        "a - b + c > 0.01": lambda a, b, c: a - b + c > Decimal("0.01"),
    }.items():
        expected = [None if None in row else test(*row) for row in rows.rows()]
        assert rows.select(compile(table.sql(text))).to_series().to_list() == expected, text
