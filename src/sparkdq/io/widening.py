"""One name and one type for a column whose files differ, provided that no value changes."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import polars as pl

from sparkdq.backends.polars.nested import entries_of, leaves
from sparkdq.sql.types import MAX_PRECISION

_INTEGERS: dict[Any, range] = {
    **{dtype(): range(2**bits) for dtype, bits in ((pl.UInt8, 8), (pl.UInt16, 16), (pl.UInt32, 32), (pl.UInt64, 64))},
    **{
        dtype(): range(-(2 ** (bits - 1)), 2 ** (bits - 1))
        for dtype, bits in ((pl.Int8, 8), (pl.Int16, 16), (pl.Int32, 32), (pl.Int64, 64), (pl.Int128, 128))
    },
    pl.UInt128(): range(2**128),
}
_UNITS = ("ms", "us", "ns")
_TEXTS = (pl.String, pl.Categorical, pl.Enum)


def spellings(groups: Iterable[Collection[str]]) -> dict[str, str]:
    """One spelling for names that differ only in case: the first. Names within one group stay apart."""
    distinct = dict.fromkeys(map(tuple, groups))
    first: dict[str, str] = {}
    apart = set()
    for names in distinct:
        seen = set()
        for name in names:
            if (key := name.lower()) in seen:
                apart.add(key)
            seen.add(key)
            first.setdefault(key, name)
    return {name: name if name.lower() in apart else first[name.lower()] for names in distinct for name in names}


def common_type(one: Any, other: Any) -> Any:
    """The type for the values of both, or None. Whether it holds all of them is for `is_exact` to say."""
    if one == other or other == pl.Null:
        return one
    match one, other:
        case pl.Null(), _:
            return other
        case pl.List() | pl.Array(), pl.List() | pl.Array():
            inner = common_type(one.inner, other.inner)
            return None if inner is None else pl.List(inner)
        case pl.Map(), pl.Map():
            key, value = common_type(one.key, other.key), common_type(one.value, other.value)
            return None if key is None or value is None else pl.Map(key, value)
        case pl.Struct(), pl.Struct():
            names = spellings([one.to_schema(), other.to_schema()])
            fields: dict[str, Any] = {}
            for name, dtype in (*one, *other):
                fields[names[name]] = common_type(fields.get(names[name], pl.Null()), dtype)
            return None if any(each is None for each in fields.values()) else pl.Struct(fields)
        case pl.Datetime(), pl.Datetime() if bool(one.time_zone) == bool(other.time_zone):
            zone = one.time_zone if one.time_zone == other.time_zone else "UTC"
            return pl.Datetime(max(one.time_unit, other.time_unit, key=_UNITS.index), zone)
        case pl.Duration(), pl.Duration():
            return pl.Duration(max(one.time_unit, other.time_unit, key=_UNITS.index))
    if isinstance(one, _TEXTS) and isinstance(other, _TEXTS):
        return pl.String()
    return _common_number(one, other) if one.is_numeric() and other.is_numeric() else None


def _common_number(*both: Any) -> Any:
    if any(each.is_float() for each in both):
        return pl.Float64()
    if any(each.is_decimal() for each in both):
        scale = max(getattr(each, "scale", 0) for each in both)
        whole = max(
            each.precision - each.scale if each.is_decimal() else len(str(_INTEGERS[each][-1])) for each in both
        )
        return pl.Decimal(min(whole + scale, MAX_PRECISION), scale)
    least, greatest = min(_INTEGERS[each][0] for each in both), max(_INTEGERS[each][-1] for each in both)
    smallest = next((dtype for dtype, values in _INTEGERS.items() if least in values and greatest in values), None)
    # Only Polars reads an Int128 from Parquet.
    return pl.Decimal(20, 0) if smallest == pl.Int128 and pl.Int128 not in both else smallest


def converted(value: pl.Expr, own: Any, wanted: Any) -> pl.Expr:
    """The value in another type, or NULL if that cannot hold it. A struct's fields are matched by name."""
    if own == wanted:
        return value
    match own, wanted:
        case pl.List() | pl.Array(), pl.List() | pl.Array():
            items = value.cast(pl.List(own.inner)).list.eval(converted(pl.element(), own.inner, wanted.inner))
            return items.cast(wanted)
        case pl.Map(), pl.Map():
            return converted(value.map.entries(), entries_of(own), entries_of(wanted)).list.to_map()
        case pl.Struct(), pl.Struct():
            names = spellings([wanted.to_schema(), own.to_schema()])
            found = {names[name]: (value.struct[n], dtype) for n, (name, dtype) in enumerate(own)}
            fields = (converted(*found.get(name, (pl.lit(None), pl.Null())), each).alias(name) for name, each in wanted)
            return pl.when(value.is_not_null()).then(pl.struct(fields))
    return value.cast(wanted, strict=False)


def is_exact(rows: pl.LazyFrame, value: pl.Expr, own: Any, wanted: Any) -> bool:
    """Whether each of the values is the same in the common type. It reads them, unless the types tell."""
    may_round = any(leaf.is_float() or leaf.is_decimal() or leaf.is_temporal() for leaf in leaves(wanted))
    if own in (wanted, pl.Null) or not may_round:
        return True
    back = converted(converted(value, own, wanted), wanted, own)
    return bool(rows.select(back.eq_missing(value).all()).collect(engine="streaming").item())
