"""What kind of type a column has, such as any integer. It reads no rows."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from sparkdq.checks.structure import TypeName, is_of_type, type_of
from sparkdq.core import AggregateCheck, Assessment, Expr, Table
from sparkdq.core.fields import ColumnName, NotEmpty
from sparkdq.sql import literal, types

Kind = Literal[
    "integer", "float", "decimal", "string", "boolean", "date", "timestamp", "binary", "array", "map", "struct"
]


class ColumnTypeCheck(AggregateCheck, name="column-type-check"):
    """A column's type must be of one of some kinds, whatever its width. Metrics: `type`.

    A text file states no types, so there a number is also a `float` and a `decimal`, and a date or a time is also a
    `string`. A column of no type, as an empty one is there, has any kind. For an exact type, use `schema-check`.
    """

    column: ColumnName
    kinds: Annotated[list[Kind], NotEmpty] = Field(
        description="Of `integer`, `float`, `decimal`, `string`, `boolean`, `date`, `timestamp`, `binary`, `array`, "
        "`map` and `struct`."
    )
    stated_type: TypeName | None = Field(
        default=None, description="The exact Spark type that it must have too, unless the data is a text file."
    )
    example = {"column": "amount", "kinds": ["integer", "decimal"]}

    @property
    def expectation(self) -> str:
        return f"{self.column} is {self.stated_type or ' or '.join(self.kinds)}"

    def assess(self, table: Table) -> Assessment:
        column = table.column(self.column)
        passed = type_of(column) == types.VOID or not _kinds_of(column).isdisjoint(self.kinds)
        if self.stated_type and column.op != "parsed":
            passed = passed and is_of_type(column, self.stated_type)
        return Assessment(literal(passed), {"type": str(type_of(column))})


def _kinds_of(column: Expr) -> set[str]:
    type = type_of(column)
    own = "integer" if type.is_integer else "float" if type.is_floating else type.kind.removesuffix("_ntz")
    if column.op == "parsed" and type.is_number:
        return {own, "float", "decimal"}
    if column.op == "parsed" and type.is_temporal:
        return {own, "string"}
    return {own}
