"""Each warehouse's intervals, and its functions of dates and times."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql.dialects import NotInDialectError
from sparkdq.management.translation.sql.pieces import Call, Piece, bracketed

if TYPE_CHECKING:
    from sparkdq.management.translation.sql.operators import Operators

_SPELLINGS = {
    "year": "years yr yrs y yy yyyy",
    "quarter": "quarters qtr",
    "month": "months mon mons",
    "week": "weeks w wk",
    "day": "days d dd",
    "hour": "hours h hh hr hrs",
    "minute": "minutes min mins mi",
    "second": "seconds s sec secs",
    "millisecond": "milliseconds ms",
    "microsecond": "microseconds us",
}
_UNITS = {spelling: unit for unit, others in _SPELLINGS.items() for spelling in (unit, *others.split())}
_AMOUNT = r"\s*([+-]?[0-9]+|\$\{[^{}]*\})\s*([a-zA-Z]+)\s*,?"
_MONTHS = {"year": 12, "quarter": 3, "month": 1}


def _unit(word: str) -> str:
    if (unit := _UNITS.get(word.strip("'").lower())) is None:
        raise UntranslatableError(f"the unit of time {word[:40]} is not translated")
    return unit


def _is_unit(piece: Piece, *, in_full: bool) -> bool:
    return piece.sql.strip("'").lower() in (*(_SPELLINGS if in_full else _UNITS), "isoweek")


def starts_interval(reader: Operators) -> bool:
    """A column may be called `interval`."""
    token = reader.peek()
    is_amount = token.kind in ("number", "string", "variable") or token.key == "("
    return is_amount or reader.peek(1 + (token.key == "-")).key in _UNITS


def read_interval(reader: Operators, start: int) -> Piece:
    amount = reader.operand(3)
    if reader.peek().key in _UNITS:
        word = reader.take().key
        count, unit = amount.constant or amount.sql, _unit(word)
        if unit == "quarter" or not re.fullmatch(_AMOUNT, f"{count} {unit}"):
            if amount.constant and amount.kind != "whole":
                raise UntranslatableError(f"the interval {amount.sql[:40]} {unit} is not translated")
            step = "3 MONTH" if unit == "quarter" else f"1 {unit.upper()}"
            return Piece(f"({bracketed(amount)} * INTERVAL {step})", "interval")
        amounts = [(count, word)]
    elif amount.constant and re.fullmatch(f"(?:{_AMOUNT})++", amount.constant):
        amounts = re.findall(_AMOUNT, amount.constant)
    else:
        raise UntranslatableError(f"the interval {amount.sql[:40]} is not translated")
    typed = reader.kept(start, amount, kind="interval")
    if all(word.lower().removesuffix("s") == _unit(word) for _, word in amounts) and not {*",("} & {*typed.sql}:
        return typed
    return Piece("INTERVAL " + " ".join(f"{count} {_unit(word).upper()}" for count, word in amounts), "interval")


def _add(call: Call) -> Piece:
    sign = "-" if call.name.endswith("_sub") else "+"
    if len(call.args) == 2:
        time, amount = call.args
        if amount.kind == "interval":
            return Piece(f"({time} {sign} {amount})", time.kind if call.dialect.among("bigquery") else "unknown")
        call.dialect.require("spark", f"{call.name}() of a number of days")
        return call.kept("date")
    written, count, time = call.take(3)
    if sign == "-":
        call.refuse()
    unit = _unit(written.sql)
    is_ours = written.sql.lower() == unit and call.name in ("dateadd", "date_add", "timestampadd")
    if time.kind == "date" and unit == "day" and not is_ours:
        return Piece(f"date_add({time}, {count})", "date")
    return call.kept("timestamp") if is_ours else Piece(f"dateadd({unit}, {count}, {time})", "timestamp")


def _difference(call: Call) -> Piece:
    dialect = call.dialect
    if len(call.args) == 2:
        dialect.require("spark", f"{call.name}() with no unit")
        return call.kept("whole")
    written, start, end = call.take(3)
    if dialect.among("bigquery"):
        end, start, written = call.args
    spellings = {
        "datediff": "duckdb redshift snowflake spark",
        "date_diff": "bigquery duckdb spark trino",
        "timestampdiff": "snowflake spark",
    }
    dialect.require(spellings.get(call.name, "bigquery"), f"{call.name}()")
    is_quoted = written.kind == "text"
    is_misquoted = dialect.among("bigquery spark" if is_quoted else "duckdb trino")
    if is_misquoted or not _is_unit(written, in_full=dialect.among("bigquery spark")):
        raise NotInDialectError(f"{call.name}() has no unit where {dialect.name} takes one")
    unit = _unit(written.sql)
    counts_whole_units = dialect.among("spark trino") or call.name == "timestamp_diff"
    if unit == "day" and (not counts_whole_units or start.kind == end.kind == "date"):
        return Piece(f"datediff({end}, {start})", "whole")
    if not counts_whole_units:
        # These count the boundaries that lie between, so 23:59 is a day before 00:01.
        if unit == "week" and not dialect.among("snowflake"):
            call.refuse()
        start, end = (Piece(f"date_trunc('{unit}', {time})") for time in (start, end))
    elif unit in _MONTHS and not dialect.among("spark"):
        call.refuse()
    return Piece(f"timestampdiff({unit}, {start}, {end})", "whole")


def _truncate(call: Call) -> Piece:
    written, time = call.take(2)
    dialect = call.dialect
    if dialect.among("bigquery"):
        time, written = written, time
        fits = written.kind != "text" and time.kind != "text"
    else:
        # Snowflake's `d` for a day is less likely than a column `d` before BigQuery's unit.
        is_bare = dialect.among("snowflake") and (dialect.is_given or not _is_unit(time, in_full=True))
        fits = call.name == "date_trunc" and (written.kind == "text" or is_bare)
    if not fits or not _is_unit(written, in_full=dialect.among("bigquery")):
        raise NotInDialectError(f"{call.name}() has no known unit where {dialect.name} takes one")
    unit = "week" if written.sql.lower() == "isoweek" else _unit(written.sql)
    if written.sql.lower() == "week" and call.dialect.among("bigquery"):
        return Piece(f"date_sub({time}, dayofweek({time}) - 1)", "date")
    return call.kept() if written.sql.lower() == f"'{unit}'" else Piece(f"date_trunc('{unit}', {time})")


def _part(call: Call) -> Piece:
    is_named = call.name in ("extract", "date_part", "datepart")
    *_, time = call.take(2 if is_named else 1)
    field = call.args[0].sql.strip("'").lower() if is_named else call.name
    dialect = call.dialect
    if field in ("dow", "dayofweek"):
        from_sunday = "dayofweek({})" if dialect.among("bigquery spark") else "(dayofweek({}) - 1)"
        return Piece(("(weekday({}) + 1)" if dialect.among("trino") else from_sunday).format(time), "whole")
    if field in ("isodow", "dayofweekiso"):
        return Piece(f"(weekday({time}) + 1)", "whole")
    if field in ("doy", "dayofyear"):
        return Piece(f"dayofyear({time})", "whole")
    if field == "epoch":
        return Piece(_epoch(call, time), "double")
    unit = "week" if field in ("isoweek", "weekofyear") else "day" if field == "dayofmonth" else _unit(field)
    if (unit.endswith("second") and unit != "second") or (field == "week" and dialect.among("bigquery")):
        call.refuse()
    if unit == "second":
        has_fraction = is_named and dialect.among("postgres spark")
        return Piece(f"extract(second FROM {time})", "decimal") if has_fraction else Piece(f"second({time})", "whole")
    # PostgreSQL's parts are no integers, which matters in a division.
    piece = call.kept("decimal" if dialect.among("postgres") else "whole")._replace(is_rounded=True)
    is_ours = (
        call.args[0].sql.lower() == (unit if call.name == "extract" else f"'{unit}'") if is_named else field != "week"
    )
    return piece if is_ours else piece._replace(sql=f"{'weekofyear' if unit == 'week' else unit}({time})")


def _epoch(call: Call, time: Piece) -> str:
    if not call.dialect.among("duckdb postgres"):
        raise NotInDialectError("epoch is translated only for duckdb and postgres")
    # For a difference of times, the length is that of the step from 1970.
    is_length = time.kind == "interval" or (time.kind == "unknown" and "-" in time.sql)
    return f"(unix_micros({f'timestamp_micros(0) + ({time})' if is_length else time}) / 1e6)"


def _clock(call: Call) -> Piece:
    call.take(0)
    name = "current_date" if call.name in ("current_date", "today", "curdate") else "current_timestamp"
    return call.renamed("now" if call.name == "now" else name, "date" if name == "current_date" else "timestamp")


def _conversion(call: Call) -> Piece:
    if call.name == "date" and len(call.args) == 3:
        return call.renamed("make_date", "date")
    call.take(1)
    if call.name.endswith("date"):
        return call.kept("date")
    # A number is seconds in one warehouse, and any of four units in another.
    return call.kept("timestamp") if call.name == "timestamp" or call.args[0].kind == "text" else call.refuse()


FUNCTIONS: dict[str, Callable[[Call], Piece]] = {
    "dateadd date_add timestampadd timestamp_add datetime_add date_sub timestamp_sub datetime_sub": _add,
    "datediff date_diff timestampdiff timestamp_diff datetime_diff": _difference,
    "date_trunc timestamp_trunc datetime_trunc": _truncate,
    "extract date_part datepart year quarter month week weekofyear day dayofmonth dayofweek dayofyear": _part,
    "hour minute second isodow dayofweekiso epoch": _part,
    "now current_date current_timestamp current_datetime today curdate getdate sysdate": _clock,
    "date to_date try_to_date timestamp to_timestamp try_to_timestamp": _conversion,
}
