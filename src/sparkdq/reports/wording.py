"""The phrases that every form of a report shares. They are plain text: each form escapes them in its own way."""

from __future__ import annotations

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from sparkdq.core.results import percent
from sparkdq.reports.figures import as_decimal, shortened
from sparkdq.reports.json_values import to_json_value

if TYPE_CHECKING:
    from sparkdq.reports.cause import Cause
    from sparkdq.reports.model import CheckReport, Report

LONGEST_VALUE = 60
LONGEST_TEXT = 300
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?)(%?)", re.IGNORECASE | re.ASCII)


def printable(text: str) -> str:
    """With every control character spelled out, so that no text can steer a terminal or hide."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def heading(report: Report) -> str:
    if report.error and not report.checks:
        return report.name or "sparkdq"
    data = f" on {report.source['path']}" if report.source and "path" in report.source else ""
    name = f"{report.name}: " if report.name else ""
    return f"{name}{counted(len(report.checks), 'check')}{data} ({report.engine})"


def totals(report: Report) -> str:
    summary = report.summary
    if report.error and all(check.status == "error" for check in report.checks):
        return "No rows were checked."
    if not summary.total_records:
        return "The input has no rows."
    if report.error and not report.write_failed:
        failed = f"{summary.failed_records:,} failed the checks that ran"
        return f"{counted(summary.total_records, 'row')}: {failed}; none counts as passed."
    warned = f", {summary.warning_records:,} of them with a warning" if summary.warning_records else ""
    passed = f"{summary.passed_records:,} passed ({percent(summary.passed_records, summary.total_records)})"
    return f"{counted(summary.total_records, 'row')}: {passed}{warned}; {summary.failed_records:,} failed."


def state_of(check: CheckReport, report: Report) -> str:
    """Its status (`passed`, `tolerated`, `failed` or `error`), unless one of these says more.

    `noted` is a failure that leaves the gate open, `idle` a pass on no rows, and `unjudged` a check that had no
    earlier runs to compare with, or too few.
    """
    if not check.judged and check.status == "passed":
        return "unjudged"
    if check.status == "failed" and check.severity not in report.fail_levels:
        return "noted"
    return "idle" if check.status == "passed" and not check.checked_rows else check.status


def expectation_of(check: CheckReport) -> str:
    text = cut(check.expectation, LONGEST_TEXT)
    if check.group_by:
        text += f" per {cut(', '.join(check.group_by), LONGEST_TEXT)}"
    return printable(f"{text} where {cut(' '.join(check.where.split()), LONGEST_TEXT)}" if check.where else text)


def outcome_of(check: CheckReport) -> str:
    if check.status == "error":
        return "could not be run"
    if not check.checked_rows and check.judged:
        return "saw no rows" if check.status == "passed" else "failed, saw no rows"
    if check.status == "failed" and is_grouped(check):
        groups = f"{check.metrics['failed_groups']:,} of {counted(check.metrics['groups'], 'group')}"
        return f"{groups}, {counted(check.failed_rows, 'row')}"
    if check.status == "passed" and isinstance(note := check.metrics.get("note"), str):
        return printable(cut(note, LONGEST_TEXT))
    if check.kind == "aggregate" or check.status == "passed":
        return check.status
    share = percent(check.failed_rows, check.checked_rows)
    if check.status == "tolerated":
        return printable(f"{check.failed_rows:,} of {check.checked_rows:,} ({share}), within {check.tolerance}")
    return f"{check.failed_rows:,} of {counted(check.checked_rows, 'row')} ({share})"


def is_grouped(check: CheckReport) -> bool:
    return bool(check.group_by) and "failed_groups" in check.metrics


def notes_on(check: CheckReport, sample_limit: int) -> Iterator[str]:
    if check.status == "passed":
        return
    if check.error:
        yield from check.error.splitlines()
    if check.description:
        yield cut(" ".join(check.description.split()), LONGEST_TEXT)
    if check.failing_since and check.trend and check.failing_since < check.trend[-1].run_at:
        yield f"failing since {check.failing_since.isoformat(' ', 'minutes')}"
    if check.status == "failed" and check.tolerance:
        yield f"over the tolerance of {check.tolerance}"
    if not check.quarantine:
        yield "marks no row (quarantine: false)"
    bounds = bounds_of(check)
    if is_grouped(check):
        # The list is there only with samples, and never for a check that reads a sensitive column.
        for failure in check.metrics.get("first_failed_groups", [])[:sample_limit]:
            group = f"e.g. {pairs(failure['group'])} ({counted(failure['rows'], 'row')})"
            yield f"{group}: {show_metrics(failure['metrics'], bounds)}" if failure["metrics"] else group
    elif check.metrics:
        yield show_metrics(check.metrics, bounds)
    samples = (f"e.g. {sample}" for sample in dict.fromkeys(map(pairs, check.samples)))
    yield from check.differences.notes(check) if check.differences else samples
    if any(top.count > 1 and any(value is not None for value in top.values.values()) for top in check.top_values):
        yield "commonest: " + "; ".join(f"{pairs(top.values)} ({top.count:,})" for top in check.top_values)
    if withheld := withheld_note(check):
        yield withheld


def cause_line(cause: Cause, failed_rows: int, checked_rows: int) -> str:
    """Such as "96% of them are where source = 'ios' (3% of the rows)"."""
    part, size = rough_percent(cause.failed_rows, failed_rows), rough_percent(cause.rows, checked_rows)
    return f"{part} of them are where {cut(cause.where, LONGEST_TEXT)} ({size} of the rows)"


def rough_percent(part: int, whole: int) -> str:
    """A whole percentage, with a decimal only where it would otherwise pass for none or all."""
    is_near_an_end = 0 < 100 * min(part, whole - part) < whole
    return percent(part, whole, digits=1 if is_near_an_end else 0)


def withheld_note(check: CheckReport) -> str:
    """What to say beside samples and top values that lack a sensitive column. Empty if they lack none."""
    names = cut(", ".join(check.withheld), LONGEST_TEXT)
    return names and f"withheld as sensitive: {names}. The cause may lie there."


def bounds_of(check: CheckReport) -> list[object]:
    """The numbers with which a reader compares a check's figures: its other metrics, and those in its expectation."""
    written = (
        Decimal(digits).scaleb(-2) if is_share else Decimal(digits)
        for digits, is_share in _NUMBER.findall(check.expectation)
    )
    return [*check.metrics.values(), *written]


