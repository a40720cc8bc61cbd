"""One expectation's kwargs. It notes which were asked for, so that none is ignored."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Decimal
from typing import Any

from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.gx.literals import Variable, is_missing, is_number
from sparkdq.management.translation.model import Table, UntranslatableError
from sparkdq.sql.syntax.tokens import in_sql

_PARAMETER = "$PARAMETER"
_REQUIRED: Any = object()
_FLOAT_ERROR = Decimal("1e-16")
_TYPE_NAMES = {str: "text", list: "a list", dict: "a mapping", bool: "true or false"}


class CannotFailError(Exception):
    """Any values meet the expectation. Profilers write such, to have a measure shown."""


@dataclass
class Expectation:
    kwargs: Mapping[str, Any]
    table: Table
    parameters: Mapping[str, Any]
    """The values that the suite gives its parameters."""
    is_old: bool
    """Whether it is of 0.18 or before."""
    dialect: str | None
    asked: set[str] = field(default_factory=set)

    def get(self, key: str, default: Any = _REQUIRED, of: type = object) -> Any:
        """A kwarg, with a parameter's value filled in. A null counts as absent."""
        self.asked.add(key)
        value: Any = self.kwargs.get(key)
        if name := _parameter_in(value):
            value = value.get(f"{_PARAMETER}.{name}", self.parameters.get(name))
            if value is None:
                raise UntranslatableError(f'"{key}" cannot be a variable, and the suite has no value for "{name}"')
        if value is None and default is _REQUIRED:
            raise UntranslatableError(f'it has no "{key}"')
        if value is not None and not isinstance(value, of):
            raise UntranslatableError(f'"{key}" must be {_TYPE_NAMES[of]}')
        return default if value is None else value

    def variable(self, key: str) -> Variable | None:
        """The variable for a kwarg that is a parameter. A value beside the parameter's name overrides any other."""
        value: Any = self.kwargs.get(key)
        if not (name := _parameter_in(value)) or f"{_PARAMETER}.{name}" in value:
            return None
        self.asked.add(key)
        self.table.variables[name] = self.parameters.get(name)
        return Variable(f"${{{name}}}")

    def flag(self, key: str) -> bool:
        return bool(self.get(key, False, bool))

    def number(self, key: str, default: Any = _REQUIRED) -> Any:
        if (value := self.get(key, default)) is not default and not is_number(value):
            raise UntranslatableError(f'"{key}" must be a number')
        return value

    def choice(self, key: str, choices: Collection[str]) -> str:
        """The first choice is the default."""
        if (value := self.get(key, next(iter(choices)), str)) not in choices:
            raise UntranslatableError(f'"{key}" must be one of {", ".join(choices)}')
        return str(value)

    def texts(self, key: str) -> list[str]:
        if not (texts := self.get(key, of=list)) or not all(isinstance(each, str) for each in texts):
            raise UntranslatableError(f'"{key}" must list one text or more')
        return list(texts)

    def values(self, key: str) -> list[Any]:
        """A set's values, but for null and NaN, which are never compared."""
        return [each for each in self.get(key, of=list) if not is_missing(each)]

    @property
    def column(self) -> str:
        return str(self.get("column", of=str))

    @property
    def sql(self) -> str:
        """The column, as SQL."""
        return in_sql(self.column)

    @property
    def tolerance(self) -> str | None:
        """The share of rows that `mostly` lets fail."""
        mostly = Decimal(str(self.number("mostly", 1)))
        if not 0 <= mostly <= 1:
            raise UntranslatableError('"mostly" must be from 0 to 1')
        if mostly == 0:
            raise CannotFailError
        percent = (1 - mostly) * 100
        if len(mostly.as_tuple().digits) > 14:
            # A profiler's 0.8333333333333334 is just above 5/6, and yet 5 rows of 6 meet it.
            percent = (percent + 100 * _FLOAT_ERROR).quantize(Decimal("1e-12"), ROUND_CEILING)
        return f"{percent.normalize():f}%" if percent else None

    def on_values(self, entry: Entry) -> list[Entry]:
        """A row check with `mostly`, as a share of the rows where the column is not NULL."""
        tolerance = self.tolerance
        return [entry.with_options(where=tolerance and f"{self.sql} IS NOT NULL", tolerance=tolerance)]

    def on_rows(self, entry: Entry, where: str | None = None) -> list[Entry]:
        """A row check with `mostly`, as a share of all the rows that it sees."""
        return [entry.with_options(where=where, tolerance=self.tolerance)]


Translator = Callable[[Expectation], Iterable[Entry]]


def _parameter_in(value: object) -> str | None:
    if not (isinstance(value, dict) and _PARAMETER in value):
        return None
    name = str(value[_PARAMETER])
    if f"{_PARAMETER}.{name}" in value or re.fullmatch(r"[A-Za-z_]\w*", name):
        return name
    raise UntranslatableError(f'the parameter "{name}" is computed, or is taken from another run. Give it a plain name')
