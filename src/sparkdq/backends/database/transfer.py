"""Run the `Fetch` and `Send` leaves of placed plans."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

import polars as pl

from sparkdq.backends.database.connection import Database, RetypedError
from sparkdq.backends.database.flags import columns_read
from sparkdq.backends.database.keys import constants
from sparkdq.backends.database.leaves import Fetch, Send
from sparkdq.backends.database.statements import IS_ODD, Datasets, Statement, columns_of, expressions_of
from sparkdq.backends.database.stored import RemoteStored, in_own_types
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.relations import Frames
from sparkdq.backends.polars.repeats import Collect
from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.plan.relations import (
    Aggregate,
    Extend,
    Filter,
    Flag,
    Join,
    Limit,
    Relation,
    Scan,
    Select,
    only_adds_columns,
)
from sparkdq.sql import DataType
from sparkdq.sql.functions.aggregates import count_if

_ODD_ROWS = "_dq_odd_rows"


class Transfers:
    def __init__(
        self, datasets: Datasets, compiler: Callable[[Database], Compile], embedded: Compiler, collect: Collect
    ) -> None:
        self.datasets, self._compiler, self.embedded, self.collect = datasets, compiler, embedded, collect
        self._sent: dict[tuple[Database, Send], str] = {}

    def statement(self, database: Database) -> Statement:
        def send(leaf: Send) -> str:
            if (database, leaf) not in self._sent:
                names = [name for name, _ in leaf.columns]
                (rows,) = self.collect([FetchingFrames(self, [leaf.rows], names).of(leaf.rows).select(names)])
                self._sent[database, leaf] = constants(rows, leaf, self._compiler(database))
            return self._sent[database, leaf]

        return Statement(self._compiler(database), self.datasets, send)

    def fetch(self, leaf: Fetch, columns: Mapping[str, DataType]) -> pl.LazyFrame:
        statement = self.statement(leaf.database)
        sql = statement.whole(leaf.rows, columns)
        # Totals of a whole table can count its odd rows too, which saves a scan.
        stored = _totalled(leaf.rows, self.datasets)
        if stored and (doubted := statement.read[stored] & stored.unverified):
            statement.watched[stored] = doubted
            sql = statement.whole(_counting_odd_rows(leaf.rows), [*columns, _ODD_ROWS])
        return self.run(leaf.database, statement, sql, columns, is_small=_is_small(leaf.rows))

    def run(
        self, database: Database, statement: Statement, sql: str, columns: Mapping[str, DataType], is_small: bool
    ) -> pl.LazyFrame:
        """Some columns of a statement's rows, in the embedded engine's types."""
        for stored, read in statement.read.items():
            verify(stored, read - statement.watched.get(stored, set()))
        exported = [
            f"{database.dialect.exported(quoted(name), type)} AS {quoted(name)}" for name, type in columns.items()
        ]
        extra = [_ODD_ROWS] if statement.watched else [] if columns else ["1 AS _dq_one"]
        sql = f"SELECT {', '.join([*exported, *extra])} FROM ({sql}) AS t"
        rows = database.fetch(sql).lazy() if is_small else database.download(sql)
        for stored, watched in statement.watched.items():
            _conclude(stored, watched, is_odd=bool(rows.collect()[_ODD_ROWS].item()))
        # With no column to count them by, a frame would have no rows.
        return in_own_types(rows, columns).select(list(columns) or "_dq_one")


class FetchingFrames(Frames):
    """The frames of placed relations. Making one runs its statements."""

    def __init__(self, transfers: Transfers, relations: Iterable[Relation], shown: Collection[str]) -> None:
        super().__init__(transfers.datasets, transfers.embedded, transfers.collect)
        self._transfers = transfers
        self._needed: dict[Fetch, set[str]] = {}
        for relation in relations:
            self._note(relation, set(shown))

    def _note(self, rows: Relation, needed: set[str]) -> None:
        if isinstance(rows, Fetch):
            self._needed.setdefault(rows, set()).update(needed)
        elif isinstance(rows, Filter | Extend | Select | Aggregate | Limit | Join | Flag):
            needed = columns_read(expressions_of(rows)) | (set() if isinstance(rows, Select | Aggregate) else needed)
            self._note(rows.input, needed)
            if isinstance(rows, Join):
                self._note(rows.other, needed)

    def of(self, relation: Relation) -> pl.LazyFrame:
        if isinstance(relation, Fetch) and relation not in self._shared:
            every = columns_of(relation, self._datasets)
            columns = {name: type for name, type in every.items() if name in self._needed[relation]}
            self._shared[relation] = self._transfers.fetch(relation, columns)
        return super().of(relation)


def _is_small(rows: Relation) -> bool:
    if isinstance(rows, Select):
        return _is_small(rows.input)
    return isinstance(rows, Limit) or (isinstance(rows, Aggregate) and not rows.keys)


def _totalled(rows: Relation, datasets: Datasets) -> RemoteStored | None:
    """The table of all whose rows these are totals, if they are."""
    totals = rows.input if isinstance(rows, Select) else rows
    if not isinstance(totals, Aggregate) or totals.keys:
        return None
    source = totals.input
    while only_adds_columns(source):
        source = source.input
    stored = datasets[source.dataset] if type(source) is Scan else None
    return stored if isinstance(stored, RemoteStored) else None


def _counting_odd_rows(rows: Relation) -> Relation:
    if isinstance(rows, Select):
        return replace(rows, input=_counting_odd_rows(rows.input))
    assert isinstance(rows, Aggregate)
    return replace(rows, measures=(*rows.measures, (_ODD_ROWS, count_if(IS_ODD))))


def verify(stored: RemoteStored, names: Collection[str]) -> None:
    """Raise unless these columns are free of odd values. Each is looked at once, by an index if it has one."""
    if stored.table and (names := stored.unverified.intersection(names)):
        sql = f"SELECT count(*) FROM {stored.table.source} WHERE {stored.has_odd_value(names)}"
        _conclude(stored, names, is_odd=stored.table.database.fetch(sql).item() > 0)


def _conclude(stored: RemoteStored, names: Collection[str], is_odd: bool) -> None:
    assert stored.table is not None
    if is_odd:
        stored.table.database.doubted.add(stored.table.relation)
        raise RetypedError(f"{stored.dataset.path}: a column has a value that its declared type cannot hold.")
    stored.unverified.difference_update(names)
