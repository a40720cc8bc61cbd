"""Keep the values of a suite's `sensitive` columns out of reports."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.exceptions import MissingColumnError
from sparkdq.plan import Table
from sparkdq.plan.table import EVERY, Catalog
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk


class Secrets:
    """A name is sensitive in the data and in every reference that has it."""

    def __init__(self, catalog: Catalog, names: Sequence[str]) -> None:
        self._values: set[Expr] = set()
        for name in names:
            # A sample of an array path shows the whole array.
            paths = (name.split("."), name.partition(EVERY)[0].split("."))
            found = {schema.resolve(path) for schema in catalog.schemas.values() for path in paths}
            if not (values := {value for value in found if value is not None}):
                raise MissingColumnError(name, catalog.schemas[None].paths())
            self._values |= values
        self._holders = set(walk(self._values))
        self.in_broken_records = bool(names) and catalog.schemas[None].broken_record is not None
        """In a record with too many or too few fields, a secret may stand in any column."""

    def covers(self, value: Expr) -> bool:
        """Whether a column is sensitive, is a field of one that is, or has a field that is."""
        return value in self._holders or not self._values.isdisjoint(walk([value]))

    def are_read_by(self, table: Table) -> bool:
        return self.in_broken_records or any(map(self.covers, table.judged_anywhere))
