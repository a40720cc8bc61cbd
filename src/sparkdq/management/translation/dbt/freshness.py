"""The freshness of a source's table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from sparkdq.management.translation import sql
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.jinja import Scope
from sparkdq.management.translation.dbt.project import Project
from sparkdq.management.translation.dbt.resources import Resource
from sparkdq.management.translation.entries import Entry, check, column
from sparkdq.management.translation.model import Table, UntranslatableError
from sparkdq.management.writing import as_yaml

_KEYS = ("freshness", "loaded_at_field", "loaded_at_query")
_LEVELS = {"error_after": None, "warn_after": "warning"}
_SECONDS = {"minute": 60, "hour": 3600, "day": 86400}


def add_freshness(resource: Resource, table: Table, project: Project, dialect: str | None) -> None:
    steps = [*project.steps_from_top(resource.document.path), str(resource.source), resource.name]
    settings = {key: value for key, value in project.config("sources", steps).items() if key in _KEYS}
    for node in filter(None, (resource.parent, resource.node)):
        own = {key: values.plain(node.value[key]) for key in _KEYS if key in node.value}
        for level in (own, values.mapping(node, "config")):
            if level.get("loaded_at_field"):
                settings.pop("loaded_at_query", None)
            settings = _inherited(settings, {key: level[key] for key in _KEYS if key in level})
    freshness = settings.get("freshness")
    if freshness and not (
        isinstance(freshness, dict) and not any(freshness[key] for key in freshness.keys() - {"filter"})
    ):
        place = resource.document.place(resource.node)
        table.add(
            "freshness", place, as_yaml(settings), partial(_entries, settings, project.scope, dialect, resource.name)
        )


def _inherited(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A null switches off freshness, or one of its levels. A null filter, or half a level, changes nothing."""
    inherited, given = base.get("freshness"), own.get("freshness")
    if not (isinstance(inherited, dict) and isinstance(given, dict)):
        return base | own
    kept = {key: value for key, value in given.items() if key not in inherited or _overrides(key, value)}
    return base | own | {"freshness": inherited | kept}


def _overrides(key: str, value: Any) -> bool:
    if isinstance(value, dict):
        return None not in (value.get("count"), value.get("period"))
    return value is not None or key != "filter"


def _entries(settings: Mapping[str, Any], scope: Scope, dialect: str | None, table: str) -> Iterator[Entry]:
    if settings.get("loaded_at_query"):
        raise UntranslatableError('"loaded_at_query" has no translation')
    if not settings.get("loaded_at_field"):
        raise UntranslatableError('without "loaded_at_field", dbt asks the warehouse when the table last changed')
    freshness, field = scope.value(settings["freshness"]), scope.text(str(settings["loaded_at_field"]))
    if not isinstance(freshness, dict) or freshness.keys() - {*_LEVELS, "filter"}:
        raise UntranslatableError('"freshness" takes "warn_after", "error_after" and "filter"')
    where = freshness.get("filter") and sql.expression(str(freshness["filter"]), dialect, table=table)
    for key, severity in _LEVELS.items():
        match freshness.get(key) or None:
            case None:
                continue
            case {"count": count, "period": str(period)} if str(count).isdecimal() and period in _SECONDS:
                yield _fresh(field, int(count), period, dialect, table).with_options(severity=severity, where=where)
            case _:
                raise UntranslatableError(f'"{key}" needs a whole "count", and a "period" of minute, hour or day')


def _fresh(field: str, count: int, period: str, dialect: str | None, table: str) -> Entry:
    if count and (name := sql.column_name(field, dialect)):
        return column(name, {"fresh": f"{count} {period}{'s' if count > 1 else ''}"})
    loaded = sql.expression(field, dialect, table=table)
    age = f"unix_timestamp(current_timestamp()) - unix_timestamp(max(timestamp({loaded})))"
    return check("metric-check", metric=age, max_value=count * _SECONDS[period])
