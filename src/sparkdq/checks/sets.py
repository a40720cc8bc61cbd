"""Checks against lists of values."""

from __future__ import annotations

import datetime as dt
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sparkdq.checks.letter_case import is_in_any_case
from sparkdq.checks.ranges import number_like
from sparkdq.core import Expr, RowCheck, Table
from sparkdq.core.declarative import violation
from sparkdq.core.fields import AnyCase, Name, NotEmpty, Nulls, must
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import literal, logic, types
from sparkdq.sql.coercion import cast, read_as, read_number
from sparkdq.sql.expression import TRUE, null
from sparkdq.sql.functions.comparison import asks_for_text, is_in
from sparkdq.sql.null_texts import in_list
from sparkdq.sql.syntax.literals import NUMBER, is_misspelled, read_time, typed_literal
from sparkdq.sql.text_constants import require_readable

_SCALARS = (str, int, float, Decimal, bytes, dt.date, type(None))


def _unwrap(value: Any) -> Any:
    """A NumPy scalar, as `list(series.unique())` gives them, as Python's own value."""
    return value.item() if hasattr(value, "item") and not isinstance(value, _SCALARS) else value


Values = Annotated[
    list[Annotated[Any, BeforeValidator(_unwrap)]],
    must("list at least one value", len),
    must("list plain values", lambda values: all(isinstance(value, _SCALARS) for value in values)),
]
NumbersByValue = Annotated[
    bool,
    Field(description="Whether `'1'` matches `1.0` in a text file's column of numbers, as it does in a typed one."),
]


def listing(values: Sequence[Any]) -> str:
    shown = ", ".join("NULL" if value is None else str(value) for value in values[:8])
    return f"{shown}, ..." if len(values) > 8 else shown


def is_listed(
    value: Expr, listed: Sequence[Any], name: str, *, ignore_case: bool = False, numbers_by_value: bool = False
) -> Expr:
    """Whether a value is in the list. NULL if it cannot be read as the type of anything there."""
    if value.type == types.VOID:
        return null(types.BOOLEAN)
    if numbers_by_value and value.type.is_number and not logic.has_strays(value):
        listed = [Decimal(item) if isinstance(item, str) and NUMBER.fullmatch(item) else item for item in listed]
    candidates: dict[Expr, list[Expr]] = {}
    for item in listed:
        if item is not None:
            form, constant = _meeting(value, item, name)
            candidates.setdefault(form, []).append(constant)
    tests = [
        is_in_any_case(form, [each.value for each in constants])
        if ignore_case and all(each.type == types.STRING for each in (form, *constants))
        else is_in(form, *constants)
        for form, constants in candidates.items()
    ]
    if len(tests) == 1:
        return tests[0]
    readable = logic.any_of(map(logic.is_not_null, tests)) if tests else TRUE
    return logic.when(readable, logic.any_of(map(logic.is_true, tests)))


def _meeting(value: Expr, item: Any, name: str) -> tuple[Expr, Expr]:
    """The value and a listed item, in forms that can be compared."""
    # Stray text in a text file's column may be listed too, so here it is merely not of the column's type.
    constant, typed = literal(item), logic.typed(value)
    if isinstance(item, bool):
        if value.type != types.BOOLEAN:
            raise InvalidCheckConfigurationError(
                f'the list for "{name}" has the boolean {str(item).lower()}, but the column is {value.type}. '
                'YAML 1.1 reads NO, yes, on and off as booleans: quote the value, as in "NO".'
            )
        return typed, constant
    if asks_for_text(value, constant):
        return logic.original(value), constant
    if isinstance(item, str) and value.type.is_number and NUMBER.fullmatch(item):
        return value, number_like(value, Decimal(item))
    if constant.type.is_number and value.type.is_temporal and value.op != "parsed":
        raise InvalidCheckConfigurationError(
            f'the list for "{name}" has the number {item}, but the column is {value.type}. Write a time as 2024-01-31.'
        )
    if constant.type.is_number:
        number = cast(typed, types.INT) if typed.type == types.BOOLEAN else read_number(typed)
        return number, number_like(number, item)
    if isinstance(item, str) and value.type.is_temporal and read_time(item):
        return typed, typed_literal(value.type.kind, item)
    if isinstance(item, str) and value.type.kind in ("boolean", "binary"):
        require_readable(item.strip(), value.type)
        return typed, cast(constant, value.type)
    if isinstance(item, str) and (is_misspelled(item) or (value.type.is_temporal and re.search("[12][0-9]{3}", item))):
        require_readable(item, types.DOUBLE if value.type.is_number else value.type)
    return typed if typed.type.is_temporal and constant.type.is_temporal else read_as(value, constant.type), constant


