"""Read numbers, with either decimal mark, as the plainest type that keeps every digit."""

from __future__ import annotations

import re
from functools import lru_cache, partial

import polars as pl

from sparkdq.io.text.measuring import Measures
from sparkdq.io.text.plain import PATTERNS
from sparkdq.io.text.type_readings import Hints, Reading, nearly_all

_INTEGERS = {"tinyint": pl.Int8, "smallint": pl.Int16, "int": pl.Int32, "bigint": pl.Int64}
_FLOATS = {"float": pl.Float32, "double": pl.Float64}
_FLOAT_DIGITS = 15
_DECIMAL_DIGITS = 38
_GROUPING = {".": r"[,' \u00a0\u202f’]", ",": r"[.' \u00a0\u202f’]"}
_CODE = r"^\s*(?:[-+−]?0[0-9]|\+[0-9]{8,}\s*$)"  # A postcode, a diagnosis such as 038.9, or a phone number.
_NEGATIVES = pl.lit("-1"), pl.lit("-:")  # As text, -1 to -9 and all that start so lie between these.
_OCTET = "(?:[01]?[0-9]{1,2}|2[0-4][0-9]|25[0-5])"
_ADDRESS = rf"^\s*{_OCTET}(?:\.{_OCTET}){{3}}\s*$"
_LETTERED_CODE = r"^\s*[0-9]+E[0-9]+\s*$"  # Programs write 1e5, 1E+5 or 1.0E5.
_FAR_EXPONENT = "[eE][-+]?[0-9]{3}"
_EITHER_WAY = r"^\s*[-+−(]?[1-9][0-9]{{0,2}}[{}][0-9]{{3}}[-)]?\s*$"  # 1,234 or 1.234
_MOST_SETTLED_BY_EACH = 20
_QUESTION = "its {} may mark thousands or decimals. Set `decimal-mark` under `read`, or --decimal-mark."
_OR_DECLARE = (
    " If they mark thousands, you can instead declare it bigint under `read.types`, or with --type NAME=bigint."
)


def _spelling(mark: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:{_GROUPING[mark]}[0-9]{{3}})+"
    whole = rf"(?:[0-9]+|{grouped})"
    # Without a mark, (212) may be an area code and 2- a grade.
    amount = rf"(?:{whole}[{mark}][0-9]+|{grouped})"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"^\s*(?:[-+−]?(?:{digits}|(?i:nan|inf|infinity))|\({amount}\)|{amount}-)\s*$"


def _plain(text: pl.Expr, mark: str) -> pl.Expr:
    """The number as a program would write it; NULL if it is none."""
    simple = text.str.contains(f"^-?[0-9]+(?:[{mark}][0-9]+)?$")
    # Rewriting is slow, so only the values that need it go that way.
    ornate = pl.when(~simple & text.str.contains(_spelling(mark))).then(text)
    bare = ornate.str.replace_all(rf"{_GROUPING[mark]}|\s", "").str.replace("−", "-", literal=True)
    bare = bare.str.replace(r"^\(?([0-9.,]+)[-)]$", "-${1}")
    number = pl.when(simple).then(text).otherwise(bare)
    return number.str.replace(",", ".", literal=True) if mark == "," else number


def resembles(text: pl.Expr, hints: Hints) -> pl.Expr:
    return text.str.contains(f"{_spelling('.')}|{_spelling(',')}")


def mark_evidence(text: pl.Expr) -> dict[str, pl.Expr]:
    """How many values can be read with one decimal mark only."""
    point, comma = text.str.contains(_spelling(".")), text.str.contains(_spelling(","))
    return {".": (point & ~comma).sum(), ",": (comma & ~point).sum()}


def plain_measures(text: pl.Expr) -> dict[str, pl.Expr]:
    return {
        "values": text.count(),
        **{type: text.str.contains(f"^(?:{PATTERNS[type]})$").sum() for type in ("bigint", "double")},
        "shows a point": text.str.contains(r"\.(?:[0-9]{1,2}|[0-9]{4,})$|^-?(?:0|[0-9]{4,})\.").sum(),
    }


def choose_plain(found: Measures, hints: Hints) -> Reading | None:
    """What `choose` gives, if every value is written as programs write them and the mark is certain."""
    if found["values"] and found["bigint"] == found["values"]:
        return _reading("bigint")
    if not found["values"] or found["double"] < found["values"]:
        return None
    if hints.decimal_mark:
        return _reading("double") if hints.decimal_mark == "." else None
    shown = found["shows a point"]
    may_group = found["bigint"] or ";" in hints.delimiters
    is_settled = _settles(shown, found["values"] - found["bigint"] - shown) if may_group else True
    return _reading("double") if shown and is_settled and len(hints.delimiters) < 2 else None


