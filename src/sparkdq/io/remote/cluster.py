"""What Spark reads by itself: its catalog's tables, and Parquet by the cluster's own connectors and credentials."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.addresses import shown
from sparkdq.io.remote.database import is_database, require_relation
from sparkdq.io.remote.statements import enclosed
from sparkdq.io.remote.store import is_s3
from sparkdq.io.spark import is_local

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from sparkdq.core.reading import ReadOptions

CATALOG = "catalog://"


def may_be_for_spark(path: object, format: str | None = None) -> bool:
    """Whether a session has a say in who reads it."""
    if not isinstance(path, str) or "://" not in path or is_database(path):
        return False
    return not is_s3(path) or (format or PurePosixPath(path).suffix[1:]).lower() in ("", "parquet", "pq")


def is_for_spark(path: object, session: SparkSession, format: str | None = None) -> bool:
    """A local Spark seldom has an S3 connector, so we download for it."""
    return may_be_for_spark(path, format) and not (is_s3(path) and is_local(session))


def read_on_cluster(session: SparkSession, url: str, options: ReadOptions) -> DataFrame:
    if url == CATALOG:
        return _from_catalog(session, options)
    if options.table or options.query:
        raise DataAccessError(f"{shown(url)}: it has no tables. For Spark's own, give {CATALOG} alone.")
    try:
        frame = session.read.option("mergeSchema", "true").parquet(url)
        frame.schema  # noqa: B018  (Spark Connect looks at the files only now.)
    except Exception as error:
        cause = _condition(error)
    else:
        return frame
    # Spark's error repeats the address, with any password in it, so it is not kept even as the context.
    raise DataAccessError(f"{shown(url)}: Spark cannot read it as Parquet: {cause}")


def _from_catalog(session: SparkSession, options: ReadOptions) -> DataFrame:
    from pyspark.errors import AnalysisException, ParseException

    require_relation(options)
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
