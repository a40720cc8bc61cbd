"""How much a check's failure matters."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from sparkdq.exceptions import InvalidSeverityLevelError


class Severity(StrEnum):
    """How much a failure matters. By default a critical error fails its row, and a warning is only recorded."""

    CRITICAL = "critical"
    """Fails the row and closes the gate. Every check has it unless it says otherwise."""
    WARNING = "warning"
    """Is recorded in `_dq_errors`, but fails nothing unless it is among the run's `fail_levels`."""

    @classmethod
    def parse(cls, level: Severity | str) -> Severity:
        """Read a severity.

        Args:
            level: A severity, or its name in any letter case.

        Raises:
            InvalidSeverityLevelError: For any other name.

        Example:
            assert Severity.parse("Warning") is Severity.WARNING
        """
        try:
            return cls(str(level).lower())
        except ValueError:
            raise InvalidSeverityLevelError(f'unknown severity "{level}". Use "critical" or "warning".') from None

    @classmethod
    def parse_all(cls, levels: Iterable[Severity | str] | None) -> list[Severity]:
        """Read a run's `fail_levels`: several severities, one, or None for `critical` alone."""
        if levels is None:
            return [cls.CRITICAL]
        return [cls.parse(level) for level in ([levels] if isinstance(levels, str) else levels)]
