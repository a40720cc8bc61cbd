"""Tell a check's kind from its line. Also the kinds that are too small for a file: references, rows and freshness."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from sparkdq.management.translation.entries import Entry, check, column
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda.check import Check, all_of, split_names
from sparkdq.management.translation.soda.metrics import METRIC, metric
from sparkdq.management.translation.soda.queries import failed_rows, group_by
from sparkdq.management.translation.soda.schema import schema
from sparkdq.management.translation.soda.tables import NAME_PART, TABLE_NAME
from sparkdq.sql.syntax.tokens import in_sql

_COLUMNS = rf"\([^()]*\)|{NAME_PART}"
_REFERENCE = re.compile(
    rf"values\s+in\s*(?P<columns>{_COLUMNS})\s*must\s+(?P<not>not\s+)?exist\s+in\s+(?P<table>{TABLE_NAME})"
    rf"(?:\s+|(?=\())(?P<theirs>{_COLUMNS})"
)
_CROSS = re.compile(rf"row_count\s+same\s+as\s+({TABLE_NAME})(?:\s*\[(.+)\])?(?:\s+in\s+(\S+))?")
_FRESHNESS = re.compile(
    rf"freshness(?:\s*\((?P<arguments>[^()]*)\)|\s+using\s+(?P<column>{NAME_PART})(?:\s+with\s+(?P<now>\w+))?)"
    r"\s*(?P<threshold>.*)"
)
_NAMED = {"schema": schema, "failed rows": failed_rows, "group by": group_by}
_NEAREST = {
    r"change\b.*\bfor\b": ("a change over time needs Soda Cloud's measurements", "anomaly-check"),
    r"anomaly\s": ("anomalies need Soda Cloud's measurements and its model", "anomaly-check"),
    r"distribution_difference\b": ("a distribution check needs Soda's reference file", "drift-check"),
    r"group evolution$": ("the evolution of groups is a check of Soda Cloud", "values-present-check"),
}
_MINUTES = {"day": 24 * 60, "hour": 60, "minute": 1}


def translate(own: Check) -> list[Entry]:
    return own.finished(_entries(own))


def _entries(own: Check) -> Iterable[Entry]:
    for start, (reason, nearest) in _NEAREST.items():
        if re.match(start, own.line):
            raise UntranslatableError(f'{reason}; the nearest check is "{nearest}"')
    if own.line in _NAMED:
        return _NAMED[own.line](own)
    for pattern, kind in ((_REFERENCE, _reference), (_CROSS, _cross), (_FRESHNESS, _freshness)):
        if match := pattern.fullmatch(own.line):
            return kind(own, match)
    return metric(own)


def id_of(line: str) -> str:
    """A short name for a check, such as `amount.missing_count`."""
    if (match := METRIC.match(line)) and (columns := split_names(match["arguments"] or "")):
        return f"{columns[0].strip('`' + chr(34))}.{match['name']}"
    return "_".join(re.findall(r"[^\W\d]\w*", re.split(r"[<>=!]|\s(?:not\s+)?between\b", line)[0])) or "check"


def _reference(own: Check, match: re.Match[str]) -> Iterator[Entry]:
    ours, theirs = (list(map(own.column, split_names(match[side].strip("()")))) for side in ("columns", "theirs"))
    if not ours or len(ours) != len(theirs):
        raise UntranslatableError("its two lists of columns must be equally long")
    other = own.scan.tables.get(match["table"]).name
    keys = {"columns": ours, "reference_dataset": other, "reference_columns": None if theirs == ours else theirs}
    where = own.dataset_filter()
    if match["not"]:
        entry = check("lookup-check", **keys, condition="false", nulls="pass")
    elif len(ours) > 1:
        # Only a key that is NULL throughout passes.
        entry = check("reference-check", **keys, nulls="fail")
        where = all_of([where, " OR ".join(f"{in_sql(name)} IS NOT NULL" for name in ours)])
    elif "." in other + theirs[0]:
        entry = check("reference-check", **keys)
    else:
        entry = column(ours[0], {"references": f"{other}.{theirs[0]}"})
    yield entry.with_options(where=where)


def _cross(own: Check, match: re.Match[str]) -> Iterator[Entry]:
    other = own.scan.tables.get(match[1], source=match[3])
    theirs = match[2] and own.scan.filter_of(own.scan.tables.get(match[1]), match[2].strip())
    if match[3]:
        own.table.notes += other.notes
    entry = check("metric-match-check", metric="count(*)", reference_dataset=other.name, reference_where=theirs)
    yield entry.with_options(where=own.dataset_filter())


def _freshness(own: Check, match: re.Match[str]) -> Iterator[Entry]:
    written, *rest = split_names(match["arguments"] or "") or [match["column"] or "", match["now"] or "NOW"]
    if rest not in ([], ["NOW"]) or own.scan.variables.has("NOW"):
        raise UntranslatableError("it takes the time from a variable; remove that, and give the time with --now")
    name, where, levels = own.column(written), own.filters(), list(own.levels(match["threshold"]))
    for level in levels:
        sign, text = ">" if level.is_zone else "<", own.scan.variables.text(level.text)
        if not (age := re.fullmatch(rf"{sign}=?\s*((?:\d{{1,9}}[dhm])+)", text)):
            raise UntranslatableError(f'Soda never fails "{text}": it needs "{sign}" and an age in d, h and m')
        # Soda measures a date's age from the end of its day.
        fresh = check("freshness-check", column=name, **_duration(age[1]), whole_days=True)
        yield fresh.with_options(severity=level.severity, where=where)
    if all(level.severity for level in levels):
        # With no time at all, Soda fails even a check that only warns.
        yield check("metric-check", metric=f"count({in_sql(name)})", min_value=1).with_options(where=where)


def _duration(age: str) -> dict[str, object]:
    by_letter = {unit[0]: minutes for unit, minutes in _MINUTES.items()}
    total = sum(int(number) * by_letter[letter] for number, letter in re.findall(r"(\d+)(\w)", age))
    unit = next(unit for unit, minutes in _MINUTES.items() if total % minutes == 0 and unit[0] in age[-1] + "m")
    return {"interval": total // _MINUTES[unit], "period": unit}
