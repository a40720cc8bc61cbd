"""Apply a test's config to its translation: its filter, its severity and its thresholds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sparkdq.management.translation import sql
from sparkdq.management.translation.dbt.generic import Translation
from sparkdq.management.translation.dbt.jinja import Scope
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import UntranslatableError

JUDGING = ("severity", "where", "warn_if", "error_if", "fail_calc", "limit", "enabled", "tags")
STORING = ("store_failures", "store_failures_as", "meta", "database", "schema", "alias")
"""These change no verdict."""
_OTHER_HARMLESS = (
    *("group", "description", "quoting", "materialized", "docs", "persist_docs", "static_analysis"),
    *("snowflake_warehouse", "query_tag", "databricks_compute", "labels", "hours_to_expiration", "transient"),
)
_THRESHOLD = re.compile(r"\s*(>=|>|!=|<>)\s*(\d{1,18})(?:\.0*)?\s*")


def merged(*configs: Mapping[str, Any]) -> dict[str, Any]:
    """Later ones win, but tags add up."""
    tags = [tag for config in configs for tag in _listed(config.get("tags"))]
    return {key: value for config in configs for key, value in config.items()} | {"tags": tags}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def is_disabled(config: Mapping[str, Any], scope: Scope) -> bool:
    """False if that cannot be known, which `configured` then refuses."""
    try:
        return not _is_enabled(config, scope)
    except UntranslatableError:
        return False


def _is_enabled(config: Mapping[str, Any], scope: Scope) -> bool:
    if (word := str(scope.value(config.get("enabled", True))).lower()) not in ("true", "false"):
        raise UntranslatableError('"enabled" must be true or false')
    return word == "true"


def configured(
    translation: Translation, config: Mapping[str, Any], scope: Scope, dialect: str | None, table: str
) -> Iterator[Entry]:
    if unknown := [key for key in config if key not in (*JUDGING, *STORING, *_OTHER_HARMLESS)]:
        raise UntranslatableError(f'its config "{unknown[0]}" is not known')
    _is_enabled(config, scope)
    own = {key: scope.value(value) for key, value in config.items() if key in JUDGING and value is not None}
    if "".join(str(own.get("fail_calc", "count(*)")).lower().split()) not in ("count(*)", "count(1)"):
        raise UntranslatableError('"fail_calc" counts something other than its failures')
    description = " ".join(str(config.get("description") or "").split())
    options = {
        "where": own.get("where") and sql.expression(str(own["where"]), dialect, table=table),
        "tags": list(dict.fromkeys(str(tag) for each in own.get("tags", ()) for tag in _listed(each))),
        "description": None if "{" in description else description,
    }
    for severity, allowed in _levels(own):
        if allowed and not translation.allowing:
            raise UntranslatableError("it has a threshold, and counts its failures in a way that no check does")
        entries = translation.allowing(allowed) if allowed and translation.allowing else translation.entries
        yield from (entry.with_options(severity=severity, **options) for entry in entries)


def _levels(config: Mapping[str, Any]) -> list[tuple[str | None, int]]:
    """Each severity that can be reached, with the most failures that stay short of it."""
    severity, limit = str(config.get("severity", "error")).lower(), config.get("limit")
    if severity not in ("warn", "error"):
        raise UntranslatableError('"severity" must be warn or error')
    if not (limit is None or str(limit).isdecimal()):
        raise UntranslatableError('"limit" must be a whole number')
    levels: list[tuple[str | None, int]] = [(None, _allowed(config, "error_if"))] if severity == "error" else []
    if not levels or (levels[0][1] and _allowed(config, "warn_if") < levels[0][1]):
        levels.append(("warning", _allowed(config, "warn_if")))
    if limit is not None and int(limit) <= levels[0][1]:
        raise UntranslatableError('dbt cuts its failures to the "limit" first, so they never pass its threshold')
    return levels


def _allowed(config: Mapping[str, Any], key: str) -> int:
    match _THRESHOLD.fullmatch(written := str(config.get(key, "!= 0"))):
        case re.Match() as found if found[1] == ">" or (found[1] != ">=" and int(found[2]) == 0):
            return int(found[2])
        case re.Match() as found if found[1] == ">=" and int(found[2]) > 0:
            return int(found[2]) - 1
    raise UntranslatableError(f'"{key}: {written}" is not an upper limit on failures, such as "> 10"')
