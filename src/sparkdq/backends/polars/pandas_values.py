"""A pandas column as an Arrow array. Arrow's own conversion forces objects into the type of the first one."""

from __future__ import annotations

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import MAX_PREC, Context, Decimal
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sparkdq.backends.polars.arrow_values import is_opaque

_REFUSALS = (pa.ArrowException, OverflowError, TypeError, ValueError)
_LISTS = (list, tuple, set, np.ndarray)
# In order, as a bool is an int, and a datetime is a date.
_KINDS: dict[str, tuple[type, ...]] = {
    "null": (type(None), type(pd.NA), type(pd.NaT)),
    "boolean": (bool, np.bool_),
    "duration": (dt.timedelta, np.timedelta64),
    "integer": (int, np.integer),
    "float": (float, np.floating),
    "decimal": (Decimal,),
    "text": (str,),
    "bytes": (bytes, bytearray),
    "timestamp": (dt.datetime,),
    "date": (dt.date,),
    "time": (dt.time,),
    "datetime64": (np.datetime64,),
    "list": _LISTS,
    "struct": (dict,),
}
_NUMBERS = {"integer", "float", "decimal"}
_UNROUNDED = Context(prec=MAX_PREC)
_EXACT_MIXES = ({"integer", "float"}, {"integer", "decimal"})


