"""What Spark reads by itself: its catalog's tables, and Parquet by the cluster's own connectors and credentials."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sparkdq.backends.spark.clients import is_local, spark_errors
from sparkdq.backends.spark.listing import escape_glob, is_visible
from sparkdq.exceptions import DataAccessError, errors_within
from sparkdq.io.catalogs import is_in_catalog, split_address
from sparkdq.io.databases.addresses import is_database
from sparkdq.io.databases.statements import enclosed
from sparkdq.io.databases.tables import require_relation
from sparkdq.io.remote.store import is_remote
from sparkdq.io.spark import strict_reader
from sparkdq.io.table_formats import (
    DELTA,
    ICEBERG,
    STREAM_SINK,
    TABLE_FORMATS,
    HasMarker,
    LoggedTable,
    TableFormat,
    find_tables,
    table_around,
)
from sparkdq.io.urls import shown
from sparkdq.locations import before_glob, is_url, local_path
from sparkdq.sql.syntax.tokens import quote_name

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from sparkdq.core.read_options import ReadOptions

CATALOG = "catalog://"


def may_be_for_spark(path: object, format: str | None = None) -> bool:
    """Whether Spark may have to read this path itself, depending on the session."""
    if not isinstance(path, str) or is_database(path) or not (is_url(path) or is_unmounted_volume(path)):
        return False
    if path.lower().startswith(("az://", "http://", "https://")):  # Hadoop has no connector that lists these.
        return False
    is_ours_too = is_remote(path) or local_path(path) is not None
    return not is_ours_too or (format or PurePosixPath(path).suffix[1:]).lower() in ("", "parquet", "pq")


def is_for_spark(path: object, session: SparkSession, format: str | None = None) -> bool:
    """Whether Spark reads this path itself. For a local Spark, we read local files and stores."""
    if not may_be_for_spark(path, format):
        return False
    return not ((is_remote(path) or local_path(str(path)) is not None) and is_local(session))


def is_unmounted_volume(path: str) -> bool:
    """Whether it is in one of Databricks' file systems, which its clusters have and this machine has not."""
    mount = re.match(r"/Volumes/[^/]+|/dbfs(?=/)", path)
    return mount is not None and not Path(mount[0]).exists()


def read_on_cluster(session: SparkSession, url: str, options: ReadOptions) -> DataFrame:
    if url == CATALOG:
        return _from_catalog(session, options.in_database())
    if options.table or options.query:
        raise DataAccessError(f"{shown(url)}: it has no tables. For Spark's own, give {CATALOG} alone.")
    try:
        if is_in_catalog(url):
            catalog, identifier = split_address(url)
            return _from_iceberg(session, ".".join(map(quote_name, (catalog, *identifier))), options, catalog)
        return _from_files(session, url, options)
    except DataAccessError as error:
        cause = str(error)
    except Exception as error:
        cause = f"Spark cannot read it as Parquet: {_condition(error)}"
    # Spark's error repeats the address, with any password in it, so it is not kept even as the context.
    raise DataAccessError(f"{shown(url)}: {cause}")


def split_url(url: str) -> tuple[str, str]:
    """The scheme with the host, and the path."""
    store = re.match(r"[\w+.-]+:(//[^/]*)?|", url)
    assert store is not None
    return store[0], url[store.end() :]


def markers_on_cluster(session: SparkSession, store: str) -> HasMarker:
    """Looks for tables' markers through Spark. Most folders have none, which one request tells."""

    @cache
    def has_any(folder: str, *formats: TableFormat) -> bool:
        markers = ",".join(each.marker for each in formats)
        return is_visible(session, f"{store}{escape_glob(folder)}/{{{markers}}}")

    return lambda folder, format: has_any(folder, *TABLE_FORMATS) and has_any(folder, format)


