"""Values in a form that both engines can group and join by."""

from __future__ import annotations

from sparkdq.sql import logic, nested, types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import cast, common_type, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import Expr, literal
from sparkdq.sql.types import STRING, DataType


def as_key(value: Expr) -> Expr:
    """The value in a form that can be grouped. A map has no equality, so becomes the sorted array of its entries."""
    if (value := logic.as_precise(value)).op == "precise":
        return _with_rest(*value.args)
    return Expr("without_maps", [value], without_maps(value.type)) if value.type.holds("map") else value


def as_identifier(value: Expr) -> Expr:
    """Like `as_key`, but keeps 1.10 apart from 1.1 in a text file, unless the column is declared a number."""
    if value.op == "parsed" and not value.value.declared and (value.type.is_floating or value.type.scale):
        number, text = or_stray(logic.typed(value), value), logic.original(value)
        return logic.when(sql(":text RLIKE :version", text=text, version=r"\A[0-9]+\.[1-9]0+\z"), text, number)
    return or_stray(logic.typed(value), value) if logic.has_strays(value) else as_key(value)


def _with_rest(value: Expr, rest: Expr) -> Expr:
    return logic.when(
        logic.is_not_null(value), sql("named_struct('value', :value, 'rest', :rest)", value=value, rest=rest)
    )


def with_nanoseconds(time: Expr, text: Expr) -> Expr:
    """A time, and the seventh to ninth digits of its text's fraction of a second."""
    digits = "rpad(regexp_extract(:text, :pattern, 1), 3, '0')"
    rest = sql(f"CAST({digits} AS double)", text=text, pattern=r"[0-9]\.[0-9]{6}([0-9]{1,3})")
    return Expr("precise", [time, rest], time.type)


def without_maps(type: DataType) -> DataType:
    converted = type._replace(parts=tuple(map(without_maps, type.parts)))
    return types.array(types.entry_of(converted)) if type.kind == "map" else converted


def matching_keys(one: Expr, two: Expr) -> tuple[Expr, Expr]:
    """Two values in one type, for a join. A value that could match nothing on the other side is NULL."""
    one, two = (logic.original(each) if _is_canonical(each) else logic.as_precise(each) for each in (one, two))
    if "precise" in (one.op, two.op):
        (one, one_rest), (two, two_rest) = logic.split_precise(one), logic.split_precise(two)
        one, two = matching_keys(one, two)
        return _with_rest(one, one_rest), _with_rest(two, two_rest)
    if STRING in (one.type, two.type) and "parsed" in (one.op, two.op):
        # A text file's `7` is the code '7', and not the code '007'.
        return cast(one, STRING), cast(two, STRING)
    if logic.has_strays(one) or logic.has_strays(two):
        left, right = matching_keys(logic.typed(one), logic.typed(two))
        return or_stray(left, one), or_stray(right, two)
    if one.type.is_exact and two.type == STRING:
        return one, _exactly(two, one.type)
    if two.type.is_exact and one.type == STRING:
        return _exactly(one, two.type), two
    try:
        common = common_type(one.type, two.type)
    except TypeMismatchError as error:
        error.within("the keys cannot be compared")
        raise
    if common.kind == "decimal" and common.scale < max(one.type.scale, two.type.scale):
        narrow = min(one.type, two.type, key=lambda type: type.whole_digits)
        return cast(one, narrow), cast(two, narrow)
    left, right = unify([one, two])
    return as_key(left), as_key(right)


def _is_canonical(value: Expr) -> bool:
    return value.op == "parsed" and value.value.canonical


def or_stray(key: Expr, value: Expr) -> Expr:
    """A value's key as text, in which a text file's stray, such as `A1` among numbers, is a key like any other."""
    if key.op == "precise":
        key = sql("concat(:time, '+', CAST(:rest AS string))", time=or_stray(key.args[0], key), rest=key.args[1])
    elif key.type == types.TIMESTAMP:
        # As wall-clock text, two instants in the hour that autumn repeats would be one key.
        key = sql("unix_micros(:time)", time=key)
    elif key.type.is_floating:
        key = sql("IF(:number = 0, abs(:number), :number)", number=key)
    text = cast(key, STRING)
    return sql("coalesce(:text, :stray)", text=text, stray=logic.original(value)) if logic.has_strays(value) else text


def _exactly(text: Expr, type: DataType) -> Expr:
    """Text as an exact number, or NULL if that would round it."""
    number = cast(cast(text, types.as_decimal(type)), type)
    is_short = sql(":text RLIKE :short", text=text, short=rf"\A-?[0-9]*(?:\.[0-9]{{0,{type.scale}}})?\z")
    is_kept = sql(":given = :read", given=significant_digits(text), read=significant_digits(number))
    return logic.when(logic.either(text, is_short, is_kept), number)


def significant_digits(number: Expr) -> Expr:
    """Those of a number, as it is written."""
    return sql(r"btrim(regexp_replace(:text, '[eE].*|[^0-9eE]', ''), '0')", text=cast(number, STRING))


def presentable(value: Expr) -> Expr:
    """The value in a form that both engines return as the same Python object."""
    value = logic.split_precise(value)[0]
    if value.type.holds("other") and value.type.names != ("time",):
        return logic.when(logic.is_not_null(value), literal(f"<{value.type}>"))
    # As text, a time is in the run's zone and may lie outside Python's range of years.
    return cast(value, STRING) if value.type.holds("date", "timestamp", "timestamp_ntz") else as_key(value)


def legible(value: Expr) -> Expr:
    """Any value as text. It is the cast, but bytes come in hexadecimal, and an interval in its engine's own words."""

    def spelled(part: Expr) -> Expr:
        if not part.type.holds("binary", "day_time", "year_month"):
            return part
        if part.type.kind == "array":
            return nested.transform(part, spelled)
        if part.type.kind == "struct":
            fields = [spelled(nested.field(part, name)) for name in part.type.names]
            return logic.when(logic.is_not_null(part), nested.struct_of(part.type.names, fields))
        return Expr("spelled", [part], STRING)

    value = logic.split_precise(value)[0]
    return cast(presentable(value) if value.type.holds("other") else spelled(as_key(value)), STRING)
