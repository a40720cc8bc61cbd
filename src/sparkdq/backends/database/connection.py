"""What the backend needs of a database, and of a table in one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.optimize.rewrite import Constraints
from sparkdq.sql import DataType

if TYPE_CHECKING:
    import polars as pl

    from sparkdq.backends.sql.common.dialect import DatabaseDialect


class StatementError(DataAccessError):
    """The database refused a statement, or a value in it. The connection is still good."""


class RetypedError(DataAccessError):
    """A table has a value that its declared types cannot hold, such as a decimal NaN. The run must be bound again."""


class Database(ABC):
    """A read-only connection, on which every statement sees one snapshot."""

    name: ClassVar[str]
    dialect: ClassVar[DatabaseDialect]

    def __init__(self, address: str) -> None:
        self.address = address
        """As it may be shown."""
        self.doubted: set[str] = set()
        """The relations whose columns are to be typed by their values."""
        self.queried: list[str] = []
        """The relations of checks' own queries, which may name any table."""

    @abstractmethod
    def fetch(self, sql: str) -> pl.DataFrame:
        """A statement's rows, which are few. Ctrl-C cancels it."""

    @abstractmethod
    def download(self, sql: str) -> pl.LazyFrame:
        """A statement's rows, however many, in a temporary file that lasts as long as the frame."""

    @abstractmethod
    def describe(self, relation: str) -> RemoteTable:
        """The columns of a quoted name, or of a query in brackets. No row is read."""

    @abstractmethod
    def copy(self, table: RemoteTable, with_rows: bool) -> tuple[pl.LazyFrame, list[str]]:
        """The rows, from one statement, and the columns that are text for want of a type that holds their values."""

    @abstractmethod
    def close(self) -> None:
        """End the snapshot. This also happens when nothing refers to the connection any longer."""


class RemoteColumn(NamedTuple):
    """Its SQL is over the columns of its table's `source`."""

    name: str
    type: DataType
    sql: str
    """Its value, in the type that the dialect gives `type`."""
    odd: str | None = None
    """True on the rows for which `sql` or `type` would be wrong. A test of each row at each use would cost more."""
    is_sized: bool = True
    """False for a decimal whose digits only its values can tell. Until those are examined, every one is odd."""
    is_faithful: bool = True
    """Whether two values are equal for us exactly if they are for the database's constraints."""
    indexed_as: str | None = None
    """For text: the column's own type, in which keys are sent to be found by an index."""
    nanoseconds: tuple[str, str] | None = None
    """For a time that is finer than `sql`: the time itself, and the nanoseconds that `sql` drops."""
    altered: str | None = None
    """True on the rows whose value is read as another, as an infinite date is."""


@dataclass(frozen=True, eq=False)
class RemoteTable:
    database: Database
    relation: str
    """A quoted name, or a query in brackets."""
    columns: Sequence[RemoteColumn]
    estimated_rows: int
    constraints: Constraints = field(default_factory=Constraints)
    """Those that the database is known to enforce."""
    identity: str | None = None
    """For a table: the name by which foreign keys know it."""
    is_repeatable: bool = True
    """False if it reads something that the snapshot does not hold still, such as a file."""
    may_read_files: bool = False
    """Whether it has a source other than the database's tables. No output may then replace a file."""
    needs_copy: str | None = None
    """Why its rows must be copied once and checked embedded, if they must."""

    @property
    def source(self) -> str:
        """What follows FROM. The columns go by `native_name`, as their own may be too long or differ only in case."""
        names = ", ".join(map(native_name, range(len(self.columns))))
        return f"{self.relation} AS _dq_source({names})" if names else f"{self.relation} AS _dq_source"


def native_name(index: int) -> str:
    return f"_dq_native_{index}"
