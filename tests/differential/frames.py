"""Hostile frames: two columns of each type, drawn from the values that break things."""

import datetime as dt

import polars as pl

from sparkdq.sql.syntax.type_names import parse_type
from tests.support.engines import polars_frame

ZONES = ["UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "America/Sao_Paulo", "Australia/Lord_Howe"]

_SMALL = [0, 1, -1, 2, 3, 5, 7, -7, 10, 12, 25, 100]
_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 1.5, 2.5, -2.5, 1.005, 0.3, 100.0, 1e7, 1e-4, "NaN", "Infinity", "-Infinity"]
_WALL_TIMES = [
    *("2024-01-05T10:00:00", "2024-02-29T23:59:59.999999", "1969-12-31T23:59:59.5", "1970-01-01T00:00:00"),
    *("2024-03-10T02:30:00", "2024-03-10T07:00:00", "2024-11-03T01:30:00", "2024-11-03T06:30:00"),
    *("2024-03-31T02:30:00", "2024-10-27T02:30:00", "2024-10-27T00:30:00", "2018-11-04T00:00:00"),
    *("2024-06-01T12:00:00", "2021-01-03T00:00:00", "2024-01-31T12:00:00", "1900-01-01T00:00:00"),
    *("0001-01-03T00:00:00", "9999-12-29T23:59:59", "2150-07-01T12:00:00"),
]
_TEXTS = [
    *("", " ", "a", "A", "abc", " abc ", "a b", "a,b,,c", "a.b", "50%", "a_b", "d'or", "a\\b", "${x}", "abc\n", "\tx"),
    *("é", "École", "straße", "İ", "ΟΔΟΣ", "é😀", "\u00a0", "日本語", "N/A", "true", " Yes ", "NaN", "-inf"),
    *("0", "1", "-7", "+12", " 12 ", "007", "1.5", "1.005", ".5", "5.", "1e3", "1,5", "1.5f", "2147483648"),
    *("9007199254740993", "-9223372036854775808", "1e400", "2024", "2024-1-5", "2024-02-30", "2024-01-05 junk"),
    *("2024-01-05", "2024-01-05 10:00:00", "2024-03-10 02:30:00", "2024-01-05T10:00:00.1234567+02:00"),
    *("2024-01-05T10:00:00Z", "2024-01-05T10:00Z", "2024-01-05 25:00:00", "05/01/2024", "5/1/24", "Jan 5, 2024"),
]

# By the word that forms use for it: a type, and its values.
POOLS = {
    "boolean": ("boolean", [True, False]),
    "tinyint": ("tinyint", [*_SMALL, 127, -128]),
    "int": ("int", [*_SMALL, 365, 2**31 - 1, -(2**31)]),
    "bigint": ("bigint", [*_SMALL, 1704412800, 2**53, 2**53 + 1, 2**63 - 1, -(2**63)]),
    "float": ("float", [*_FLOATS, 16777216.0, 3.4e38]),
    "double": ("double", [*_FLOATS, 2.0**53, 123456789.125, 1e21, 1.7e308, 5e-300]),
    "decimal": ("decimal(9,2)", ["0", "1", "-1", "0.1", "0.05", "2.5", "-2.5", "1.25", "100", "9999999.99", "-0.01"]),
    "wide": ("decimal(38,18)", ["0", "1", "-3", "0.1", "2.5", "1e-18", "0.0000005", "9007199254740993", "9" * 20]),
    "string": ("string", _TEXTS),
    "binary": ("binary", [b"", b"a", b"\xc3\xa9", b"\x00\xff"]),
    "date": ("date", sorted({time[:10] for time in _WALL_TIMES})),
    "timestamp": ("timestamp", [time + "Z" for time in _WALL_TIMES]),
    "ntz": ("timestamp_ntz", _WALL_TIMES),
    "duration": ("interval day to second", [dt.timedelta(seconds=n) for n in (0, 0.5, -1, 3600, 86400, -90000, 1e9)]),
    "ints": ("array<int>", [[], [1], [1, 2, 3], [3, 1, 1], [None], [1, None], [2**31 - 1, 1], [0, -7]]),
    "doubles": ("array<double>", [[], [1.5], [0.0, -0.0], ["NaN", 1.0], [None, "-Infinity"]]),
    "strings": ("array<string>", [[], [""], ["a", "b"], ["b", None, "a"], ["é", "1", "1"]]),
    "struct": ("struct<n:int,s:string>", [{"n": n, "s": s} for n in (1, 2, None) for s in ("a", None)]),
    "structs": ("array<struct<n:int,s:string>>", [[], [None], [{"n": 1, "s": "a"}, {"n": None, "s": "b"}]]),
    "map": ("map<string,int>", [{}, {"a": 1}, {"a": 1, "b": None}, {"b": None, "a": 1}, {"": 0, "abc": -7}]),
}
TYPES = {word: parse_type(ddl) for word, (ddl, _) in POOLS.items()}


def columns_of(word):
    return [f"{word}_1", f"{word}_2"]


def draw_frame(random, rows):
    """`id` numbers the rows, and `part` splits them into a few groups."""
    names = [(name, word) for word in POOLS for name in columns_of(word)]
    ddl = "id int, part int, " + ", ".join(f"{name} {POOLS[word][0]}" for name, word in names)

    def value(word):
        return None if random.random() < 0.1 else random.choice(POOLS[word][1])

    return polars_frame(
        ddl, [(id, random.choice([0, 1, 2, None]), *(value(w) for _, w in names)) for id in range(rows)]
    )


def plain(series):
    """Values that compare with ==, whatever their range: times are integers, and NaN is text."""
    if isinstance(series.dtype, pl.Map):
        return [None if row is None else sorted(row, key=repr) for row in plain(series.map.entries())]
    if isinstance(series.dtype, pl.Struct):
        fields = zip(*(plain(field) for field in series.struct.unnest()), strict=True)
        return [row if present else None for row, present in zip(fields, series.is_not_null(), strict=True)]
    if isinstance(series.dtype, pl.List):
        return [None if row is None else plain(row) for row in series]
    return [
        "NaN" if value != value else value for value in (series.to_physical() if series.dtype.is_temporal() else series)
    ]
