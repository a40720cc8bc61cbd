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
    """The measure, limited to the rows that the check sees. It joins the suite's shared pass if it can."""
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
    """The table's group keys on a reference's rows. A group that only the reference has is checked too."""
    keys = [read_as(reference.key(name), key.type) for name, key in zip(table.group_by, table.groups, strict=True)]
    if keys:
        table.other_groups = group(reference.rows, keys)
    return keys


def metric(table: Table, text: str) -> Expr:
    """Users' SQL that gives one value for all the rows, such as `sum(a) / sum(b)`."""
    value = table.sql(text)
    # SQL that Spark runs as written, and that holds no aggregate of ours, must be an aggregate itself.
    nodes = walk([value], stop_at=lambda node: node.op == "aggregate" or _is_plain_foreign(node))
    written = list(filter(_is_plain_foreign, nodes))
    (value,) = replace([value], {node: Expr("aggregate", [node], node.type, "as written") for node in written})
    # An aggregate's result belongs to no row, so a failed cast of it fails no row.
    (table.misread,) = replace([table.misread], {node: null(node.type) for node in written})
    if any(node.op in ("column", "window") for node in walk([value], stop_at=lambda node: node.op == "aggregate")):
        raise InvalidSQLExpressionError(f'"{text}" reads a column outside an aggregate, such as avg(...) or max(...).')
    return value


def is_count(measure: Expr) -> bool:
    return measure.op == "aggregate" and str(measure.value).startswith("count")


def _is_plain_foreign(node: Expr) -> bool:
    return node.op == "foreign" and "aggregate" not in node.ops


def with_own_groupings(table: Table, value: Expr) -> Expr:
    """The value, with each distinct count as a subquery. In the shared pass, one makes Spark repeat every row."""
    if table.groups:
        return value
    counts = (node for node in find([value], "aggregate") if node.value == "count distinct")
    nodes = [node for node in counts if table.unreadable([node]) is FALSE]
    return replace([value], {node: count_distinct(table, node.args) for node in nodes})[0]
