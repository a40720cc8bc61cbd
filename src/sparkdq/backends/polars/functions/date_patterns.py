"""Read and write times by Spark's patterns."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.backends.polars.functions.from_text import fraction_micros
from sparkdq.backends.polars.functions.reuse import let
from sparkdq.backends.polars.functions.times import DAY, MINUTE, SECOND, to_instant, to_wall_clock
from sparkdq.sql import types
from sparkdq.sql.date_patterns import MONTHS, STRFTIME, Piece, regex

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}


@translates("read_time")
def _read_time(call: Call, text: pl.Expr, _: pl.Expr) -> pl.Expr:
    pieces: Sequence[Piece] = call.node.value
    fields = [piece for piece in pieces if piece.letter]
    zone = call.zone if call.type == types.TIMESTAMP else "UTC"

    def read(matched: pl.Expr, *texts: pl.Expr) -> pl.Expr:
        numbers = {piece.letter: _number(piece, text) for piece, text in zip(fields, texts, strict=True)}
        wall = pl.when(matched).then(_wall_micros(numbers))
        offset = numbers.get("X", numbers.get("Z"))
        return to_instant(wall, zone).to_physical() if offset is None else wall - offset

    def by_position(text: pl.Expr) -> pl.Expr:
        starts = {piece: sum(len(each.text) for each in pieces[: pieces.index(piece)]) for piece in fields}
        matched = text.str.contains(regex(pieces, {}))
        return read(matched, *(text.str.slice(start, piece.width) for piece, start in starts.items()))

    def by_group(groups: pl.Expr) -> pl.Expr:
        texts = [groups.struct.field(piece.letter) for piece in fields]
        return read(texts[0].is_not_null(), *texts)

    # Slicing is several times quicker than capturing.
    if all(piece.width for piece in pieces):
        return let(by_position, text).cast(call.dtype)
    return let(by_group, text.str.extract_groups(regex(pieces))).cast(call.dtype)


def _number(piece: Piece, text: pl.Expr) -> pl.Expr:
    match piece.letter:
        case "M" if not piece.is_digits:
            name = text.str.head(3).str.to_lowercase()
            return name.replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.Int64)
        case "a":
            return text.str.contains("[Pp]").cast(pl.Int64) * 12
        case "S":
            return fraction_micros(text)
        case "X" | "Z":
            digits = text.str.replace(":", "").str.replace("[Zz]", "+").str.pad_end(5, "0").cast(pl.Int64)
            return digits.sign() * (digits.abs() // 100 * 60 + digits.abs() % 100) * MINUTE
    number = text.cast(pl.Int64, strict=False)
    return number + 2000 if piece.text == "yy" else number


def _wall_micros(numbers: dict[str, pl.Expr]) -> pl.Expr:
    def part(letter: str, default: int = 0) -> pl.Expr:
        return numbers.get(letter, pl.lit(default, pl.Int64))

    hour = part("H") + part("h") % 12 + part("a")
    clock = (hour * 60 + part("m")) * MINUTE + part("s") * SECOND + part("S")
    if not numbers.keys() & {"y", "M", "d"}:
        return clock
    return let(_days, part("y", 1970), part("M", 1), part("d", 1)) * DAY + clock


def _days(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """`pl.date` raises on a day that its month lacks, so the days are counted from the first."""
    first = pl.date(year.clip(0, 9999), month.clip(1, 12), 1)
    return let(
        lambda days, day: pl.when(days.cast(pl.Date).dt.day() == day).then(days), first.cast(pl.Int64) + day - 1, day
    )


@translates("date_format")
def _date_format(call: Call, time: pl.Expr, _: pl.Expr) -> pl.Expr:
    def write(wall: pl.Expr, instant: pl.Expr) -> pl.Expr:
        parts: list[pl.Expr] = []
        directives = ""
        for piece in call.node.value:
            if piece.letter and piece.text not in STRFTIME:
                parts += [wall.dt.to_string(directives)] if directives else []
                parts.append(_computed(piece, wall, instant))
                directives = ""
            else:
                directives += STRFTIME[piece.text] if piece.letter else piece.text.replace("%", "%%")
        return pl.concat_str(parts + ([wall.dt.to_string(directives)] if directives else []))

    return let(lambda instant: let(write, to_wall_clock(instant, call.zone), instant), time)


def _computed(piece: Piece, wall: pl.Expr, instant: pl.Expr) -> pl.Expr:
    """A field that strftime lacks, or writes in another way."""
    if piece.letter == "y":
        return _padded(wall.dt.year().abs() % 100, 2)
    if piece.letter == "S":
        return _padded(wall.to_physical() % SECOND * 1000, 9).str.head(len(piece.text))
    offset = wall.to_physical() - instant.to_physical()
    size = offset.abs() // MINUTE
    minutes = _padded(size % 60, 2)
    if piece.text == "X":
        minutes = minutes.str.strip_prefix("00")
    sign = pl.when(offset < 0).then(pl.lit("-")).otherwise(pl.lit("+"))
    text = pl.concat_str(sign, _padded(size // 60, 2), pl.lit(":" if piece.text == "XXX" else ""), minutes)
    return pl.when(size == 0).then(pl.lit("Z" if piece.letter == "X" else "+0000")).otherwise(text)


def _padded(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)