def _from_files(session: SparkSession, url: str, options: ReadOptions) -> DataFrame:
    store, path = split_url(url.rstrip("/"))
    has_marker = markers_on_cluster(session, store)
    folder = "/".join(before_glob(path.replace("{", "[").split("/")))
    table = table_around(folder, has_marker)
    if table and table.format is ICEBERG and table.root == path:
        return _from_iceberg(session, f"{store}{path}", options)
    options.require_versions("delta" if table and table.format is DELTA else None)
    if table and table.format is DELTA:
        return _from_delta(session, table, store, path.removeprefix(table.root).split("/")[1:], options)
    # Given a stream's own folder, Spark goes by its log.
    if table and (table.format is not STREAM_SINK or table.root != path):
        raise table.refusal()
    frame = strict_reader(session).parquet(url, mergeSchema=True)
    frame.schema  # noqa: B018  (Spark Connect looks at the files only now.)
    if not table:
        # A table may also lie below the path. One partition stands for its siblings, as each look takes a request.
        files = (split_url(unquote(each))[1] for each in frame.inputFiles())
        if table := next(
            find_tables({re.sub("=[^/]*", "", each.rpartition("/")[0]): each for each in files}.values(), has_marker),
            None,
        ):
            raise table.refusal()
    return frame


def _from_delta(
    session: SparkSession, table: LoggedTable, store: str, inside: list[str], options: ReadOptions
) -> DataFrame:
    if inside:
        raise DataAccessError(
            f"{table.name} is a Delta table, which a cluster reads by its own path. For a part of it, give a frame."
        )
    try:
        version = {"versionAsOf": options.as_of} if options.as_of else {}
        frame = session.read.format("delta").options(**version).load(f"{store}{table.root}")
        frame.schema  # noqa: B018
    except spark_errors() as error:
        raise DataAccessError(f"it is a Delta table, which this Spark cannot read: {_condition(error)}") from None
    return frame


def _from_iceberg(session: SparkSession, table: str, options: ReadOptions, catalog: str | None = None) -> DataFrame:
    """`table` is a quoted name in `catalog`, or else a path."""
    if catalog and not session.conf.get(f"spark.sql.catalog.{catalog}", None):
        raise DataAccessError(
            f"it is an Iceberg table, and this Spark has no spark.sql.catalog.{catalog}. Set that, with Iceberg's "
            "jars, or check the table without Spark"
        )

    def read(version: dict[str, str]) -> DataFrame:
        if not catalog:
            return session.read.format("iceberg").options(**version).load(table)
        selectors = (quote_name(f"{key.replace('-', '_')}_{value}") for key, value in version.items())
        return session.table(".".join((table, *selectors)))

    try:
        # The connector ignores Spark's own `versionAsOf` in silence.
        kind = "snapshot-id" if (options.as_of or "").isdecimal() else "tag"
        version = {key: value for key, value in {kind: options.as_of, "branch": options.branch}.items() if value}
        frame = read(version)
        frame.schema  # noqa: B018
        # With `spark.wap.branch`, it is the connector that picks the branch.
        if not options.as_of and not session.conf.get("spark.wap.branch", None):
            refs = session.table(f"{table}.refs") if catalog else session.read.format("iceberg").load(f"{table}#refs")
            heads = {each["name"]: each["snapshot_id"] for each in refs.collect()}
            if (head := heads.get(options.branch or "main")) is None:
                return frame.limit(0) if options.branch in (None, "main") else frame
            # A snapshot has the columns of its time, so it stands for the head only if those are still the table's.
            if (pinned := read({"snapshot-id": str(head)})).schema == frame.schema:
                return pinned
    except spark_errors() as error:
        raise DataAccessError(f"it is an Iceberg table, which this Spark cannot read: {_condition(error)}") from None
    return frame


def _from_catalog(session: SparkSession, options: ReadOptions) -> DataFrame:
    from pyspark.errors import AnalysisException, ParseException

    require_relation(options)
    with errors_within(CATALOG):
        options.require_versions("table")
    try:
        # Spark would run a bare DROP or INSERT at once.
        query = options.query and f"SELECT * FROM {enclosed(options.query)}"
        frame = session.sql(query) if query else session.table(str(options.table))
        frame.schema  # noqa: B018
    except (AnalysisException, ParseException) as error:
        raise DataAccessError(f"{CATALOG}: {str(error).strip().splitlines()[0]}") from None
    except Exception as error:
        raise DataAccessError(f"{CATALOG}: Spark cannot read it: {_condition(error)}") from None
    return frame


def _condition(error: Exception) -> str:
    found = re.search(r"\[([A-Z_.]+)\]|(\w+Exception)", str(error))
    return found[0] if found else type(error).__name__
