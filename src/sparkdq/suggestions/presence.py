"""Which columns are filled, and with values of their own type."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal

from sparkdq.sql import sql
from sparkdq.suggestions.candidates import Candidate, round_up, share
from sparkdq.suggestions.survey import Survey


def completeness(survey: Survey) -> Iterator[Candidate]:
    if full := [column.in_suite for column in survey.columns if not column.profile.nulls]:
        yield Candidate("null-check", "never-null", (), {"columns": full}, f"No NULL in {survey.rows:,} rows.")
    gappy = [column for column in survey.columns if column.profile.nulls and column.present]
    rate = "count_if(:period AND :value IS NULL) / count_if(:period)"
    rates = survey.measure({c: [sql(rate, period=each, value=c.value) for each in survey.periods] for c in gappy})
    for column in gappy:
        worst = max(each or 0 for each in rates[column])
        allowed = min(3 * worst + 0.01, (1 + worst) / 2) + 2 / math.sqrt(survey.rows)
        if (least := Decimal(math.floor(100 * (1 - allowed))) / 100) >= Decimal("0.2"):
            evidence = f"NULL in {share(column.profile.nulls, survey.rows)}"
            evidence += f", and {100 * worst:.3g}% in the worst period." if survey.clock else "."
            parameters = {"column": column.in_suite, "min-ratio": least}
            yield Candidate("completeness-ratio-check", "mostly-present", (column.name,), parameters, evidence)


def readability(survey: Survey) -> Iterator[Candidate]:
    """A `type-check` for each column with stray text. Such a column gets no other rule, as strays would fail it."""
    for column in survey.columns:
        if strays := column.profile.strays:
            parameters = {"columns": [column.in_suite], "type": column.profile.type, **lenient(strays, survey.rows)}
            evidence = f"{share(strays, survey.rows)} are of another type. Look at those."
            yield Candidate("type-check", "type", (column.name,), parameters, evidence)


def lenient(failing: int, rows: int) -> dict[str, str]:
    """Options for a rule that some rows break already: a warning that tolerates about twice as many."""
    percent = min(round_up(200 * failing / rows + 0.5), Decimal(100))
    return {"severity": "warning", "tolerance": f"{percent:f}%"} if failing else {}
