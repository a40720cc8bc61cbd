"""Which values of two tables may be shown, and in what form."""

from __future__ import annotations

from sparkdq import causes
from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.keys import legible, presentable
from sparkdq.sql.types import BIGINT


class Discretion(causes.Discretion):
    def withholds(self, column: PairedColumn) -> bool:
        return any(map(self.is_secret, column.own))


def shown(value: Expr) -> Expr:
    """A column in a form that can be grouped by. A text file's is its own text, where its type could hide a change."""
    if value.op == "parsed":
        is_plain = (value.type.is_number or value.type.kind == "boolean") and not logic.has_strays(value)
        return logic.typed(value) if is_plain else logic.original(value)
    if value.op == "precise" and not value.type.is_number:
        time, nanoseconds = legible(value.args[0]), cast(value.args[1], BIGINT)
        return sql("IF(:ns = 0, :time, concat(:time, ' +', CAST(:ns AS string), ' ns'))", time=time, ns=nanoseconds)
    # Formatting a time is slow, so that is left until the few that are shown have been found.
    return (
        value
        if value.type.is_temporal
        else legible(value)
        if value.type.holds("date", "timestamp", "timestamp_ntz")
        else presentable(value)
    )
