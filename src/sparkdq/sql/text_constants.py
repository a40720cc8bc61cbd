"""Text constants that stand for a time, a number or a boolean. One that cannot be read would be NULL on every row."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence

from sparkdq.sql import date_patterns
from sparkdq.sql.expression import Expr, walk
from sparkdq.sql.syntax.literals import NUMBER, read_time
from sparkdq.sql.syntax.tokens import RefusedSqlError
from sparkdq.sql.types import BOOLEAN, DATE, STRING, DataType

_WHOLE = re.compile("[+-]?[0-9]+")
_FRACTIONAL = re.compile(f"{NUMBER.pattern}[dDfF]?|[+-]?(?i:nan|inf|infinity)")
_BOOLEAN = re.compile("t|true|y|yes|1|f|false|n|no|0", re.IGNORECASE)
_LEAP_YEAR = 2000


def is_text(value: Expr) -> bool:
    return value.is_literal and value.type == STRING and not value.is_null


def require_readable_constants(value: Expr, known: Sequence[Expr] = ()) -> None:
    """Raise if the value converts a text constant that cannot be converted. The `known` parts are skipped."""
    done = set(known)
    for node in walk([value], stop_at=done.__contains__):
        if node in done or not (node.args and is_text(node.args[0])):
            continue
        text = node.args[0].value
        if node.op == "cast":
            require_readable(text.strip(), node.type)
        elif node.op == "read_time" and not _follows(text, node.value):
            raise RefusedSqlError(f"'{text[:50]}' is not a time of the pattern '{node.args[1].value}'.")


def require_readable(text: str, type: DataType) -> None:
    if type.is_temporal and not _is_time(text, type):
        wanted = "an ISO date or timestamp, such as '2024-01-31' or '2024-01-31 12:00:00'"
    elif type.is_integer and not _WHOLE.fullmatch(text):
        wanted = "a whole number"
    elif type.is_number and not _FRACTIONAL.fullmatch(text):
        wanted = "a number, such as 1234.5"
    elif type == BOOLEAN and not _BOOLEAN.fullmatch(text):
        wanted = "true or false"
    else:
        return
    raise RefusedSqlError(f"'{text[:50]}' cannot be read as {type}. Write {wanted}.")


def _is_time(text: str, type: DataType) -> bool:
    """Whether a cast can read the text as this type. It reads an offset only after the seconds."""
    time = read_time(text)
    return time is not None and (type == DATE or time.tzinfo is None or bool(re.search(r"[ T]\d+:\d+:", text)))


def _follows(text: str, pieces: Sequence[date_patterns.Piece]) -> bool:
    """Whether the text has the pattern, and names a day that the calendar has."""
    pattern = date_patterns.regex(pieces).replace("(?<", "(?P<").removesuffix(r"\z")
    pattern = re.sub(r"\\x\{(\w+)\}", lambda code: rf"\U{code[1]:0>8}", pattern)
    if not (match := re.fullmatch(pattern, text)):
        return False
    year, month, day = (match.groupdict().get(letter, "") for letter in "yMd")
    names = [name[:3] for name in date_patterns.MONTHS]
    number = names.index(month[:3].title()) + 1 if month.isalpha() else int(month or 1)
    try:
        # The calendar repeats after 400 years.
        dt.date(_LEAP_YEAR + int(year or 0) % 400, number, int(day or 1))
    except ValueError:
        return False
    return True
