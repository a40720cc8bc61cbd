"""Give rows their errors."""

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
    View,
)
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.functions.basics import flag_name
from sparkdq.sql.expression import FALSE

_ERROR = pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String))


def possible_errors(marks: Marks) -> list[int]:
    """The positions of the conditions that some row may meet."""
    return [index for index, condition in enumerate(marks.rows.conditions) if condition is not FALSE]


def errors_of(numbers: pl.Expr, marks: Marks) -> pl.Expr:
    """Lists of errors, from lists of their places among the possible ones."""
    errors = [marks.errors[index] for index in possible_errors(marks)]
    fields = {
        name: pl.element().replace_strict(range(len(errors)), texts, return_dtype=pl.String)
        for name, texts in zip(ERROR_FIELDS, zip(*errors, strict=True), strict=True)
    }
    return numbers.list.eval(pl.struct(field.alias(name) for name, field in fields.items()))


def _errors(marks: Marks) -> pl.Expr:
    if not (possible := possible_errors(marks)):
        return pl.lit([], pl.List(_ERROR))
    numbers = _indexes([pl.col(flag_name(index)) for index in possible])
    return numbers if marks.numbers_errors else errors_of(numbers, marks)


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


def _indexes(conditions: Sequence[pl.Expr]) -> pl.Expr:
    """For each row, the positions of the conditions that are true."""
    positions = pl.concat_arr([pl.when(each).then(pl.lit(n, pl.UInt32)) for n, each in enumerate(conditions)])
    # `list.drop_nulls` goes row by row, and takes several times as long.
    return positions.arr.to_list().list.eval(pl.element().drop_nulls())
