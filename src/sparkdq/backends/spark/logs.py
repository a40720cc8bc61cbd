"""From 4.0 on, pyspark prints a failed query's error as well as raising it, with any value that it quotes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.logger import PySparkLogger

_LOGGERS = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")


@contextmanager
def errors_unlogged() -> Iterator[None]:
    """Errors are still raised. Each use adds a filter of its own, so uses may overlap in threads."""

    def drop(_: object) -> bool:
        return False

    loggers = [PySparkLogger.getLogger(name) for name in _LOGGERS]
    for logger in loggers:
        logger.addFilter(drop)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(drop)
