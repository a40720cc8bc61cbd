"""What a database enforces needs no scan to prove it."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.optimize.rewrite import Facts, TableInfo, rewrite
from sparkdq.plan.relations import Aggregate, Extend, Filter, Flag, Join, Relation, Scan, Select
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, find


@rewrite("trust-constraints", on_steps=True, for_any_rows=True)
def trust_constraints(step: Relation, facts: Facts) -> Relation | None:
    """Drop tests for NULL in a NOT NULL column. Under a key or a foreign key, only a row with a NULL can offend."""
    if not isinstance(step, Filter | Flag | Aggregate | Join) or (table := _table_of(step.input, facts)) is None:
        return None
    changed: Relation = step
    match step:
        case Filter(_, condition):
            changed = replace(step, condition=_without_null_tests([condition], table)[0])
        case Flag(_, conditions):
            changed = replace(step, conditions=tuple(_without_null_tests(list(conditions), table)))
        case Aggregate(keys=(), measures=measures):
            values = _without_null_tests([value for _, value in measures], table)
            changed = replace(step, measures=tuple(zip(dict(measures), values, strict=True)))
        case Aggregate(keys=keys, mostly_unique=True):
            names = {_column(key) for _, key in keys}
            if any(names.issuperset(each) for each in table.constraints.keys):
                changed = replace(step, input=_with_a_null(step.input, [key for _, key in keys], table))
        case Join(how="anti", nulls_match=False) if _is_foreign_key(step, table, facts):
            changed = _with_a_null(step.input, [ours for ours, _ in step.on], table)
    return None if changed == step else changed


def _table_of(rows: Relation, facts: Facts) -> TableInfo | None:
    """The table whose own rows these are, each at most once."""
    while isinstance(rows, Filter | Flag | Extend) or (isinstance(rows, Join) and rows.how != "full"):
        rows = rows.input
    table = facts.table(rows.dataset) if isinstance(rows, Scan) else None
    return table if table and table.identity else None


def _column(value: Expr) -> str | None:
    """The name of the column that has these very values."""
    if value.op == "cast" and value.type.is_integer and value.args[0].type.is_integer:
        return _column(value.args[0]) if value.type.whole_digits >= value.args[0].type.whole_digits else None
    return value.value if value.op == "column" else None


def _without_null_tests(values: list[Expr], table: TableInfo) -> list[Expr]:
    tests = (test for test in find(values, "isnull") if _column(test.args[0]) in table.constraints.required)
    return logic.substitute(values, dict.fromkeys(tests, FALSE))


def _with_a_null(rows: Relation, keys: list[Expr], table: TableInfo) -> Relation:
    return Filter(rows, _without_null_tests([logic.any_of(map(logic.is_null, keys))], table)[0])


def _is_foreign_key(join: Join, table: TableInfo, facts: Facts) -> bool:
    other = join.other
    if not (isinstance(other, Select) and isinstance(other.input, Scan) and isinstance(table.identity, tuple)):
        return False
    pairs = {(_column(ours), _column(dict(other.columns)[theirs.value])) for ours, theirs in join.on}
    return any(
        (table.identity[0], key.table) == facts.table(other.input.dataset).identity
        and pairs == set(zip(key.columns, key.keys, strict=True))
        for key in table.constraints.foreign_keys
    )
