"""JSON records in temporary Parquet files, with a column of text for each key."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sparkdq.backends.stored import RECORD, is_ours
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.flat import read_flat
from sparkdq.io.json.records import Block
from sparkdq.io.json.spellings import case_variants, to_unite
from sparkdq.io.json.syntax import BOOLEAN, NESTED, NUMBER, QUOTED, TOO_DEEP, Column, as_columns, members, too_deep
from sparkdq.io.scratch import scratch_folder

MOST_COLUMNS = 5000
_TOO_WIDE = f"its records have over {MOST_COLUMNS:,} different keys"
# Each run costs something for each column, so wide records get longer runs.
_RUN_BYTES, _FEWEST_RECORDS = 1 << 20, 250


class Parsed(NamedTuple):
    """Some of a run's records."""

    rows: pl.Series
    """Their positions in the run."""
    columns: Mapping[str, Column]
    faults: Mapping[int, str]
    """By position among `rows`, why a record is broken."""
    in_two_cases: frozenset[str] = frozenset()
    """The keys, in lower case, that one record has in two spellings."""


def parse(block: Block) -> Iterator[list[Parsed]]:
    """Each run of records in at most two parts: those that Polars is proven to read exactly, and the others."""
    records = block.texts
    if records.is_empty():
        return
    flat = read_flat(block)
    is_read = flat.is_read if flat else pl.repeat(False, len(records), eager=True)
    # Any of the others may have new keys, and each key is a column as long as the run.
    step = len(records) * _RUN_BYTES // int(records.str.len_bytes().sum())
    step = len(records) if is_read.all() else max(step, _FEWEST_RECORDS)
    for start in range(0, len(records), step):
        read, parts = is_read.slice(start, step), []
        if flat and read.any():
            parts.append(Parsed(read.arg_true(), flat.columns(start, step), {}))
        if not read.all():
            if (rest := members(records.slice(start, step).filter(~read).to_list(), MOST_COLUMNS)) is None:
                raise DataAccessError(_TOO_WIDE)
            parts.append(Parsed((~read).arg_true(), as_columns(rest.values), rest.faults, rest.in_two_cases))
        yield parts


class Staged:
    def __init__(self, strings: Collection[str] = ()) -> None:
        """`strings` are the keys, in lower case, whose values must be strings."""
        self._strings = strings
        self._string_fields: set[str] = set()
        self.folder = scratch_folder()
        self.fields: dict[str, str] = {}
        """By key, its field: `c0` onwards."""
        self.bare_kinds: dict[str, set[str]] = {}
        """By field, which of `NUMBER` and `BOOLEAN` its values hold without quotes."""
        self.with_nesting: set[str] = set()
        """The fields that hold an object, an array or what should be a string. Their JSON text is `<field> json`."""
        self.mixed: set[str] = set()
        """The fields with both strings and other values. `<field> quoted` tells them apart."""
        self.faults: dict[int, str] = {}
        """By row, why its record is broken."""
        self.rows = 0
        self._parts: list[Path] = []
        self._in_two_cases: set[str] = set()
        self._usually_quoted: dict[str, bool] = {}

    def add(self, parsed: Sequence[Parsed], partition: Mapping[str, str | None]) -> None:
        folders = {self._field(key): pl.lit(value, pl.String) for key, value in partition.items()}
        for each in parsed:
            self._in_two_cases |= each.in_two_cases
            if partition:  # Every record has its folders' keys.
                self._in_two_cases |= case_variants({*partition, *each.columns}).keys() & map(str.lower, partition)
        parts = [self._stored(each) for each in parsed]
        part = pl.concat(parts, how="diagonal").sort("row") if len(parts) > 1 else parts[0]
        part = part.with_columns(**{name: value for name, value in folders.items() if name not in part})
        self._parts.append(self.folder / f"{len(self._parts)}.parquet")
        part.drop("row").write_parquet(self._parts[-1], compression="uncompressed", statistics=False)
        self.rows += part.height

    def _stored(self, parsed: Parsed) -> pl.DataFrame:
        """What to store for these records. It notes their faults, and the kinds of their values."""
        rows, columns = parsed.rows.cast(pl.Int64) + self.rows, parsed.columns
        self.faults |= zip(rows.gather(list(parsed.faults)), parsed.faults.values(), strict=True)
        if len(self.fields.keys() | columns.keys()) > MOST_COLUMNS:
            raise DataAccessError(_TOO_WIDE)
        stored = {"row": rows, RECORD: pl.repeat(None, len(rows), dtype=pl.String, eager=True)}
        for key, column in columns.items():
            if key == RECORD:  # An earlier run's quarantine says here why a record was broken.
                stored[RECORD] = column.text
            if is_ours(key):
                continue
            name = self._field(key)
            stored[name] = column.text
            self.bare_kinds.setdefault(name, set()).update(column.kinds & {NUMBER, BOOLEAN})
            # Only a part that departs from the field's first values stores which of its own have quotes.
            is_quoted = {kind == QUOTED for kind in column.kinds}
            if is_quoted and is_quoted != {self._usually_quoted.setdefault(name, max(is_quoted))}:
                self.mixed.add(name)
                stored[f"{name} quoted"] = (
                    column.json.str.starts_with('"')
                    if len(is_quoted) > 1
                    else pl.repeat(max(is_quoted), len(rows), eager=True)
                )
            if NESTED in column.kinds or (name in self._string_fields and column.kinds - {QUOTED}):
                self.with_nesting.add(name)
                # In its text, the string "[1]" could not be told from an array.
                stored[f"{name} json"] = column.json
                self.faults |= dict.fromkeys(rows.gather(too_deep(column.json)), TOO_DEEP)
        return pl.DataFrame(stored)

    def _field(self, key: str) -> str:
        name = self.fields.setdefault(key, f"c{len(self.fields)}")
        if key.lower() in self._strings:
            self._string_fields.add(name)
        return name

    def finish(self, named: Collection[str]) -> pl.LazyFrame:
        """All the rows. Keys that differ only in case become one field, as the checks have `named` it."""
        nested = (f"{name} json" for name in self.with_nesting)
        schema = dict.fromkeys([RECORD, *self.fields.values(), *nested], pl.String)
        flags = {f"{name} quoted": pl.Boolean for name in self.mixed}
        rows = pl.scan_parquet(self._parts, schema={**schema, **flags}, missing_columns="insert", glob=False)
        united = {f"{name} quoted": self._is_quoted(name) for name in self.mixed}
        for keys in to_unite(self.fields, self._in_two_cases, named):
            first, *others = names = [self.fields[keys[0]], *map(self.fields.pop, keys[1:])]
            united[first] = pl.coalesce(names)
            united[f"{first} quoted"] = pl.coalesce(map(self._is_quoted, names))
            self.mixed.add(first)
            self.bare_kinds.setdefault(first, set()).update(*(self.bare_kinds.pop(name, ()) for name in others))
            if written := [f"{name} json" for name in names if name in self.with_nesting]:
                united[f"{first} json"] = pl.coalesce(written)
                self.with_nesting.add(first)
        return rows.with_columns(**united)

    def _is_quoted(self, name: str) -> pl.Expr:
        """NULL where the field is."""
        usual = self._usually_quoted.get(name, True)
        is_quoted = pl.col(f"{name} quoted").fill_null(usual) if name in self.mixed else pl.lit(usual)
        return pl.when(pl.col(name).is_not_null()).then(is_quoted)
