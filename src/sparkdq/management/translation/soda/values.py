"""Which values of a column are missing, and which are invalid."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sparkdq.exceptions import did_you_mean
from sparkdq.management.scalars import read_number
from sparkdq.management.sql_variables import as_literal
from sparkdq.management.translation.entries import Entry, check, column
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.patterns import as_whole, from_database
from sparkdq.management.translation.soda.check import Check
from sparkdq.management.translation.soda.formats import FORMATS, NUMBERS
from sparkdq.management.translation.soda.variables import MARK
from sparkdq.sql.syntax.tokens import in_sql, quote_text

_SIGNS = {"min": ">=", "max": "<="}
SETTINGS = (
    *(f"{group} {kind}" for group in ("missing", "valid", "invalid") for kind in ("values", "format", "regex")),
    "valid length",
    "valid min length",
    "valid max length",
    "valid min",
    "valid max",
    "include null",
)


class Test(NamedTuple):
    """What a good value is, said twice. Neither fails a NULL."""

    entry: Entry
    sql: str


class Values:
    """The settings of one column: a check's own, over those of `configurations for`."""

    def __init__(self, owner: Check, written: str) -> None:
        self._scan = owner.scan
        self.name = owner.column(written)
        self.sql = in_sql(self.name)
        configured = owner.scan.configurations.get(owner.table.name, {})
        shared = {key: configured.get(f"{key} for {written}") for key in SETTINGS}
        own = {key: owner.options.pop(key, None) for key in SETTINGS}
        for key in ("missing values", "valid values"):
            if isinstance(mine := own[key], list) and isinstance(others := shared[key], list):
                own[key] = [*mine, *others]
        self._given = {key: value for key, value in (*shared.items(), *own.items()) if value not in (None, [])}

    @property
    def counts_nulls(self) -> bool:
        """Whether NULL is invalid, and not only missing."""
        if not isinstance(counts := self._given.get("include null", False), bool):
            raise UntranslatableError('"include null" must be true or false')
        return counts

    @property
    def number(self) -> str:
        """The column as SQL. Text with a format for numbers is read as one."""
        if str(self._given.get("valid format")) not in NUMBERS:
            return self.sql
        return f"double(replace(regexp_replace({self.sql}, '[^0-9.,-]', ''), ',', '.'))"

    def present(self) -> list[Test]:
        return list(self._listed("missing"))

    def valid(self) -> list[Test]:
        return [*self._listed("valid"), *self._lengths(), *self._bounds()]

    def not_invalid(self) -> list[Test]:
        return list(self._listed("invalid"))

    def _listed(self, group: str) -> Iterator[Test]:
        """The group's values, format and pattern. Only those of `valid` are what a value must be."""
        no = "" if group == "valid" else "NOT "
        if values := self._values(f"{group} values"):
            listed = ", ".join(map(_literal, values))
            yield Test(column(self.name, {"not-in" if no else "in": values}), f"{self.sql} {no}IN ({listed})")
        if (name := self._text(f"{group} format")) is not None:
            if name not in FORMATS:
                raise UntranslatableError(f'Soda has no format "{name}".{did_you_mean(name, FORMATS)}')
            whole = check("regex-not-match-check", column=self.name, pattern=FORMATS[name], whole=True)
            anchored = quote_text(rf"^(?:{FORMATS[name]})\z")
            yield Test(
                whole if no else column(self.name, {"matches": FORMATS[name]}), f"{self.sql} {no}RLIKE {anchored}"
            )
        if (regex := self._text(f"{group} regex")) is not None:
            pattern = from_database(regex, self._scan.dialect)
            entry = check("regex-not-match-check" if no else "regex-match-check", column=self.name, pattern=pattern)
            if not no and (inner := as_whole(pattern)):
                entry = column(self.name, {"matches": inner})
            yield Test(entry, f"{self.sql} {no}RLIKE {quote_text(pattern)}")

    def _lengths(self) -> Iterator[Test]:
        if (exact := self._number("valid length")) is not None:
            yield Test(column(self.name, {"length": exact}), f"length({self.sql}) = {_literal(exact)}")
        # Every text meets a minimum of 0.
        given = {"min": self._number("valid min length") or None, "max": self._number("valid max length")}
        if bounds := {side: length for side, length in given.items() if length is not None}:
            sql = " AND ".join(f"length({self.sql}) {_SIGNS[side]} {_literal(each)}" for side, each in bounds.items())
            yield Test(column(self.name, {"length": bounds}), sql)

    def _bounds(self) -> Iterator[Test]:
        for side, sign in _SIGNS.items():
            if (bound := self._number(f"valid {side}")) is not None:
                sql = f"{self.number} {sign} {_literal(bound)}"
                as_text = check("sql-check", condition=sql, nulls="pass")
                yield Test(column(self.name, {side: bound}) if self.number == self.sql else as_text, sql)

    def _text(self, key: str) -> str | None:
        if isinstance(value := self._given.get(key), list | dict):
            raise UntranslatableError(f'"{key}" must be text')
        return None if value is None else self._scan.variables.text(str(value))

    def _number(self, key: str) -> Any:
        if (value := self._given.get(key)) is None:
            return None
        text = self._scan.variables.value(str(value))
        if (number := text if re.fullmatch(MARK, text) else read_number(text)) is None:
            raise UntranslatableError(f'"{key}" must be a number')
        return number

    def _values(self, key: str) -> list[Any]:
        values = self._given.get(key, [])
        if key == "missing values" and values == [None]:
            return []
        kinds = (str, int | float | Decimal)
        if not isinstance(values, list) or not any(all(isinstance(each, kind) for each in values) for kind in kinds):
            raise UntranslatableError(f'Soda takes only a list of texts, or of numbers, as "{key}"')
        return [self._scan.variables.value(each) if isinstance(each, str) else each for each in dict.fromkeys(values)]


def _literal(value: object) -> str:
    return value if isinstance(value, str) and re.fullmatch(MARK, value) else as_literal("", value)
