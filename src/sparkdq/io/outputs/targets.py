"""Where an output goes and in which format, and whether it may. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from sparkdq.backends.spark.clients import is_local
from sparkdq.backends.spark.listing import escape_glob, is_visible
from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.files import real_path
from sparkdq.io.catalogs import is_in_catalog, split_address
from sparkdq.io.databases.addresses import is_database
from sparkdq.io.databases.statements import name_parts
from sparkdq.io.databases.table_addresses import TableAddress, table_address
from sparkdq.io.databases.tables import DatabaseTable
from sparkdq.io.outputs.obstacles import local_problem
from sparkdq.io.remote.cluster import is_unmounted_volume
from sparkdq.io.remote.store import is_in_bucket, is_on_web, locate
from sparkdq.io.spark import address_on_cluster
from sparkdq.io.urls import shown
from sparkdq.locations import Location, is_url, local_path

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Mode = Literal["new", "overwrite", "append"]
Key = TypeVar("Key")

FORMATS = ("parquet", "csv", "tsv", "jsonl", "excel", "delta")
_EXTENSIONS = {f".{name}": name for name in FORMATS if name != "excel"} | {
    "": "parquet",
    ".pq": "parquet",
    ".ndjson": "jsonl",
    ".xlsx": "excel",
}
# The modules that a format is written with. Their extra has the format's name.
_WRITERS = {"excel": ("xlsxwriter",), "delta": ("deltalake", "pyarrow"), "iceberg": ("pyiceberg", "pyarrow")}
_DRIVERS = {"postgresql": ("db", "adbc_driver_postgresql", "pyarrow"), "duckdb": ("duckdb", "duckdb", "pyarrow")}
"""Each database's extra, and its modules."""


@dataclass(frozen=True)
class Target:
    name: str
    """As the user gave it."""
    format: str
    mode: Mode
    on_cluster: bool = False
    """Whether only Spark's own connectors reach it."""
    table: TableAddress | None = None
    """For a table in a database. `name` then has no password."""
    replaces_partitions: bool = False
    """Whether an append takes the place of the partitions that its input has."""

    @property
    def database(self) -> DatabaseTable | None:
        """That of a table, unless it is the data's own."""
        from sparkdq.core.read_options import ReadOptions

        return DatabaseTable(self.table.database, ReadOptions()) if self.table and self.table.database else None

    @property
    def place(self) -> str | None:
        """The path or the URL that writing it changes. None for a table that is not known to be in a file."""
        if self.table is None:
            return self.name
        return self.database.file if self.database else None

    @property
    def is_url(self) -> bool:
        """Whether it is anywhere but on this machine."""
        return self.on_cluster or self.table is not None or local_path(self.name) is None

    @property
    def path(self) -> Path:
        return real_path(local_path(self.name) or self.name)

    @property
    def nearest_folder(self) -> Path:
        """The first of its parents that exists. The others are made when it is published."""
        return next((folder for folder in self.path.parents if folder.exists()), self.path)

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def keeps_text(self) -> bool:
        return self.format in ("csv", "tsv")

    @property
    def is_parquet_folder(self) -> bool:
        if self.format != "parquet":
            return False
        is_named_so = self.name.endswith(("/", os.sep)) or not _extension(self.name)
        return is_named_so or self.mode == "append" or (not self.is_url and self.path.is_dir())

    def require_extra(self, database: str | None = None) -> None:
        if database and not all(map(find_spec, _DRIVERS[database][1:])):
            raise DataAccessError(needs_extra("writing a table", _DRIVERS[database][0]))
        if not all(map(find_spec, _WRITERS.get(self.format, ()))):
            raise DataAccessError(f"{self.name}: {needs_extra(f'writing {self.format.title()}', self.format)}")

    def refusal(self, problem: str) -> DataAccessError:
        return DataAccessError(f"{self.name}: cannot write it: {problem.rstrip('.')}.")


