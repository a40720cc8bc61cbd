"""A check that may be suggested, and the round numbers that it is written with."""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any, Literal, NamedTuple

ENOUGH_ROWS = 30
"""Fewer values than this say too little about the next ones."""
WARNING = {"severity": "warning"}


class Candidate(NamedTuple):
    section: Literal["columns", "rows", "unique", "checks"]
    """Where it stands in a short suite."""
    topic: str
    """What it is about, such as `range`. Of the candidates for one topic and subject, the first that holds is kept."""
    subject: tuple[str, ...]
    """The columns that it is about, as a suite names them."""
    entry: Any
    """A mapping of rules, a key, a line of SQL or a check in the long form."""
    evidence: str = ""


def round_down(value: float) -> Decimal:
    return _two_digits(value, ROUND_FLOOR)


def round_up(value: float) -> Decimal:
    return _two_digits(value, ROUND_CEILING)


def _two_digits(value: float, rounding: str) -> Decimal:
    return Context(prec=2, rounding=rounding).normalize(Decimal(f"{value + 0.0:.12g}"))


def figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{float(value):.4g}"


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({100 * part / whole:.3g}%)"
