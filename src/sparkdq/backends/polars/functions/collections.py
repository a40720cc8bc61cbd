"""Arrays, maps and structs."""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, refuse, translates
from sparkdq.backends.polars.nested import to_map
from sparkdq.sql import DataType, types

_EACH = pl.element()


def offset_of(position: pl.Expr) -> pl.Expr:
    """A position that counts from 1, as one that counts from 0. A negative one counts from the end in both."""
    return position.cast(pl.Int64) - (position > 0).cast(pl.Int64)


def concat(*arrays: pl.Expr) -> pl.Expr:
    # `concat_list` panics on a batch in which one side is all NULL.
    return _flatten(pl.list(*arrays)) if len(arrays) > 1 else arrays[0]


def _flatten(arrays: pl.Expr) -> pl.Expr:
    return pl.when(~_has_null(arrays)).then(arrays.list.eval(_EACH.explode(empty_as_null=False, keep_nulls=False)))


def _has_null(array: pl.Expr) -> pl.Expr:
    return array.list.eval(_EACH.is_null()).list.any()


def _distinct(*arrays: pl.Expr) -> pl.Expr:
    return concat(*arrays).list.unique(maintain_order=True)


def _compact(array: pl.Expr) -> pl.Expr:
    return array.list.eval(_EACH.drop_nulls())


direct("array_concat", concat)
direct("flatten", _flatten)
direct("array_distinct", _distinct)
direct("array_union", _distinct)
direct("array_compact", _compact)
direct("array_size", lambda array: array.list.len().cast(pl.Int32))
direct("array_reverse", lambda array: array.list.reverse())
direct("get", lambda array, index: array.list.get(pl.when(index >= 0).then(index), null_on_oob=True))
direct("try_element_at", lambda array, position: array.list.get(offset_of(position), null_on_oob=True))
direct("map_from_entries", to_map)
direct("map_entries", lambda value: value.map.entries())
direct("map_keys", lambda value: value.map.keys())
direct("map_values", lambda value: value.map.values())
direct("map_get", lambda value, key: value.map.get(key))


@translates("array")
def _array(call: Call, *items: pl.Expr) -> pl.Expr:
    return pl.list(*items) if items else pl.lit([], call.dtype)


@translates("slice")
def _slice(call: Call, array: pl.Expr, start: pl.Expr, length: pl.Expr) -> pl.Expr:
    offset = offset_of(start).fill_null(0)
    # A start before the first element gives nothing.
    taken = pl.when(-offset <= array.list.len()).then(length.cast(pl.Int64).fill_null(0)).otherwise(0)
    return pl.when(start.is_not_null() & length.is_not_null()).then(array.list.slice(offset, taken))


@translates("array_contains")
def _contains(call: Call, array: pl.Expr, item: pl.Expr) -> pl.Expr:
    found = array.list.contains(item, nulls_equal=False)
    return pl.when(item.is_not_null() & (found | ~_has_null(array))).then(found)


@translates("first_true")
def _first_true(call: Call, matches: pl.Expr) -> pl.Expr:
    first = matches.list.eval(_EACH.fill_null(False).cast(pl.UInt8)).list.arg_max().cast(pl.Int64)
    return (first.fill_null(0) + 1) * matches.list.any().cast(pl.Int64)


def _sorted(call: Call, array: pl.Expr, *, descending: bool = False, nulls_last: bool = False) -> pl.Expr:
    (element,) = call.arg_types[0].parts
    if element.parts:
        refuse(f'"{call.node.op}" of {call.arg_types[0]}')
    return array.list.sort(descending=descending, nulls_last=nulls_last)


@translates("sort_array")
def _sort_array(call: Call, array: pl.Expr, _: pl.Expr) -> pl.Expr:
    descending = not call.node.args[1].value
    return _sorted(call, array, descending=descending, nulls_last=descending)


@translates("array_sort")
def _array_sort(call: Call, array: pl.Expr) -> pl.Expr:
    return _sorted(call, array, nulls_last=True)


