"""The types of parameters that many checks share.

A wrong type is pydantic's `ValidationError`; an impossible value is an `InvalidCheckConfigurationError`.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql.syntax.literals import NUMBER


def kebab(name: str) -> str:
    return name.replace("_", "-")


def must(be: str, test: Callable[[Any], object]) -> AfterValidator:
    """A constraint on a parameter's value. `be` completes the sentence '"min-count" must ...'."""

    def validate(value: Any, info: ValidationInfo) -> Any:
        if not test(value):
            raise InvalidCheckConfigurationError(f'"{kebab(info.field_name or "")}" must {be}.')
        return value

    return AfterValidator(validate)


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number is needed, not a boolean")
    return value


def _as_sql(value: object) -> object:
    """A number as SQL text, since YAML reads `limit: 100` as a number."""
    return str(value) if isinstance(value, int | float | Decimal) else value


def _read_numeral(value: object) -> object:
    return Decimal(value) if isinstance(value, str) and NUMBER.fullmatch(value) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_pair(value: object) -> object:
    return (value, value) if isinstance(value, bool) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _is_tolerance(value: float | str) -> bool:
    if isinstance(value, str):
        return (share := read_share(value)) is not None and share < 1
    return isinstance(value, int) and value >= 0


NotEmpty = must("not be empty", len)
AnyCase = BeforeValidator(_lower)
NumeralAsNumber = BeforeValidator(_read_numeral)
"""For a parameter that takes a number or text, where `"1e3"` would stay text."""
_NotBoolean = BeforeValidator(_refuse_boolean)
_IS_SQL = object()
"""Marks a parameter that holds SQL, into which a suite's variables go as literals."""

Name = Annotated[str, NotEmpty]
ColumnName = Annotated[Name, Field(description="The column to check.")]
ColumnNames = Annotated[list[Name], NotEmpty, Field(description="The columns to check.")]
OneOrMore = Annotated[list[Name], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
SqlText = Annotated[str, BeforeValidator(_as_sql, json_schema_input_type=str | float), NotEmpty, _IS_SQL]
Number = Annotated[int | Decimal | float, _NotBoolean, must("be a number, not NaN", lambda value: value == value)]
Count = Annotated[int, _NotBoolean, must("be 0 or more", lambda value: value >= 0)]
PositiveCount = Annotated[int, _NotBoolean, must("be above 0", lambda value: value > 0)]
Ratio = Annotated[float, _NotBoolean, must("be from 0 to 1", lambda value: 0 <= value <= 1)]
Inclusive = Annotated[bool, Field(description="Whether a value on the bound passes.")]
InclusivePair = Annotated[
    tuple[bool, bool],
    BeforeValidator(_as_pair, json_schema_input_type=bool | tuple[bool, bool]),
    Field(description="Whether a value on the lower and on the upper bound passes. One boolean means both."),
]
Nulls = Annotated[Literal["pass", "fail"], AnyCase, Field(description="Whether a NULL passes or fails.")]
Tolerance = Annotated[
    int | str,
    _NotBoolean,
    BeforeValidator(lambda value: int(value) if isinstance(value, str) and value.isdecimal() else value),
    BeforeValidator(lambda value: str(value) if isinstance(value, float) and value % 1 else value),
    must('be a count of rows, such as 10, or a share below 100%, such as "0.5%"', _is_tolerance),
]


@cache
def sql_fields(config: type) -> tuple[str, ...]:
    """The names of a config's parameters that hold SQL."""

    def is_marked(annotation: object) -> bool:
        return annotation is _IS_SQL or any(map(is_marked, get_args(annotation)))

    fields = getattr(config, "model_fields", {})
    return tuple(name for name, field in fields.items() if any(map(is_marked, [field.annotation, *field.metadata])))
