"""From an address to an Iceberg table's rows, if it is one's."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path
from sparkdq.io.catalogs import is_in_catalog
from sparkdq.io.iceberg import is_metadata_file, require_extra
from sparkdq.io.remote.store import is_in_bucket
from sparkdq.io.table_formats import ICEBERG, has_local_marker
from sparkdq.locations import local_path

if TYPE_CHECKING:
    from sparkdq.core.read_options import ReadOptions
    from sparkdq.io.source import Source


def is_iceberg(place: str, format: str | None) -> bool:
    """Whether that is known without asking a store. A folder in a bucket is known by its listing."""
    if is_in_catalog(place) or format:
        return is_in_catalog(place) or str(format).lower() == "iceberg"
    path = local_path(place)
    return is_metadata_file(place) or (path is not None and has_local_marker(real_path(path).as_posix(), ICEBERG))


def open_iceberg(place: str, options: ReadOptions) -> Source:
    """Open an `iceberg://` address, a table's folder, or one of its metadata files."""
    require_extra()
    from sparkdq.io.iceberg import tables
    from sparkdq.io.iceberg.reader import read_iceberg

    if (path := local_path(place)) is not None:
        place = real_path(path).as_posix()
        if not Path(place).exists():
            raise DataAccessError("no such file or folder")
    elif not (is_in_catalog(place) or is_in_bucket(place)):
        raise DataAccessError("an Iceberg table is read from a catalog, from this machine or from a bucket")
    with tables.in_plain_words():
        table = tables.table_in_catalog(place) if is_in_catalog(place) else tables.table_at(place.rstrip("/"))
    return read_iceberg(table, place, options)