class SetCheck(RowCheck):
    forbids: ClassVar[bool]

    nulls: Nulls = "pass"
    fail_when: Annotated[Literal["any", "all"], AnyCase] = Field(
        default="any",
        description="Whether a row fails when `any` of the columns offends, or only when `all` do.",
    )
    ignore_case: bool = Field(
        default=False,
        description="Whether text matches in any case, letter for letter: `É` is `é`, but `ß` is not `ss`.",
    )
    numbers_by_value: NumbersByValue = False

    @model_validator(mode="after")
    def _has_text_to_ignore_the_case_of(self) -> Self:
        if self.ignore_case and not any(isinstance(item, str) for items in self.lists.values() for item in items):
            raise InvalidCheckConfigurationError('"ignore-case" has no effect, as no list has text.')
        return self

    @property
    @abstractmethod
    def lists(self) -> Mapping[str, Sequence[Any]]: ...

    @abstractmethod
    def value_fails(self, name: str, value: Expr) -> Expr: ...

    def fails(self, table: Table) -> Expr:
        def offends(name: str, value: Expr) -> Expr:
            is_named = table.schema.names_null(value, in_list(self.lists[name], any_case=self.ignore_case))
            return logic.when(is_named, literal(self.forbids), self.value_fails(name, value))

        offences = [table.any_value(name, partial(offends, name)) for name in self.lists]
        return logic.any_of(offences) if self.fail_when == "any" else logic.all_of(offences)

    def is_in_list(self, name: str, value: Expr) -> Expr:
        return is_listed(
            value, self.lists[name], name, ignore_case=self.ignore_case, numbers_by_value=self.numbers_by_value
        )

    def describe(self, relation: str) -> str:
        connective = " and " if self.fail_when == "any" else " or "
        lists = connective.join(f"{name} {relation} ({listing(values)})" for name, values in self.lists.items())
        return f"{lists}, in any case" if self.ignore_case else lists


class IsContainedInCheck(SetCheck, name="is-contained-in-check"):
    """Values must be in a list. A null in the list changes nothing."""

    forbids = False
    allowed_values: Annotated[dict[Name, Values], NotEmpty, Field(description="Each column, and what it may hold.")]
    example = {"allowed_values": {"status": ["open", "paid", "void"]}}

    @property
    def lists(self) -> Mapping[str, Sequence[Any]]:
        return self.allowed_values

    @property
    def expectation(self) -> str:
        return self.describe("in")

    def value_fails(self, name: str, value: Expr) -> Expr:
        return violation(self.is_in_list(name, value), [value], self.nulls)


class IsNotContainedInCheck(SetCheck, name="is-not-contained-in-check"):
    """Values must not be in a list. A NULL fails if the list has a null."""

    forbids = True
    forbidden_values: Annotated[
        dict[Name, Values], NotEmpty, Field(description="Each column, and what it must not hold.")
    ]
    example = {"forbidden_values": {"country": ["UNKNOWN", "TBD"]}}

    @model_validator(mode="after")
    def _forbids_something(self) -> Self:
        for name, values in self.forbidden_values.items():
            if set(values) == {None} and self._null_verdict(name) == "pass":
                raise InvalidCheckConfigurationError(
                    f'the list for "{name}" has only null, which "nulls: pass" allows.'
                )
        return self

    def _null_verdict(self, name: str) -> Nulls:
        return "fail" if None in self.lists[name] and "nulls" not in self.model_fields_set else self.nulls

    @property
    def lists(self) -> Mapping[str, Sequence[Any]]:
        return self.forbidden_values

    @property
    def expectation(self) -> str:
        return self.describe("not in")

    def value_fails(self, name: str, value: Expr) -> Expr:
        return violation(logic.negate(self.is_in_list(name, value)), [value], self._null_verdict(name))
