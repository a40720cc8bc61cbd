"""Rules on the table as a whole: its size, its columns and its age."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator

from sparkdq.suggestions.candidates import ENOUGH_ROWS, WARNING, Candidate, round_down
from sparkdq.suggestions.survey import Survey

_LEAST_COLUMNS = 3
_AGES = (1, 3, 7, 14, 31, 62)
"""In days. Data that needs more is an archive, and gets no rule on its age."""
_LOAD_WORDS = frozenset({"loaded", "ingested", "updated", "update", "modified", "created"})


def volume(survey: Survey) -> Iterator[Candidate]:
    if survey.rows < ENOUGH_ROWS:
        return
    least = int(round_down(survey.rows / 2))
    if survey.table.schema.has("rows"):  # That column's minimum has the id `rows.min`.
        yield Candidate("checks", "volume", (), {"check": "row-count-min-check", "min-count": least, **WARNING})
    else:
        yield Candidate("rows", "volume", (), {"min": least, **WARNING})


def layout(survey: Survey) -> Iterator[Candidate]:
    columns = [column for column in survey.columns if column.parent is None]
    is_whole = len(columns) == len(survey.table.schema.names)
    # In the narrowest tables, the columns' own rules say as much.
    if is_whole and (len(columns) >= _LEAST_COLUMNS or any(column.profile.nulls for column in columns)):
        names = [column.name for column in columns]
        entry = {"check": "columns-check", "exactly": names, "quarantine": False}
        yield Candidate("checks", "layout", (), entry)


def freshness(survey: Survey, now: dt.datetime) -> Iterator[Candidate]:
    """A limit on the age of one column of times, if the data is recent."""
    times = [each for each in survey.columns if not each.is_personal and not each.may_be_ahead]
    for column in sorted(times, key=lambda each: _LOAD_WORDS.isdisjoint(each.words)):
        if (span := column.span) is None:
            continue
        age, gap = now - span[1], (span[1] - span[0]) / max(column.distinct - 1, 1)
        # Leave room for a late load, and for a quiet spell of several usual gaps.
        days = next((each for each in _AGES if dt.timedelta(each) >= max(2 * age, age + 3 * gap)), None)
        if days and age > -dt.timedelta(1):
            rules = {"fresh": f"{days} days" if days > 1 else "1 day", **WARNING}
            yield column.rule("fresh", rules, f"The newest was {max(age / dt.timedelta(hours=1), 0):,.0f} hours old.")
            return
