"""Bring what is known of each group from earlier runs into a plan. A history names a group by its keys as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan.past import Group
from sparkdq.plan.relations import Rows
from sparkdq.plan.staging import Lookup, group, narrow
from sparkdq.plan.table import Table
from sparkdq.sql import DataType, Expr, literal, logic, sql
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.keys import or_stray
from sparkdq.sql.types import BIGINT, STRING, TIMESTAMP


def as_text(key: Expr) -> Expr:
    """A group's key as a history holds it: the same on both engines, and in any time zone."""
    if _has_nanoseconds(key):
        key = sql("(:key).value", key=key)
    if key.type.parts or key.type.kind == "binary":
        raise InvalidCheckConfigurationError(f"a history cannot name a group by a value of type {key.type}.")
    return or_stray(key, key)


def by_group(table: Table, types: Sequence[DataType], known: Mapping[Group, Sequence[Any]]) -> list[Expr]:
    """Constants that differ by group, one of each type. They are NULL for a group that is not known."""
    if not table.groups:
        return [literal(value, type) for value, type in zip(known.get((), [None] * len(types)), types, strict=True)]
    width = len(table.groups)
    rows = Rows((*[STRING] * width, *types), tuple((*keys, *values) for keys, values in known.items()))
    lookup, keys = Lookup(rows, rows.columns[:width], nulls_match=True), [as_text(key) for key in table.groups]
    return [lookup.of(value, keys) for value in rows.columns[width:]]


def expect_groups(table: Table, groups: Iterable[Group]) -> None:
    """Check these groups even if the data has no row in them. Call it before `by_group`."""
    # A column with no value has no type, and so could hold none of these keys.
    table.groups = [cast(key, STRING) if key.type.kind == "void" else key for key in table.groups]
    rows = Rows((STRING,) * len(table.groups), tuple(groups))
    if table.groups and rows.values:
        pairs = [(text, from_text(text, key)) for text, key in zip(rows.columns, table.groups, strict=True)]
        # If a column has changed its type, an old key may be no value of the new one.
        intact = logic.all_of(sql(":text <=> :again", text=text, again=as_text(key)) for text, key in pairs)
        table.other_groups = group(narrow(rows, intact), [key for _, key in pairs])


def _has_nanoseconds(key: Expr) -> bool:
    return key.type.kind == "struct" and key.type.names == ("value", "rest")


def from_text(text: Expr, like: Expr) -> Expr:
    """The inverse of `as_text`, for a key of the same type as `like`."""
    if _has_nanoseconds(like):
        value, rest = from_text(text, sql("(:key).value", key=like)), literal(0, like.type.parts[1])
        return logic.when(logic.is_not_null(value), sql("named_struct('value', :v, 'rest', :r)", v=value, r=rest))
    return sql("timestamp_micros(:n)", n=cast(text, BIGINT)) if like.type == TIMESTAMP else cast(text, like.type)
