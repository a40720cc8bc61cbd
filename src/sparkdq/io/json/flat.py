"""Read flat records with Polars' parser, which uses every core.

That parser changes some values and hides repeated keys. So each record is written out again from what was read, and
counts as read only if this gives back its very text.
"""

from __future__ import annotations

import io
import json
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

import msgspec
import polars as pl

from sparkdq.io.json.records import Block
from sparkdq.io.json.spellings import case_variants
from sparkdq.io.json.syntax import BOOLEAN, INVALID, NUMBER, QUOTED, Column

_FEWEST_RECORDS = 1000
_SAMPLE = 50
_MOST_KEYS = 500
_SPARSEST = 4
"""How many keys there may be for each that a record has. An absent one takes memory too."""
_TYPES: dict[frozenset[type], type[pl.DataType]] = {
    frozenset(): pl.String,
    frozenset({str}): pl.String,
    frozenset({bool}): pl.Boolean,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
}
_KINDS = {pl.String: QUOTED, pl.Boolean: BOOLEAN, pl.Int64: NUMBER, pl.Float64: NUMBER}


class Flat(NamedTuple):
    is_read: pl.Series
    """For each record, whether `texts` has it exactly."""
    texts: pl.DataFrame
    kinds: Mapping[str, str]
    """For each of those columns, its key and its kind of value."""

    def columns(self, start: int, length: int) -> dict[str, Column]:
        """By key, the values of those among these records that are read."""
        texts = self.texts.slice(start, length).filter(self.is_read.slice(start, length))
        return {
            key: Column(text, text, {kind} if text.count() else set())
            for (key, kind), text in zip(self.kinds.items(), texts, strict=True)
        }


class _Style(NamedTuple):
    """How the first records are written. A wrong guess costs time, and changes no value."""

    types: Mapping[str, frozenset[type]]
    """By key, in the order that they first appear, the types of its values."""
    order: list[str]
    """The keys as they stand in a record."""
    optional: set[str]
    space: str


def read_flat(block: Block) -> Flat | None:
    """Read a block with Polars' parser. None where that would save no time, or where Polars stops at a record."""
    records = block.texts
    if len(records) < _FEWEST_RECORDS or not (style := _style(records.head(_SAMPLE).to_list())):
        return None
    # With no escape in a record, its strings stand there as they are. Half a record would stop Polars.
    is_plain = records.str.starts_with("{") & records.str.ends_with("}") & ~records.str.contains("\\", literal=True)
    schema = {key: _TYPES[types] for key, types in style.types.items()}
    lines = block.joined if block.joined and is_plain.all() else _joined(records.set(~is_plain, "{}"))
    try:
        values = pl.read_ndjson(lines, schema=schema, ignore_errors=True)
    except pl.exceptions.PolarsError:
        return None
    if values.shape != (len(records), len(schema)):
        return None
    # As a column's name, a key could be taken for a pattern.
    values.columns = [f"c{n}" for n in range(values.width)]
    names = dict(zip(schema, values.columns, strict=True))
    texts = values.lazy().select(_text(names[key], types) for key, types in style.types.items())
    written = _written(names, style, {key for key, name in names.items() if values[name].has_nulls()})
    found = texts.with_columns(is_read=is_plain & (written == records)).collect()
    return Flat(found["is_read"], found.drop("is_read"), {key: _KINDS[dtype] for key, dtype in schema.items()})


def _style(sample: list[str]) -> _Style | None:
    """How the records are written. None unless they are flat, and most would be written back the same."""
    try:
        rows = list(map(msgspec.json.Decoder(dict).decode, sample))
    except INVALID:
        return None
    keys = dict.fromkeys(chain.from_iterable(rows))
    if not 0 < len(keys) <= min(_MOST_KEYS, _SPARSEST * sum(map(len, rows)) / len(rows)):
        return None
    if case_variants(keys):  # Polars cannot tell whether one record has both, if a value is `null`.
        return None
    types = {key: frozenset(type(row.get(key)) for row in rows) - {type(None)} for key in keys}
    if not all(each in _TYPES for each in types.values()):
        return None
    order, space = list(max(rows, key=len) | keys), " " if '": ' in sample[0] else ""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(f",{space}", f":{space}")).encode
    written = (encode({key: row[key] for key in order if key in row}) for row in rows)
    if 2 * sum(text == again and "\\" not in text for text, again in zip(sample, written, strict=True)) <= len(sample):
        return None
    return _Style(types, order, {key for key in order[1:] if not all(key in row for row in rows)}, space)


def _joined(records: pl.Series) -> bytes:
    lines = io.BytesIO()
    records.to_frame().write_csv(lines, include_header=False, quote_style="never")
    return lines.getvalue()


def _text(name: str, types: frozenset[type]) -> pl.Expr:
    text = pl.col(name).cast(pl.String)
    # JavaScript and Go write 2.0 as 2.
    return text.str.strip_suffix(".0") if types == {int, float} else text


def _written(names: Mapping[str, str], style: _Style, with_nulls: set[str]) -> pl.Expr:
    """Each record as JSON, from its values' texts. Fixed text waits in `pending`, as fewer pieces join faster."""
    pieces, pending = [], ""
    for n, key in enumerate(style.order):
        before = f",{style.space}" if n else "{"
        label = f"{before}{json.dumps(key, ensure_ascii=False)}:{style.space}"
        quote, text = '"' if style.types[key] <= {str} else "", pl.col(names[key])
        if key in with_nulls:
            member = pl.concat_str(pl.lit(pending + label + quote), text, pl.lit(quote))
            pieces.append(member.fill_null(pending if key in style.optional else f"{pending}{label}null"))
            pending = ""
        else:
            pieces += [pl.lit(pending + label + quote), text]
            pending = quote
    return pl.concat_str(*pieces, pl.lit(pending + "}"))
