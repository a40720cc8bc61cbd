"""Give rows their errors, and pick examples."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.backends.base import (
    ERROR_FIELDS,
    ERRORS,
    PASSED,
    VALIDATED_AT,
    VIEW_COLUMNS,
    Marks,
    Selection,
    View,
)
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.functions.basics import flag_name
from sparkdq.plan.relations import name_of
from sparkdq.sql.expression import FALSE, column
from sparkdq.sql.functions.keys import presentable

_ERROR = pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String))


def _errors(marks: Marks) -> pl.Expr:
    possible = [index for index, condition in enumerate(marks.rows.conditions) if condition is not FALSE]
    if not (errors := [marks.errors[index] for index in possible]):
        return pl.lit([], pl.List(_ERROR))
    indexes = _indexes([pl.col(flag_name(index)) for index in possible])
    fields = {
        name: pl.element().replace_strict(range(len(errors)), texts, return_dtype=pl.String)
        for name, texts in zip(ERROR_FIELDS, zip(*errors, strict=True), strict=True)
    }
    return indexes.list.eval(pl.struct(field.alias(name) for name, field in fields.items()))


def view(flagged: pl.LazyFrame, marks: Marks, name: View, compile: Compiler) -> tuple[pl.LazyFrame, dict[str, pl.Expr]]:
    """A view's rows, and the columns that it adds to them."""
    rows = flagged.with_columns((~compile(marks.failed)).alias(PASSED))
    added = {PASSED: pl.col(PASSED), ERRORS: _errors(marks), VALIDATED_AT: compile(marks.now)}
    # Filtering first means that only the rows in a view pay for their errors.
    chosen = {
        "all": rows,
        "passed": rows.filter(PASSED),
        "failed": rows.filter(~pl.col(PASSED)),
        "warned": rows.filter(PASSED, compile(marks.warned)),
    }
    return chosen[name], {column: added[column] for column in VIEW_COLUMNS[name]}


def commonest(rows: pl.LazyFrame, selections: Sequence[Selection], limit: int, compile: Compiler) -> list[pl.LazyFrame]:
    """For each selection, rows of its values, their count, and the number of distinct values. They share a scan."""
    needed = {value: name_of(value) for each in selections for value in (each.condition, *each.values)}
    shared = rows.with_columns(**{f"{name}_shown": compile(value) for value, name in needed.items()})
    shared = shared.select(pl.col(f"{name}_shown").alias(name) for name in needed.values()).cache()

    def top(selection: Selection) -> pl.LazyFrame:
        values = [pl.col(needed[value]).alias(str(index)) for index, value in enumerate(selection.values)]
        groups = shared.filter(needed[selection.condition]).group_by(values).len().with_columns(distinct=pl.len())
        shown = {str(n): compile(presentable(column(str(n), each.type))) for n, each in enumerate(selection.values)}
        return groups.sort(-pl.col("len").cast(pl.Int64), *shown, nulls_last=True).head(limit).with_columns(**shown)

    # With only filters on it, Polars would drop the cache, and scan once for each of them.
    return [*map(top, selections), shared.select(pl.len())]


def _indexes(conditions: Sequence[pl.Expr]) -> pl.Expr:
    """For each row, the positions of the conditions that are true."""
    positions = pl.concat_arr([pl.when(each).then(pl.lit(n, pl.UInt32)) for n, each in enumerate(conditions)])
    # `list.drop_nulls` goes row by row, and takes several times as long.
    return positions.arr.to_list().list.eval(pl.element().drop_nulls())
