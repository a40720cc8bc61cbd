"""Put the values of both sides on one scale: a number line, or names."""

from __future__ import annotations

import math

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.sql import DataType, Expr, logic, sql
from sparkdq.sql.coercion import cast, common_type, read_as, read_number
from sparkdq.sql.types import BIGINT, DOUBLE, FLOAT, STRING, TIMESTAMP


def is_ordered(type: DataType) -> bool:
    return type.is_number or type.is_temporal


def scale_of(name: str, ours: DataType, theirs: DataType, *, needs_order: bool) -> DataType:
    """The type in which both sides are read. The baseline decides, so that bad data cannot change the rule."""
    for type in (ours, theirs):
        if not is_ordered(type) and type.kind not in ("string", "boolean", "void"):
            raise InvalidCheckConfigurationError(f'"{name}" is {type}, but drift is of numbers, times and categories.')
    if ours.is_number and theirs.is_number:
        # As a double, the float 0.1 is another value than 0.1.
        return FLOAT if FLOAT in (ours, theirs) else BIGINT if ours.is_integer and theirs.is_integer else DOUBLE
    if ours.is_temporal and theirs.is_temporal:
        return common_type(ours, theirs)
    for type in (theirs, ours) if needs_order or theirs.kind == "void" else (theirs,):
        if is_ordered(type):
            return DOUBLE if type.is_number else type
    if needs_order and (named := [type for type in (ours, theirs) if type.kind != "void"]):
        raise InvalidCheckConfigurationError(
            f'"ks" needs numbers or times, but "{name}" is {named[0]}. For categories, use "psi" or "js".'
        )
    return DOUBLE if needs_order else STRING


def place(value: Expr, scale: DataType) -> Expr:
    """A category as text. A number or a time as a double, which is NaN for a value that is neither."""
    if scale == STRING:
        return cast(logic.split_precise(value)[0], STRING)
    if scale.is_temporal:
        number = sql("double(unix_micros(:time))", time=cast(read_as(value, scale), TIMESTAMP))
    else:
        number = cast(cast(read_number(value), FLOAT if scale == FLOAT else DOUBLE), DOUBLE)
        if not value.type.is_integer:
            number = sql("IF(:x = 0, 0D, :x)", x=number)  # Not -0.0.
    return logic.when(logic.is_not_null(value), sql("coalesce(:x, :nan)", x=number, nan=math.nan))


def spell(position: Expr, scale: DataType) -> Expr:
    """A place on the number line, as text for a reader."""
    if scale.is_temporal:
        position = sql("timestamp_micros(bigint(:x))", x=position)
    return sql("coalesce(string(:typed), string(:x))", typed=cast(position, scale), x=position)
