"""Open each table once a run, for itself and for the tables that name it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from typing import TYPE_CHECKING, Any

from sparkdq.engine.privacy import private_errors
from sparkdq.exceptions import SparkDQError
from sparkdq.io import is_for_spark, open_source
from sparkdq.io.opening import table_at
from sparkdq.projects.tables import Table

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class Datasets:
    """Keeps a table open until its last reader has ended. Threads may share it."""

    def __init__(
        self,
        readings: Iterable[str],
        spark: SparkSession | None,
        copies_tables: bool,
        opening: Callable[[str], AbstractContextManager[None]] = lambda _: nullcontext(),
    ) -> None:
        """`opening` gives the block in which a table's files are opened."""
        self._opening = opening
        self._readers = Counter(readings)
        self._spark, self._copies_tables = spark, copies_tables
        self._locks = {name: threading.Lock() for name in self._readers}
        self._opened: dict[str, object] = {}

    def open(self, table: Table) -> Any:
        """What `validate` takes as data or as a reference, or else the error that opening it gave."""
        with self._locks[table.name]:
            if table.name not in self._opened:
                try:
                    self._opened[table.name] = table.error or self._open(table)
                except SparkDQError as error:
                    self._opened[table.name] = error
            opened = self._opened[table.name]
        # Each reader adds its own place to an error's message.
        return copy(opened) if isinstance(opened, SparkDQError) else opened

    def release(self, name: str) -> None:
        with self._locks[name]:
            self._readers[name] -= 1
            if not self._readers[name]:
                self._opened.pop(name, None)

    def _open(self, table: Table) -> object:
        settings = table.checks.run_settings()
        with private_errors(settings.sensitive):
            address, options = settings.filled(table.address, settings.read)
            if self._spark and is_for_spark(address, self._spark, table.format):
                return address
            if (stored := table_at(address, options)) is None:
                with self._opening(table.name):
                    return open_source(address, options, format=table.format)
            # Writing a table's rows to another needs the connection that they were read on.
            is_copied = stored.kind == "sqlite" or (self._copies_tables and not table.outputs)
            return stored.copy() if is_copied else stored
