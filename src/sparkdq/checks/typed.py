"""Checks on what kind of value a column holds."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from sparkdq.checks.lossless import fits
from sparkdq.core import Expr, Table, ValueCheck, sql
from sparkdq.core.fields import ColumnNames, Name
from sparkdq.exceptions import InvalidCheckConfigurationError, InvalidSQLExpressionError
from sparkdq.sql import date_patterns, logic
from sparkdq.sql.coercion import cast, read_number
from sparkdq.sql.syntax.type_names import parse_type
from sparkdq.sql.types import BOOLEAN, DOUBLE, TIMESTAMP_NTZ


class TypeCheck(ValueCheck, name="type-check"):
    """Values must be readable as a type, without loss. To check a column's own type, use `schema-check`.

    A number must keep its value: `1.0`, `007` and `1e3` are an `int` and `1.5` is not, and `1.005` is no
    `decimal(5,2)`. A `float` or `double` must give back the digits that it was given: `0.1` and `NaN` are doubles,
    and `1e400` and `9007199254740993` are not. A `boolean` is `true`, `t`, `yes`, `y`, `1` or their opposites, in any
    case.

    Without `format`, a time is an ISO date with all three parts, and perhaps a clock. A `date` has no clock but
    midnight, a `timestamp_ntz` no offset, and no time a fraction finer than microseconds. White space around a value
    is ignored, except under `format`. In a text file, the text is judged as it is written there.
    """

    columns: ColumnNames
    type: Name = Field(description="A Spark type of number, `boolean`, `date`, `timestamp` or `timestamp_ntz`.")
    format: Name | None = Field(default=None, description="How text spells a date or timestamp, such as `dd/MM/yyyy`.")
    example = {"columns": ["born_on"], "type": "date", "format": "dd/MM/yyyy"}

    @property
    def expectation(self) -> str:
        return f"{self.subject} readable as {self.type}" + (f" ({self.format})" if self.format else "")

    @model_validator(mode="after")
    def _type_and_format_can_be_read(self) -> Self:
        try:
            type = parse_type(self.type)
        except InvalidSQLExpressionError as error:
            raise InvalidCheckConfigurationError(str(error)) from None
        if not (type.is_number or type.is_temporal or type == BOOLEAN):
            raise InvalidCheckConfigurationError(f'"type" must be a number, a boolean or a time, and not {type}.')
        if self.format is None:
            return self
        if not type.is_temporal:
            raise InvalidCheckConfigurationError(f'"format" is for dates and timestamps, and not for {type}.')
        try:
            pieces = date_patterns.for_reading(self.format)
        except InvalidSQLExpressionError:
            raise InvalidCheckConfigurationError(
                f'"format" must be a date pattern that both engines read, such as "dd/MM/yyyy HH:mm", '
                f'and "{self.format}" is not.'
            ) from None
        if type == TIMESTAMP_NTZ and any(piece.letter in ("X", "Z") for piece in pieces):
            raise InvalidCheckConfigurationError('"format" has an offset, which timestamp_ntz would lose.')
        return self

    def accepts(self, value: Expr, table: Table) -> Expr:
        return fits(logic.original(value), parse_type(self.type), self.format)


class FiniteCheck(ValueCheck, name="finite-check"):
    """No number may be NaN or infinite. Text is read as a double, and a value that is no number fails."""

    columns: ColumnNames
    example = {"columns": ["ratio"]}

    @property
    def expectation(self) -> str:
        return f"{self.subject} finite"

    def accepts(self, value: Expr, table: Table) -> Expr:
        number = read_number(value)
        if number.type.is_exact:
            return logic.is_not_null(logic.typed(number))
        # NaN is ordered above infinity.
        return sql("abs(:number) < :infinity", number=cast(number, DOUBLE), infinity=float("inf"))
