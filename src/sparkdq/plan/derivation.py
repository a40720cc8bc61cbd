"""A dataset that an engine makes from others, by running a user's query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sparkdq.exceptions import InvalidSQLExpressionError, MissingColumnError, MissingReferenceDatasetError, did_you_mean
from sparkdq.plan.relations import Select
from sparkdq.sql import Expr

DATA = "data"
"""What a query calls the data under test."""


class Source(NamedTuple):
    """A table that the query may name."""

    name: str
    dataset: str | None
    scope: Expr
    """True on the dataset's rows that it has."""
    rows: Select
    columns: tuple[str, ...]
    """The query's names for the columns of `rows`."""


@dataclass(frozen=True)
class Derivation:
    """The `key` columns of each of the query's rows. With no key, one row that holds their number."""

    check_id: str
    query: str
    sources: tuple[Source, ...]
    key: tuple[str, ...]
    references: tuple[str, ...]
    """The names of all the run's references, for suggestions."""

    @property
    def name(self) -> str:
        return f"<query of {self.check_id}>"

    @property
    def subquery(self) -> str:
        return f"(\n{self.query}\n) AS failures"

    def selection(self, columns: Sequence[str], quote: Callable[[str], str]) -> str:
        """The SELECT that gives the dataset, given the names of the query's own columns."""
        keys = (f"{quote(_only(name, columns))} AS key_{index}" for index, name in enumerate(self.key))
        return f"SELECT {', '.join(keys) or 'count(*) AS failures'} FROM {self.subquery}"

    def no_column(self, name: str) -> MissingColumnError:
        return MissingColumnError(name, [column for source in self.sources for column in source.columns])

    def no_table(self, name: str) -> MissingReferenceDatasetError:
        hint = did_you_mean(name, [DATA, *self.references]) or f' The data under test is "{DATA}".'
        return MissingReferenceDatasetError(f'the query names the table "{name}", which was not given.{hint}')


def _only(key: str, columns: Sequence[str]) -> str:
    found = [name for name in columns if name.lower() == key.lower()]
    if len(found) > 1:
        raise InvalidSQLExpressionError(f'the query gives {len(found)} columns named "{key}". Select the key once.')
    if not found:
        raise InvalidSQLExpressionError(f'the query gives no column "{key}" for its key.{did_you_mean(key, columns)}')
    return found[0]
