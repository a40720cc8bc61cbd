from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from sparkdq.exceptions import InvalidSeverityLevelError


class Severity(StrEnum):
    """By default a critical error fails its row, and a warning is only recorded."""

    CRITICAL = "critical"
    WARNING = "warning"

    @classmethod
    def parse(cls, level: Severity | str) -> Severity:
        """A severity, or its name in any letter case."""
        try:
            return cls(str(level).lower())
        except ValueError:
            raise InvalidSeverityLevelError(f'unknown severity "{level}". Use "critical" or "warning".') from None

    @classmethod
    def parse_all(cls, levels: Iterable[Severity | str] | None) -> list[Severity]:
        if levels is None:
            return [cls.CRITICAL]
        return [cls.parse(level) for level in ([levels] if isinstance(levels, str) else levels)]
