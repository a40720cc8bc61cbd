"""From a column's cells, each of its own stored type, to text that loses nothing."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from types import NoneType
from typing import Any, NamedTuple

import polars as pl
from python_calamine import CellError, CellErrorType

_CODE = r"^\s*(?:[-+]?[0-9.]+[eE][-+]?[0-9]+|-?0[0-9]+|\+[0-9]+)\s*$"
_LOCAL_NUMBER = r"^[\s(+-]*[0-9][0-9 ]*[.,][0-9., ]+[\s)-]*$"
_MAYBE_GROUPED = r"^\s*-?[1-9][0-9]{0,2}\.[0-9]{3}\s*$"


class Column(NamedTuple):
    texts: pl.Series
    has_fractions: bool
    """Whether it stores numbers with a fraction, whose point is surely a decimal point."""
    has_codes: bool
    """Whether it stores text that a number would change, such as `1E5`, `007`, or `1.10` beside `1.1`."""


def read_column(cells: Sequence[Any], decimal_mark: str | None = None) -> Column:
    """A column's cells as text. `decimal_mark` is the one that its text cells use."""
    kinds = set(map(type, cells)) - {NoneType}
    by_kind = {
        kind: _as_text(kind, cells if len(kinds) == 1 else [cell if type(cell) is kind else None for cell in cells])
        for kind in kinds
    }
    if {dt.date, dt.datetime} <= kinds:  # Excel stores a midnight as it does a date.
        by_kind[dt.date] += " 00:00:00"
    if decimal_mark == "," and {float, str} <= kinds and by_kind[str].str.contains(_LOCAL_NUMBER).any():
        by_kind[float] = by_kind[float].str.replace(".", ",", literal=True)  # A column has one mark.
    texts = pl.select(pl.coalesce(*by_kind.values(), pl.repeat("", len(cells)))).to_series()
    return Column(
        texts,
        has_fractions=float in kinds and by_kind[float].str.contains(".", literal=True).any(),
        has_codes=str in kinds and _has_codes(by_kind[str], among_numbers=bool(kinds & {int, float})),
    )


def _has_codes(texts: pl.Series, among_numbers: bool) -> bool:
    if texts.str.contains(_CODE).any():
        return True
    # Amounts such as `9.50` and `10.00` have one width. As text, `1.400` would escape the question of its point.
    decimals = texts.str.extract(r"^\s*-?[0-9]+\.([0-9]+)\s*$").drop_nulls()
    is_versions = decimals.str.ends_with("0").any() and decimals.str.len_bytes().n_unique() > 1
    return is_versions and not among_numbers and not texts.str.contains(_MAYBE_GROUPED).any()


def _as_text(kind: type, cells: Sequence[Any]) -> pl.Series:
    """The cells are all of this kind, or None."""
    if kind is CellError:
        return pl.Series([cell and _error_text(cell) for cell in cells], dtype=pl.String)
    values = pl.Series(cells)
    if kind is float:
        return values.cast(pl.String).str.strip_suffix(".0")
    if kind is dt.datetime:
        return values.dt.to_string("%Y-%m-%d %H:%M:%S%.f")
    if kind is dt.time:
        return values.dt.to_string("%H:%M:%S%.f")
    return _as_hours(values) if kind is dt.timedelta else values.cast(pl.String)


def _error_text(error: CellError) -> str:
    # The library has a spelling of its own for this one.
    return "#GETTING_DATA" if error.type == CellErrorType.GettingData else error.value


def _as_hours(durations: pl.Series) -> pl.Series:
    """Such as `37:30:00` or `-00:15:00`."""
    microseconds = pl.lit(durations).dt.total_microseconds()
    hours, rest = microseconds.abs() // 3_600_000_000, microseconds.abs() % 3_600_000_000
    sign = pl.when(microseconds < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    minutes = (rest * 1000).cast(pl.Time).dt.to_string(":%M:%S%.f")
    return pl.select(sign + hours.cast(pl.String).str.zfill(2) + minutes).to_series()
