"""Folding a condition's guards against NULL keeps its value on every row."""

from itertools import product

import polars as pl

from sparkdq.backends.polars.compiler import Compiler
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.optimize.null_guards import fold_null_guards
from sparkdq.optimize.rewrite import Facts, Size, TableInfo
from sparkdq.plan import Table
from sparkdq.plan.passes import Plan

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


def test_folding_guards_changes_no_value():
    rows = pl.DataFrame(list(product(*VALUES.values())), list(VALUES), orient="row")
    table = Table(open_inputs(rows, None, Settings()).catalog)
    texts = sorted({form.format(name=name, test=test) for form, name, test in product(FORMS, "xs", TESTS)})
    plain = Plan(conditions=list(map(table.sql, texts)))
    folded = fold_null_guards.apply(plain, Facts(lambda _: TableInfo(Size.LARGE, True, True), {}))

    def values(plan):
        columns = zip(texts, map(Compiler("UTC"), plan.conditions), strict=True)
        return rows.with_columns(**dict(columns)).drop(VALUES).to_dicts()

    assert {"is false", "is not true", "or"} <= {each.op for each in folded.conditions}
    assert values(folded) == values(plain)
