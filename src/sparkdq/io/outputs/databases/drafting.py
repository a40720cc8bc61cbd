"""Connect to the databases of a run's outputs, refuse what may not be written, and publish in transactions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import combinations

from sparkdq.backends.database.connection import RemoteTable, native_name
from sparkdq.exceptions import DataAccessError
from sparkdq.io.databases.tables import Connections, DatabaseTable
from sparkdq.io.inputs import Inputs
from sparkdq.io.outputs.databases.draft import TableDraft
from sparkdq.io.outputs.databases.writer import Writer, relation_of
from sparkdq.io.outputs.draft import blaming
from sparkdq.io.outputs.loads import Share
from sparkdq.io.outputs.obstacles import LOADS_FOLDER
from sparkdq.io.outputs.targets import Target
from sparkdq.io.scratch import hidden_folder
from sparkdq.plan.queries import View


@contextmanager
def table_drafting(targets: Mapping[View, Target], inputs: Inputs) -> Iterator[dict[View, TableDraft]]:
    """A draft for each of these tables. Those in one database share a writer."""
    drafts: dict[View, TableDraft] = {}
    with ExitStack() as stack:
        for view, target in targets.items():
            assert target.table is not None
            with blaming(target):
                database = _database_of(target, inputs)
                target.require_extra(database.kind)
                writer = _connect(database, inputs.connections)
                stack.callback(writer.close)
                name = writer.resolve(target.table.table)
                writer = next((each.writer for each in drafts.values() if _is_shared(each.writer, writer)), writer)
                draft = drafts[view] = TableDraft(target, stack.enter_context(hidden_folder(None)), writer, name)
                _look_at_inputs(draft, inputs)
                if writer.fold(name.table) == LOADS_FOLDER:
                    raise DataAccessError("that is where appends are remembered")
                if writer.exists(name) and target.mode == "new":
                    raise FileExistsError
                if writer.exists(name):
                    writer.require_plain(name, deletes=target.mode == "overwrite")
        for one, other in combinations(drafts.values(), 2):
            with blaming(other.target):
                if one.writer is other.writer and one.writer.parts(one.name) & one.writer.parts(other.name):
                    raise DataAccessError(
                        f"it is the same table as the other output, {one.target.name}, or shares a partition or a "
                        "child with it. Give two separate tables"
                    )
        yield drafts


def _database_of(target: Target, inputs: Inputs) -> DatabaseTable:
    if database := target.database or (inputs.source and inputs.source.table):
        if database.kind == "sqlite" or type(database.place).__name__ == "DuckDBPyRelation":
            raise DataAccessError("tables are written to PostgreSQL, and to a file or a connection of DuckDB")
        return database
    raise DataAccessError("the data is not in a database. Name one, as in shop.duckdb#table")


def _connect(database: DatabaseTable, connections: Connections) -> Writer:
    if database.kind == "duckdb":
        from sparkdq.io.outputs.databases.duckdb import DuckDBWriter

        return DuckDBWriter(database.file or database.place, connections.existing(database))
    from sparkdq.io.outputs.databases.postgresql import PostgreSQLWriter

    return PostgreSQLWriter(database.place)


def digest_in_database(table: RemoteTable) -> str:
    """A hash of a table's columns and rows, for which no row is fetched."""
    columns = {native_name(index): each for index, each in enumerate(table.columns)}
    sql = table.database.dialect.digest({sql: each.type for sql, each in columns.items()}, table.source)
    return str(([each.name for each in table.columns], table.database.fetch(sql).item()))


def _is_shared(one: Writer, other: Writer) -> bool:
    if one.identity == other.identity and one.role != other.role:
        raise DataAccessError("two outputs in one database are written in one transaction, and so by one user")
    return one.identity == other.identity


def _look_at_inputs(draft: TableDraft, inputs: Inputs) -> None:
    """Refuse a table that the run reads, and note the data's own types."""
    writer = draft.writer
    with Connections() as fresh:
        for table in [each for each in inputs.connections.read if each.kind == writer.kind]:
            reader, relation = inputs.connections.existing(table) or fresh.to(table), relation_of(table)
            read = (writer.is_read(draft.name, reader, each) for each in (relation, *reader.queried))
            if writer.exists(draft.name) and any(read):
                raise DataAccessError("it would change an input of the run")
            if inputs.source and table is inputs.source.table:
                draft.own_types = writer.own_types(reader, relation)


@contextmanager
def inserted(drafts: Mapping[View, TableDraft], rows: Mapping[View, int]) -> Iterator[dict[View, Share]]:
    """Insert each draft's rows, for the block to commit. Gives the shares of loads that others have just appended."""
    writers = sorted({each.writer for each in drafts.values()}, key=lambda each: str(each.identity))
    with ExitStack() as stack:
        for writer in writers:
            own = [each for each in drafts.values() if each.writer is writer]
            with blaming(*(each.target for each in own)):
                stack.enter_context(writer.holding([each.name for each in own]))
        shares = {}
        for view, draft in drafts.items():
            with blaming(draft.target):
                shares[view] = draft.insert(rows[view])
        for draft in drafts.values():
            with blaming(draft.target):
                draft.writer.check_constraints()
        yield {view: share for view, share in shares.items() if share}
