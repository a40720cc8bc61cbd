"""JSON records in temporary Parquet files, with a column of text for each key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from sparkdq.backends.base import RECORD, is_ours
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.records import Block
from sparkdq.io.json.syntax import BOOLEAN, NUMBER, TOO_DEEP, as_text, members, too_deep
from sparkdq.io.scratch import scratch_folder

MOST_COLUMNS = 5000
_DIGITS = frozenset(b"-0123456789")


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
        self.faults: dict[int, str] = {}
        """By row, why its record is broken."""
        self.rows = self.empty_rows = 0
        self._parts: list[Path] = []
        self._files: dict[str, set[Path]] = defaultdict(set)

    def add(self, block: Block, file: Path, partition: Mapping[str, str | None]) -> None:
        self.empty_rows += block.empty_lines
        if not block.texts:
            return
        found = members(block.texts, MOST_COLUMNS)
        if found is None or len(self.fields.keys() | found.values.keys()) > MOST_COLUMNS:
            raise DataAccessError(f"its records have over {MOST_COLUMNS:,} different keys")
        folders = {self._field(key, file): pl.lit(value, pl.String) for key, value in partition.items()}
        written = {self._field(key, file): each for key, each in found.values.items() if not is_ours(key)}
        columns = self._texts(written, found.faults)
        # An earlier run's quarantine says here why a record was broken.
        earlier = found.values.get(RECORD, pl.repeat(None, len(block.texts), dtype=pl.String, eager=True))
        part = pl.DataFrame({**columns, RECORD: as_text(earlier)})
        part = part.with_columns(**{name: value for name, value in folders.items() if name not in columns})
        self._parts.append(self.folder / f"{len(self._parts)}.parquet")
        part.write_parquet(self._parts[-1], compression="lz4", statistics=False)
        self.faults |= {self.rows + row: cause for row, cause in found.faults.items()}
        self.rows += len(block.texts)

    def _texts(self, written: Mapping[str, pl.Series], faults: dict[int, str]) -> dict[str, pl.Series]:
        """The columns to store for JSON values. It notes their kinds, and adds those that are too deep to `faults`."""
        columns = {}
        for name, values in written.items():
            # A value's first character tells its kind.
            starts = set(values.cast(pl.Binary).bin.get(0).unique().drop_nulls())
            kinds = self.bare_kinds.setdefault(name, set())
            kinds.update(kind for kind, first in ((NUMBER, _DIGITS), (BOOLEAN, b"tf")) if not starts.isdisjoint(first))
            columns[name] = as_text(values) if ord('"') in starts else values
            if not starts.isdisjoint(b"[{") or (name in self._string_fields and starts - {ord('"')}):
                self.with_nesting.add(name)
                # In its text, the string "[1]" could not be told from an array.
                columns[f"{name} json"] = values
                faults |= dict.fromkeys(too_deep(values), TOO_DEEP)
        return columns

    def _field(self, key: str, file: Path) -> str:
        self._files[key].add(file)
        name = self.fields.setdefault(key, f"c{len(self.fields)}")
        if key.lower() in self._strings:
            self._string_fields.add(name)
        return name

    def finish(self) -> pl.LazyFrame:
        """All the rows. Keys that differ only in case become one field, unless a file has more than one of them."""
        nested = (f"{name} json" for name in self.with_nesting)
        schema = dict.fromkeys([RECORD, *self.fields.values(), *nested], pl.String)
        rows = pl.scan_parquet(self._parts, schema=schema, missing_columns="insert", glob=False)
        spellings = defaultdict(list)
        for key in self.fields:
            spellings[key.lower()].append(key)
        united = {}
        for keys in spellings.values():
            files = [file for key in keys for file in self._files[key]]
            if len(keys) > 1 and len(files) == len(set(files)):
                first, *others = names = [self.fields[keys[0]], *map(self.fields.pop, keys[1:])]
                united[first] = pl.coalesce(names)
                self.bare_kinds.setdefault(first, set()).update(*(self.bare_kinds.pop(name, ()) for name in others))
                if written := [f"{name} json" for name in names if name in self.with_nesting]:
                    united[f"{first} json"] = pl.coalesce(written)
                    self.with_nesting.add(first)
        return rows.with_columns(**united)