class Saved(NamedTuple):
    """What `write` did to one output."""

    path: str
    rows: int
    """How many it wrote."""
    is_repeat: bool
    """Whether it added nothing, because the output held this input already."""

    @property
    def held(self) -> int | None:
        """How many passed rows a closed gate held back, and so were not saved. None if it did not hold them."""
        return None

    @property
    def notice(self) -> str | None:
        return f"{self.path}: added nothing, as this input was appended to it before." if self.is_repeat else None


class Held(Saved):
    """A target that got no rows, as the gate is closed."""

    _held: int

    @staticmethod
    def back(path: str, rows: int) -> Held:
        held = Held(path, 0, False)
        held._held = rows
        return held

    @property
    def held(self) -> int:
        return self._held

    @property
    def notice(self) -> str:
        return f"{self.path}: held back {self.held:,} passed row{'' if self.held == 1 else 's'}, as the gate is closed."

    def __repr__(self) -> str:
        return f"Held(path={self.path!r}, rows=0, held={self.held})"


def find_targets(
    paths: Mapping[Key, str | os.PathLike[str] | None],
    inputs: Iterable[Location | None],
    format: str | None = None,
    overwrite: bool = False,
    append: bool = False,
    session: SparkSession | None = None,
    overwrite_partitions: bool = False,
) -> dict[Key, Target]:
    """The targets of those paths that are given. Raises if one could not be written, or would change an input.

    None among the inputs stands for one whose files cannot be listed.
    """
    if overwrite and append:
        raise DataAccessError("give overwrite or append, not both.")
    if overwrite and overwrite_partitions:
        raise DataAccessError("overwrite all of an output or some partitions, not both.")
    mode: Mode = "overwrite" if overwrite else "append" if append or overwrite_partitions else "new"
    targets = {key: target_at(os.fspath(path), format, mode) for key, path in paths.items() if path is not None}
    targets = {key: replace(each, on_cluster=_is_on_cluster(each, session)) for key, each in targets.items()}
    if overwrite_partitions:
        targets = {key: _replacing_partitions(each) for key, each in targets.items()}
    for one, other in combinations(targets.values(), 2):
        if one.place and other.place and not (one.table and other.table) and overlap(one.place, other.place):
            raise other.refusal(f"it overlaps the other output, {one.name}")
    read = list(inputs)
    for target in targets.values():
        if target.table:
            # Whether the run reads this very table, only its database can tell.
            if target.place and any(_is_inside(Location.of(target.place), each) for each in read if each):
                raise target.refusal("it would change an input of the run")
            continue
        location = Location.of(target.name)
        if any(location.overlaps(each) for each in read if each):
            raise target.refusal("it would change an input of the run")
        if overwrite and None in read and _may_exist(target, session):
            raise target.refusal(
                "the files of an input cannot be listed, so this could be one of them. Write to a new path, or give "
                "the input by its path"
            )
        try:
            problem = None if target.is_url else local_problem(target)
        except OSError as error:
            problem = str(error.strerror).lower()
        if problem:
            raise target.refusal(problem)
        if not (target.is_url and target.format == "delta"):  # A cluster may write that by itself.
            target.require_extra()
    return targets


def _replacing_partitions(target: Target) -> Target:
    if target.table:
        raise target.refusal("partitions cannot be overwritten in a database's table")
    if target.on_cluster:
        raise target.refusal("partitions cannot be overwritten where only the cluster reaches. Run without Spark")
    if target.is_url and target.format == "parquet":
        raise target.refusal("a prefix's partitions cannot be replaced in one step. Use a Delta or an Iceberg table")
    return replace(target, replaces_partitions=True)


def _is_inside(file: Location, read: Location) -> bool:
    return file != read and file.overlaps(read)


