"""Take JSON text apart one level at a time, keeping each value as it was written.

msgspec validates the text, and gives each value as a `Raw` slice of it. The slices are moved by `map` and `chain`, so
Python code runs only for a record that is broken.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain
from operator import methodcaller
from typing import Any, NamedTuple

import msgspec
import polars as pl
from msgspec import Raw

from sparkdq.io.json.spellings import case_variants

BOOLEAN = "true|false"
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
QUOTED, NESTED, NOT_FINITE = "quoted", "nested", "not finite"
_KINDS = {
    start: kind
    for kind, starts in {NUMBER: b"-0123456789", BOOLEAN: b"tf", QUOTED: b'"', NESTED: b"[{", NOT_FINITE: b"NI"}.items()
    for start in starts
}
"""A value's kind, by its first byte."""
DEEPEST = 32
STRING = r'"(?:[^"\\]|\\.)*"'
BRACKETED = reduce(lambda inner, _: rf'[\[{{](?:[^"\[\]{{}}]|{STRING}|{inner})*[\]}}]', range(DEEPEST), STRING)
"""Balanced brackets of at most `DEEPEST` levels, whether or not they hold valid JSON."""
TOO_DEEP = f"not one object of at most {DEEPEST} levels"
INVALID = (msgspec.DecodeError, RecursionError)

_OBJECT, _ARRAY = msgspec.json.Decoder(dict[str, Raw]), msgspec.json.Decoder(list[Raw])
_ENCODER = msgspec.json.Encoder()
_SAMPLE = 20
_CELLS_AT_ONCE = 200_000
# Python writes these words, which JSON lacks. While it is parsed, each is a number that no file holds, and a space.
_STAND_INS = {word: f"-0e-{secrets.randbits(128):039}" for word in ("-Infinity", "Infinity", "NaN")}


class Members(NamedTuple):
    values: dict[str, pl.Series]
    """By key, each object's value as JSON text. It is NULL where the key is absent or `null`."""
    faults: dict[int, str]
    """By position, why a text cannot be read as an object."""
    in_two_cases: frozenset[str] = frozenset()
    """The keys, in lower case, that one object has in two spellings."""


class Column(NamedTuple):
    text: pl.Series
    """A string's content, and any other value as it was written."""
    json: pl.Series
    """Each value as it was written. To save memory, it is `text` if all are strings."""
    kinds: set[str]
    """Which of `NUMBER`, `BOOLEAN`, `QUOTED`, `NESTED` and `NOT_FINITE` it holds."""


def members(objects: Sequence[str], most_keys: int) -> Members | None:
    """The objects' values by key. None if they have more different keys than `most_keys`."""
    found = _alike_members(objects) or _any_members(objects, most_keys)
    return found if found and len(found.values) <= most_keys else None


def elements(arrays: Sequence[str]) -> tuple[pl.Series, pl.Series]:
    """The elements of valid arrays as JSON text, end to end, and the length of each array."""
    lists = list(map(_ARRAY.decode, _with_stand_ins(arrays)))
    values = _without_stand_ins(as_series(list(chain.from_iterable(lists))))
    return _without_nulls(values), pl.Series(list(map(len, lists)), dtype=pl.Int64)


def owners(sizes: pl.Series) -> pl.Series:
    """For the parts of containers of these sizes, laid end to end, the position of each part's container."""
    return pl.select(pl.int_range(len(sizes), dtype=pl.UInt32).repeat_by(sizes).explode().drop_nulls()).to_series()


def as_series(values: Sequence[Raw]) -> pl.Series:
    lines = _split(_ENCODER.encode_lines(values)) if values else pl.Series(dtype=pl.String)
    # An indented value has line breaks of its own.
    return lines if len(lines) == len(values) else pl.Series(list(map(bytes, values))).cast(pl.String)


def as_text(values: pl.Series) -> pl.Series:
    """A string's content, and any other value as it was written."""
    bare, escaped = values.str.strip_chars('"'), values.str.contains("\\", literal=True)
    if not escaped.any():
        return bare
    strings = pl.when(escaped & values.str.starts_with('"')).then(values)
    return pl.select(pl.coalesce(strings.str.json_decode(pl.String), bare)).to_series()


