"""The embedded engine computes with decimals as integers, which must give the same value on every row."""

from decimal import Decimal
from itertools import product

import polars as pl

from sparkdq.backends.polars import compiler
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table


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
