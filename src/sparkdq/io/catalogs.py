"""The address of an Iceberg table in a catalog."""

from __future__ import annotations

import re

from sparkdq.exceptions import DataAccessError

SCHEME = "iceberg://"


def is_in_catalog(address: object) -> bool:
    return isinstance(address, str) and address.lower().startswith(SCHEME)


def split_address(address: str) -> tuple[str, tuple[str, ...]]:
    """The catalog's name, and the table's namespace and name."""
    found = re.fullmatch(r"([\w.-]+)/([^/.?#]+(?:\.[^/.?#]+)+)/?", address[len(SCHEME) :])
    if not found:
        raise DataAccessError(f"an Iceberg table's address is {SCHEME}CATALOG/db.table")
    return found[1], tuple(found[2].split("."))
