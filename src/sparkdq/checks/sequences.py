"""Checks on how a row follows the one before it."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sparkdq.checks.ordering import (
    OrderedRows,
    PartitionBy,
    each_part,
    only,
    or_unreadable,
    require_outside,
    without_nan,
)
from sparkdq.checks.steps import Step, is_gap, read_for
from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.fields import AnyCase, ColumnName, Name, NotEmpty, Nulls, OneOrMore
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import literal, logic
from sparkdq.sql.coercion import unify
from sparkdq.sql.functions.comparison import compare
from sparkdq.sql.types import BIGINT, DATE, TIMESTAMP, VOID

_TICKS = {DATE: "unix_date(:x)", TIMESTAMP: "unix_micros(:x)"}


class SequenceCheck(RowCheck):
    def ordered_rows(self, table: Table) -> OrderedRows:
        return OrderedRows(table, [table.key(name) for name in vars(self)["partition_by"]])


class MonotonicCheck(SequenceCheck, name="monotonic-check"):
    """Each value must be in order with the last one before it that is not NULL. NaN fails, and is skipped.

    NULLs sort last in `order-by`. Ties break by the value, in the check's direction, and then by the other columns.
    Without `partition-by`, Spark sorts all the rows in one task.
    """

    column: ColumnName
    order_by: Annotated[OneOrMore, NotEmpty] = Field(description="The columns that put the rows in order.")
    partition_by: PartitionBy = []
    direction: Annotated[Literal["increasing", "decreasing"], AnyCase] = Field(
        default="increasing", description="`increasing` or `decreasing`."
    )
    strict: bool = Field(default=False, description="Whether a value that equals the last one fails.")
    nulls: Nulls = "pass"
    example = {"column": "odometer", "order_by": "read_at", "partition_by": "vehicle"}

    @model_validator(mode="after")
    def _can_be_out_of_order(self) -> Self:
        if not self.strict:
            require_outside(self.partition_by, self.column)
            # Ties break by the value, so an order that is the same throughout a partition sorts by the value too.
            first = next((name for name in self.order_by if name not in self.partition_by), None)
            if first is None or (first == self.column and self.direction == "increasing"):
                raise InvalidCheckConfigurationError(
                    f'"order-by" sorts the rows by "{self.column}" itself, so it could never fail.'
                )
        return self

    @property
    def expectation(self) -> str:
        return f"{self.column} {'strictly ' if self.strict else ''}{self.direction} by {', '.join(self.order_by)}"

    def fails(self, table: Table) -> Expr:
        value, order = table.column(self.column), [table.column(name) for name in self.order_by]
        misplaced, falling = table.unreadable(order), self.direction == "decreasing"
        read = only(logic.negate(misplaced), without_nan(value))

        def is_out_of_order(rows: OrderedRows) -> Expr:
            last = each_part(read, lambda part: rows.earlier("last ignore nulls", part))
            wrong_way = ">" if falling else "<"
            return logic.is_true(compare(f"{wrong_way}=" if self.strict else wrong_way, read, last))

        rows = self.ordered_rows(table).by(*order).by(read, descending=falling)
        # Of rows that tie, all but the first follow an equal value. Their order matters if the first fares otherwise.
        differs = logic.negate(is_out_of_order(rows)) if self.strict else is_out_of_order(rows)
        tied = logic.all_of([differs, logic.is_not_null(read), rows.ties_with_next()])
        return logic.any_of(
            [or_unreadable(value, read, rows.breaking_ties(is_out_of_order, tied), self.nulls), misplaced]
        )


class NoGapsCheck(SequenceCheck, name="no-gaps-check"):
    """In sorted order, no value may be more than a step after the one before it. One row fails for each gap.

    Days and months follow the calendar, and the ends of two months in a row are a month apart. For dates, a plain
    number counts days. The rounding error of floats is no gap. NaN fails, and so does text that cannot be read.
    Without `partition-by`, Spark sorts all the rows in one task.
    """

    column: ColumnName
    step: Step = Field(default=1, description="A number, or a duration such as `1 hour`.")
    partition_by: PartitionBy = []
    nulls: Nulls = "pass"
    example = {"column": "measured_at", "step": "1 hour", "partition_by": "station"}

    @model_validator(mode="after")
    def _can_have_gaps(self) -> Self:
        require_outside(self.partition_by, self.column)
        return self

    @property
    def expectation(self) -> str:
        return f"no gap over {self.step} in {self.column}"

    def fails(self, table: Table) -> Expr:
        value = table.column(self.column)
        read = without_nan(read_for(self.step, value))

        def follows_gap(rows: OrderedRows) -> Expr:
            return is_gap(rows.previous(read), read, self.step)

        rows = self.ordered_rows(table).by(read)
        tied = logic.all_of([follows_gap(rows), rows.ties_with_next()])
        return or_unreadable(value, read, rows.breaking_ties(follows_gap, tied), self.nulls)


class NoOverlapCheck(SequenceCheck, name="no-overlap-check"):
    """No interval `[start, end)` may overlap another. Both rows of such a pair fail. A NULL end is open.

    An empty interval passes. One that ends before it starts fails, as does a bound that is NaN or cannot be read.
    `nulls` decides where the start is NULL. None of these overlaps any other row.
    Without `partition-by`, Spark sorts all the rows in one task.
    """

    start: Name = Field(description="The column where each interval starts.")
    end: Name = Field(description="The column where it ends. The end itself is outside it.")
    partition_by: PartitionBy = []
    nulls: Nulls = "pass"
    example = {"start": "valid_from", "end": "valid_to", "partition_by": "customer_id"}

    @model_validator(mode="after")
    def _can_overlap(self) -> Self:
        if self.start == self.end:
            raise InvalidCheckConfigurationError('"start" and "end" are one column, so every interval is empty.')
        return self

    @property
    def expectation(self) -> str:
        return f"[{self.start}, {self.end}) overlaps no other"

    def fails(self, table: Table) -> Expr:
        bounds = [table.column(self.start), table.column(self.end)]
        start, end = _on_one_scale([without_nan(each) for each in unify([*map(logic.typed, bounds)])])
        if start.type == VOID:
            return literal(self.nulls == "fail")
        is_open = logic.is_null(bounds[1])

        def ends_after(instant: Expr) -> Expr:
            return logic.all_of([logic.is_not_null(instant), logic.any_of([is_open, _is_less(instant, end)])])

        # Rows that span nothing sort last. Those that start together all overlap, so ties need no breaking.
        spans = ends_after(start)
        position = logic.when(spans, start)
        rows = self.ordered_rows(table).by(position)
        covered = _is_covered(rows, start, end, is_open)
        overlaps = logic.all_of([spans, logic.any_of([covered, ends_after(rows.next(position))])])
        malformed = or_unreadable(bounds[1], end, _is_less(end, start), "pass")
        return or_unreadable(bounds[0], start, logic.any_of([overlaps, malformed]), self.nulls)


def _is_covered(rows: OrderedRows, start: Expr, end: Expr, is_open: Expr) -> Expr:
    """Whether an earlier interval is open, or ends after this one starts."""
    if start.type.is_integer or start.type in _TICKS:
        # Whole numbers have a greatest one to stand for an open end, which spares a window.
        first, stop = (sql(_TICKS.get(start.type, ":x"), x=each) for each in (start, end))
        last = sql("if(:open, :greatest, :stop - 1)", open=is_open, greatest=BIGINT.limits[1], stop=stop)
        return logic.is_true(compare("<=", first, rows.earlier("max", last)))
    follows_open = logic.is_true(sql(":n > 0", n=rows.earlier("count_if", is_open)))
    return logic.any_of([_is_less(start, rows.earlier("max", end)), follows_open])


def _is_less(one: Expr, two: Expr) -> Expr:
    return logic.is_true(compare("<", one, two))


def _on_one_scale(values: list[Expr]) -> list[Expr]:
    """The values, with times that have nanoseconds turned into counts of them, so that `max` applies."""
    if not any(value.op == "precise" and value.type.is_temporal for value in values):
        return values
    nanos = "CAST(unix_micros(:time) AS decimal(19,0)) * 1000 + CAST(:rest AS smallint)"
    return [sql(nanos, time=time, rest=rest) for time, rest in map(logic.split_precise, values)]
