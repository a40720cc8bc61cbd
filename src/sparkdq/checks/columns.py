"""Which columns there are: against a list, a reference or earlier runs. It reads no rows."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sparkdq.checks.sets import listing
from sparkdq.checks.structure import path_of, type_of
from sparkdq.core import AggregateCheck, Assessment, Expr, Table
from sparkdq.core.fields import Count, Name, NotEmpty, OneOrMore, PositiveCount, must
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.sql import literal, types
from sparkdq.sql.schema import Names, Schema

_HISTORY, _BASELINE = "history", "columns"
_ANY_NUMBER = "number"
_NUMBER = re.compile(r"number|(?:tiny|small|big)?int|float|double|decimal\(.*")

Columns = Mapping[str, str | None]
"""Each column's name and type, in order. A type of None agrees with any other."""
DistinctNames = Annotated[list[Name], NotEmpty, must("name each column once", lambda each: len(set(each)) == len(each))]


class ColumnsCheck(AggregateCheck, name="columns-check"):
    """The columns must be those of a list, a reference or earlier runs, and none may be forbidden.

    Metrics, each only if it names something: `added`, `dropped`, `retyped`, `out_of_order`, `forbidden`,
    `misplaced`; and `count`, if it is out of bounds. Only `same-as` compares types. In a text file, numbers are all of
    one type, and an empty column has any type.

    With `same-as: history`, the first run sets the columns. A change fails every run until it is undone, so a retry
    does not open the gate. To accept the change, give the check a new id.
    """

    exactly: DistinctNames | None = Field(default=None, description="All the columns: no more, and no fewer.")
    same_as: Name | None = Field(
        default=None, description="A reference dataset, or `history`, whose columns and types the data must have."
    )
    ordered: bool = Field(default=False, description="Whether the order of `exactly` or `same-as` counts too.")
    forbidden: OneOrMore = Field(default=[], description="Columns that must not exist. `*` stands for any text.")
    positions: dict[Name, Count] = Field(default={}, description="Columns that must stand at a position, from 0.")
    min_count: PositiveCount | None = Field(default=None, description="The fewest columns that pass.")
    max_count: PositiveCount | None = Field(default=None, description="The most columns that pass.")
    example = {"exactly": ["id", "amount", "created_at"], "ordered": True}

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.exactly or self.same_as or self.forbidden or self.positions or self.min_count or self.max_count):
            raise InvalidCheckConfigurationError(
                'give "exactly", "same-as", "forbidden", "positions" or a count, or it could never fail.'
            )
        if self.min_count and self.max_count and self.min_count > self.max_count:
            raise InvalidCheckConfigurationError('"min-count" is above "max-count", so it could never pass.')
        if joined := next((name for name in self.forbidden if "," in name), None):
            raise InvalidCheckConfigurationError(
                f'"forbidden" has "{joined}" as one name. For several, write [{joined}]. In a name, * matches a comma.'
            )
        if self.exactly and self.same_as:
            raise InvalidCheckConfigurationError('give "exactly" or "same-as", not both.')
        if self.ordered and not (self.exactly or self.same_as):
            raise InvalidCheckConfigurationError('"ordered" has no effect without "exactly" or "same-as".')
        if both := next(filter(self._forbids, self.exactly or ()), None):
            raise InvalidCheckConfigurationError(f'"{both}" is in "exactly", so it cannot be forbidden.')
        if self.same_as == _HISTORY and self.group_by:
            raise InvalidCheckConfigurationError('"group-by" has no effect with "same-as: history".')
        return self

    @property
    def reference_dataset(self) -> str | None:
        return None if self.same_as == _HISTORY else self.same_as

    @property
    def expectation(self) -> str:
        parts = [
            self.exactly and f"exactly the columns {listing(self.exactly)}",
            self.same_as and f"the same columns as {self.reference_dataset or 'earlier runs'}",
            self.ordered and "in that order",
            self.forbidden and f"no column {listing(self.forbidden)}",
            *(f"{name} at position {position}" for name, position in self.positions.items()),
            self.min_count and f"at least {self.min_count} columns",
            self.max_count and f"at most {self.max_count} columns",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))

    def assess(self, table: Table) -> Assessment:
        if self.same_as == _HISTORY:
            return self._against_history(table)
        if self.same_as:
            return self._against(table.schema, self._allowed(table.reference(self.same_as).schema))
        return self._against(table.schema, dict.fromkeys(self.exactly or self._allowed(table.schema)))

    def _against_history(self, table: Table) -> Assessment:
        if (past := table.past) is None:
            raise RuntimeCheckConfigurationError('"same-as: history" needs a history (history=, --history).')
        stored = (run.values.get((), {}).get(_BASELINE) for run in reversed(past.runs))
        earlier: Columns = json.loads(next(filter(None, stored), "{}"))
        present = self._allowed(table.schema)
        known = {name: type for name, type in earlier.items() if not self._forbids(name)} or present
        # Each run hands the baseline on, as only the latest runs are recalled. An empty column's type comes later.
        baseline = {name: type or present.get(name) for name, type in known.items()}
        # A struct's field names may be data, such as the keys of JSON.
        structs = [table.column(name) for name, column in table.schema.columns.items() if column.type.holds("struct")]
        return replace(
            self._against(table.schema, known),
            recorded={_BASELINE: literal(json.dumps(baseline))},
            records_fields=bool(structs),
            note=None if earlier else "not compared yet: there is no earlier run",
        )

    def _against(self, schema: Schema, expected: Columns) -> Assessment:
        actual = self._allowed(schema)
        names, spelled = Names(actual), {name: name for name in expected if name in actual}
        # A name meets one in another letter case only if that is not expected as it is.
        found = {name: spelled.get(name) or names.find(name) for name in expected}
        pairs = {name: own for name, own in found.items() if own and (own == name or own not in spelled)}
        shared = set(pairs.values())
        order = zip(pairs.values(), (name for name in actual if name in shared), strict=False)
        places = {name: position for position, name in enumerate(schema.names)}
        findings: dict[str, Any] = {
            "added": [name for name in actual if name not in shared],
            "dropped": [name for name in expected if name not in pairs],
            "retyped": {
                own: {"expected": expected[name], "actual": actual[own]}
                for name, own in pairs.items()
                if not _types_agree(expected[name], actual[own])
            },
            "out_of_order": [own for wanted, own in order if self.ordered and own != wanted],
            "forbidden": self._forbidden_in(schema),
            "misplaced": [name for name, at in self.positions.items() if places.get(schema.find(name) or "") != at],
        }
        metrics = {kind: columns for kind, columns in findings.items() if columns}
        count = len(schema.names)
        if not (self.min_count or 0) <= count <= (self.max_count or count):
            metrics["count"] = count
        return Assessment(literal(not metrics), metrics)

    def _allowed(self, schema: Schema) -> Columns:
        """The columns that are not forbidden. The others are a finding of their own."""
        return {name: _type_name(column) for name, column in schema.columns.items() if not self._forbids(name)}

    def _forbidden_in(self, schema: Schema) -> list[str]:
        nested = (name for name in self.forbidden if not schema.has(name))
        fields = [name for name in nested if "*" not in name and schema.resolve(path_of(name, schema)) is not None]
        return [*filter(self._forbids, schema.names), *fields]

    def _forbids(self, name: str) -> bool:
        patterns = (".*".join(map(re.escape, each.lower().split("*"))) for each in self.forbidden)
        return any(re.fullmatch(pattern, name.lower(), re.DOTALL) for pattern in patterns)


def _type_name(column: Expr) -> str | None:
    type = type_of(column)
    if type == types.VOID:
        return None
    # A text file states no types, and one day's prices may all be whole.
    return _ANY_NUMBER if column.op == "parsed" and type.is_number else str(type)


def _types_agree(one: str | None, two: str | None) -> bool:
    if one is None or two is None:
        return True
    if _ANY_NUMBER in (one, two):
        return bool(_NUMBER.fullmatch(one) and _NUMBER.fullmatch(two))
    return one.lower() == two.lower()
