"""What a database's table declares of its rows: NOT NULL, keys and foreign keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sparkdq.io.remote.database import sqlite_file


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    table: str
    """As `read.table` takes it."""
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Constraints:
    required: frozenset[str] = frozenset()
    keys: Sequence[tuple[str, ...]] = ()
    foreign_keys: Sequence[ForeignKey] = ()
    address: str | None = None
    """Where the database is, unless that holds a password."""


def read_constraints(name: str, table: str) -> Constraints:
    """The constraints of a table. `name` is a URL, or the path of a SQLite file."""
    if (file := sqlite_file(name) if "://" in name else name) is not None:
        from sparkdq.io.remote.sqlite import constraint_rows as of_sqlite

        path = Path(file).expanduser().absolute()
        return _collected(of_sqlite(path, table), f"sqlite:///{path}")
    from sparkdq.io.remote.postgresql import constraint_rows as of_postgresql

    has_password = re.search(r"://[^@/]*:[^@/]*@", name) or "password=" in unquote(name).lower()
    return _collected(of_postgresql(name, table), None if has_password else name)


def _collected(rows: Sequence[Any], address: str | None) -> Constraints:
    """Each row has a constraint's kind and name, a position, a column, and any table and column that it refers to."""
    required, keys, foreign_keys = set[str](), [], []
    for (kind, _), group in groupby(sorted(rows, key=lambda row: row[:3]), lambda row: row[:2]):
        columns, tables, targets = zip(*(row[3:] for row in group), strict=True)
        if kind == "required":
            required.update(columns)
        elif kind == "key" and all(columns):  # A part of an index with no name is an expression.
            keys.append(columns)
        elif kind == "foreign" and all(targets):
            foreign_keys.append(ForeignKey(columns, tables[0], targets))
    return Constraints(frozenset(required), list(dict.fromkeys(keys)), list(dict.fromkeys(foreign_keys)), address)
