"""Other tools' regular expressions as Java's."""

from __future__ import annotations

from sparkdq.management.contracts.patterns import java_pattern


def from_python(pattern: str) -> str:
    """A pattern that is found in the same texts as `re.search` finds this one."""
    return pattern


def from_database(pattern: str, dialect: str | None) -> str:
    """A pattern that is found in the same texts as a database's search finds this one."""
    return java_pattern(pattern)
