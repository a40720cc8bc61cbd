"""The check that quarantines a text file's broken records. It joins a run that needs it."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.core import BaseCheck, Expr, RowCheck, Severity, Table
from sparkdq.engine.inputs import Inputs
from sparkdq.sql import logic


class ReadableRecordCheck(RowCheck):
    @property
    def expectation(self) -> str:
        return "each record is whole and well formed"

    def fails(self, table: Table) -> Expr:
        return logic.is_not_null(table.broken_record())


def with_record_check(
    checks: Sequence[BaseCheck], inputs: Inputs, levels: Sequence[Severity], tolerance: int | str
) -> Sequence[BaseCheck]:
    if inputs.catalog.schemas[None].broken_record is None:
        return checks
    # Such a row has lost fields, so it must fail at whichever level fails rows.
    severity = Severity.WARNING if set(levels) == {Severity.WARNING} else Severity.CRITICAL
    return [ReadableRecordCheck(check_id="readable-record", severity=severity, tolerance=tolerance), *checks]
