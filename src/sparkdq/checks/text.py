"""Checks on the length and the shape of text."""

from __future__ import annotations

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from sparkdq.checks.ranges import Range
from sparkdq.core import Expr, RowCheck, Table, ValueCheck, sql
from sparkdq.core.fields import ColumnName, ColumnNames, Inclusive, InclusivePair, Name, Nulls, PositiveCount
from sparkdq.exceptions import InvalidCheckConfigurationError, InvalidSQLExpressionError
from sparkdq.sql import literal, logic, regex
from sparkdq.sql.coercion import cast
from sparkdq.sql.null_texts import in_pattern
from sparkdq.sql.types import BINARY, STRING

WHITE_SPACE = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
"""Unicode's, as the inside of a character class."""


def _valid_pattern(pattern: str, info: ValidationInfo) -> str:
    if "\b" in pattern:
        raise InvalidCheckConfigurationError(
            r"the pattern holds a backspace, which is what \b means in double quotes. For a word's edge, "
            r"use single quotes in YAML, r'...' in Python, or \\b in JSON. For a backspace, write \x08."
        )
    try:
        regex.validate(pattern)
    except InvalidSQLExpressionError as error:
        raise InvalidCheckConfigurationError(str(error)) from None
    if regex.always_matches(pattern) and not info.data.get("whole"):
        raise InvalidCheckConfigurationError(
            f'the pattern "{pattern}" is found in any text, as it may match nothing. Anchor it with ^ and $, or use +.'
        )
    if regex.never_matches(pattern):
        raise InvalidCheckConfigurationError(f'the pattern "{pattern}" matches no text: something comes before its ^.')
    return pattern


Pattern = Annotated[
    Name,
    AfterValidator(_valid_pattern),
    Field(description="A Java regular expression. Unless `whole` is set, it may match anywhere."),
]
MinLength = Annotated[PositiveCount, Field(description="The least length, in code points.")]
MaxLength = Annotated[PositiveCount, Field(description="The greatest length, in code points.")]


class LengthCheck(ValueCheck):
    column: ColumnName

    @property
    def range(self) -> Range:
        parameters = vars(self)
        return Range(parameters.get("min_length"), parameters.get("max_length"), parameters["inclusive"])

    @property
    def expectation(self) -> str:
        return self.range.describe(f"length({self.column})")

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        self.range.validate("length")
        return self

    def accepts(self, value: Expr, table: Table) -> Expr:
        return self.range.contains(sql("length(:text)", text=value if value.type == BINARY else cast(value, STRING)))


class StringMinLengthCheck(LengthCheck, name="string-min-length-check"):
    """Text must not be shorter than a length."""

    min_length: MinLength
    inclusive: Inclusive = True
    example = {"column": "name", "min_length": 2}


class StringMaxLengthCheck(LengthCheck, name="string-max-length-check"):
    """Text must not be longer than a length."""

    max_length: MaxLength
    inclusive: Inclusive = True
    example = {"column": "title", "max_length": 80}


class StringLengthBetweenCheck(LengthCheck, name="string-length-between-check"):
    """The length of text must lie between two bounds."""

    min_length: MinLength
    max_length: MaxLength
    inclusive: InclusivePair = (True, True)
    example = {"column": "postcode", "min_length": 4, "max_length": 10}


class PatternCheck(ValueCheck):
    wants_match: ClassVar[bool]

    column: ColumnName
    whole: bool = Field(default=False, description="Whether the pattern must fit the whole text, and not just a part.")
    pattern: Pattern
    ignore_case: bool = Field(default=False, description="Whether to ignore case, as Java's `(?i)` does: in ASCII.")

    @property
    def _anchored(self) -> str:
        return rf"\A(?:{self.pattern})\z" if self.whole else self.pattern

    def matches(self, value: Expr) -> Expr:
        pattern = f"(?i){self._anchored}" if self.ignore_case else self._anchored
        return sql(":text RLIKE :pattern", text=cast(value, STRING), pattern=pattern)

    def _dq_fails(self, table: Table, value: Expr) -> Expr:
        is_found = table.schema.names_null(value, in_pattern(self._anchored), self.matches)
        return logic.when(is_found, literal(not self.wants_match), super()._dq_fails(table, value))


class RegexMatchCheck(PatternCheck, name="regex-match-check"):
    """Text must match a regular expression."""

    wants_match = True
    treat_null_as_failure: bool = Field(default=False, description="The same as `nulls: fail`.")
    example = {"column": "sku", "pattern": r"^[A-Z]{3}-\d{4}$"}

    @model_validator(mode="after")
    def _nulls_have_one_verdict(self) -> Self:
        if self.treat_null_as_failure and self.null_verdict == "pass":
            raise InvalidCheckConfigurationError('"treat-null-as-failure" and "nulls: pass" contradict each other.')
        return self

    @property
    def expectation(self) -> str:
        return f"{self.column} matches {self.pattern}"

    @property
    def null_verdict(self) -> Nulls:
        return "fail" if self.treat_null_as_failure and "nulls" not in self.model_fields_set else self.nulls

    def accepts(self, value: Expr, table: Table) -> Expr:
        return self.matches(value)


class RegexNotMatchCheck(PatternCheck, name="regex-not-match-check"):
    """Text must not match a regular expression anywhere."""

    wants_match = False
    example = {"column": "comment", "pattern": r"\d{16}"}

    @property
    def expectation(self) -> str:
        return f"{self.column} does not match {self.pattern}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        return logic.negate(self.matches(value))


class NotBlankCheck(RowCheck, name="not-blank-check"):
    """No value may be NULL, empty or only white space.

    White space is Unicode's, which has the no-break space and not the zero-width one. A value that is not text is
    blank only if it is NULL.
    """

    columns: ColumnNames
    example = {"columns": ["name", "street"]}

    @property
    def expectation(self) -> str:
        return f"{', '.join(self.columns)} not blank"

    def fails(self, table: Table) -> Expr:
        return logic.any_of(table.any_value(name, _is_blank) for name in self.columns)


def _is_blank(value: Expr) -> Expr:
    text = logic.original(value)
    if text.type != STRING:
        return logic.is_null(text)
    # Most text starts with visible ASCII, which is quicker to see than a pattern is to run.
    filled = sql(
        "IF(:text < '!' OR :text > '~', :text RLIKE :visible, :text IS NOT NULL)",
        text=text,
        visible=f"[^{WHITE_SPACE}]",
    )
    return logic.negate(logic.is_true(filled))
