"""Measures of a table that need rows of their own: a grouping's, a join's or a reference's.

Under `group-by`, each is a value for every group, and is looked up by the group's keys.
"""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.exceptions import InvalidSQLExpressionError
from sparkdq.plan.passes import subquery
from sparkdq.plan.relations import Relation
from sparkdq.plan.staging import Lookup, group
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.binder import only_where
from sparkdq.sql.coercion import read_as
from sparkdq.sql.expression import FALSE, TRUE, find, null, replace, walk
from sparkdq.sql.functions.aggregates import ROW_COUNT


def shared(table: Table, value: Expr) -> Expr:
    """A measure of the rows that the check sees, in the shared pass wherever it can be."""
    if value.ops & {"foreign", "native"} and table.scope is not TRUE:
        # There is no telling how an aggregate that is not ours treats NULL, so it gets filtered rows.
        return subquery(table.rows, replace([value], {table.scope: TRUE})[0])
    return only_where(value, table.scope)


def summarize(table: Table, rows: Relation, groups: Sequence[Expr], values: Sequence[Expr]) -> list[Expr]:
    """Measures of other rows, on which `groups` are the table's group keys."""
    if not table.groups:
        return [subquery(rows, value) for value in values]
    grouped, columns = group(rows, groups, values)
    lookup = Lookup(grouped, columns[: len(groups)], nulls_match=True)
    return [lookup.of(value, table.groups) for value in columns[len(groups) :]]


def count(table: Table, rows: Relation, groups: Sequence[Expr], conditions: Sequence[Expr]) -> list[Expr]:
    counts = summarize(table, rows, groups, [sql("count_if(:condition)", condition=each) for each in conditions])
    return [sql("coalesce(:n, 0)", n=each) for each in counts] if table.groups else counts


def count_distinct(table: Table, keys: Sequence[Expr]) -> Expr:
    """The number of distinct keys that hold no NULL."""
    rows, columns = group(table.rows, [*table.groups, *keys])
    groups, distinct = columns[: len(table.groups)], columns[len(table.groups) :]
    return count(table, rows, groups, [logic.all_of(map(logic.is_not_null, distinct))])[0]


def count_repeated(table: Table, keys: Sequence[Expr], *, with_nulls: bool) -> Expr:
    """The number of distinct keys that more than one row has."""
    rows, (*columns, size) = group(table.rows, [*table.groups, *keys], [ROW_COUNT], mostly_unique=True)
    groups, distinct = columns[: len(table.groups)], columns[len(table.groups) :]
    counted = TRUE if with_nulls else logic.all_of(map(logic.is_not_null, distinct))
    return count(table, rows, groups, [sql(":size > 1 AND :counted", size=size, counted=counted)])[0]


def groups_in(reference: Table, table: Table) -> list[Expr]:
    """The table's group keys on a reference's rows. A group that only the reference has is judged too."""
    keys = [read_as(reference.key(name), key.type) for name, key in zip(table.group_by, table.groups, strict=True)]
    if keys:
        table.other_groups = group(reference.rows, keys)
    return keys


def metric(table: Table, text: str) -> Expr:
    """Users' SQL that gives one value for all the rows, such as `sum(a) / sum(b)`."""
    value = table.sql(text)
    # What Spark runs as written, on no aggregate of ours, can only be an aggregate of its own.
    foreign = (node for node in walk([value], stop_at=_is_aggregate_or_foreign) if _is_aggregate_or_foreign(node))
    written = [node for node in foreign if node.op == "foreign"]
    (value,) = replace([value], {node: Expr("aggregate", [node], node.type, "as written") for node in written})
    # Their text is no row's, so no row can be blamed for it.
    (table.misread,) = replace([table.misread], {node: null(node.type) for node in written})
    if any(node.op in ("column", "window") for node in walk([value], stop_at=lambda node: node.op == "aggregate")):
        raise InvalidSQLExpressionError(f'"{text}" reads a column outside an aggregate, such as avg(...) or max(...).')
    return value


def is_count(measure: Expr) -> bool:
    return measure.op == "aggregate" and str(measure.value).startswith("count")


def _is_aggregate_or_foreign(node: Expr) -> bool:
    return node.op == "aggregate" or (node.op == "foreign" and "aggregate" not in node.ops)


def with_own_groupings(table: Table, value: Expr) -> Expr:
    """In the shared pass, a DISTINCT would make Spark repeat every row, and every other measure with it."""
    nodes = (
        []
        if table.groups
        else [
            node
            for node in find([value], "aggregate")
            if node.value == "count distinct" and table.unreadable([node]) is FALSE
        ]
    )
    return replace([value], {node: count_distinct(table, node.args) for node in nodes})[0]
