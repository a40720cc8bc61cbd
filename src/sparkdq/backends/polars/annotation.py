"""Give rows their errors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.functions.basics import flag_name
from sparkdq.plan.queries import ERROR_FIELDS, ERRORS, PASSED, SOURCE, VALIDATED_AT, VIEW_COLUMNS, RowAnnotation, View
from sparkdq.plan.relations import Flag, Relation
from sparkdq.sql.expression import FALSE

Errors = Sequence[tuple[str, str, str]]


class PendingWrite(NamedTuple):
    """What a `Write` hands its sink."""

    frames: Mapping[View, pl.LazyFrame]
    """In these, `_dq_errors` has positions in `errors`, which `spelled_out` turns into the errors."""
    errors: Errors
    run: Callable[[Sequence[pl.LazyFrame]], dict[View, int]]
    """Runs lazy sinks of the frames, in the one pass over the input. Gives each view's number of rows."""


class Views:
    def __init__(self, flagged: pl.LazyFrame, plan: Relation, annotation: RowAnnotation, compile: Compiler) -> None:
        assert isinstance(plan, Flag)
        self._possible = [index for index, condition in enumerate(plan.conditions) if condition is not FALSE]
        self.errors = [annotation.errors[index] for index in self._possible]
        self._rows = flagged.with_columns((~compile(annotation.failed)).alias(PASSED))
        self._warned, self._now = compile(annotation.warned), compile(annotation.now)
        self._source = {} if annotation.source is None else {SOURCE: compile(annotation.source)}

    def rows(self, view: View) -> pl.LazyFrame:
        """Filtering first means that only the rows in a view pay for their errors."""
        tests = {"passed": pl.col(PASSED), "failed": ~pl.col(PASSED), "warned": pl.col(PASSED) & self._warned}
        return self._rows if view == "all" else self._rows.filter(tests[view])

    def counts(self) -> pl.LazyFrame:
        return self._rows.select(passed=pl.col(PASSED).sum(), failed=(~pl.col(PASSED)).sum())

    def added(self, view: View, numbered: bool = False) -> dict[str, pl.Expr]:
        """The columns that a view adds to the input's."""
        numbers = _positions([pl.col(flag_name(index)) for index in self._possible])
        errors = numbers if numbered else spelled_out(numbers, self.errors)
        added = {PASSED: pl.col(PASSED), ERRORS: errors, VALIDATED_AT: self._now}
        return {column: added[column] for column in VIEW_COLUMNS[view]} | (self._source if view == "failed" else {})


def spelled_out(positions: pl.Expr, errors: Errors) -> pl.Expr:
    """Lists of errors, from lists of their positions."""
    if not errors:
        return pl.lit([], pl.List(pl.Struct(dict.fromkeys(ERROR_FIELDS, pl.String))))
    fields = (
        pl.element().replace_strict(range(len(errors)), texts, return_dtype=pl.String).alias(name)
        for name, texts in zip(ERROR_FIELDS, zip(*errors, strict=True), strict=True)
    )
    return positions.list.eval(pl.struct(fields))


def _positions(conditions: Sequence[pl.Expr]) -> pl.Expr:
    """For each row, the positions of the conditions that are true."""
    if not conditions:
        return pl.lit([], pl.List(pl.UInt32))
    positions = pl.concat_arr([pl.when(each).then(pl.lit(n, pl.UInt32)) for n, each in enumerate(conditions)])
    # `list.drop_nulls` goes row by row, and takes several times as long.
    return positions.arr.to_list().list.eval(pl.element().drop_nulls())
