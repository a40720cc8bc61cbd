"""The columns and the references that checks mention, as far as that shows without any data."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sparkdq.checks import QueryCheck, UniqueCheck
from sparkdq.core import BaseCheck
from sparkdq.core.fields import sql_fields
from sparkdq.sql.whole_queries import has_word

_COLUMN_PARAMETERS = (
    *("column", "columns", "required_columns", "subset_columns", "key", "start", "end", "determinant", "dependent"),
    *("group_by", "order_by", "partition_by", "expected_schema", "allowed_values", "forbidden_values", "exactly"),
)
# Text in quotes is matched only to be passed over.
_NAME_IN_SQL = re.compile(r"""'[^']*'|"[^"]*"|`([^`]+)`|\b([^\W\d]\w*)\b(?!\s*\()""")


def named_columns(checks: Iterable[BaseCheck]) -> list[str]:
    """The data's columns that parameters name."""
    return [name for check in checks for name in _names(check, _COLUMN_PARAMETERS)]


def names_in_sql(checks: Iterable[BaseCheck]) -> list[str]:
    """The words of their SQL that may be the data's columns. Keywords are among them, but no constant."""
    texts = (text for check in checks for text in _names(check, _sql_parameters(check)))
    words = (found for text in texts for found in _NAME_IN_SQL.findall(text))
    return [quoted or bare for quoted, bare in words if quoted or bare.lower() not in ("", "true", "false", "null")]


def reference_columns(checks: Iterable[BaseCheck]) -> dict[str, list[str]]:
    """The columns that are looked up in each reference."""
    found: dict[str, list[str]] = {}
    for check in checks:
        if reference := reference_of(check):
            own = _names(check, ("reference_column", "reference_columns"))
            own = check.columns if isinstance(check, UniqueCheck) else own
            found.setdefault(reference, []).extend(own or named_columns([check]))
    return found


def named_references(checks: Iterable[BaseCheck], known: Iterable[str]) -> set[str]:
    """Those of the known references that the checks may read. A user's own check may read any."""
    checks = list(checks)
    if not all(type(check).__module__.startswith("sparkdq.") for check in checks):
        return set(known)
    named, queries = set(map(reference_of, checks)), [each.query for each in checks if isinstance(each, QueryCheck)]
    return {name for name in known if name in named or any(has_word(query, name) for query in queries)}


def reference_of(check: BaseCheck) -> str | None:
    name = check.across if isinstance(check, UniqueCheck) else getattr(check, "reference_dataset", None)
    return name if isinstance(name, str) else None


def _sql_parameters(check: BaseCheck) -> tuple[str, ...]:
    """Those whose SQL surely reads the data, and not a reference."""
    kind: type = type(check)
    return ("where",) if reference_of(check) else sql_fields(kind)


def _names(check: BaseCheck, parameters: Iterable[str]) -> list[str]:
    values = (value for key in parameters if (value := vars(check).get(key)))
    names = (name for value in values for name in (value if isinstance(value, list | dict) else [value]))
    return [name for name in names if isinstance(name, str)]
