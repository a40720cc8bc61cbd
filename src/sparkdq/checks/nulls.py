"""Checks on which values are NULL."""

from __future__ import annotations

from sparkdq.core import Expr, RowCheck, Table, sql
from sparkdq.core.fields import ColumnNames
from sparkdq.sql import logic
from sparkdq.sql.functions.arithmetic import count_true


class NullCheck(RowCheck, name="null-check"):
    """No value may be NULL."""

    columns: ColumnNames
    example = {"columns": ["id", "email"]}

    @property
    def expectation(self) -> str:
        return f"{', '.join(self.columns)} not NULL"

    def fails(self, table: Table) -> Expr:
        return logic.any_of(table.any_value(name, logic.is_null) for name in self.columns)

    def _dq_fails_only_nulls_of(self) -> list[str]:
        return list(self.columns)


class NotNullCheck(RowCheck, name="not-null-check"):
    """The columns must stay empty: a row fails if a value is *not* NULL. To require values, use `null-check`."""

    columns: ColumnNames
    example = {"columns": ["deleted_at"]}

    @property
    def expectation(self) -> str:
        return f"{', '.join(self.columns)} always NULL"

    def fails(self, table: Table) -> Expr:
        return logic.any_of(table.any_value(name, logic.is_not_null) for name in self.columns)


class ExactlyOneNotNullCheck(RowCheck, name="exactly-one-not-null-check"):
    """Exactly one of the columns must have a value."""

    columns: ColumnNames
    example = {"columns": ["person_id", "company_id"]}

    @property
    def expectation(self) -> str:
        return f"exactly one of {', '.join(self.columns)}"

    def fails(self, table: Table) -> Expr:
        present = dict.fromkeys(logic.is_not_null(table.column(name)) for name in self.columns)
        return sql(":filled != 1", filled=count_true(list(present)))


class AtLeastOneNotNullCheck(RowCheck, name="at-least-one-not-null-check"):
    """One or more of the columns must have a value."""

    columns: ColumnNames
    example = {"columns": ["email", "phone"]}

    @property
    def expectation(self) -> str:
        return f"at least one of {', '.join(self.columns)}"

    def fails(self, table: Table) -> Expr:
        return logic.all_of(logic.is_null(table.column(name)) for name in self.columns)
