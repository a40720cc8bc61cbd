"""Which columns are filled, and with values of their own type."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal

from sparkdq.sql import sql
from sparkdq.suggestions.candidates import ENOUGH_ROWS, WARNING, Candidate, round_up, share
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.survey import Survey

_FEW_STRAYS = 0.05


def completeness(survey: Survey) -> Iterator[Candidate]:
    gappy = []
    for column in survey.columns:
        parent, nulls = column.parent, column.profile.nulls
        if not nulls:
            yield from _required(column, survey)
        elif parent and parent.profile.nulls == nulls and column.present >= ENOUGH_ROWS:
            yield column.rule("present", {"required": True, "where": f"{parent.in_sql} IS NOT NULL"})
        elif column.present:
            gappy.append(column)
    rate = "count_if(:period AND :value IS NULL) / count_if(:period)"
    rates = survey.measure({c: [sql(rate, period=each, value=c.value) for each in survey.periods] for c in gappy})
    for column in gappy:
        worst = max(each or 0 for each in rates[column])
        allowed = min(3 * worst + 0.01, worst + 0.05) + 2 / math.sqrt(survey.rows)
        if worst <= 0.5 and (least := math.floor(100 * (1 - allowed))) >= 20:
            evidence = f"NULL in {share(column.profile.nulls, survey.rows)}."
            yield column.rule("present", {"filled": f"{least}%"}, evidence)
    for path in survey.elements:
        yield Candidate("columns", "present", (path,), {"required": True})


def _required(column: Column, survey: Survey) -> Iterator[Candidate]:
    declared = survey.constraints.required
    is_declared = column.name in declared
    # A few rows do not outweigh a table that allows NULL.
    if is_declared or not declared or survey.rows >= ENOUGH_ROWS:
        evidence = "Declared NOT NULL." if is_declared else ""
        if column.profile.kind == "text":
            yield column.rule("present", {"not-blank": True}, evidence)
        yield column.rule("present", {"required": True}, evidence)


def readability(survey: Survey) -> Iterator[Candidate]:
    """A `type` for each column with stray text. Such a column gets no other rule, as strays would fail it."""
    for column in survey.columns:
        if (strays := column.profile.strays) and not _is_text_code(column):
            evidence = f"{share(strays, survey.rows)} are of another type. Look at those."
            yield column.rule("type", {"type": column.profile.type, **lenient(strays, survey.rows)}, evidence)


def _is_text_code(column: Column) -> bool:
    """Whether its strays are too many to be mistakes, and too varied to be placeholders such as `n/a`."""
    about = column.profile
    commonest = sum(each.rows for each in about.top_strays[:3])
    return about.strays > max(_FEW_STRAYS * column.present, 2 * commonest)


def lenient(failing: int, rows: int) -> dict[str, str]:
    """Options for a rule that some rows break already: a warning that tolerates about twice as many."""
    percent = min(round_up(200 * failing / rows + 0.5), Decimal(100))
    return {**WARNING, "tolerance": f"{percent:f}%"} if failing else {}
