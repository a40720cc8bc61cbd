"""A database has its own rules of time zones. They are trusted only for the years in which they match ours."""

from __future__ import annotations

import datetime as dt

import polars as pl

from sparkdq.backends.database.connection import Database, StatementError
from sparkdq.backends.polars.compiler import compiler_for
from sparkdq.backends.sql.dialect import Compiler, Span, refuse
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import column
from sparkdq.sql.types import TIMESTAMP, TIMESTAMP_NTZ

_WEEKS = """SELECT TIMESTAMPTZ '1800-01-01 00:00:00+00' + n * INTERVAL '168 hours' AS instant
FROM generate_series(0, 15700) AS t(n)"""
_MARGIN = dt.timedelta(days=10)
_PRESENT = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)


def agreed_span(database: Database, zone: str) -> Span:
    """The days around the present in which the two have the same offset, tried each week from 1800 to 2100."""
    wall = cast(column("instant", TIMESTAMP), TIMESTAMP_NTZ)
    try:
        weeks = database.fetch(f"SELECT instant, {Compiler(database.dialect, zone)(wall)} AS wall FROM ({_WEEKS}) AS t")
    except StatementError:
        refuse(f"the time zone {zone}")
    weeks = weeks.with_columns(pl.col("instant").dt.convert_time_zone("UTC"))
    differing = weeks.filter(pl.col("wall") != compiler_for(zone)(wall))["instant"].to_list()
    earlier, later = [each for each in differing if each < _PRESENT], [each for each in differing if each >= _PRESENT]
    return Span((max(earlier) + _MARGIN).date() if earlier else None, (min(later) - _MARGIN).date() if later else None)
