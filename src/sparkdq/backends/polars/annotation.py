"""Give rows their errors, and pick examples."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.backends.base import (
    COUNT,
    ERROR_FIELDS,
    ERRORS,
    PASSED,
    PICK,
    VALIDATED_AT,
    VIEW_COLUMNS,
    Marks,
    Selection,
    View,
    readers_of,
    shown_name,
)
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.functions.basics import flag_name

_ERROR = pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String))


def _errors(errors: Sequence[tuple[str, str, str]]) -> pl.Expr:
    if not errors:
        return pl.lit([], pl.List(_ERROR))
    indexes = _indexes([pl.col(flag_name(index)) for index in range(len(errors))])
    fields = {
        name: pl.element().replace_strict(range(len(errors)), texts, return_dtype=pl.String)
        for name, texts in zip(ERROR_FIELDS, zip(*errors, strict=True), strict=True)
    }
    return indexes.list.eval(pl.struct(field.alias(name) for name, field in fields.items()))


def view(flagged: pl.LazyFrame, marks: Marks, name: View, compile: Compiler) -> tuple[pl.LazyFrame, dict[str, pl.Expr]]:
    """A view's rows, and the columns that it adds to them."""
    rows = flagged.with_columns((~compile(marks.failed)).alias(PASSED))
    added = {PASSED: pl.col(PASSED), ERRORS: _errors(marks.errors), VALIDATED_AT: compile(marks.now)}
    # Filtering first means that only the rows in a view pay for their errors.
    chosen = {
        "all": rows,
        "passed": rows.filter(PASSED),
        "failed": rows.filter(~pl.col(PASSED)),
        "warned": rows.filter(PASSED, compile(marks.warned)),
    }
    return chosen[name], {column: added[column] for column in VIEW_COLUMNS[name]}


def commonest(rows: pl.LazyFrame, selections: Sequence[Selection], limit: int, compile: Compiler) -> pl.LazyFrame:
    """Rows of a selection's index, a count, and the values of all selections, which are NULL but for its own.

    Each row is repeated once for every selection that picks it, so that one grouping serves them all.
    """
    conditions = [compile(each.condition) for each in selections]
    readers = readers_of(selections)
    shown = {shown_name(value): compile(value) for value in readers}
    own = (pl.when(pl.col(PICK).is_in(picks)).then(shown_name(value)) for value, picks in readers.items())
    return (
        rows.filter(pl.any_horizontal(conditions))
        .select(_indexes(conditions).alias(PICK), **shown)
        .explode(PICK)
        .with_columns(own)
        .group_by(PICK, *shown)
        .len(COUNT)
        .sort(-pl.col(COUNT).cast(pl.Int64), *shown, nulls_last=True)
        .group_by(PICK, maintain_order=True)
        .head(limit)
    )


def _indexes(conditions: Sequence[pl.Expr]) -> pl.Expr:
    """For each row, the positions of the conditions that are true."""
    return pl.concat_list(
        pl.when(each).then(pl.lit(n, pl.UInt32)) for n, each in enumerate(conditions)
    ).list.drop_nulls()
