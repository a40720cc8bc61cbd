"""Hide the names of columns when a sensitive one is missing: a file without its header has a row in their place."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from sparkdq.core import BaseCheck
from sparkdq.core.binding import blaming
from sparkdq.engine.privacy import Secrets, lacks_any
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.management import Settings
from sparkdq.management.fitting import pattern_of
from sparkdq.management.mentions import named_columns, names_in_sql
from sparkdq.reports import CheckReport, Report
from sparkdq.sql.schema import Schema


def hidden_names(schema: Schema, secrets: Secrets, settings: Settings, checks: Iterable[BaseCheck]) -> set[str]:
    """The data's columns that the suite does not name, if the data may have lost a sensitive one."""
    if not (secrets.may_be_renamed and lacks_any(secrets.names, schema.names)):
        return set()
    checks = list(checks)
    named = [*named_columns(checks), *names_in_sql(checks), *settings.sensitive, *settings.key, *settings.read.types]
    known = set(map(str.lower, named))
    return {name for name in schema.names if name.lower() not in known}


def require_no_match(check: BaseCheck, origin: str | None, hidden: Collection[str]) -> None:
    """A rule under a name with `*` puts each column's name in a check's id."""
    if (pattern := pattern_of(check)) and any(map(pattern.fullmatch, hidden)):
        with blaming(check, origin):
            raise RuntimeCheckConfigurationError(
                "a sensitive column is missing, so the names of the columns that * matches may be a row's values."
            )


def without_names(report: Report, hidden: Collection[str]) -> Report:
    if not hidden:
        return report

    def masked(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {masked(key): masked(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(masked, value))
        return "***" if isinstance(value, str) and value in hidden else value

    def unquoted(text: str | None) -> str | None:
        for name in hidden:
            text = text and text.replace(f'"{name}"', '"***"')
        return text

    def of_check(check: CheckReport) -> CheckReport:
        metrics = {name: masked(value) for name, value in check.metrics.items()}
        columns = [name for name in check.columns if name not in hidden]
        return replace(check, metrics=metrics, columns=columns, error=unquoted(check.error))

    by_column = ("types", "columns_with_strays", "ambiguous_columns")
    source = report.source and {key: value for key, value in report.source.items() if key not in by_column}
    return replace(report, source=source, checks=list(map(of_check, report.checks)), error=unquoted(report.error))
