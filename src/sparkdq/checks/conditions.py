"""The check for any rule that SQL can state."""

from __future__ import annotations

from pydantic import Field

from sparkdq.core import ConditionCheck, Table
from sparkdq.core.fields import SqlText


class SqlCheck(ConditionCheck, name="sql-check"):
    """A SQL condition must be true of each row. It may use windows.

    The condition is NULL where Spark would raise on a value, as in a division by zero, and `nulls` decides there too.
    """

    condition: SqlText = Field(description="One Spark SQL expression that is true of a good row.")
    example = {"condition": "discount <= price * 0.5"}

    @property
    def expectation(self) -> str:
        return " ".join(self.condition.split())

    def holds(self, table: Table) -> str:
        return self.condition
