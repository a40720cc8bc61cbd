"""What to measure of one column, and how to read the answers."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import Any

from sparkdq.backends.zones import CYCLE_DAYS, CYCLE_YEARS
from sparkdq.reports.profiles import Kind
from sparkdq.sql import DataType, Expr, logic, sql, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.aggregates import count_if

LONGEST_PATTERN = 30
_EPOCH = dt.datetime(1970, 1, 1)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(types.INTEGER_BITS, "integer"),
    **dict.fromkeys(("float", "double", "decimal"), "number"),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), "timestamp"),
    "string": "text",
    "boolean": "boolean",
    "date": "date",
}
# Times are measured as whole numbers, which both engines hand to Python alike, whatever the year.
_TICKS = {
    "date": "unix_date(:time)",
    "timestamp": "unix_micros(:time)",
    "timestamp_ntz": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', :time)",
}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    type: DataType
    kind: Kind
    read: Expr
    value: Expr
    """NULL where the column has a stray, NaN or an infinity. A time is in days or microseconds from 1970."""
    totals: dict[str, Expr]
    """The measures that need constant memory, and so are always taken of all the rows."""

    @classmethod
    def of(cls, name: str, read: Expr) -> Column:
        value = logic.split_precise(logic.typed(read))[0]
        type, kind = value.type, _KINDS.get(value.type.kind, "other")
        totals = {"nulls": count_if(logic.is_null(read))}
        if logic.has_strays(read):
            totals["strays"] = count_if(logic.is_stray(read))
        if type.is_floating:
            value = cast(value, types.DOUBLE)
            totals["nans"] = sql("count_if(isnan(:value))", value=value)
            totals["infinities"] = sql("count_if(abs(:value) = double('inf'))", value=value)
            value = logic.when(sql("abs(:value) < double('inf')", value=value), value)
        elif type.is_temporal:
            value = sql(_TICKS[type.kind], time=value)
        if kind != "other":
            totals |= {name: sql(f"{name}(:value)", value=value) for name in ("count", "min", "max")}
        if type.is_number:
            number = cast(value, types.DOUBLE)
            totals |= {name: sql(f"{name}(:number)", number=number) for name in ("mean", "stddev")}
        if type.kind in ("string", "binary", "array"):
            length = sql("IF(:value IS NULL, NULL, size(:value))" if type.parts else "length(:value)", value=value)
            totals |= {f"{name}_length": sql(f"{name}(:length)", length=length) for name in ("min", "max", "mean")}
        return cls(name, type, kind, read, value, totals)

    @property
    def is_on_a_scale(self) -> bool:
        return self.type.is_number or self.type.is_temporal

    @property
    def is_stray(self) -> Expr:
        return logic.is_stray(self.read) if logic.has_strays(self.read) else FALSE

    @property
    def pattern(self) -> Expr:
        shape = sql("left(:text, :longest)", text=self.value, longest=LONGEST_PATTERN)
        for members, sign in ((r"\p{Lu}", "A"), (r"[\p{Ll}\p{Lo}]", "a"), ("[0-9]", "9")):
            shape = sql("regexp_replace(:shape, :members, :sign)", shape=shape, members=members, sign=sign)
        template = "concat(:shape, IF(length(:text) > :longest, '...', ''))"
        return sql(template, shape=shape, text=self.value, longest=LONGEST_PATTERN)

    def shown(self, value: Any, zone: dt.tzinfo) -> Any:
        """A measured value in the column's own type. A time outside Python's years is ISO text."""
        if value is None or not self.type.is_temporal:
            return value
        days, micros = (value, 0) if self.kind == "date" else divmod(value, 86_400_000_000)
        try:
            return self._time(days, micros, zone)
        except OverflowError:
            cycles, days = divmod(days, CYCLE_DAYS)
            like = self._time(days, micros, dt.UTC)
            return f"{like.year + cycles * CYCLE_YEARS:+05}{like.isoformat()[4:]}"

    def _time(self, days: int, micros: int, zone: dt.tzinfo) -> dt.date:
        time = _EPOCH + dt.timedelta(days, microseconds=micros)
        if self.type == types.TIMESTAMP:
            return time.replace(tzinfo=dt.UTC).astimezone(zone)
        return time.date() if self.kind == "date" else time
