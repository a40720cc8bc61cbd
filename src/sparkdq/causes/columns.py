"""The columns that a segment may be made of, and how a condition on each is written."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sparkdq.causes.discretion import Discretion
from sparkdq.causes.scales import Scale, scale_of
from sparkdq.plan.queries import SOURCE
from sparkdq.plan.table import Catalog
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import TRUE, walk
from sparkdq.sql.schema import Schema, member
from sparkdq.sql.syntax.tokens import in_sql, quote_text
from sparkdq.sql.types import BOOLEAN, STRING

LONGEST_VALUE, MOST_COLUMNS = 80, 200


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """As SQL."""
    value: Expr
    masked: Callable[[object], object]
    scale: Scale | None = None
    """For a number or a time."""
    is_whole: Expr = TRUE
    """False on a text file's broken records, in which a field, even a sensitive one, may stand in any column."""

    @property
    def is_text(self) -> bool:
        return self.value.type == STRING

    @property
    def has_values(self) -> bool:
        """Whether a condition may name its values, and not only ask if it is NULL."""
        return self.scale is not None or self.value.type in (STRING, BOOLEAN)

    @property
    def sampled(self) -> Expr:
        """What a sample holds of it."""
        if not self.has_values:
            return logic.when(logic.is_not_null(self.value), TRUE)
        value = logic.split_precise(logic.typed(self.value))[0]
        value = self.scale.sampled(value) if self.scale else value
        return logic.when(
            self.is_whole, sql(f"left(:text, {LONGEST_VALUE + 1})", text=value) if self.is_text else value
        )

    def can_name(self, value: Any) -> bool:
        if self.scale:
            return self.scale.position(value) is not None
        is_short = not isinstance(value, str) or (len(value) <= LONGEST_VALUE and len(value.splitlines()) <= 1)
        return is_short and bool(self.masked(value) == value)

    def is_among(self, values: Sequence[Any]) -> str:
        constants = list(map(self._constant, sorted(values)))
        return f"{self.name} = {constants[0]}" if len(values) == 1 else f"{self.name} IN ({', '.join(constants)})"

    def _constant(self, value: Any) -> str:
        if self.scale and (position := self.scale.position(value)) is not None:
            return self.scale.constant(position)
        return quote_text(value) if isinstance(value, str) else str(value).lower()


class FileColumn(Column):
    """Each row's file. It is named without the folder that all share, which varies with how the path was typed."""

    @property
    def is_text(self) -> bool:
        return False

    @property
    def sampled(self) -> Expr:
        return self.value

    def can_name(self, value: Any) -> bool:
        return bool(self.masked(value) == value)

    def is_among(self, values: Sequence[Any]) -> str:
        tests = [f"endswith({SOURCE}, {quote_text('/' + each)})" for each in sorted(values)]
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def columns_of(catalog: Catalog, dataset: str | None, zone: dt.tzinfo, discretion: Discretion) -> list[Column]:
    """A dataset's columns, then their fields, and then its file."""
    schema = catalog.schemas[dataset]
    is_whole = TRUE if schema.broken_record is None else logic.is_null(schema.broken_record)
    columns = [
        Column(name, value, discretion.masked, scale_of(value.type, zone), is_whole)
        for name, value in _fields(schema)
        if not discretion.is_secret(value) and value not in schema.ambiguous
    ][:MOST_COLUMNS]
    file = catalog.files.within_folder if catalog.files and dataset is None else None
    return columns if file is None else [*columns, FileColumn(SOURCE, file, discretion.masked)]


def without(columns: Sequence[Column], others: Collection[Expr]) -> list[Column]:
    """The columns that are none of the others, nor a field of one, nor a struct that has one."""
    values, holders = set(others), set(walk(others))
    return [each for each in columns if each.value not in holders and values.isdisjoint(walk([each.value]))]


def _fields(schema: Schema) -> Iterator[tuple[str, Expr]]:
    repeats = Counter(schema.names)
    found = [(in_sql(name), value) for name, value in schema.columns.items() if repeats[name] == 1]
    for path, value in found:
        yield path, value
        names = value.type.names if value.type.kind == "struct" else ()
        if len(set(map(str.lower, names))) == len(names):
            found += [(f"{path}.{in_sql(name)}", field) for name in names if (field := member(value, name)) is not None]
