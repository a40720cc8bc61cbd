"""Sets, formats, shapes and lengths of text."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator

from sparkdq.plan.queries import Frequencies, Selection
from sparkdq.sql import logic
from sparkdq.suggestions.candidates import Candidate
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.personal import looks_personal
from sparkdq.suggestions.survey import Survey

_LARGEST_SET = 25
_ROWS_FOR_EACH_VALUE = 10
_ROWS_FOR_EACH_LABEL = 5
_LEAST_LENGTH = 3
_LONGEST_VALUE = 60
_LONGEST_CODE = 24
_PASSING_WORDS = frozenset({"year", "quarter", "month", "week", "day", "date", "period", "season", "batch", "version"})
_PASSING_VALUE = re.compile(
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    r"|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|[qh][1-4]|0[1-9]|1[0-2]|v?\d+(\.\d+)+"
    r"|.*(19|20)\d\d.*|fy ?\d\d)",
    re.IGNORECASE,
)
# One value must look like this before all of them are put to the format's own test.
_FORMAT_HINTS = {
    "uuid": r"[\w-]{36}",
    "email": r".+@.+",
    "url": r".+://.+",
    "ipv4": r"[\d.]{7,15}",
    "ipv6": r".*:.*:.*",
    "e164": r"\+\d+",
    "iban": r"[A-Z]{2}\d\d.{11,}",
}
_ALPHABETS = ("[A-Z]", "[0-9]", "[A-Z0-9]", "[0-9a-f]")


def texts(survey: Survey) -> Iterator[Candidate]:
    columns = [column for column in survey.informative if column.profile.kind == "text"]
    few = [each for each in columns if 1 < each.distinct <= min(_LARGEST_SET, each.present / _ROWS_FOR_EACH_VALUE)]
    halves = survey.halves[1:]
    selections = {each: Selection(logic.is_not_null(each.value), (each.value, *halves)) for each in few}
    counts = survey.top_values(selections, 2 * _LARGEST_SET)
    for column in columns:
        # These are in order of preference, and share a topic.
        yield from _formats(column)
        if column in counts and not column.is_personal:
            yield from _closed_set(column, counts[column], len(survey.halves))
        yield from _shapes(column)
        yield from _lengths(column)


def _closed_set(column: Column, found: Frequencies, halves: int) -> Iterator[Candidate]:
    rows = Counter[str]()
    for (value, *_), count in found.top:
        rows[value] += count
    # A value that appears in only one half, or only once, suggests that the set is not complete.
    is_settled = found.distinct == len(found.top) == halves * len(rows) and min(rows.values()) > 1
    is_passing = column.words[-1] in _PASSING_WORDS or all(map(_PASSING_VALUE.fullmatch, rows))
    is_open = halves == 1 and (column.words[-1] in ("id", "name") or min(rows.values()) < 5)
    # The profile, by which a column counts as personal, does not hold the rarer values.
    is_quotable = max(map(len, rows)) <= _LONGEST_VALUE and not any(map(looks_personal, rows))
    if is_settled and is_quotable and not is_passing and not is_open:
        yield column.rule("values", {"in": sorted(rows)}, f"The rarest is in {min(rows.values()):,} rows.")


def _formats(column: Column) -> Iterator[Candidate]:
    if column.span:
        yield column.rule("values", {"type": "timestamp" if ":" in _example(column) else "date"})
    formats = [name for name, hint in _FORMAT_HINTS.items() if re.fullmatch(hint, _example(column))]
    # Any few capitals may spell countries by chance.
    for name in [*formats, *(each for each in ("country", "currency") if each in column.words)]:
        yield column.rule("values", {"format": name})


def _example(column: Column) -> str:
    about = column.profile
    return str(about.top[0].value if about.top else about.min)[:200]


def _shapes(column: Column) -> Iterator[Candidate]:
    lengths, example = column.profile.lengths, _example(column)
    if lengths is None or column.distinct < 10 or not 0 < lengths.min <= lengths.max <= _LONGEST_CODE:
        return
    shapes = []
    if lengths.min == lengths.max and example.isascii() and example.isprintable() and not example.isalpha():
        shapes.append(_shape_of(example))
    if lengths.max - lengths.min <= 2:
        # A running number gets longer.
        grows = column.looks_unique or column.is_named_as_id
        for alphabet in _ALPHABETS:
            if re.fullmatch(f"{alphabet}+", example):
                most = "" if grows and "9" in alphabet else lengths.max
                repeat = f"{{{most}}}" if most == lengths.min else f"{{{lengths.min},{most}}}"
                shapes.append(alphabet + repeat)
    yield from (column.rule("values", {"matches": pattern}) for pattern in shapes)


def _shape_of(example: str) -> str:
    """`AB-12` gives `[A-Z]{2}-[0-9]{2,}`. The last digits may be a running number."""

    def kind(character: str) -> str:
        if character.isalnum():
            return "[0-9]" if character.isdigit() else "[A-Z]" if character.isupper() else "[a-z]"
        return character if character in " -_/:#@" else f"\\{character}"

    runs = [(name, len(list(run))) for name, run in itertools.groupby(example, kind)]
    parts = [name if size == 1 else f"{name}{{{size}}}" for name, size in runs]
    if runs[-1][0] == "[0-9]":
        parts[-1] = f"[0-9]{{{runs[-1][1]},}}"
    return "".join(parts)


def _lengths(column: Column) -> Iterator[Candidate]:
    """A least length for codes and labels, which shows truncation. Free text may have any length."""
    lengths = column.profile.lengths
    is_code = column.is_named_as_id or column.distinct <= column.present / _ROWS_FOR_EACH_LABEL
    if lengths and is_code and not column.is_personal and (least := math.ceil(lengths.min * 0.6)) >= _LEAST_LENGTH:
        yield column.rule("values", {"length": {"min": least}}, f"Seen {lengths.min:,} to {lengths.max:,} characters.")
