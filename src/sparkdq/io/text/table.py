"""Columns of text, as the readers of CSV, JSON and Excel give them."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from sparkdq.backends.stored import INPUT_FILE, RECORD, is_ours
from sparkdq.exceptions import DataAccessError
from sparkdq.io.partitions import partition_keys
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.text.measuring import measure

_MOST_SCANS = 32


@dataclasses.dataclass(frozen=True)
class TextTable:
    """Fields are named by position, `c0` onwards, so that no column's name can be taken for a pattern."""

    scan: Callable[[Sequence[str]], pl.LazyFrame]
    """The fields, with the given spellings as NULL; then `_dq_record`, if any record is broken."""
    names: Mapping[str, str]
    """Each field's name as a column."""
    details: Mapping[str, object] = dataclasses.field(default_factory=dict)
    """How it was read, for the report."""
    empty_rows: int = 0
    broken: int = 0
    plain_types: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The types that are already known to read every row."""
    stored_numbers: Collection[str] = ()
    """The fields that the format itself holds numbers in, so that a point is a decimal point."""
    nested: Collection[str] = ()
    """The fields that are structs or arrays, and not text."""
    delimiters: frozenset[str] = frozenset()
    """Those of its files, if they have any."""
    top: pl.LazyFrame | None = None
    """Enough of the first records for a sample, where the reader has a quicker way to them than `scan`."""
    names_files: bool = False
    """Whether `scan` has `_dq_input_file`."""

    def whole_records(self, nulls: Sequence[str]) -> pl.LazyFrame:
        """The records that are not broken. A broken one's values may be in the wrong columns, so decide no type."""
        return self.scan(nulls).filter(pl.col(RECORD).is_null()) if self.broken else self.scan(nulls)


def with_nulls(frame: pl.LazyFrame, fields: Sequence[str], nulls: Sequence[str]) -> pl.LazyFrame:
    if not (nulls and fields):
        return frame
    return frame.with_columns(pl.when(~pl.col(field).is_in(nulls)).then(field) for field in fields)


def still_broken(table: TextTable, header: Mapping[str, str]) -> TextTable:
    """The table, in which a record that an earlier run quarantined as broken is broken too."""
    field = next((field for field, name in header.items() if name == RECORD), None)
    if field is None:
        return table
    earlier = pl.when(pl.col(field).str.strip_chars() != "").then(field)
    record = (pl.coalesce(RECORD, earlier) if table.broken else earlier).alias(RECORD)
    broken = table.scan(()).select(record.count()).collect().item()
    if not broken:
        return table
    return dataclasses.replace(
        table, scan=lambda nulls: table.scan(nulls).with_columns(record), broken=broken, top=None
    )


def column_names(header: Mapping[str, str], rows: pl.LazyFrame) -> dict[str, str]:
    """A name for each field, leaving out those with neither name nor values, and an earlier run's."""
    unnamed = dict.fromkeys((field for field, name in header.items() if not name), _is_used)
    unused = {field for field, found in measure(rows, unnamed).items() if not found["used"]}
    fields: dict[str, str] = {}
    written = set(header.values())
    for n, (field, name) in enumerate(header.items()):
        if field in unused or is_ours(name):
            continue
        unique = name or f"_c{n}"
        while unique in fields or (unique != name and unique in written):
            unique += f"_{n}"
        fields[unique] = field
    if not fields:
        raise DataAccessError("it names no column")
    return {field: name for name, field in fields.items()}


def _is_used(text: pl.Expr) -> dict[str, pl.Expr]:
    return {"used": (text != "").any()}


def shared_spellings(names_by_file: Iterable[Iterable[str]]) -> dict[str, str]:
    """Each name's spelling in a table of several files: the first, unless one file has it in two letter cases."""
    first: dict[str, str] = {}
    spellings: dict[str, None] = {}
    distinct: set[str] = set()
    for names in map(dict.fromkeys, names_by_file):
        distinct.update(name for name, count in Counter(map(str.lower, names)).items() if count > 1)
        spellings |= names
    return {name: name if name.lower() in distinct else first.setdefault(name.lower(), name) for name in spellings}


def unite(tables: Mapping[Path, TextTable], root: Path, folder: str, placed: bool = False) -> TextTable:
    """Several files as one table. Columns are matched by name in any case, and `key=value` folders add theirs.

    `placed` says that each broken record names its file already. Rows name theirs by its path below `folder`.
    """
    partitions = {path: partition_keys(path, root) for path in tables}
    first = next(iter(tables.values()))
    if len(tables) == 1 and not any(partitions.values()):
        return first
    spelling = shared_spellings([*(table.names.values() for table in tables.values()), *partitions.values()])
    by_name = {name: f"c{n}" for n, name in enumerate(dict.fromkeys(spelling.values()))}
    fields = {name: by_name[shared] for name, shared in spelling.items()}

    names_files = len(tables) > 1 or first.names_files

    def scan_file(path: Path, table: TextTable, nulls: Sequence[str]) -> pl.LazyFrame:
        values = {fields[key]: pl.lit(value, pl.String) for key, value in partitions[path].items()}
        values |= {fields[name]: pl.col(field) for field, name in table.names.items()}
        if names_files:
            values[INPUT_FILE] = pl.col(INPUT_FILE) if table.names_files else pl.lit(str(path).removeprefix(folder))
        if table.broken:
            values[RECORD] = pl.col(RECORD) if placed else f"{path.relative_to(root)}, " + pl.col(RECORD)
        return table.scan(nulls).select(**values)

    staged = _staged([scan_file(*each, ()) for each in tables.items()]) if len(tables) > _MOST_SCANS else None

    def scan(nulls: Sequence[str]) -> pl.LazyFrame:
        if staged is not None:
            return with_nulls(staged, list(by_name.values()), nulls)
        return pl.concat([scan_file(*each, nulls) for each in tables.items()], how="diagonal")

    return TextTable(
        scan,
        {field: name for name, field in by_name.items()},
        {key: value for key, value in first.details.items() if all(t.details[key] == value for t in tables.values())},
        empty_rows=sum(table.empty_rows for table in tables.values()),
        broken=sum(table.broken for table in tables.values()),
        delimiters=frozenset().union(*(table.delimiters for table in tables.values())),
        names_files=names_files,
    )


def _staged(frames: Sequence[pl.LazyFrame]) -> pl.LazyFrame:
    """Frames of text as one scan of temporary files. Hundreds of scans in one query leave Polars hanging."""
    folder, parts = scratch_folder(), []
    names: dict[str, type[pl.String]] = {}
    for start in range(0, len(frames), _MOST_SCANS):
        rows = pl.concat(frames[start : start + _MOST_SCANS], how="diagonal")
        names |= dict.fromkeys(rows.collect_schema(), pl.String)
        parts.append(folder / f"{start}.parquet")
        rows.sink_parquet(parts[-1], compression="lz4", statistics=False)
    return pl.scan_parquet(parts, schema=names, missing_columns="insert", glob=False)
