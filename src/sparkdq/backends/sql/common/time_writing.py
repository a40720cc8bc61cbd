"""Write times as text: by Spark's patterns, and as its cast does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from sparkdq.backends.sql.common.clock import MINUTE, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON, TIMES
from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql import Expr, types
from sparkdq.sql.date_patterns import Piece, for_writing

_DATE, _TIMESTAMP = for_writing("yyyy-MM-dd"), for_writing("yyyy-MM-dd HH:mm:ss.SSSSSS")
# These stand for themselves among any database's directives.
_SEPARATORS = frozenset("-/.,: ")


@COMMON.casts(TIMES, ["string"])
@with_clock
def _to_text(clock: Clock, node: Expr) -> str:
    time = node.args[0]
    if time.type == types.DATE:
        return clock.let(clock.wall_of(time), lambda wall: _written(clock, _DATE, wall))
    text = clock.let(clock.wall_of(time), lambda wall: _written(clock, _TIMESTAMP, wall))
    return f"rtrim(rtrim({text}, '0'), '.')"


@COMMON.composes("date_format")
@with_clock
def _date_format(clock: Clock, node: Expr) -> str:
    if "\0" in node.args[1].value:
        refuse("text with the character U+0000")

    def write(instant: str) -> str:
        wall = clock.to_wall_clock(instant, clock.zone)
        offset = f"({clock.micros(wall)} - {clock.micros(instant, types.TIMESTAMP)})"
        return _written(clock, node.value, wall, offset)

    return clock.let(clock.compile(node.args[0]), write)


def _written(clock: Clock, pieces: Sequence[Piece], wall: str, offset: str = "0") -> str:
    def write(is_ordinary_year: bool) -> str:
        def directive(piece: Piece) -> str | None:
            if not piece.letter:
                return piece.text if piece.text in _SEPARATORS else None
            return clock.directives.get(piece.text) if is_ordinary_year or piece.letter != "y" else None

        parts = []
        for has_directives, run in groupby(pieces, lambda piece: directive(piece) is not None):
            if has_directives:
                parts.append(clock.format(wall, "".join(directive(piece) or "" for piece in run)))
            else:
                parts += [_computed(clock, piece, wall, offset) for piece in run]
        return " || ".join(parts)

    ordinary = f"{wall} >= TIMESTAMP '1000-01-01 00:00:00' AND {wall} < TIMESTAMP '10000-01-01 00:00:00'"
    return f"CASE WHEN {ordinary} THEN {write(True)} WHEN {wall} IS NOT NULL THEN {write(False)} END"


def _computed(clock: Clock, piece: Piece, wall: str, offset: str) -> str:
    """A piece that the database has no directive for, or writes in another way."""
    match piece.letter:
        case "":
            return clock.text(piece.text)
        case "S":
            return f"left({clock.format(wall, clock.directives['SSSSSS'])} || '000', {len(piece.text)})"
        case "y" if piece.text == "yy":
            return _padded(f"abs({clock.year(wall)}) % 100", 2)
        case "y":
            year = clock.year(wall)
            sign = f"CASE WHEN {year} < 0 THEN '-' WHEN {year} > 9999 THEN '+' ELSE '' END"
            digits = _padded(f"abs({year})", f"CAST(greatest(length(CAST(abs({year}) AS text)), 4) AS integer)")
            return f"{sign} || {digits}"
    zero = "'Z'" if piece.letter == "X" else "'+0000'"
    if clock.zone == "UTC":
        return zero
    return clock.let(clock.quotient(offset, MINUTE), lambda minutes: _offset_text(clock, piece, minutes, zero))


def _offset_text(clock: Clock, piece: Piece, minutes: str, zero: str) -> str:
    hours, rest = _padded(clock.quotient(f"abs({minutes})", 60), 2), _padded(f"abs({minutes}) % 60", 2)
    rest = {"X": f"replace({rest}, '00', '')", "XXX": f"':' || {rest}"}.get(piece.text, rest)
    sign = f"CASE WHEN {minutes} < 0 THEN '-' ELSE '+' END"
    return f"CASE WHEN {minutes} = 0 THEN {zero} ELSE {sign} || {hours} || {rest} END"


def _padded(number: str, width: object) -> str:
    return f"lpad(CAST({number} AS text), {width}, '0')"
