"""Addresses that name a table: `postgresql://host/db#schema.table`, `shop.duckdb#table` and `table:name`."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from sparkdq.io.databases.addresses import database_file, is_database
from sparkdq.io.urls import shown

BESIDE_THE_DATA = "table:"


class TableAddress(NamedTuple):
    database: str | None
    """None for the database that the data is in."""
    table: str

    def __str__(self) -> str:
        """With no password."""
        if self.database is None:
            return f"{BESIDE_THE_DATA}{self.table}"
        place = shown(database_file(self.database) or self.database)
        # In a URL that is malformed, what seems a table may be the end of a password.
        return place if place.endswith("...") else f"{place}#{self.table}"

    def __repr__(self) -> str:
        return str(self)


def table_address(name: str) -> TableAddress | None:
    """None unless it names a table."""
    if name.startswith(BESIDE_THE_DATA) and "://" not in name:
        return TableAddress(None, name.removeprefix(BESIDE_THE_DATA))
    if "#" not in name or os.path.exists(database_file(name) or name):  # noqa: PTH110
        return None
    # A password may hold `#`. It precedes the last `@`, or is a setting.
    start = name.rfind("@") + 1 if "://" in name and database_file(name) is None else 0
    for mark in re.compile("#").finditer(name, start):
        database, table = name[: mark.start()], name[mark.end() :]
        if re.search(r"(?i)password=[^&]*$", database) or "password=" in unquote(table).lower():
            return None
        if is_database(database):
            return TableAddress(database, table)
    return None
