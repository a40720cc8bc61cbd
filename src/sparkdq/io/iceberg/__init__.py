"""Iceberg tables, through PyIceberg. Importing this package does not load it."""

from __future__ import annotations

import re
from importlib.util import find_spec

from sparkdq.exceptions import DataAccessError, needs_extra

MAIN = "main"


def is_metadata_file(address: str) -> bool:
    """Whether it is named as one version of a table's metadata is."""
    return re.search(r"(^|/)(v\d+|\d+-[0-9a-f-]{36})(\.gz)?\.metadata\.json$", address) is not None


def require_extra() -> None:
    if not all(map(find_spec, ("pyiceberg", "pyarrow"))):
        raise DataAccessError(needs_extra("an Iceberg table", "iceberg"))