def to_arrow(series: Any) -> Any:
    """Values that no one type holds, such as 1 and "n/a", become their text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        categories = to_arrow(series.cat.categories.to_series())
        categories = categories.combine_chunks() if isinstance(categories, pa.ChunkedArray) else categories
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), categories)
    dense = series.sparse.to_dense() if hasattr(series, "sparse") else series
    with suppress(*_REFUSALS):
        is_typed = dense.dtype != object or pd.api.types.infer_dtype(dense) == "string"
        if (array := pa.array(dense, from_pandas=True) if is_typed else _from_objects(dense)) is not None:
            return array
    return _texts(dense)


def holds_only_numbers(series: Any) -> bool:
    """Whether it has Python objects, and all of them are numbers."""
    values = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    if values.dtype != object or isinstance(next(iter(values), None), str):
        return False
    return bool(kinds := kinds_of(values.dropna().tolist())) and kinds <= _NUMBERS


def with_mixed_members_as_text(series: Any) -> Any:
    """A column of dicts, or of lists, in which only the members that no one type holds are text. Otherwise None."""
    if series.dtype != object or not isinstance(next(iter(series.dropna()), None), (dict, *_LISTS)):
        return None
    with suppress(*_REFUSALS, RecursionError):
        array = pa.array(_unmixed(series.tolist()), from_pandas=True)
        return array if pa.types.is_nested(array.type) else None
    return None


def _unmixed(values: list[Any]) -> list[Any]:
    nulls = pd.Series(values, dtype=object).isna()
    values = [None if is_null else each for each, is_null in zip(values, nulls, strict=True)]
    present = [each for each in values if each is not None]
    kinds = kinds_of(present)
    if kinds == {"list"}:
        items = iter(_unmixed(list(chain.from_iterable(present))))
        return [None if each is None else list(islice(items, len(each))) for each in values]
    if kinds == {"struct"}:
        fields = {name: iter(_unmixed(members)) for name, members in _fields(present).items()}
        return [None if each is None else {name: next(fields[name]) for name in each} for each in values]
    if kinds and kinds <= _NUMBERS:
        numbers = _from_numbers(pd.Series(values, dtype=object), kinds)
        # As decimals, numbers that no type holds are refused, where text would be ordered by the alphabet.
        is_text = pa.types.is_large_string(numbers.type)
        return [each and Decimal(each) for each in numbers.to_pylist()] if is_text else list(numbers.to_pylist())
    return values if _share_a_type(present, kinds) else [None if each is None else _text(each) for each in values]


def _fields(structs: Sequence[Any]) -> dict[Any, list[Any]]:
    fields = defaultdict(list)
    for name, member in chain.from_iterable(map(dict.items, structs)):
        fields[name].append(member)
    return fields


def _texts(series: Any) -> Any:
    texts = [None if is_null else _text(each) for each, is_null in zip(series, series.isna(), strict=True)]
    return pa.array(texts, pa.large_string())


def _from_objects(series: Any) -> Any:
    """None if Arrow would change a value."""
    values = series.dropna().tolist()
    kinds = kinds_of(values)
    if kinds == {"date", "timestamp"}:
        return _from_objects(pd.Series([_as_timestamp(each) for each in series], dtype=object))
    if kinds and kinds <= _NUMBERS:
        return _from_numbers(series, kinds)
    if kinds == {"timestamp"} and len(zoned := _zoned(values)) == 1 and _have_nanoseconds(values):
        return pa.array(series, pa.timestamp("ns", "UTC" if True in zoned else None), from_pandas=True)
    if kinds == {"duration"} and _have_nanoseconds(values):
        return pa.array(series, pa.duration("ns"), from_pandas=True)
    return pa.array(series, from_pandas=True) if _share_a_type(values, kinds) else None


def _from_numbers(series: Any, kinds: set[str]) -> Any:
    """If neither a decimal nor a double holds them all, their text, which is the same for equal numbers."""
    if "decimal" not in kinds or len(kinds) == 1:  # Arrow finds a mix's precision from its decimals alone.
        with suppress(*_REFUSALS):
            return pa.array(series, from_pandas=True)
    decimals = [None if is_null else _as_decimal(each) for each, is_null in zip(series, series.isna(), strict=True)]
    with suppress(*_REFUSALS):
        if not is_opaque((array := pa.array(decimals)).type):
            return array
    if kinds != {"integer"} and all(each is None or _as_decimal(float(each)) == each for each in decimals):
        return pa.array([None if each is None else float(each) for each in decimals])
    texts = [None if each is None else f"{_UNROUNDED.normalize(_UNROUNDED.plus(each)):f}" for each in decimals]
    return pa.array(texts, pa.large_string())


def _as_decimal(number: Any) -> Decimal:
    """A float has the shortest digits that give it back."""
    if isinstance(number, float | np.floating):
        return Decimal(repr(float(number)))
    return number if isinstance(number, Decimal) else Decimal(int(number))


def kinds_of(values: Sequence[Any]) -> set[str]:
    kinds = (
        next((kind for kind, classes in _KINDS.items() if issubclass(each, classes)), "other")
        for each in set(map(type, values))
    )
    return set(kinds) - {"null"}


def _share_a_type(values: Sequence[Any], kinds: set[str]) -> bool:
    if kinds == {"list"}:
        # The items of a typed array are all like its first.
        lists = (each.flat[:1] if getattr(each, "dtype", object) != np.dtype(object) else each for each in values)
        return _members_share_a_type(list(chain.from_iterable(lists)))
    if kinds == {"struct"}:
        return all(map(_members_share_a_type, _fields(values).values()))
    if kinds == {"time"}:
        return _zoned(values) == {False}
    if kinds in ({"timestamp"}, {"duration"}):
        return len(_zoned(values)) == 1 and not _have_nanoseconds(values)
    return kinds in _EXACT_MIXES or (len(kinds) <= 1 and "other" not in kinds)


def _members_share_a_type(members: list[Any]) -> bool:
    values = pd.Series(members, dtype=object).dropna().tolist()
    return _share_a_type(values, kinds_of(values))


def _zoned(values: Sequence[Any]) -> set[bool]:
    return {getattr(each, "tzinfo", None) is not None for each in values}


def _have_nanoseconds(values: Sequence[Any]) -> bool:
    return any(getattr(each, "nanosecond", 0) or getattr(each, "nanoseconds", 0) for each in values)


def _as_timestamp(value: Any) -> Any:
    is_date = isinstance(value, dt.date) and not isinstance(value, dt.datetime)
    return dt.datetime.combine(value, dt.time()) if is_date else value


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    text = None
    if isinstance(value, (dict, *_LISTS)):
        with suppress(TypeError, ValueError):  # JSON lacks some keys, and cycles.
            text = json.dumps(value, ensure_ascii=False, default=_as_json)
    return (text or str(value)).encode(errors="backslashreplace").decode()


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        return value.tolist()
    return list(value) if isinstance(value, _LISTS) else str(value)
