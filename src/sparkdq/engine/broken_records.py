"""The checks that quarantine what could not be read as the suite says. They join a run that needs them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sparkdq.checks.lossless import fits
from sparkdq.core import BaseCheck, Expr, RowCheck, Severity, Table
from sparkdq.core.declarative import violation
from sparkdq.core.read_options import ReadOptions
from sparkdq.io.inputs import Inputs
from sparkdq.sql import logic
from sparkdq.sql.schema import Schema
from sparkdq.sql.syntax.type_names import parse_type


class ReadableRecordCheck(RowCheck):
    @property
    def expectation(self) -> str:
        return "each record is whole and well formed"

    def fails(self, table: Table) -> Expr:
        return logic.is_not_null(table.broken_record())


class DeclaredTypeCheck(RowCheck):
    column: str
    type: str
    date_format: str | None

    @property
    def expectation(self) -> str:
        return f"{self.column} readable as {self.type}"

    def fails(self, table: Table) -> Expr:
        value, type = table.column(self.column), parse_type(self.type)
        if value.op == "parsed":
            return logic.is_stray(value)
        # A source with types of its own may hold the column as text, as a quarantine in Parquet does.
        patterns = [None, self.date_format] if self.date_format and type.is_temporal else [None]
        return violation(logic.any_of(fits(value, type, each) for each in patterns), [value], "pass")


def reading_checks(inputs: Inputs, levels: Sequence[Severity], options: ReadOptions) -> Sequence[BaseCheck]:
    schema = inputs.catalog.schemas[None]
    # Such a row has lost values, so it must fail at whichever level fails rows.
    severity = Severity.WARNING if set(levels) == {Severity.WARNING} else Severity.CRITICAL
    common: dict[str, Any] = {"severity": severity, "tolerance": options.tolerance}
    records = [] if schema.broken_record is None else [ReadableRecordCheck(check_id="readable-record", **common)]
    types = (
        DeclaredTypeCheck(
            check_id=f"read.types.{name}", column=name, type=type, date_format=options.date_format, **common
        )
        for name, type in options.types.items()
        if _may_be_broken(schema, name, type)
    )
    return [*records, *types]


def _may_be_broken(schema: Schema, name: str, type: str) -> bool:
    if type == "string":
        return False
    if (value := schema.resolve(name.split("."))) is None:
        return True  # Binding tells that the column is missing.
    return logic.has_strays(value) if value.op == "parsed" else value.type != parse_type(type)
