"""Hostile rows, as plain Python values."""

import datetime as dt
from decimal import Decimal

from tests.oracle.formats import ACCEPTS, near_valid
from tests.oracle.readings import SPELLINGS
from tests.oracle.values import rank
from tests.support.engines import polars_frame

_SMALL = [0, 1, 2, 3, 4, 5, 7, 10, -1, -7, 25]
_NAN, _INFINITY = float("nan"), float("inf")
_DOUBLES = [0.0, -0.0, 0.1, 0.2, 0.3, 0.5, 1.0, 1.1, 1.5, 2.0, -2.5, 100.0, _NAN, _INFINITY, -_INFINITY]
_CENTS = [Decimal(text) for text in ("0", "0.1", "0.2", "0.3", "1", "1.1", "1.5", "2", "-2.5", "100", "9999999.99")]
_WALL_TIMES = [
    dt.datetime.fromisoformat(f"2024-{text}")
    for text in (
        *("01-31T12:00", "02-29T12:00", "03-09T07:00", "03-10T01:30", "03-10T02:30", "03-10T03:30", "03-10T07:00"),
        *("03-30T12:00", "03-31T00:30", "03-31T01:30", "03-31T02:30", "03-31T11:00", "03-31T12:00", "05-02T12:00"),
        *("06-01T11:00", "06-01T12:00", "06-01T12:00:00.000001", "06-01T13:00", "06-02T12:00", "10-26T12:00"),
        *("10-27T00:30", "10-27T01:30", "10-27T02:30", "10-27T13:00", "11-03T01:30", "11-03T05:30", "11-03T06:30"),
    )
]
_INSTANTS = [time.replace(tzinfo=dt.UTC) for time in _WALL_TIMES]
_WORDS = ["", " ", "\t\n", "\u00a0", "\u3000 ", "a", "A", "a ", "ab", "b", "abc\n", "é", "😀", "\uffee", "12", "N/A"]

# For each column: its type, its hostile values, and how to make any number of others.
_SCALARS = {
    "g": ("int", [0, 1, 2], None),
    "h": ("string", ["a", "A", ""], None),
    "z": ("double", [0.0, -0.0, _NAN], None),
    "flag": ("boolean", [True, False], None),
    "n": ("int", [*_SMALL, 2**31 - 1, -(2**31)], int),
    "m": ("int", _SMALL, int),
    "big": ("bigint", [0, 1, 2, 2**53, 2**53 + 1, 2**53 + 2, 2**63 - 2, 2**63 - 1, -(2**63)], lambda n: 2**53 + n),
    "x": ("double", _DOUBLES, lambda n: n / 10),
    "y": ("double", _DOUBLES[:-3], lambda n: n / 4),
    "price": ("decimal(9,2)", _CENTS, lambda n: Decimal(n) / 10),
    "word": ("string", _WORDS, lambda n: f"w{n}"),
    "day": ("date", sorted({time.date() for time in _WALL_TIMES}), lambda n: dt.date(2024, 3, 1) + dt.timedelta(n)),
    "at": ("timestamp", _INSTANTS, lambda n: _INSTANTS[7] + dt.timedelta(hours=n)),
    "until": ("timestamp", _INSTANTS, lambda n: _INSTANTS[7] + dt.timedelta(hours=n, minutes=30)),
    "wall": ("timestamp_ntz", _WALL_TIMES, lambda n: _WALL_TIMES[7] + dt.timedelta(hours=n)),
    "spelled": ("string", list(SPELLINGS), None),
}
# `id` comes late, so that the columns before it get to break ties.
ORDERABLE = [*_SCALARS, *ACCEPTS, "id"]
_TYPES = {
    **{name: type for name, (type, _, _) in _SCALARS.items()},
    **dict.fromkeys(ACCEPTS, "string"),
    "id": "int",
    "xs": "array<double>",
    "grid": "array<array<int>>",
    "items": "array<struct<price:decimal(9,2),word:string,at:timestamp,spelled:string,ips:array<string>>>",
}


def draw_rows(random, count, *, ties):
    """Without `ties`, no value of a column that can be a key is repeated, so counting takes its shortcuts."""

    def maybe(value):
        return None if random.random() < 0.1 else value

    def one(name):
        return maybe(random.choice(_SCALARS[name][1]))

    def some(make):
        return maybe([make() for _ in range(random.choice([0, 1, 1, 2, 3]))])

    def item():
        fields = {name: one(name) for name in ("price", "word", "at", "spelled")}
        return maybe(fields | {"ips": some(lambda: maybe(near_valid(random, "ipv4")))})

    def column(name, pool, make):
        if ties or make is None:
            return [one(name) for _ in range(count)]
        distinct = {rank(value): value for value in [None, *pool, *map(make, range(count))]}
        return random.sample(list(distinct.values()), count)

    columns = {name: column(name, pool, make) for name, (_, pool, make) in _SCALARS.items()}
    return [
        {name: values[id] for name, values in columns.items()}
        | {format: maybe(near_valid(random, format)) for format in ACCEPTS}
        | {"id": id, "xs": some(lambda: one("x")), "grid": some(lambda: some(lambda: one("n"))), "items": some(item)}
        for id in range(count)
    ]


def draw_copy(random, rows, *, ties):
    """The rows after a careless load: a few are lost or changed and, with `ties`, a few are repeated."""
    fates = [0, *[1] * 12, *[2] * ties] if random.random() < 0.7 else [1]
    copy = [dict(row) for row in rows for _ in range(random.choice(fates))]
    for row in random.sample(copy, len(copy) // 8):
        name = random.choice(["m", "x", "price", "word"])
        row[name] = random.choice([None, *_SCALARS[name][1]])
    return copy


def as_frame(rows):
    ddl = ", ".join(f"`{name}` {type}" for name, type in _TYPES.items())
    return polars_frame(ddl, [[row[name] for name in _TYPES] for row in rows])
