"""Sort an aggregate check's metrics into figures, rows' values, and secrets. docs/reports.md states the rule."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Collection, Mapping
from numbers import Number
from typing import Any

from sparkdq.core import AggregateCheck
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.engine.privacy import Secrets
from sparkdq.reports.json_values import to_json_value

# Engines hand times over as text, in the run's zone.
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?")


def secret_metrics(rule: AggregateRule, metrics: Mapping[str, Any], secrets: Secrets) -> list[str]:
    """The names of the metrics that may give a sensitive value away."""
    is_exposed = secrets.in_broken_records or secrets.are_read_by(rule.check, rule.table)
    return _revealing_metrics(rule, metrics) if is_exposed else []


def sample_metrics(rule: AggregateRule, metrics: Mapping[str, Any]) -> list[str]:
    """The names of the metrics that hold rows' values, and not a figure."""
    names = _revealing_metrics(rule, metrics)
    if rule.groups or not names:
        return names
    known = [*rule.table.schema.names, *to_json_value(list(rule.check._dq_parameters().values()))]
    return [name for name in names if not _is_figure(metrics[name], known)]


def _revealing_metrics(rule: AggregateRule, metrics: Mapping[str, Any]) -> list[str]:
    """The names of the metrics that may hold more than counts and the check's own settings."""
    if not isinstance(rule.check, AggregateCheck):
        return list(metrics)
    harmless = set(metrics)
    if rule.revealing and not rule.groups and type(rule.check).reported is not AggregateCheck.reported:
        # Its `reported` may have put a value under a new name.
        harmless = {*rule.measured, "note"}
    return [name for name in metrics if name in rule.revealing or name not in harmless]


def _is_figure(value: object, known: Collection[object]) -> bool:
    """Whether it is a number, a truth value or a time, or only repeats `known` names and parameters."""
    if isinstance(value, Number | dt.date | dt.time | dt.timedelta | None):
        return True
    if isinstance(value, Mapping):
        return all(to_json_value(key) in known and _is_figure(each, known) for key, each in value.items())
    plain = to_json_value(value)
    if isinstance(plain, list):
        return plain in known or all(each in known for each in plain)
    return not isinstance(plain, str | dict) or plain in known or bool(_TIME.fullmatch(str(plain)))
