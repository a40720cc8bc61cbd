"""Give rows their errors, and pick examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from sparkdq.backends.polars.stored import PolarsStored

_ERROR = pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String))


def _errors(errors: Sequence[tuple[str, str, str]]) -> pl.Expr:
    if not errors:
        return pl.lit([], pl.List(_ERROR))
    indexes = pl.concat_list(pl.when(flag_name(index)).then(pl.lit(index, pl.UInt32)) for index in range(len(errors)))
    fields = {
        name: pl.element().replace_strict(range(len(errors)), texts, return_dtype=pl.String)
        for name, texts in zip(ERROR_FIELDS, zip(*errors, strict=True), strict=True)
    }
    return indexes.list.drop_nulls().list.eval(pl.struct(field.alias(name) for name, field in fields.items()))


def views(flagged: pl.LazyFrame, marks: Marks, stored: PolarsStored, compile: Compiler) -> Callable[[View], Any]:
    rows = flagged.with_columns((~compile(marks.failed)).alias(PASSED))
    added = {PASSED: pl.col(PASSED), ERRORS: _errors(marks.errors), VALIDATED_AT: compile(marks.now)}
    # Filtering first means that only the rows in a view pay for their errors.
    chosen = {
        "all": rows,
        "passed": rows.filter(PASSED),
        "failed": rows.filter(~pl.col(PASSED)),
        "warned": rows.filter(PASSED, compile(marks.warned)),
    }
    return lambda view: stored.restore(chosen[view], view, {name: added[name] for name in VIEW_COLUMNS[view]})


def commonest(rows: pl.LazyFrame, selections: Sequence[Selection], limit: int, compile: Compiler) -> list[pl.LazyFrame]:
    """Each frame has a selection's values, and then their count."""
    shared = rows.filter(pl.any_horizontal(compile(each.condition) for each in selections)).cache()

    def top(selection: Selection) -> pl.LazyFrame:
        values = {f"_dq_shown_{index}": compile(value) for index, value in enumerate(selection.values)}
        counts = shared.filter(compile(selection.condition)).with_columns(**values).group_by(*values).len()
        return counts.sort(-pl.col("len").cast(pl.Int64), *values, nulls_last=True).head(limit)

    return [top(selection) for selection in selections]