def measures(text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]:
    found = {
        **mark_evidence(text),
        "values": text.count(),
        "codes": (text.str.contains(_CODE) & resembles(text, hints)).any(),
        "far exponents": text.str.contains(_FAR_EXPONENT).any(),
        "addresses": text.str.contains(_ADDRESS).sum(),
        "lettered codes": text.str.contains(_LETTERED_CODE).any(),
        "fractions": text.str.contains("[0-9][.,][0-9]").sum(),
        "commas": _reads_either_way(text, ",").sum(),
        "points": _reads_either_way(text, ".").sum(),
        "padded": text.str.contains(r"\.[0-9]{2}0[-)]?\s*$").any(),
        "longest integer": text.str.extract(r"^\s*[-+−]?([0-9]+)\s*$").str.len_bytes().max(),
        "unusual": (text.cast(pl.Float64, strict=False).is_null() & resembles(text, hints)).any(),
    }
    for mark in ".,":
        plain = _plain(text, mark)
        digits = plain.str.strip_chars_start("+-0")
        point = digits.str.find(".", literal=True)
        length = digits.str.len_bytes()
        long = pl.when(_may_outgrow_a_float(plain)).then(plain)
        found |= {
            f"whole digits{mark}": point.fill_null(length).max(),
            f"scale{mark}": (length - point - 1).max(),
            f"not bigint{mark}": (plain.is_not_null() & plain.cast(pl.Int64, strict=False).is_null()).any(),
            f"only float{mark}": plain.str.contains("[a-zA-Z]").any(),
            f"not double{mark}": (_significant(long) != _significant(long.cast(pl.Float64).cast(pl.String))).any(),
        }
    return found


def _may_outgrow_a_float(number: pl.Expr) -> pl.Expr:
    long = pl.when(number.str.len_bytes() > _FLOAT_DIGITS).then(number)
    return long.cast(pl.Float64, strict=False).cast(pl.String).fill_null("") != long


def _significant(number: pl.Expr) -> pl.Expr:
    return number.str.replace_all(r"[eE].*|[-+.]", "").str.strip_chars("0")


def choose(found: Measures, hints: Hints) -> Reading | None:
    mark, question = _decimal_mark(found, hints)
    # Further down, values may yet show which mark the column has, or outnumber those that show it here.
    is_open = not hints.decimal_mark and (len(hints.delimiters) > 1 or not _settles(found[mark], found["values"]))
    if hints.declared:
        doubted = ",." if _points_are_doubted(hints) else ","
        return _declared_reading(
            hints.declared, mark, doubted if is_open and hints.declared not in _INTEGERS else None, question
        )
    if _holds_codes(found, hints):
        return None
    whole_digits, scale = found[f"whole digits{mark}"] or 0, found[f"scale{mark}"] or 0
    exact, is_float = not found[f"not double{mark}"], found[f"only float{mark}"]
    if not found[f"not bigint{mark}"]:
        type, exact = "bigint", True
    elif whole_digits > _DECIMAL_DIGITS and not (scale or is_float):
        return None
    elif (scale and exact) or is_float or whole_digits + scale > _DECIMAL_DIGITS:
        type = "double"
    elif scale or whole_digits > _FLOAT_DIGITS:
        type, exact = f"decimal({_DECIMAL_DIGITS},{scale})", True
    else:
        type = "double"
    rewritten = found["unusual"] or (mark == "," and found["fractions"] > 0)
    unproven = is_open and (rewritten or found["points"] > 0 or (len(hints.delimiters) > 1 and scale > 0))
    return _reading(type, mark if rewritten else None, unproven, found["far exponents"], not exact, question)


def _holds_codes(found: Measures, hints: Hints) -> bool:
    """Whether the values are names that only look like numbers."""
    is_lettered = found["lettered codes"] and not (found["fractions"] or hints.stored)
    return bool(found["codes"] or is_lettered or 2 * found["addresses"] > found["fractions"])


