"""Checks on which columns there are, and of which types. They read no rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, Field

from sparkdq.core import AggregateCheck, Assessment, Table
from sparkdq.core.fields import ColumnNames, Name, NotEmpty
from sparkdq.exceptions import InvalidCheckConfigurationError, InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.sql import DataType, Expr, literal, logic, types
from sparkdq.sql.schema import Schema
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.type_names import parse_type

_KINDS = ("array", "map", "struct", "decimal")


def _valid_type(name: str) -> str:
    try:
        if name.strip().lower() not in _KINDS:
            parse_type(name)
    except InvalidSQLExpressionError as error:
        raise InvalidCheckConfigurationError(f'"{name}" is not a Spark type: {error}') from None
    return name


TypeName = Annotated[str, AfterValidator(_valid_type)]


def path_of(name: str, schema: Schema) -> Sequence[str]:
    """The parts of a dotted name, which may be in backticks as in any other check."""
    if name.startswith("`") and schema.find(name) is None:
        with suppress(InvalidSQLExpressionError, UnsupportedExpressionError):
            if (tree := parse(name)).op == "name":
                return list(tree.value.parts)
    return name.split(".")


def type_of(column: Expr) -> DataType:
    """The column's type. For a text file, that is `string` if its working type would lose a value."""
    return types.STRING if logic.has_strays(column) else column.type


def is_of_type(column: Expr, name: str) -> bool:
    actual, kind = type_of(column), name.strip().lower()
    if column.op == "parsed" and actual == types.VOID:
        return True
    return actual.kind == kind if kind in _KINDS else str(actual).lower() == str(parse_type(name)).lower()


class ColumnPresenceCheck(AggregateCheck, name="column-presence-check"):
    """The columns must exist. Metrics: `missing_columns`."""

    required_columns: ColumnNames = Field(description="The columns that must exist.")
    example = {"required_columns": ["id", "created_at"]}

    @property
    def expectation(self) -> str:
        return f"has {', '.join(self.required_columns)}"

    def assess(self, table: Table) -> Assessment:
        missing = [name for name in self.required_columns if table.schema.resolve(path_of(name, table.schema)) is None]
        return Assessment(literal(not missing), {"missing_columns": missing})


class SchemaCheck(AggregateCheck, name="schema-check"):
    """The columns must have the stated types. Metrics: `missing_columns`, `type_mismatches`, `unexpected_columns`.

    In a text file, a column with a value that its working type would lose is `string`, and an empty one has any type.
    """

    expected_schema: Annotated[dict[Name, TypeName], NotEmpty] = Field(
        description="Each column and its Spark type. A bare `array`, `map`, `struct` or `decimal` matches any such."
    )
    strict: bool = Field(default=True, description="Whether any other column fails the check.")
    example = {"expected_schema": {"id": "bigint", "price": "decimal(9,2)", "tags": "array"}}

    @property
    def expectation(self) -> str:
        return f"{'exactly' if self.strict else 'at least'} {len(self.expected_schema)} columns, of the stated types"

    def assess(self, table: Table) -> Assessment:
        schema = table.schema
        paths = {name: path_of(name, schema) for name in self.expected_schema}
        found = {name: schema.resolve(path) for name, path in paths.items()}
        expected = {schema.find(".".join(path)) or schema.find(path[0]) for path in paths.values()}
        findings = {
            "missing_columns": [name for name, column in found.items() if column is None],
            "type_mismatches": {
                name: {"expected": self.expected_schema[name], "actual": str(type_of(column))}
                for name, column in found.items()
                if column is not None and not is_of_type(column, self.expected_schema[name])
            },
            "unexpected_columns": [name for name in schema.names if self.strict and name not in expected],
        }
        return Assessment(literal(not any(findings.values())), findings)