def show_metrics(metrics: Mapping[str, Any], bounds: Iterable[object] = ()) -> str:
    bounds = [*bounds, *metrics.values()]
    return ", ".join(f"{name}={cut(figure(value, bounds), LONGEST_TEXT)}" for name, value in metrics.items())


def figure(value: object, bounds: Iterable[object] = ()) -> str:
    """A measure as it is shown: `0`, `6` and `208.84`, and not `0E-20`, `6.0` and `208.83992653722515`.

    It is never rounded onto or past a whole number or one of the `bounds`, which `bounds_of` gives. What is not a
    number is shown by `show_value`. A row's own value goes there directly, as it must not be rounded.
    """
    limits = [number for each in bounds if each is not value and (number := as_decimal(each)) is not None]
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{show_value(name)}: {figure(each, limits)}" for name, each in value.items()) + "}"
    return show_value(value) if (number := as_decimal(value)) is None else shortened(number, limits)


def pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={cut(show_value(value), LONGEST_VALUE)}" for name, value in values.items())


def show_value(value: object) -> str:
    """Text is in quotes, so that a stray space, an empty text and the word NULL can be seen."""
    if value is None:
        return "NULL"
    if isinstance(value, Decimal) and abs(value.adjusted()) < LONGEST_VALUE:
        return format(value, "f")
    if isinstance(value, dt.date | Decimal):
        return str(value)
    if isinstance(value, float):
        return str(to_json_value(value))
    return json.dumps(to_json_value(value), ensure_ascii=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."
