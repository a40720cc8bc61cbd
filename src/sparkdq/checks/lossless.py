"""When a value can be read as a type without loss. Spark's casts alone would round, cut off and guess."""

from __future__ import annotations

from sparkdq.core import Expr, sql
from sparkdq.sql import DataType, date_patterns, logic, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.comparison import compare
from sparkdq.sql.functions.keys import significant_digits
from sparkdq.sql.types import BIGINT, DATE, DOUBLE, FLOAT, STRING, TIMESTAMP

_SURE_DIGITS = {FLOAT: 6, DOUBLE: 15}
"""A number of so many digits always comes back from the type as it went in, unless it is subnormal."""
_LEAST_NORMAL = {FLOAT: 2.0**-126, DOUBLE: 2.0**-1022}

_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_NOT_FINITE = "(?i:nan|[+-]?inf(?:inity)?)"
_DAY = "[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}"
_SURE_DAY = f"[0-9]{{4}}-(?:{date_patterns.DAY_OF_ANY_YEAR})"
_MINUTE = "[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9]"
_FRACTION = "[0-9]{1,6}0*"
_NANOSECONDS = "[0-9]{1,9}0*"
_OFFSET = " ?(?:Z|UTC|[+-](?:0[0-9]|1[0-7])(?::?[0-5][0-9])?)"


def fits(value: Expr, type: DataType, pattern: str | None = None, *, nanoseconds: bool = False) -> Expr:
    """True where a value that is not NULL loses nothing as the type.

    `pattern` says how text spells a time. With `nanoseconds`, that text may be finer than Spark's microseconds.
    """
    source = value.type
    if source.is_number and type.is_floating:
        return _number_fits_float(value, type)
    if source == type or (source.is_number and type.is_number) or (source.is_temporal and type.is_temporal):
        return _comes_back(value, type)
    if not (source == STRING or source.is_number):
        return FALSE
    text = cast(value, STRING)
    fraction = _NANOSECONDS if nanoseconds else _FRACTION
    if pattern is not None:
        return _follows(text, pattern, type, fraction)
    if type.is_temporal:
        clock = _clock(type, fraction)
        # The pattern has checked the time of day, so only the date is left to check.
        exists = logic.all_of([_spells(text, _DAY + clock), logic.is_not_null(cast(text, DATE))])
        return logic.either(text, _spells(text, _SURE_DAY + clock), exists)
    if type.is_number:
        return _text_fits_exact(text, type) if type.is_exact else _text_fits_float(text, type)
    return logic.is_not_null(cast(text, type))


def _clock(type: DataType, fraction: str) -> str:
    """The pattern of what may follow the day."""
    if type == DATE:
        return r"(?:[ T]00:00(?::00(?:\.0+)?)?)?"
    offset = f"(?:{_OFFSET})?" if type == TIMESTAMP else ""
    return rf"(?:{_MINUTE}(?::[0-5][0-9](?:\.{fraction})?{offset})?)?"


def _spells(text: Expr, pattern: str) -> Expr:
    return sql(":text RLIKE :pattern", text=text, pattern=rf"\A\s*(?:{pattern})\s*\z")


def _comes_back(value: Expr, type: DataType) -> Expr:
    held, _ = logic.split_precise(value)
    if value is held and (value.type == type or (value.type == DATE and type.is_temporal)):
        return TRUE
    same = compare("=", cast(cast(held, type), value.type), value)
    # The greatest bigint and 2^63 are cast to each other.
    below = sql(":value < :limit", value=value, limit=2.0**63) if value.type.is_floating and type == BIGINT else TRUE
    return logic.all_of([same, below])


def _text_fits_exact(text: Expr, type: DataType) -> Expr:
    read = cast(text, type)
    if type.is_integer:
        # Only a cast to a decimal reads 1.0 and 1e3.
        quick = logic.is_not_null(read)
        read = cast(cast(text, types.as_decimal(type)), type)
    else:
        whole = f"[0-9]{{1,{type.whole_digits}}}" if type.whole_digits else "0"
        quick = _spells(text, rf"-?{whole}(?:\.[0-9]{{0,{type.scale}}}0*)?")
    is_kept = compare("=", significant_digits(text), significant_digits(read))
    return logic.either(text, quick, logic.when(_spells(text, _NUMBER), is_kept))


def _number_fits_float(value: Expr, type: DataType) -> Expr:
    source, digits = value.type, _SURE_DIGITS[type]
    if source in (type, FLOAT) or (source.is_exact and source.whole_digits + source.scale <= digits):
        return TRUE
    if source.scale:
        return _text_fits_float(cast(value, STRING), type)
    if source.is_floating:
        quick = _comes_back(value, type)
    else:
        quick = sql(":value BETWEEN :low AND :high", value=value, low=-(10**digits), high=10**digits)
    return logic.either(value, quick, _text_fits_float(cast(value, STRING), type))


def _text_fits_float(text: Expr, type: DataType) -> Expr:
    exponent = "[0-9]{1,2}" if type == DOUBLE else "[0-9]"
    plain = sql(
        "octet_length(:text) <= :most AND :text RLIKE :pattern",
        text=text,
        most=_SURE_DIGITS[type],
        pattern=rf"\A-?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?{exponent})?\z",
    )
    # Both tests share these casts, which are large expressions.
    forms = sql("named_struct('text', :text, 'read', :read, 'back', string(:read))", text=text, read=cast(text, type))
    given, read, back = (sql(f":forms.{name}", forms=forms) for name in ("text", "read", "back"))
    # Java 17 may write more digits than it needs to, so what comes back is rounded to as many as were given.
    kept = sql(
        """abs(:read) < :infinity AND IF(
            :read = 0,
            :given = '',
            length(:given) <= :sure AND abs(:read) >= :normal OR length(:given) <= 17 AND
                abs(double(bigint(rpad(:given, 18, '0')) - bigint(rpad(:back, 18, '0')))) * 2
                    < pow(10, 18 - length(:given))
        ) OR bigint(:read) = bigint(:text) AND :read < :limit""",
        text=given,
        read=read,
        given=significant_digits(given),
        back=significant_digits(back),
        sure=_SURE_DIGITS[type],
        normal=_LEAST_NORMAL[type],
        infinity=float("inf"),
        limit=2.0**63,
    )
    thorough = logic.when(_spells(given, _NUMBER), kept, _spells(given, _NOT_FINITE))
    return logic.either(text, plain, logic.either(forms, compare("=", back, given), thorough))


def _follows(text: Expr, pattern: str, type: DataType, fraction: str) -> Expr:
    pieces = date_patterns.for_reading(pattern)
    time = sql("to_timestamp(:text, :pattern)", text=text, pattern=pattern)
    has_clock = any(piece.letter in ("H", "h", "m", "s", "S") for piece in pieces)
    tests = [_comes_back(time, DATE) if type == DATE and has_clock else logic.is_not_null(time)]
    if any(piece.letter == "S" and len(piece.text) > 6 for piece in pieces):
        tests.append(sql(":text RLIKE :exact", text=text, exact=date_patterns.regex(pieces, {"S": fraction})))
    return logic.all_of(tests)
