"""Read dates and times in the spellings that a column is seen to use."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache, partial

import polars as pl

from sparkdq.core.read_options import FIRST_YEAR
from sparkdq.io.text.measuring import Measures
from sparkdq.io.text.type_readings import Hints, Reading, nearly_all

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_DIRECTIVES = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%B": _MONTH,
    "%A": "(?i:mon|tue|wed|thu|fri|sat|sun)[a-zA-Z]{0,6}",
    "%p": "[AaPp][Mm]",
    "%.f": r"(?:\.[0-9]{1,9})?",
    "%#z": "(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)",
    "%%": "%",
    **dict.fromkeys(("%m", "%d", "%H", "%I", "%M", "%S"), "[0-9]{1,2}"),
}
_DIRECTIVE = "(%[.#]?.)"
_UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d-%B-%Y", "%d/%B/%Y", "%d. %B %Y"),
    *("%B %d, %Y", "%B %d %Y", "%A, %d %B %Y", "%A, %B %d, %Y"),
)
_DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y")
_SHORT_YEARS = (
    *(gap.join(order) for gap in "/-." for order in (("%d", "%m", "%y"), ("%m", "%d", "%y"), ("%y", "%m", "%d"))),
    "%d-%B-%y",
)
_CLOCK = (
    r"(?P<gap>T| |, | at )[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2}(?:\.[0-9]{1,9})?)?"
    rf"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:UTC|GMT|{_DIRECTIVES['%#z']}))?"
)


def _pattern(format: str) -> str:
    parts = re.split(_DIRECTIVE, format)
    return "".join(_DIRECTIVES.get(part) or re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", part) for part in parts)


def _spelling(dates: Sequence[str]) -> str:
    return f"^(?P<date>{'|'.join(dict.fromkeys(map(_pattern, dates)))})(?:{_CLOCK})?$"


_SPELLING = _spelling(_UNAMBIGUOUS + _DAY_FIRST + _SHORT_YEARS)
_SHORT_YEAR = _spelling(_SHORT_YEARS)
_VERSION = r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$"  # 1.2.10 is no date.
_QUESTION = (
    "its dates may put the day or the month first. "
    "Set `date-format` under `read`, or --date-format, to a pattern such as dd/MM/yyyy."
)
_YEAR_QUESTION = (
    "if it holds dates, their years have two digits, which show neither the century nor which part is the year. "
    "Set `date-format` under `read`, or --date-format, to a pattern such as dd/MM/yy. "
    f"Its years start at {FIRST_YEAR}, unless `first-year`, or --first-year, names another."
)
_NANOSECONDS = r"[0-9]\.[0-9]{6}0{0,2}[1-9]"


def resembles(text: pl.Expr, hints: Hints) -> pl.Expr:
    text = text.str.strip_chars()
    usual = text.str.contains(_SPELLING) & ~text.str.contains(_VERSION)
    return usual | _is_as_given(text, hints) if hints.date_format else usual


def _is_as_given(text: pl.Expr, hints: Hints) -> pl.Expr:
    return _parse(text, [str(hints.date_format)], "timestamp", hints.first_year).is_not_null()


def measures(text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]:
    text = text.str.strip_chars()
    spelled = pl.when(text.str.contains(_SPELLING)).then(text)
    pair = spelled.str.extract(r"^([0-9]{1,2}[-/.][0-9]{1,2})[-/.][0-9]{4}").str.replace_all("[/.]", "-").str.split("-")
    first, second = (pair.list.get(n).cast(pl.Int8) for n in (0, 1))
    found = {
        "values": text.count(),
        "short years": text.str.contains(_SHORT_YEAR).sum(),
        "shapes": spelled.str.replace_many(list("023456789"), ["1"]).unique().implode(),
        "nanoseconds": _has_nanoseconds(text).any(),
        "day first": ((first > 12) & (second <= 12)).sum(),
        "month first": ((second > 12) & (first <= 12)).sum(),
        "order matters": ((first != second) & ~spelled.str.contains(r"^[0-9]+\.")).any(),
    }
    if hints.date_format:
        found["as given"] = _is_as_given(text, hints).any()
    return found


def choose(found: Measures, hints: Hints) -> Reading | None:
    dates, question = _date_formats(found, hints)
    dates += tuple(short for short in _SHORT_YEARS if (hints.date_format or "").startswith(short))
    formats = _formats_of(found["shapes"], dates)
    if hints.date_format and found["as given"]:
        formats.insert(0, hints.date_format)
    # A few two-digit years among others are strays.
    has_short_years = found["short years"] and not nearly_all(found["values"] - found["short years"], found["values"])
    if has_short_years and not any("%y" in format for format in formats):
        question = _YEAR_QUESTION
        formats += (format for short in _SHORT_YEARS for format in _formats_of(found["shapes"], (short,)))
    if hints.declared == "date":
        type, formats = "date", [format for format in formats if "%M" not in format]
    elif hints.declared != "timestamp_ntz" and any(map(_is_zoned, formats)):
        type = "timestamp"
    else:
        formats = [format for format in formats if not _is_zoned(format)]
        type = "timestamp_ntz" if hints.declared or any("%M" in format for format in formats) else "date"
    # A file may start with a thousand rows of 01/01/2024, which say nothing of the order.
    unproven = not found["day first"] + found["month first"] and any(f.startswith(_DAY_FIRST) for f in formats)
    return _reading(type, tuple(formats), unproven, type != "date" and found["nanoseconds"], question, hints.first_year)


@lru_cache(maxsize=256)
def _reading(
    type: str, formats: tuple[str, ...], unproven: bool, nanoseconds: bool, question: str | None, first_year: int
) -> Reading:
    is_mixed = type == "timestamp" and not all(map(_is_zoned, formats))
    parse = partial(_as_iso_text if is_mixed else partial(_parse, type=type), formats=formats, first_year=first_year)
    surprise = pl.Expr.is_not_null if unproven else None if nanoseconds or type == "date" else _has_nanoseconds
    iso = all(format.startswith("%Y-%m-%d") for format in formats)
    return Reading(type, parse, surprise, inexact=nanoseconds, nanoseconds=nanoseconds, iso=iso, question=question)


def _has_nanoseconds(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_NANOSECONDS)


def _date_formats(found: Measures, hints: Hints) -> tuple[tuple[str, ...], str | None]:
    day, month = found["day first"], found["month first"]
    if given := re.match("%[dm]", hints.date_format or ""):
        day_first, settled = given[0] == "%d", True
    else:
        # Dates with dots put the day first wherever they are in use.
        day_first = day >= month
        settled = nearly_all(max(day, month), day + month) or not found["order matters"]
    return _UNAMBIGUOUS + (_DAY_FIRST if day_first else _MONTH_FIRST), None if settled else _QUESTION


def _formats_of(shapes: Sequence[str | None], dates: tuple[str, ...]) -> list[str]:
    return sorted({format for shape in shapes if shape and (format := _format_of(shape, dates))})


def _format_of(shape: str, dates: tuple[str, ...]) -> str | None:
    match = re.match(_SPELLING, shape)
    date = match and next((date for date in dates if re.fullmatch(_pattern(date), match["date"])), None)
    if not match or not date or not match["gap"]:
        return date or None
    clock = ("%I:%M" if match["half"] else "%H:%M") + (":%S%.f" if match["seconds"] else "")
    half = re.sub(r"\S+", "%p", match["half"] or "")
    return date + match["gap"] + clock + half + re.sub("Z|[-+].*", "%#z", match["zone"] or "")


def _is_zoned(format: str) -> bool:
    return format.endswith(("%#z", "Z", "UTC", "GMT"))


def _as_iso_text(text: pl.Expr, formats: Sequence[str], first_year: int) -> pl.Expr:
    """Only the run knows its time zone, so wall-clock times among instants are left for the engine to place."""
    instant = _parse(text, [format for format in formats if _is_zoned(format)], "timestamp", first_year)
    wall_clock = _parse(text, [format for format in formats if not _is_zoned(format)], "timestamp_ntz", first_year)
    return pl.coalesce(instant.dt.to_string("%F %T%.6fZ"), wall_clock.dt.to_string("%F %T%.6f"))


def _parse(text: pl.Expr, formats: Sequence[str], type: str, first_year: int) -> pl.Expr:
    text, zone = text.str.strip_chars(), "UTC" if type == "timestamp" else None
    attempts: list[pl.Expr] = [
        # Unguarded, `%Y` would read the 24 of 1/2/24 as the year 24.
        pl.when(text.str.contains(f"^{_pattern(format)}$")).then(
            full.str.to_date(full_format, strict=False, cache=False)
            if type == "date"
            else full.str.to_datetime(full_format, time_unit="us", time_zone=zone, strict=False, cache=False)
        )
        for format in formats
        for full, full_format in [_with_century(text, format, first_year)]
    ]
    nothing = pl.when(False).then(text).cast(pl.Int64).cast(pl.Date if type == "date" else pl.Datetime("us", zone))
    return pl.coalesce(attempts or [nothing])


def _with_century(text: pl.Expr, format: str, first_year: int) -> tuple[pl.Expr, str]:
    """The text and its format with years of four digits, so that leap days and weekdays are those of the right year."""
    before, short, after = format.partition("%y")
    if not short:
        return text, format
    parts = f"^({_pattern(before)})([0-9]{{2}})({_pattern(after)})$"
    century, first = divmod(first_year, 100)
    early, late = (text.str.replace(parts, f"${{1}}{each}${{2}}${{3}}") for each in (century, century + 1))
    return pl.when(text.str.extract(parts, 2) >= f"{first:02}").then(early).otherwise(late), f"{before}%Y{after}"
