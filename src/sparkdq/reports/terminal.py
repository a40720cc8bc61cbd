"""A report as lines of text, in which a check is read at a glance."""

from __future__ import annotations

import datetime as dt
import json
import textwrap
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from sparkdq.core.results import percent
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.sources import how_it_was_read

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport, Report

_RED, _GREEN, _YELLOW, _DIM, _BOLD = "31", "32", "33", "2", "1"
_MARKS = {"passed": "✓+", "tolerated": "~~", "failed": "✗x", "noted": "!!", "idle": "--"}
_COLOURS = {"passed": _GREEN, "tolerated": _YELLOW, "failed": _RED, "noted": _YELLOW, "idle": _DIM}
_GAP = "  "
_NOTE_INDENT = "    "
_LONGEST_VALUE = 60
_LONGEST_TEXT = 300


def printable(text: str) -> str:
    """With every control character spelled out, so that no text can steer a terminal or hide."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def render(report: Report, *, width: int = 120, colour: bool = False, unicode: bool = True) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    rows = [(printable(check.check_id), _expectation(check), _outcome(check)) for check in report.checks]
    id_width, expectation_width, outcome_width = (max((cell_len(row[n]) for row in rows), default=0) for n in range(3))
    id_width = min(id_width, width // 3)
    room = width - 2 - id_width - outcome_width - 2 * len(_GAP)
    expectation_width = max(min(expectation_width, room), 1)

    lines = [paint(line, _BOLD) for line in _wrap(_heading(report), width)]
    lines += [*(paint(line, _DIM) for line in _wrap(how_it_was_read(report.source or {}), width)), ""]
    for check, (check_id, expectation, outcome) in zip(report.checks, rows, strict=True):
        state = _state(check, report)
        mark = paint(_MARKS[state][not unicode], _COLOURS[state])
        notes = list(_notes(check, report.sample_limit))
        # A long id takes room from the expectation, and an expectation without room goes below.
        space = expectation_width - max(cell_len(check_id) - id_width, 0)
        if cell_len(expectation) > space:
            notes.insert(0, expectation)
            expectation = ""
        cells = _pad(_pad(check_id, id_width) + _GAP + expectation, id_width + len(_GAP) + expectation_width)
        lines.append(f"{mark} {cells}{_GAP}{paint(outcome, _COLOURS[state])}")
        lines += (paint(line, _DIM) for note in notes for line in _wrap(note, width, _NOTE_INDENT))
    lines += ["", *_wrap(_totals(report), width)]
    lines += (paint(line, _GREEN if report.passed else _RED) for line in _wrap(report.verdict, width))
    return "\n".join(lines)


def _heading(report: Report) -> str:
    data = f" on {report.source['path']}" if report.source and "path" in report.source else ""
    name = f"{report.name}: " if report.name else ""
    return f"{name}{_count(len(report.checks), 'check')}{data} ({report.engine})"


def _totals(report: Report) -> str:
    summary = report.summary
    if not summary.total_records:
        return "The input has no rows."
    warned = f", {summary.warning_records:,} of them with a warning" if summary.warning_records else ""
    passed = f"{summary.passed_records:,} passed ({percent(summary.passed_records, summary.total_records)})"
    return f"{_count(summary.total_records, 'row')}: {passed}{warned}; {summary.failed_records:,} failed."


def _state(check: CheckReport, report: Report) -> str:
    if check.status == "failed" and check.severity not in report.fail_levels:
        return "noted"
    return "idle" if check.status == "passed" and not check.checked_rows else check.status


def _expectation(check: CheckReport) -> str:
    text = _cut(check.expectation, _LONGEST_TEXT)
    if check.group_by:
        text += f" per {_cut(', '.join(check.group_by), _LONGEST_TEXT)}"
    return printable(f"{text} where {_cut(' '.join(check.where.split()), _LONGEST_TEXT)}" if check.where else text)


def _outcome(check: CheckReport) -> str:
    if not check.checked_rows:
        return "saw no rows" if check.status == "passed" else "failed, saw no rows"
    if check.status == "failed" and _is_grouped(check):
        groups = f"{check.metrics['failed_groups']:,} of {_count(check.metrics['groups'], 'group')}"
        return f"{groups}, {_count(check.failed_rows, 'row')}"
    if check.kind == "aggregate" or check.status == "passed":
        return check.status
    share = percent(check.failed_rows, check.checked_rows)
    if check.status == "tolerated":
        return printable(f"{check.failed_rows:,} of {check.checked_rows:,} ({share}), within {check.tolerance}")
    return f"{check.failed_rows:,} of {_count(check.checked_rows, 'row')} ({share})"


def _is_grouped(check: CheckReport) -> bool:
    return bool(check.group_by) and "failed_groups" in check.metrics


def _notes(check: CheckReport, sample_limit: int) -> Iterator[str]:
    if check.status == "passed":
        return
    if check.description:
        yield _cut(" ".join(check.description.split()), _LONGEST_TEXT)
    if check.status == "failed" and check.tolerance:
        yield f"over the tolerance of {check.tolerance}"
    if _is_grouped(check):
        # The list is left out of a check that reads a sensitive column.
        for failure in check.metrics.get("first_failed_groups", [])[:sample_limit]:
            group = f"e.g. {_pairs(failure['group'])} ({_count(failure['rows'], 'row')})"
            yield f"{group}: {_metrics(failure['metrics'])}" if failure["metrics"] else group
    elif check.metrics:
        yield _metrics(check.metrics)
    yield from (f"e.g. {sample}" for sample in dict.fromkeys(map(_pairs, check.samples)))
    if any(top.count > 1 and any(value is not None for value in top.values.values()) for top in check.top_values):
        yield "commonest: " + "; ".join(f"{_pairs(top.values)} ({top.count:,})" for top in check.top_values)


def _metrics(metrics: Mapping[str, Any]) -> str:
    return _pairs({name: _rounded(value) for name, value in metrics.items()}, _LONGEST_TEXT)


def _rounded(metric: object) -> object:
    """A ratio to six digits, unless that would make it look like 1."""
    return float(f"{metric:.6g}") if isinstance(metric, float) and abs(metric) < 0.9999 else metric


def _pairs(values: Mapping[str, Any], longest: int = _LONGEST_VALUE) -> str:
    return ", ".join(f"{name}={_cut(_show(value), longest)}" for name, value in values.items())


def _show(value: object) -> str:
    """Text is in quotes, so that a stray space, an empty text and the word NULL can be seen."""
    if value is None:
        return "NULL"
    if isinstance(value, dt.date | Decimal):
        return str(value)
    if isinstance(value, float):
        return str(to_json_value(value))
    return json.dumps(to_json_value(value), ensure_ascii=False)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    hanging = indent and indent + "  "
    return textwrap.wrap(
        printable(text), width, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
