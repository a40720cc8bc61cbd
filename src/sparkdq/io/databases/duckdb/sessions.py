"""Sessions of DuckDB that see one snapshot."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.exceptions import DataAccessError, system_cause

_HAS_OWN_OBJECTS = """SELECT EXISTS (FROM duckdb_tables() WHERE temporary)
OR EXISTS (FROM duckdb_views() WHERE temporary AND NOT internal)
OR EXISTS (FROM duckdb_functions() WHERE database_name = 'temp') OR EXISTS (FROM duckdb_variables())"""
_SESSION = ("search_path", "TimeZone", "integer_division")
_TRIES = 20


class Sessions:
    """An error ends a transaction in DuckDB, so a spare one stands by in the same snapshot.

    Transactions and commits take their numbers from one counter. Two with consecutive numbers see the same rows.
    """

    def __init__(self, origin: Any) -> None:
        self._all = [beside(origin), beside(origin)]
        self.current, self._spare = self._all
        self.is_frozen: bool = origin.sql("SELECT current_setting('access_mode') = 'read_only'").fetchall()[0][0]
        self._latest, self._has_spare = 0, False
        for _ in range(0 if self.is_frozen else _TRIES):
            self._latest = _begin(self.current)
            if self._renew_spare():
                break

    def _renew_spare(self) -> bool:
        before, self._latest = self._latest, _begin(self._spare)
        self._has_spare = self._latest == before + 1
        return self._has_spare

    def recover(self) -> bool:
        """After an error: whether `current` can go on in the same snapshot."""
        if self.is_frozen or not self._has_spare:
            return bool(self.is_frozen)
        self.current, self._spare = self._spare, self.current
        if not self._renew_spare():
            self._latest = 0
        return True

    def close(self) -> None:
        for each in self._all:
            each.close()


def _begin(session: Any) -> int:
    with suppress(duckdb.TransactionException):
        session.rollback()
    session.execute("BEGIN TRANSACTION READ ONLY")
    return int(session.sql("SELECT txid_current()").fetchall()[0][0])


def open_file(path: Path) -> Any:
    if not path.is_file():
        raise DataAccessError("no such file")
    try:
        try:
            return duckdb.connect(path, read_only=True)
        except duckdb.ConnectionException:  # This process has it open for writing, and may not open it in another way.
            return duckdb.connect(path)
    except duckdb.Error as error:
        is_locked = "lock" in str(error)
        raise DataAccessError("another process has it open for writing" if is_locked else cause(error)) from None


def can_be_shared(connection: Any) -> bool:
    """Whether a second session sees what this one does: it has no temporary objects, and no open transaction."""
    try:
        first, second = (connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
        return first != second and not connection.sql(_HAS_OWN_OBJECTS).fetchall()[0][0]
    except duckdb.Error as error:
        raise DataAccessError(cause(error)) from None


def beside(connection: Any) -> Any:
    """A second session, in which names and times mean the same."""
    session = connection.cursor()
    for name in _SESSION:
        ((value,),) = connection.sql(f"SELECT current_setting('{name}')::text").fetchall()
        session.execute(f"SET SESSION {name} = {DUCKDB.text(value)}")
    # A missing table must not be looked for among this package's variables.
    session.execute("SET python_enable_replacements = false")
    session.execute("SET enable_progress_bar = false")
    return session


def cause(error: Exception) -> str:
    """These kinds of error are about the statement. The messages of others may quote a row's value."""
    if known := system_cause(error):
        return known
    about_statement = (
        duckdb.ProgrammingError,
        duckdb.IOException,
        duckdb.ConnectionException,
        duckdb.TransactionException,
    )
    if isinstance(error, about_statement) and not isinstance(error, duckdb.InvalidInputException):
        return str(error).partition("\n")[0].partition(": ")[2].rstrip(".!")
    return f"the query failed while its rows were read ({type(error).__name__})"
