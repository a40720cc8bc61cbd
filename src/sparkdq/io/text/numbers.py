"""Read numbers, with either decimal mark, as the plainest type that keeps every digit."""

from __future__ import annotations

import re
from functools import partial

import polars as pl

from sparkdq.io.text.reading import Hints, Measures, Reading, nearly_all

_INTEGERS = {"tinyint": pl.Int8, "smallint": pl.Int16, "int": pl.Int32, "bigint": pl.Int64}
_FLOATS = {"float": pl.Float32, "double": pl.Float64}
_FLOAT_DIGITS = 15
_DECIMAL_DIGITS = 38
_GROUPING = {".": r"[,' \u00a0\u202f’]", ",": r"[.' \u00a0\u202f’]"}
_CODE = r"^\s*(?:0[0-9]+|\+[0-9]{8,})\s*$"  # A postcode or a phone number.
_QUESTION = (
    "its {} may mark thousands or decimals. Declare it under `read.types`: bigint for thousands, double for decimals."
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


def measures(text: pl.Expr, hints: Hints) -> dict[str, pl.Expr]:
    found = {
        **mark_evidence(text),
        "values": text.count(),
        "codes": text.str.contains(_CODE).sum(),
        "fractions": text.str.contains("[0-9][.,][0-9]").sum(),
        "commas": text.str.contains(r"^\s*[-+−(]?[1-9][0-9]{0,2},[0-9]{3}[-)]?\s*$").sum(),
        "points": text.str.contains(r"^\s*[-+−(]?[1-9][0-9]{0,2}\.[0-9]{3}[-)]?\s*$").sum(),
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
    exact = not found[f"not double{mark}"]
    whole_digits, scale = found[f"whole digits{mark}"] or 0, found[f"scale{mark}"] or 0
    if hints.declared:
        return Reading(hints.declared, partial(_parse_declared, mark=mark, type=hints.declared))
    if found["codes"] and (not scale or found["codes"] >= found["fractions"]):
        return None
    dtype: pl.DataType
    if not found[f"not bigint{mark}"]:
        name, dtype, exact = "bigint", pl.Int64(), True
    elif (scale and exact) or found[f"only float{mark}"] or whole_digits + scale > _DECIMAL_DIGITS:
        name, dtype = "double", pl.Float64()
    elif scale or whole_digits > _FLOAT_DIGITS:
        name, dtype, exact = f"decimal({_DECIMAL_DIGITS},{scale})", pl.Decimal(_DECIMAL_DIGITS, scale), True
    else:
        name, dtype = "double", pl.Float64()
    rewritten = found["unusual"] or (mark == "," and hints.decimal_mark == ",")

    def parse(text: pl.Expr) -> pl.Expr:
        return (_plain(text, mark) if rewritten else text).cast(dtype, strict=False)

    def surprise(text: pl.Expr) -> pl.Expr:
        if name == "bigint":
            return text.str.contains(_CODE) if rewritten else (text < "1") & (text != "0") & ~text.str.starts_with("-")
        return _may_outgrow_a_float(text) if name == "double" else text.is_not_null()

    return Reading(name, parse, surprise, inexact=not exact, question=question)


def _decimal_mark(found: Measures, hints: Hints) -> tuple[str, str | None]:
    if found["."] != found[","]:
        return max(".,", key=lambda mark: found[mark]), None
    if not found["commas"] and not hints.decimal_mark and _points_may_group(found):
        if hints.declared:
            return "," if hints.declared in _INTEGERS else ".", None
        return ".", _QUESTION.format("points")
    if not found["commas"]:
        return hints.decimal_mark or ".", None
    # Only values such as 1,234 are left to go by.
    if hints.declared:
        return "." if hints.declared in _INTEGERS else hints.decimal_mark or ",", None
    if hints.decimal_mark or nearly_all(found["values"] - found["commas"], found["values"]):
        return hints.decimal_mark or ".", None
    return ".", _QUESTION.format("commas")


def _points_may_group(found: Measures) -> bool:
    """`1.545` is usually a fraction, but not surely so beside `227`, nor is `1.400` beside `7`."""
    digits = found["longest integer"] or 0
    return bool(found["points"] and (digits == 3 or (0 < digits < 3 and found["padded"])))


def _parse_declared(text: pl.Expr, mark: str, type: str) -> pl.Expr:
    plain = _plain(text, mark)
    if type in _FLOATS:
        return plain.cast(_FLOATS[type], strict=False)
    if type in _INTEGERS:
        return plain.str.replace(r"\.0*$", "").cast(_INTEGERS[type], strict=False)
    precision, scale = map(int, re.findall(r"\d+", type))
    # A cast would round the further digits away.
    fits = ~plain.str.contains(rf"\.[0-9]{{{scale}}}0*[1-9]")
    return pl.when(fits).then(plain).cast(pl.Decimal(precision, scale), strict=False)