def as_columns(values: Mapping[str, pl.Series]) -> dict[str, Column]:
    """Convert several columns. Short ones are joined first, since each call to Polars has a cost of its own."""
    keys, height = list(values), max(map(len, values.values()), default=1)
    columns, step = {}, max(1, _CELLS_AT_ONCE // height)
    for some in (keys[start : start + step] for start in range(0, len(keys), step)):
        stacked = pl.concat([values[key] for key in some], rechunk=True)
        texts, starts = as_text(stacked), stacked.cast(pl.Binary).bin.get(0)
        kinds = starts.reshape((len(some), height)).arr.unique().to_list()
        for n, key in enumerate(some):
            found = {_KINDS[start] for start in kinds[n] if start}
            text = texts.slice(n * height, height)
            columns[key] = Column(text, text if found <= {QUOTED} else values[key], found)
    return columns


def too_deep(values: pl.Series) -> pl.Series:
    """The positions of the values that make their record deeper than `DEEPEST`."""
    doubted = (values.str.count_matches(r"[\[{]") >= DEEPEST).arg_true()
    if doubted.is_empty():
        return doubted
    return doubted.filter(~("[" + values.gather(doubted) + "]").str.contains(f"^{BRACKETED}$"))


def _alike_members(objects: Sequence[str]) -> Members | None:
    """The quick way, through structs. None unless all are valid objects, with no keys but those of the first few."""
    try:
        keys = tuple(dict.fromkeys(chain.from_iterable(map(_OBJECT.decode, objects[:_SAMPLE]))))
        rows = map(_struct_decoder(keys).decode, objects)
        lines = _ENCODER.encode_lines(chain.from_iterable(map(msgspec.structs.astuple, rows)))
    except (*INVALID, ValueError):  # A struct's keys cannot hold a quote, a backslash or a control character.
        return None
    if not keys or case_variants(keys) or len(values := _split(lines)) != len(keys) * len(objects):
        return None
    present = values != ""
    if _may_repeat_keys(objects, int(present.sum()), lines.count(b'"')):
        return None
    values = pl.select(pl.when(present & (values != "null")).then(values)).to_series().rechunk()
    by_key = values.gather(_transposition(len(objects), len(keys)))
    return Members({key: by_key.slice(n * len(objects), len(objects)) for n, key in enumerate(keys)}, {})


def _transposition(rows: int, columns: int) -> pl.Series:
    """The positions that turn values row by row into values column by column."""
    firsts = pl.DataFrame({"column": pl.int_range(columns, dtype=pl.UInt32, eager=True)})
    steps = pl.select(row=pl.int_range(0, rows * columns, columns, dtype=pl.UInt32))
    return firsts.join(steps, how="cross", maintain_order="left_right").sum_horizontal()


@lru_cache(maxsize=16)
def _struct_decoder(keys: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    """Decodes an object with some of the keys. An absent one is empty text."""
    names = {f"f{n}": key for n, key in enumerate(keys)}
    fields = [(name, Raw, Raw(b"")) for name in names]
    return msgspec.json.Decoder(msgspec.defstruct("Row", fields, rename=names, forbid_unknown_fields=True, gc=False))


def _any_members(objects: Sequence[str], most_keys: int) -> Members | None:
    rows: list[dict[str, Raw]] = []
    faults, pending = {}, iter(_with_stand_ins(objects))
    while len(rows) < len(objects):
        try:
            rows.extend(map(_OBJECT.decode, pending))
        except INVALID as error:
            faults[len(rows)] = _fault(objects[len(rows)], error)
            rows.append({})
    keys = _without_stand_ins(pl.Series(list(chain.from_iterable(rows)), dtype=pl.String))
    if keys.n_unique() > most_keys:
        return None
    values = _without_stand_ins(as_series(list(chain.from_iterable(map(dict.values, rows)))))
    valid = {n: text for n, text in enumerate(objects) if n not in faults}
    if _may_repeat_keys(valid.values(), len(keys), int(values.str.count_matches('"', literal=True).sum())):
        faults |= {n: "a key is repeated" for n, text in valid.items() if _count_keys(text) > len(rows[n])}
    sizes = pl.Series(list(map(len, rows)), dtype=pl.Int64)
    pairs = pl.DataFrame({"key": keys, "row": owners(sizes), "value": _without_nulls(values)})
    columns = {}
    for (key,), (places, found) in pairs.partition_by("key", as_dict=True, include_key=False).items():
        picks = pl.repeat(None, len(rows), dtype=pl.UInt32, eager=True)
        columns[key] = found.gather(picks.scatter(places, pl.int_range(len(places), eager=True)))
    if not case_variants(columns):
        return Members(columns, faults)
    is_twice = pairs.select("row", pl.col("key").str.to_lowercase()).is_duplicated()
    return Members(columns, faults, frozenset(map(str.lower, keys.filter(is_twice).unique())))


def _fault(text: str, error: Exception) -> str:
    if not text.lstrip().startswith("{"):
        return "not a JSON object"
    return TOO_DEEP if isinstance(error, RecursionError) or "trailing characters" in str(error) else "not valid JSON"


def _may_repeat_keys(objects: Iterable[str], keys: int, quotes_in_values: int) -> bool:
    """Whether an object may repeat a key. The parser drops a repeat, which leaves its quotes unaccounted for."""
    return "".join(objects).count('"') != 2 * keys + quotes_in_values


def _count_keys(text: str) -> int:
    try:
        return len(json.loads(text, object_pairs_hook=list, parse_int=str))
    except RecursionError:  # It is broken for its depth.
        return 0


def _split(lines: bytes) -> pl.Series:
    return pl.read_lines(lines).to_series()


def _without_nulls(values: pl.Series) -> pl.Series:
    return values.set(values == "null", None)


def _with_stand_ins(texts: Sequence[str]) -> Sequence[str]:
    joined = "".join(texts)
    for word, number in _STAND_INS.items():
        if word in joined:
            texts = list(map(methodcaller("replace", word, f"{number} "), texts))
    return texts


def _without_stand_ins(texts: pl.Series) -> pl.Series:
    if texts.str.contains("-0e-", literal=True).any():
        for word, number in _STAND_INS.items():
            texts = texts.str.replace_all(f"{number} ?", word)
    return texts
