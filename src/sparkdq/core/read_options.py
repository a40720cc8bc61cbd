"""How to read a dataset, where the data itself leaves it open."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from sparkdq.core.fields import Tolerance, kebab
from sparkdq.exceptions import DataAccessError

NULL_VALUES = ("", "NA", "N/A", "NULL", r"\N")
"""The texts that mean NULL in a format such as CSV, which has no NULL of its own."""
FIRST_YEAR = 1970
"""The earliest year that `yy` stands for, unless `first-year` says otherwise."""
_PLAIN_TYPES = (
    *("string", "boolean", "tinyint", "smallint", "int", "bigint"),
    *("float", "double", "date", "timestamp", "timestamp_ntz"),
)
_TYPE_ALIASES = {
    "byte": "tinyint",
    "short": "smallint",
    "integer": "int",
    "long": "bigint",
    "real": "float",
    "timestamp_ltz": "timestamp",
}
_DATE_FIELDS = {
    letters: directive
    for spellings, directive in {
        "yyyy": "%Y",
        "yy": "%y",
        "M MM": "%m",
        "MMM MMMM": "%B",
        "d dd": "%d",
        "E EE EEE EEEE": "%A",
        "H HH": "%H",
        "h hh": "%I",
        "m mm": "%M",
        "s ss": "%S",
        "a": "%p",
        "X XX XXX x xx xxx Z": "%#z",
    }.items()
    for letters in spellings.split()
}


def strptime_format(pattern: str) -> str:
    """Spell a Spark date pattern such as `dd/MM/yyyy` with `%` directives."""

    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith("'"):
            return token[1:-1].replace("%", "%%") or "'"
        if token.startswith(".S"):
            return "%.f"
        if token not in _DATE_FIELDS:
            raise ValueError(f'"{token}" is not supported in a date pattern; write one such as dd/MM/yyyy')
        return _DATE_FIELDS[token]

    result = re.sub(r"'[^']*'|\.S+|([A-Za-z%])\1*", translate, pattern)
    if not all(re.search(field, result) for field in ("%[Yy]", "%[mB]", "%d")):
        raise ValueError("a date pattern needs a year (yyyy), a month (MM) and a day (dd)")
    if ("%H" in result or "%I" in result) != ("%M" in result) or ("%I" in result) != ("%p" in result):
        raise ValueError("a time of day is written HH:mm or hh:mm a, with seconds if it has them")
    return result


def _canonical_type(name: str) -> str:
    spelling = name.lower().replace(" ", "")
    if decimal := re.fullmatch(r"(?:decimal|numeric)(?:\((\d+)(?:,(\d+))?\))?", spelling):
        precision, scale = int(decimal[1] or 10), int(decimal[2] or 0)
        if not max(scale, 1) <= precision <= 38:
            raise ValueError("a decimal's precision is 1 to 38, and its scale no larger")
        return f"decimal({precision},{scale})"
    spelling = _TYPE_ALIASES.get(spelling, spelling)
    if spelling not in _PLAIN_TYPES:
        raise ValueError(f'unknown type "{name}"; use {", ".join(_PLAIN_TYPES)} or decimal(p,s)')
    return spelling


class ReadOptions(BaseModel):
    """The `read` section of a suite. Whatever is left out is found from the file."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=kebab,
        populate_by_name=True,
        coerce_numbers_to_str=True,  # YAML reads `null-values: [-999]` as a number.
        defer_build=True,
    )

    types: dict[str, Annotated[str, AfterValidator(_canonical_type)]] = Field(
        default_factory=dict, description="The working type of a column, such as `zip: string`."
    )
    null_values: tuple[str, ...] | None = Field(
        default=None, description="Every text that means NULL. Replaces the default list."
    )
    delimiter: str | None = Field(default=None, description="The character between fields.")
    quoting: bool | None = Field(default=None, description="Whether quotes enclose fields, or are plain text.")
    encoding: str | None = Field(default=None, description="The file's encoding, if it is not UTF-8.")
    header: bool | int | None = Field(
        default=None, description="Whether the first line names the columns, or the number of the line that does."
    )
    decimal_mark: Literal[".", ","] | None = Field(default=None, description="What starts a number's fraction.")
    date_format: str | None = Field(default=None, description="A Spark date pattern, such as `dd/MM/yyyy`.")
    first_year: int = Field(
        default=FIRST_YEAR, ge=1000, le=9900, description="The earliest year that `yy` in `date-format` stands for."
    )
    sheet: str | None = Field(default=None, description="The name of a workbook's sheet.")
    tolerance: Tolerance = Field(
        default=0, description='How many unreadable rows leave the gate open: a count, or a share such as `"0.5%"`.'
    )
    table: str | None = Field(default=None, min_length=1, description="The table to read, if the path is a database.")
    query: str | None = Field(default=None, min_length=1, description="A SELECT to read, in place of a table.")
    as_of: str | None = Field(
        default=None, min_length=1, description="A Delta table's version, or an Iceberg table's snapshot id or tag."
    )
    branch: str | None = Field(default=None, min_length=1, description="The branch of an Iceberg table to read.")
    _text_columns: tuple[str, ...] = ()
    _expected_columns: tuple[str, ...] = ()
    _default_table: str | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        """Columns whose type is never guessed from their text. Unlike `types`, they may be absent, or typed already."""
        return self._text_columns

    def with_text_columns(self, names: Iterable[str]) -> Self:
        options = self.model_copy()
        options._text_columns = tuple(names)
        return options

    @property
    def expected_columns(self) -> tuple[str, ...]:
        """The names that the suite mentions, by which a workbook's sheet is chosen."""
        return self._expected_columns

    def expecting(self, names: Iterable[str]) -> Self:
        options = self.model_copy()
        options._expected_columns = tuple(names)
        return options

    def with_default_table(self, name: str | None) -> Self:
        """With a table to read if the data turns out to be a database, and nothing else says which."""
        options = self.model_copy()
        options._default_table = name
        return options

    def in_database(self) -> Self:
        return self if self.table or self.query else self.model_copy(update={"table": self._default_table})

    def require_versions(self, format: object) -> None:
        """Raise if these options ask for a version or a branch, and data of this format has none."""
        if self.branch and format != "iceberg":
            raise DataAccessError("only an Iceberg table that is given by its address has a branch to read")
        if self.as_of and format not in ("delta", "iceberg"):
            raise DataAccessError("only a Delta or an Iceberg table that is given by its address has earlier versions")

    @model_validator(mode="after")
    def _table_or_query(self) -> Self:
        if self.table and self.query:
            raise ValueError("give a table or a query, not both")
        if self.as_of and self.branch:
            raise ValueError("give as-of or a branch, not both")
        return self

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        delimiter = "\t" if delimiter == r"\t" else delimiter
        if delimiter is not None and (len(delimiter.encode()) != 1 or delimiter in '"\r\n'):
            raise ValueError("a delimiter is one ASCII character, and no quote or line break")
        return delimiter

    @field_validator("header", mode="before")
    @classmethod
    def _flag_or_line(cls, header: object) -> object:
        if isinstance(header, str):
            header = int(header) if header.isdecimal() else {"true": True, "false": False}.get(header.lower(), header)
        if header is None or isinstance(header, bool) or (isinstance(header, int) and header > 0):
            return header
        raise ValueError("a header is true, false or the number of its line, from 1")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError(f'unknown encoding "{encoding}"; use one such as cp1252 or utf-16') from None
        return encoding

    @field_validator("date_format")
    @classmethod
    def _readable_pattern(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            strptime_format(pattern)
        return pattern
