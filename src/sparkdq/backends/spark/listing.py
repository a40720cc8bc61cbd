"""Look at files through Spark itself, with the cluster's connectors and credentials. It works over Connect too."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparkdq.backends.spark.clients import spark_errors
from sparkdq.snapshot import FileId

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def escape_glob(path: str) -> str:
    """Spark takes every path that it reads for a pattern."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", path)


def list_files(session: SparkSession, patterns: Sequence[str]) -> list[FileId]:
    """The files at or below these patterns, but for hidden and empty ones. Empty if a pattern matches nothing."""
    try:
        files = session.read.format("binaryFile").load(list(patterns), recursiveFileLookup=True)
        rows = files.selectExpr("path", "length", "unix_micros(modificationTime)").collect()
    except spark_errors() as error:
        if "PATH_NOT_FOUND" in str(error):
            return []
        raise
    return sorted(FileId(path, size, time) for path, size, time in rows)


def is_visible(session: SparkSession, pattern: str) -> bool:
    """Whether anything that this user may see matches the pattern."""
    try:
        session.read.format("binaryFile").load(pattern, recursiveFileLookup=True).schema  # noqa: B018
    except spark_errors():
        return False
    return True
