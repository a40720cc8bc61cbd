"""Open a stored JSON report."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from sparkdq.exceptions import DataAccessError

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report

Loaded = TypeVar("Loaded")

FORMAT_VERSION = 2
_LISTS_OF_VALUES = ("first_failed_groups", "moved")


def format_of(report: Report) -> int:
    """The oldest format that can hold a report. Format 2 adds errors, which a reader of 1 would not notice."""
    statuses = (point.status for check in report.checks for point in check.trend)
    return 2 if report.error or "error" in statuses else 1


def load_json(build: Callable[[Any], Loaded], path: str | os.PathLike[str]) -> Loaded:
    try:
        # Given bytes, json finds the encoding, and skips a byte order mark.
        return build(json.loads(Path(path).expanduser().read_bytes()))
    except OSError as error:
        refusal = _refusal(str(error.strerror).lower())
    except json.JSONDecodeError as error:
        refusal = _refusal(f"line {error.lineno} is not JSON")
    except (ValueError, RecursionError):
        refusal = _refusal("it is not JSON")
    except DataAccessError as error:
        refusal = error
    refusal.within(os.fspath(path))
    raise refusal


def require_format(stored: object, newest: int) -> None:
    version = stored.get("format_version") if isinstance(stored, Mapping) else None
    if type(version) is not int or version < 1:
        raise _refusal('it has no "format_version" of 1 or more, so is not a report')
    if version > newest:
        raise _refusal(f"it has format {version}, and this sparkdq reads up to {newest}. Upgrade sparkdq")


def report_from(report_class: type[Report], stored: Mapping[str, Any]) -> Report:
    require_format(stored, FORMAT_VERSION)
    if isinstance(summary := stored.get("summary"), Mapping):
        summary = {**summary, "timestamp": stored.get("timestamp")}
    try:
        report = TypeAdapter(report_class).validate_python({**stored, "summary": summary})
        return replace(report, checks=list(map(_with_sample_metrics, report.checks)))
    except ValidationError as error:
        refusal = first_mistake(error)
    raise refusal


def first_mistake(error: ValidationError) -> DataAccessError:
    first = error.errors()[0]  # Its own text would quote rows' values.
    place = ".".join(map(str, first["loc"])).replace("summary.timestamp", "timestamp")
    return _refusal(f'"{place}": {first["msg"][0].lower()}{first["msg"][1:]}')


def _with_sample_metrics(check: CheckReport) -> CheckReport:
    """The check with `sample_metrics` filled in if it was stored without, so that `without_samples` works."""
    lists = [name for name in _LISTS_OF_VALUES if check.metrics.get(name) and isinstance(check.metrics[name], list)]
    return replace(check, sample_metrics=check.sample_metrics or lists, causes=list(check.causes))


def _refusal(problem: str) -> DataAccessError:
    return DataAccessError(f"cannot read the report: {problem}.")
