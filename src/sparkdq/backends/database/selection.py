"""The passed or the failed rows as one SELECT, in which the data's columns keep their own types and values."""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

from sparkdq.backends.base import Backend
from sparkdq.backends.database.backend import DatabaseBackend, rows_of
from sparkdq.backends.database.connection import RemoteTable, native_name
from sparkdq.backends.database.leaves import Fetch
from sparkdq.backends.database.stored import RemoteStored
from sparkdq.backends.database.transfer import verify
from sparkdq.backends.sql.dialect import InexactError
from sparkdq.plan.queries import ERROR_FIELDS, SOURCE, VIEW_COLUMNS, Annotated
from sparkdq.plan.relations import Filter, flagged
from sparkdq.sql import types
from sparkdq.sql.expression import null


class SelectedRows(NamedTuple):
    table: RemoteTable
    sql: str
    """It gives the data's columns under their `native_name`, and then those that the view adds."""
    positions: list[int]
    """Where the table has those columns."""
    names: list[str]
    """What an output calls each column."""


def table_under_test(backend: Backend) -> RemoteTable | None:
    """None unless the data is checked in its database."""
    return backend.table(None) if isinstance(backend, DatabaseBackend) else None


def select_rows(backend: Backend, view: Annotated) -> SelectedRows | None:
    """None unless the data's database can tell these rows and their errors by itself."""
    if (table := table_under_test(backend)) is None:
        return None
    data = copy(backend.datasets[None])
    assert isinstance(backend, DatabaseBackend)
    assert isinstance(data, RemoteStored)
    positions, names = map(list, zip(*data.outputs(view.view), strict=True))
    own = {f"_dq_own_{index}": native_name(index) for index in positions}
    data.fields = data.fields | {name: (sql, types.other("native")) for name, sql in own.items()}
    backend = DatabaseBackend({**backend.datasets, None: data}, backend.time_zone)
    leaf = backend.placement().place(Filter(view.input, rows_of([view.view], view.annotation)))
    if not isinstance(leaf, Fetch):
        return None
    errors, statement = (
        view.annotation.errors if view.view == "failed" else (),
        backend.transfers().statement(table.database),
    )
    origin = null(types.STRING) if view.annotation.source is None else view.annotation.source
    try:
        (now, origin_sql, *flags), source = statement.over(
            leaf.rows, [view.annotation.now, origin, *(flagged([index]) for index in range(len(errors)))], own
        )
    except InexactError:
        return None
    for stored, read in statement.read.items():
        verify(stored, read)
    values = [f"{name} AS {native}" for name, native in own.items()]
    added = [*VIEW_COLUMNS["failed"], SOURCE] if view.view == "failed" else []
    if added:
        records = [dict(zip(ERROR_FIELDS, each, strict=True)) for each in errors]
        listed = table.database.dialect.records_where(ERROR_FIELDS, list(zip(flags, records, strict=True)))
        values += map("{} AS {}".format, [listed, "false", now, origin_sql], added)
    sql = f"SELECT {', '.join(values)} FROM {source}"
    return SelectedRows(table, sql, positions, [*names, *added])
