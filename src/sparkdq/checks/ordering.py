"""Rows in an order that does not depend on how they are stored."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from sparkdq.core import Expr, Table
from sparkdq.core.fields import OneOrMore
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan.alternatives import speculation
from sparkdq.sql import logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.comparison import same
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.functions.windows import PRECEDING, is_sortable, window
from sparkdq.sql.syntax.calls import Order

PartitionBy = Annotated[
    OneOrMore, Field(description="Columns whose groups are judged one by one. NULL is a group like any other.")
]


def require_outside(partition_by: Sequence[str], column: str) -> None:
    if column in partition_by:
        raise InvalidCheckConfigurationError(
            f'"{column}" is in "partition-by", so each of its values would be compared only with itself.'
        )


def parts(value: Expr) -> Sequence[Expr]:
    """A value, and its nanoseconds if it has them."""
    value = logic.typed(value)
    return value.args if value.op == "precise" else [value]


def each_part(value: Expr, change: Callable[[Expr], Expr]) -> Expr:
    value = logic.typed(value)
    return value.with_args(map(change, value.args)) if value.op == "precise" else change(value)


def only(condition: Expr, value: Expr) -> Expr:
    return each_part(value, lambda part: logic.when(condition, part))


def without_nan(value: Expr) -> Expr:
    value = logic.typed(value)
    return only(logic.negate(is_nan(value) if value.type.is_floating else FALSE), value)


def or_unreadable(value: Expr, read: Expr, offends: Expr, nulls: str) -> Expr:
    """True where `offends` is, or where `value` could not be converted to `read`. `nulls` decides for a NULL."""
    unread = logic.is_null(read)
    return logic.any_of([offends, unread if nulls == "fail" else logic.all_of([unread, logic.is_not_null(value)])])


@dataclass(frozen=True)
class OrderedRows:
    """The rows that a check sees, sorted within each partition, for window functions. NULLs come last."""

    table: Table
    partition_by: Sequence[Expr]
    keys: tuple[tuple[Expr, Order], ...] = ()

    def by(self, *values: Expr, descending: bool = False) -> OrderedRows:
        keys = dict(self.keys)
        for part in (part for value in values for part in parts(value)):
            keys.setdefault(part, Order(descending, nulls_last=True))
        return replace(self, keys=tuple(keys.items()))

    def previous(self, value: Expr) -> Expr:
        return each_part(value, lambda part: self._window("lag", part))

    def next(self, value: Expr) -> Expr:
        return each_part(value, lambda part: self._window("lead", part))

    def earlier(self, function: str, value: Expr) -> Expr:
        """A function of the values of all the rows before this one."""
        return self.table.windowed(window(function, [value], self.partition_by, self.keys, PRECEDING))

    def _window(self, function: str, *args: Expr) -> Expr:
        return self.table.windowed(window(function, args, self.partition_by, self.keys))

    def ties_with_next(self) -> Expr:
        return logic.all_of(same(key, self.next(key)) for key, _ in self.keys)

    def breaking_ties(self, rule: Callable[[OrderedRows], Expr], matters: Expr) -> Expr:
        """The rule, with ties broken by the other columns. That sort is skipped if `matters` is true of no row."""
        others = (each for each in self.table.schema.tie_breakers() if is_sortable(each.type))
        general = self.by(*(each for each in others if each not in self.partition_by))
        return speculation(rule(self), unless=logic.all_of([self.table.scope, matters]), otherwise=rule(general))