@translates("array_min", "array_max")
def _extreme(call: Call, array: pl.Expr) -> pl.Expr:
    greatest = call.node.op == "array_max"
    if call.type == types.STRING:
        return array.list.agg(_EACH.max() if greatest else _EACH.min())
    if not (call.type.is_integer or call.type.is_floating):
        return _sorted(call, array, descending=greatest, nulls_last=True).list.first()
    if greatest and call.type.is_floating:
        # Spark's greatest value is NaN, which Polars would skip.
        has_nan = array.list.eval(_EACH.is_nan()).list.any()
        return pl.when(has_nan).then(pl.lit(float("nan"), call.dtype)).otherwise(array.list.max())
    return array.list.max() if greatest else array.list.min()


@translates("array_intersect")
def _intersect(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    # Polars' own set operations take few types, and do not keep the order.
    both = concat(_distinct(left), _distinct(right))
    return both.list.filter(~_EACH.is_last_distinct())


@translates("array_except")
def _except(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    unwanted = _distinct(right)
    return _distinct(unwanted, left).list.slice(unwanted.list.len().fill_null(0))


@translates("arrays_overlap")
def _overlap(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    found = _intersect(call, _compact(left), _compact(right)).list.len() > 0
    unknown = (left.list.len() > 0) & (right.list.len() > 0) & (_has_null(left) | _has_null(right))
    return pl.when(found | ~unknown).then(found)


@translates("array_join")
def _join(call: Call, texts: pl.Expr, separator: pl.Expr, *for_null: pl.Expr) -> pl.Expr:
    if for_null:
        if not call.node.args[2].is_literal:
            refuse('"array_join" with a replacement that is not a constant')
        texts = pl.when(for_null[0].is_not_null()).then(texts.list.eval(_EACH.fill_null(for_null[0])))
    if not call.node.args[1].is_literal:
        # `list.join` does not spread one array over many separators.
        texts = pl.struct(texts=texts, separator=separator).struct["texts"]
    return pl.when(separator.is_not_null()).then(texts.list.join(separator.fill_null("")))


@translates("named_struct")
def _struct(call: Call, *values: pl.Expr) -> pl.Expr:
    return pl.struct(map(pl.Expr.alias, values, call.type.names))


@translates("fields")
def _fields(call: Call, structs: pl.Expr) -> pl.Expr:
    return structs.list.eval(_EACH.struct[call.arg_types[0].parts[0].names.index(call.node.value)])


def as_text(value: pl.Expr, type: DataType, write: Callable[[pl.Expr, DataType], pl.Expr]) -> pl.Expr:
    """A nested value as Spark writes it, given a way to write its parts."""

    def joined(struct: pl.Expr, separator: str) -> pl.Expr:
        parts = (write(struct.struct[index], part).fill_null("null") for index, part in enumerate(type.parts))
        return pl.concat_str(parts, separator=separator)

    if type.kind == "array":
        return "[" + value.list.eval(write(_EACH, *type.parts).fill_null("null")).list.join(", ") + "]"
    if type.kind == "map":
        return "{" + value.map.entries().list.eval(joined(_EACH, " -> ")).list.join(", ") + "}"
    return pl.when(value.is_not_null()).then("{" + joined(value, ", ") + "}")


@translates("without_maps")
def _without_maps(call: Call, value: pl.Expr) -> pl.Expr:
    def convert(value: pl.Expr, type: DataType) -> pl.Expr:
        if not type.holds("map"):
            return value
        if type.kind == "array":
            return value.list.eval(convert(pl.element(), type.parts[0]))
        if type.kind == "map":
            return convert(value.map.entries(), types.array(types.entry_of(type))).list.sort()
        fields = (convert(value.struct[i], part).alias(type.names[i]) for i, part in enumerate(type.parts))
        return pl.when(value.is_not_null()).then(pl.struct(fields))

    return convert(value, call.arg_types[0])