def _is_on_cluster(target: Target, session: SparkSession | None) -> bool:
    """A local Spark seldom has a store's connector, so we upload for it."""
    if session is None or target.table or target.name.lower().startswith("az://"):  # Hadoop lacks that scheme.
        return False
    if is_local(session):
        return target.is_url and target.format != "iceberg" and not is_in_bucket(target.name)
    if target.is_url or is_unmounted_volume(target.name):
        return True
    if not is_url(target.name):
        return False
    # A `file:` URL is the cluster's, which may or may not share that folder with this machine.
    folder = target.nearest_folder
    return not (os.access(folder, os.W_OK) and folder.is_dir() and address_on_cluster(session, folder))


def _may_exist(target: Target, session: SparkSession | None) -> bool:
    if target.format == "iceberg":
        return True
    if target.on_cluster and session:
        return is_visible(session, escape_glob(target.name))
    if is_in_bucket(target.name):
        bucket, key = locate(target.name)
        return bool(bucket.keys(key)) or bucket.exists(key)
    return target.path.exists()


def require_apart(path: str, inputs: Iterable[str], outputs: Iterable[Target] = (), what: str = "report") -> None:
    """Raise if saving a file here would change what the run reads or writes."""
    if any(overlap(path, each) for each in inputs):
        raise DataAccessError(f"{path}: cannot write the {what}: it would replace an input of the run, or join one.")
    for output in outputs:
        if output.place and overlap(path, output.place):
            raise DataAccessError(f"{path}: cannot write the {what}: it overlaps the output {output.name}.")


def target_at(name: str, format: str | None, mode: Mode) -> Target:
    if name in ("-", "/dev/stdout", "/dev/stderr") or name.startswith("/dev/fd/"):
        raise DataAccessError("rows cannot be written to standard output. Give a path.")
    if (address := table_address(name)) and address.table:
        return _table_target(address, mode)
    if address or (is_database(name) and (is_url(name) or not format)):
        raise DataAccessError(
            "an output in a database needs a table: postgresql://user@host/db#schema.table, shop.duckdb#table, or "
            "table:name for the data's own database. A password among a URL's settings must not be the last of them, "
            "and a # in it is written %23."
        )
    if "://" in name and ("?" in name or ":" in name.partition("://")[2].rpartition("@")[0]):
        raise DataAccessError("an output's URL may hold neither a password nor a query.")
    if is_on_web(name):
        raise DataAccessError(f"{shown(name)}: cannot write it: a file on the web is read only.")
    if is_in_catalog(name):
        split_address(name)
        return Target(name, "iceberg", mode)
    path = local_path(name)
    is_delta = path is not None and (real_path(path) / "_delta_log").is_dir()
    is_folder = name.endswith(("/", os.sep)) or (path is not None and real_path(path).is_dir())
    by_name = "delta" if is_delta else _EXTENSIONS.get(_extension(name), "parquet" if is_folder else "")
    target = Target(name, (format or by_name).lower(), mode)
    if target.format not in FORMATS:
        raise target.refusal(f"its format is unknown. Give the extension or the format: {', '.join(FORMATS)}")
    if is_delta and target.format != "delta":
        raise target.refusal("it is a Delta table")
    if mode == "append" and target.format not in ("parquet", "delta"):
        raise target.refusal("only a Parquet folder or a Delta table can be appended to")
    if target.is_gzipped and target.format not in ("csv", "tsv", "jsonl"):
        raise target.refusal("only CSV, TSV and JSON Lines can be gzipped")
    return target


def _table_target(address: TableAddress, mode: Mode) -> Target:
    target = Target(str(address), "table", mode, table=address)
    if not 0 < len(name_parts(address.table)) <= 3 or "\0" in address.table:
        raise target.refusal("a table's name is `table` or `schema.table`")
    return target


def _extension(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def overlap(output: str, other: str) -> bool:
    """Whether one is the other or lies inside it. `other` may be a glob."""
    return Location.of(output).overlaps(Location.of(other))