@lru_cache(maxsize=256)
def _reading(
    type: str,
    mark: str | None = None,
    unproven: bool = False,
    far_exponents: bool = False,
    inexact: bool = False,
    question: str | None = None,
) -> Reading:
    """The way to read text as a number of this type. Without a `mark`, the text is cast as it stands."""

    def parse(text: pl.Expr) -> pl.Expr:
        number = _plain(text, mark) if mark else text
        return (
            _as_float(number, type) if far_exponents and type == "double" else number.cast(_dtype(type), strict=False)
        )

    def surprise(text: pl.Expr) -> pl.Expr:
        if unproven or type.startswith("decimal"):
            return text.is_not_null()
        if type == "double":
            return _may_outgrow_a_float(text) | text.str.contains(f"{_CODE}|{_FAR_EXPONENT}")
        return text.str.contains(_CODE) if mark else (text < "1") & (text != "0") & ~text.is_between(*_NEGATIVES)

    return Reading(type, parse, surprise, inexact=inexact, question=question)


@lru_cache(maxsize=256)
def _declared_reading(type: str, mark: str, doubted_marks: str | None, question: str | None) -> Reading:
    surprise = partial(_reads_either_way, marks=doubted_marks) if doubted_marks else None
    return Reading(type, partial(_parse_declared, mark=mark, type=type), surprise, question=question)


def _reads_either_way(text: pl.Expr, marks: str) -> pl.Expr:
    return text.str.contains(_EITHER_WAY.format(marks))


def _points_are_doubted(hints: Hints) -> bool:
    """Whether the files' separators suggest that some of them have decimal commas."""
    return ";" in hints.delimiters or len(hints.delimiters) > 1


def _dtype(type: str) -> pl.DataType:
    if type.startswith("decimal"):
        precision, scale = map(int, re.findall(r"\d+", type))
        return pl.Decimal(precision, scale)
    return (_INTEGERS | _FLOATS)[type]()


def _as_float(number: pl.Expr, type: str) -> pl.Expr:
    """The number as a float type, and NULL beyond its range, where a cast gives zero or an infinity."""
    value = number.cast(_FLOATS[type], strict=False)
    is_lost = (value.is_infinite() | (value == 0)) & number.str.contains("^[^eE]*[1-9]")
    return pl.when(~is_lost).then(value)


def _decimal_mark(found: Measures, hints: Hints) -> tuple[str, str | None]:
    """The mark, and a question if the column could as well have the other."""
    if hints.decimal_mark:
        return hints.decimal_mark, None
    likelier = max(".,", key=lambda mark: found[mark])
    shown, either_way = found[likelier], found["commas"] + found["points"]
    agree = nearly_all(shown, found["."] + found[","])
    files_differ = len(hints.delimiters) > 1
    if not either_way or (agree and _settles(shown, either_way) and not files_differ):
        return likelier, None
    # Only values such as 1,234 or 1.234 are left to go by.
    seen, other, name = (",", ".", "commas") if found["commas"] else (".", ",", "points")
    question = _QUESTION.format(name)
    if (shown and not agree) or (found["commas"] and found["points"]):
        return likelier, question
    if hints.declared in _INTEGERS:
        return other, None
    commas_nearby = _points_are_doubted(hints) or found[","] or ("," in hints.marks_nearby and not shown)
    if seen == "," or commas_nearby or (not hints.declared and _points_may_group(found)):
        return likelier, question if hints.declared else question + _OR_DECLARE
    return ".", None


def _settles(shown: int, either_way: int) -> bool:
    """Whether so many values that show a mark speak for so many that do not. A few among many may be slips."""
    return either_way <= (shown * _MOST_SETTLED_BY_EACH if shown > 1 else shown)


def _points_may_group(found: Measures) -> bool:
    """Whether points may separate thousands, as in `1.545` beside `227`, or `1.400` beside `7`."""
    digits = found["longest integer"] or 0
    return bool(found["points"] and (digits == 3 or (0 < digits < 3 and found["padded"])))


def _parse_declared(text: pl.Expr, mark: str, type: str) -> pl.Expr:
    plain = _plain(text, mark)
    if type in _FLOATS:
        return _as_float(plain, type)
    if type in _INTEGERS:
        return plain.str.replace(r"\.0*$", "").cast(_INTEGERS[type], strict=False)
    precision, scale = map(int, re.findall(r"\d+", type))
    # A cast would round the further digits away.
    fits = ~plain.str.contains(rf"\.[0-9]{{{scale}}}0*[1-9]")
    return pl.when(fits).then(plain).cast(pl.Decimal(precision, scale), strict=False)
