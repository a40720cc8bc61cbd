"""Checks on a table's columns and their types."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda.check import ZONES, Check

_SPELLINGS = {
    "string": "string, text, varchar, character varying, nvarchar",
    "boolean": "boolean, bool",
    "tinyint": "tinyint",
    "smallint": "smallint, int2",
    "int": "int, integer, int4",
    "bigint": "bigint, int8, int64, long",
    "float": "real, float4",
    "double": "double, double precision, float8, float64",
    "decimal": "decimal, numeric, number",
    "date": "date",
    "timestamp": "timestamptz, timestamp with time zone, timestamp_tz, timestamp_ltz",
    "timestamp_ntz": "datetime, timestamp without time zone, timestamp_ntz",
    "binary": "binary, bytea, bytes, blob",
}
_TYPES = {name: ours for ours, names in _SPELLINGS.items() for name in names.split(", ")}
_INTEGERS = ("int", "integer", "smallint", "tinyint", "bigint")
_BY_DIALECT = {
    "bigquery": {"timestamp": "timestamp", "float": "double", **dict.fromkeys(_INTEGERS, "bigint")},
    "snowflake": {
        "timestamp": "timestamp_ntz",
        "float": "double",
        "real": "double",
        **dict.fromkeys(_INTEGERS, "decimal"),
    },
    **{name: {"timestamp": "timestamp_ntz", "float": "double"} for name in ("postgres", "redshift")},
    **{name: {"timestamp": "timestamp_ntz", "float": "float"} for name in ("duckdb", "trino", "athena")},
    **{name: {"timestamp": "timestamp", "float": "float"} for name in ("spark", "databricks")},
}
_CHANGES = {"column add", "column delete", "column type change"}
_MOVES = "column index change"


def schema(own: Check) -> Iterator[Entry]:
    for zone, severity in ZONES.items():
        if not isinstance(conditions := own.options.pop(zone, {}), dict):
            raise UntranslatableError(f'"{zone}" must be a mapping, with keys such as "when required column missing"')
        for name, value in conditions.items():
            if name not in _CONDITIONS:
                raise UntranslatableError(f'Soda has no "{name}" in a schema check')
            yield from (entry.with_options(severity=severity) for entry in _CONDITIONS[name](own, value))


def _names(own: Check, value: object) -> list[str]:
    if not isinstance(value, list) or any(isinstance(name, list | dict | None) for name in value):
        raise UntranslatableError("its columns must be a list of names")
    return list(dict.fromkeys(own.scan.variables.text(str(name)) for name in value))


def _by_column(own: Check, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UntranslatableError("its columns must be a mapping")
    return {own.scan.variables.text(name): each for name, each in value.items()}


def _required(own: Check, value: object) -> Iterator[Entry]:
    yield check("column-presence-check", required_columns=_names(own, value))


def _forbidden(own: Check, value: object) -> Iterator[Entry]:
    """Soda reads a name as a regular expression, and looks for it at the start of each column's name."""
    names = _names(own, value)
    if pattern := next((name for name in names if re.search(r"[][.^$+?{}()|\\]", name)), None):
        raise UntranslatableError(f'Soda reads the forbidden column "{pattern}" as a regular expression')
    yield check("columns-check", forbidden=[re.sub(r"[%*]+", "*", f"{name}*") for name in names])


def _types(own: Check, value: object) -> Iterator[Entry]:
    written = {name: own.scan.variables.text(str(type)).lower() for name, type in _by_column(own, value).items()}
    # Only BigQuery has these names.
    dialect = own.scan.dialect or ("bigquery" if {"int64", "float64"} & {*written.values()} else "")
    yield check(
        "schema-check", expected_schema={name: _type(each, dialect) for name, each in written.items()}, strict=False
    )


def _type(name: str, dialect: str) -> str:
    if digits := re.fullmatch(r"(?:decimal|numeric|number)\s*\((\d+),\s*(\d+)\)", name):
        return f"decimal({digits[1]},{digits[2]})"
    if ours := (_TYPES | _BY_DIALECT.get(dialect, {})).get(name):
        return ours
    if name in ("timestamp", "float"):
        raise UntranslatableError(f'the type "{name}" differs between warehouses, so name yours with --dialect')
    raise UntranslatableError(f'the type "{name}" has no equal among the types of Spark')


def _positions(own: Check, value: object) -> Iterator[Entry]:
    yield check("columns-check", positions=_by_column(own, value))


def _mismatching(own: Check, value: object) -> Iterator[Entry]:
    columns = _by_column(own, value)
    yield check("columns-check", exactly=list(columns))
    if typed := {name: type for name, type in columns.items() if type is not None}:
        yield from _types(own, typed)


def _changes(own: Check, value: object) -> Iterator[Entry]:
    changes = {*_CHANGES, _MOVES} if value in ("any", ["any"]) else set(_names(own, value))
    if changes - {_MOVES} != _CHANGES:
        raise UntranslatableError('"columns-check" with "same-as: history" fails on each new, lost or retyped column')
    yield check("columns-check", same_as="history", ordered=_MOVES in changes or None)


_CONDITIONS: dict[str, Callable[[Check, object], Iterator[Entry]]] = {
    "when required column missing": _required,
    "when forbidden column present": _forbidden,
    "when wrong column type": _types,
    "when wrong column index": _positions,
    "when mismatching columns": _mismatching,
    "when schema changes": _changes,
}
