"""The tables that a user's query sees, and the values in them that it cannot read."""

from __future__ import annotations

from collections import Counter

from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.derivation import Source
from sparkdq.plan.staging import select
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, types
from sparkdq.sql.whole_queries import WholeQuery

_PYTHON_OBJECT = types.other("object")


def as_queried(value: Expr) -> Expr:
    """A column in its working type, to the microsecond. A text file's stray is NULL."""
    return logic.split_precise(logic.typed(value))[0]


def source_for(query: WholeQuery, name: str, table: Table) -> tuple[Source, Expr]:
    """The table under that name, and a condition that is true on its rows with a stray that the query reads."""
    reads_all, spellings = query.reads_whole_rows(name), Counter(each.lower() for each in table.schema.names)
    columns, read = {}, []
    for column, value in table.schema.columns.items():
        is_unique = spellings[column.lower()] == 1
        if reads_all or query.names(column):
            if not is_unique:
                raise RuntimeCheckConfigurationError(
                    f'a query cannot tell apart the columns of "{name}" that are called "{column}". Rename one.'
                )
            read.append(table.column(column))
        elif not is_unique or value.type == _PYTHON_OBJECT:
            continue
        columns[column] = as_queried(value)
    rows = select(table.rows, list(columns.values()))
    return Source(name, table.dataset, table.scope, rows, tuple(columns)), table.unreadable(read)
