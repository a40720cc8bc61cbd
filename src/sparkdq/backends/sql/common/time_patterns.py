"""Read text as times, by Spark's patterns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import digits

from sparkdq.backends.sql.common.clock import MINUTE, SECOND, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON
from sparkdq.backends.sql.common.time_reading import days_since_1970, fraction_micros, offset_micros
from sparkdq.sql import Expr, types
from sparkdq.sql.date_patterns import MONTHS, Piece, regex

_MONTH_NAMES = "".join(f" {month[:3].lower()}" for month in MONTHS)
_OFFSETS = frozenset("XZ")
_SEPARATORS = "-/.,: "
# What one of each field adds to the day's midnight.
_MICROS = {"H": 60 * MINUTE, "h": 60 * MINUTE, "a": 720 * MINUTE, "m": MINUTE, "s": SECOND, "S": 1, "X": -1, "Z": -1}


@COMMON.composes("read_time")
@with_clock
def _read_time(clock: Clock, node: Expr) -> str:
    pieces: Sequence[Piece] = node.value

    def read(text: str) -> str:
        numbers = {
            piece.letter: _number(clock, piece, _field(clock, pieces, index, text))
            for index, piece in enumerate(pieces)
            if piece.letter
        }
        days = days_since_1970(clock, numbers.get("y", "1970"), numbers.get("M", "1"), numbers.get("d", "1"))
        wall = f"CAST({clock.date_at(days)} AS timestamp)"
        if terms := [f"CAST({numbers[each]} AS bigint) * {size}" for each, size in _MICROS.items() if each in numbers]:
            wall = f"({wall} + {clock.short_interval(' + '.join(terms))})"
        zone = "UTC" if numbers.keys() & _OFFSETS else clock.zone
        time = clock.to_instant(wall, zone) if node.type == types.TIMESTAMP else wall
        return f"CASE WHEN {clock.matches(text, _anchored(regex(pieces, {})))} THEN {time} END"

    return clock.let(clock.compile(node.args[0]), read)


def _anchored(java: str) -> str:
    return "^" + java.removeprefix(r"\A").removesuffix(r"\z") + "$"


def _field(clock: Clock, pieces: Sequence[Piece], index: int, text: str) -> str:
    """A field's text. It is cut out wherever that is possible, as capturing is many times slower."""
    before, piece, after = pieces[:index], pieces[index], pieces[index + 1 :]
    if all(each.width for each in before):
        rest = f"substr({text}, {1 + sum(each.width or 0 for each in before)})"
        if piece.width:
            return f"left({rest}, {piece.width})"
        if piece.is_digits:
            return f"left({rest}, length({rest}) - length(ltrim({rest}, '{digits}')))"
    if piece.letter in _OFFSETS and not after:
        return f"substr({text}, length(rtrim({text}, '{digits}:')))"
    neighbours = [each.text[-1] for each in before[-1:]] + [each.text[0] for each in after[:1]]
    if set(neighbours) <= set(_SEPARATORS) and not any(each.letter in _OFFSETS for each in (*before, piece)):
        place = 1 + sum(char in _SEPARATORS for each in before for char in each.text)
        return f"split_part(translate({text}, '{_SEPARATORS}', '{' ' * len(_SEPARATORS)}'), ' ', {place})"
    groups = _anchored(re.sub(r"\(\?<\w>", "(", regex(pieces)))
    return clock.group(text, groups, 1 + sum(bool(each.letter) for each in before))


def _number(clock: Clock, piece: Piece, text: str) -> str:
    match piece.letter:
        case "M" if not piece.is_digits:
            # In a Turkish collation, `lower` has its own way with the I, but no month has one so early.
            place = f"strpos('{_MONTH_NAMES}', ' ' || lower(left({text}, 3)))"
            return f"CAST({clock.quotient(place, 4)} + 1 AS integer)"
        case "a":
            return f"CAST(left({text}, 1) IN ('P', 'p') AS integer)"
        case "S":
            return fraction_micros(text)
        case "X" | "Z":
            return offset_micros(text)
    number = f"CAST({text} AS integer)"
    return f"({number} + 2000)" if piece.text == "yy" else f"({number} % 12)" if piece.letter == "h" else number
