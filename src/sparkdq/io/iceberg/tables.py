"""Find a table's metadata: in a catalog, in a file, or in its folder."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from pyiceberg import exceptions
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.serializers import FromInputFile
from pyiceberg.table import StaticTable, Table
from pyiceberg.utils.config import Config

from sparkdq.exceptions import DataAccessError, SparkDQError, describe_without_values, did_you_mean
from sparkdq.io.catalogs import SCHEME, split_address
from sparkdq.io.iceberg import is_metadata_file
from sparkdq.io.iceberg.buckets import BucketIO
from sparkdq.io.remote.store import is_in_bucket, locate
from sparkdq.locations import Location


@contextmanager
def in_plain_words() -> Iterator[None]:
    """Reword PyIceberg's errors, whose text may quote rows, or a catalog's address with its password."""
    try:
        yield
    except SparkDQError:
        raise
    except exceptions.NotInstalledError as error:
        raise DataAccessError(str(error)) from None
    except exceptions.NoSuchNamespaceError:
        raise DataAccessError("the catalog has no such namespace") from None
    except exceptions.ValidationError:
        raise DataAccessError("its metadata is damaged, or has a type that PyIceberg lacks, such as variant") from None
    except FileExistsError:
        raise
    except FileNotFoundError:
        raise DataAccessError("a file of its metadata is missing") from None
    except Exception as error:
        raise DataAccessError(f"PyIceberg failed: {describe_without_values(error)}") from None


def catalog_of(address: str) -> tuple[Catalog, tuple[str, ...]]:
    """The catalog that an `iceberg://` address names, and the table's identifier there."""
    name, identifier = split_address(address)
    config = Config()
    if not config.get_catalog_config(name):
        raise DataAccessError(
            f'PyIceberg knows no catalog "{name}".{did_you_mean(name, config.get_known_catalogs())} Describe it in '
            f".pyiceberg.yaml, or set PYICEBERG_CATALOG__{name.upper()}__URI"
        )
    return load_catalog(name, **config.get_catalog_config(name)), identifier  # type: ignore[arg-type]


def find_table(catalog: Catalog, identifier: tuple[str, ...]) -> Table | None:
    try:
        return catalog.load_table(identifier)
    except exceptions.NoSuchTableError:
        return None


def table_in_catalog(address: str) -> Table:
    if (table := find_table(*catalog_of(address))) is None:
        raise DataAccessError("the catalog has no such table")
    return table


def table_at(place: str) -> Table:
    """The table whose folder or metadata file is at this absolute path, or at this URL of a bucket."""
    bucket, key = locate(place) if is_in_bucket(place) else (None, "")
    file = place
    if not place.endswith(".metadata.json"):
        paths = bucket.keys(f"{key}/metadata".lstrip("/")) if bucket else Path(place, "metadata").glob("*")
        file = f"{place}/metadata/{_current_metadata(PurePosixPath(each).name for each in paths)}"
    # The table's own properties are left out: they could name any class to import, or any server to call.
    io = BucketIO(bucket) if bucket else PyArrowFileIO()
    metadata = FromInputFile.table_metadata(io.new_input(file))
    table = StaticTable(("static-table", file), metadata, file, io, NoopCatalog("static-table"))
    if file != place and Location.of(table.location()) != Location.of(place):
        raise DataAccessError(
            "its metadata names files in another folder, so it is a copy or was moved. Read the original, or rewrite "
            "its paths with Iceberg's rewrite_table_path"
        )
    return table


def _current_metadata(names: Iterable[str]) -> str:
    numbers = {name: int(re.split(r"[-.]", name.lstrip("v"))[0]) for name in names if is_metadata_file(name)}
    if not numbers:
        raise DataAccessError("it is not an Iceberg table, as it has no metadata/*.metadata.json")
    newest = max(sorted(numbers), key=numbers.__getitem__)
    # Without a catalog, a commit is the rename to vN.metadata.json, and version-hint.text may lag behind it.
    by_rename = all(name.startswith("v") for name in numbers) and len({*numbers.values()}) == len(numbers)
    if by_rename or len(numbers) == 1:
        return newest
    raise DataAccessError(
        "it is an Iceberg table, and only its catalog knows which version is current: the newest file may be of a "
        f"commit that failed. Give {SCHEME}CATALOG/db.table, or the path of one version, such as metadata/{newest}"
    )
