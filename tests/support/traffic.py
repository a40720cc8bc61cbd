"""See what a run asks of its databases, and what it gets back."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

from sparkdq.io.databases.connection import Connection


@contextmanager
def traffic():
    """`reads` has each statement on a table's rows, and `downloads` the size and the columns of each large answer."""
    seen, fetch, download = SimpleNamespace(reads=[], downloads=[]), Connection.fetch, Connection.download

    def fetching(self, sql):
        seen.reads += [sql] if "_dq_source" in sql else []
        return fetch(self, sql)

    def downloading(self, sql):
        rows = download(self, sql)
        if "LIMIT 0" not in sql:
            seen.reads.append(sql)
            seen.downloads.append((rows.collect().height, rows.collect_schema().names()))
        return rows

    with mock.patch.multiple(Connection, fetch=fetching, download=downloading):
        yield seen
