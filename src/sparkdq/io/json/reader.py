"""JSON records as columns: text for plain values, and structs or arrays for nested ones."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from sparkdq.backends.base import RECORD
from sparkdq.core.reading import ReadOptions, strptime_format
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.records import split_records
from sparkdq.io.json.shapes import shape
from sparkdq.io.json.syntax import NUMBER, as_text, bare_kinds, fault, members
from sparkdq.io.partitions import partition_keys
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.source import Source
from sparkdq.io.text.decoding import naming, open_text
from sparkdq.io.text.table import TextTable, with_nulls
from sparkdq.io.text.working_types import typed_source

MOST_COLUMNS = 5000


@dataclass
class _Staged:
    """Records in temporary Parquet files: `place`, `text`, `fault`, an `earlier` fault, and a text for each key."""

    folder: Path = field(default_factory=scratch_folder)
    parts: list[Path] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    bare_kinds: dict[str, set[str]] = field(default_factory=dict)
    with_nesting: set[str] = field(default_factory=set)
    empty_rows: int = 0

    def add(self, block: pl.DataFrame, file: str, partition: dict[str, str | None]) -> None:
        records = block.filter(pl.col("text") != "").with_columns(fault=fault(pl.col("text")))
        self.empty_rows += block.height - records.height
        found = members(records["text"].set(records["fault"].is_not_null(), None), MOST_COLUMNS)
        if found is None or len(self.fields.keys() | found.values.keys()) > MOST_COLUMNS:
            raise DataAccessError(f"its records have over {MOST_COLUMNS:,} different keys")
        columns = {}
        for key, values in found.values.items():
            if key.startswith("_dq_"):
                continue
            name = self._field(key)
            columns[name] = as_text(values)
            self.bare_kinds.setdefault(name, set()).update(bare_kinds(values))
            if values.str.contains(r"^[\[{]").any():
                self.with_nesting.add(name)
                # In its text, the string "[1]" could not be told from an array.
                columns[f"{name} json"] = values
        folders = {self._field(key): pl.lit(value, pl.String) for key, value in partition.items()}
        # An earlier run's quarantine says here why a record was broken.
        earlier = as_text(found.values[RECORD]) if RECORD in found.values else pl.lit(None, pl.String)
        self.parts.append(self.folder / f"{len(self.parts)}.parquet")
        records.with_columns(
            **(folders | columns),
            place=file + pl.format("line {}", "line"),
            earlier=pl.when(earlier != "").then(earlier),
            fault=records["fault"].scatter(found.repeats, "a key is repeated"),
        ).drop("line").write_parquet(self.parts[-1], compression="lz4", statistics=False)

    def _field(self, key: str) -> str:
        return self.fields.setdefault(key, f"c{len(self.fields)}")

    def scan(self) -> pl.LazyFrame:
        nested = (f"{name} json" for name in self.with_nesting)
        names = ["place", "text", "fault", "earlier", *self.fields.values(), *nested]
        return pl.scan_parquet(self.parts, schema=dict.fromkeys(names, pl.String), missing_columns="insert", glob=False)


def read_json(root: Path, paths: list[Path], options: ReadOptions, format: str) -> Source:
    staged = _Staged()
    for path in paths:
        file = f"{path.relative_to(root)}, " if len(paths) > 1 else ""
        with naming(path, root, len(paths)), open_text(path, options.encoding) as stream:
            for block in split_records(stream, format):
                staged.add(block, file, partition_keys(path, root))
    if not staged.bare_kinds:
        raise DataAccessError(f"no record in it is a JSON object with a key{_first_fault(staged)}")
    rows, nested = _with_nested_values(staged, options)
    broken = rows.select(pl.coalesce("fault", "earlier").count()).collect().item()
    record = pl.coalesce(pl.format("{}: {}: {}", "place", "fault", "text"), "earlier").alias(RECORD)
    rows = rows.select(*staged.fields.values(), *([record] if broken else []))
    table = TextTable(
        lambda nulls: with_nulls(rows, [name for name in staged.fields.values() if name not in nested], nulls),
        {name: key or f"_{name}" for key, name in staged.fields.items()},
        {"encoding": options.encoding or "utf-8"},
        empty_rows=staged.empty_rows,
        broken=broken,
        stored_numbers=[name for name, kinds in staged.bare_kinds.items() if NUMBER in kinds],
        nested=nested,
    )
    source = typed_source(table, options, options.null_values or (), format, len(paths))
    strings = {name.lower() for name, type in options.types.items() if type == "string"}
    unquoted = {
        table.names[name]: f"^(?:{'|'.join(sorted(kinds))})$" if kinds else None
        for name, kinds in staged.bare_kinds.items()
        if name not in nested and table.names[name].lower() not in strings
    }
    return replace(source, unquoted=unquoted)


def _first_fault(staged: _Staged) -> str:
    first = staged.scan().drop_nulls("fault").select("place", "fault", "text").head(1).collect()
    if first.is_empty():
        return ""
    place, cause, text = first.row(0)
    if text.startswith(("```", "~~~")):
        cause = "a Markdown fence, which JSON does not allow"
    elif text.startswith(("//", "/*", "#", "--")):
        cause = "a comment, which JSON does not allow"
    return f": {place} is {cause}"


def _with_nested_values(staged: _Staged, options: ReadOptions) -> tuple[pl.LazyFrame, list[str]]:
    """A record whose value does not fit its column's shape is broken, which keeps its text."""
    rows, nested = staged.scan(), {}
    declared = {name.lower() for name in options.types}
    wanted = {key: name for key, name in staged.fields.items() if name in staged.with_nesting}
    if not wanted:
        return rows, []
    faults = rows.select("fault").collect().to_series()
    for key, name in wanted.items():
        # A block with no nested value in this column has only its text, which is a plain value's.
        written = pl.coalesce(f"{name} json", pl.struct(v=name).struct.json_encode().str.slice(5).str.head(-1))
        values = rows.select(
            pl.when(pl.col(name).is_not_null(), ~pl.col(name).is_in(options.null_values or ())).then(written)
        )
        date_format = options.date_format and strptime_format(options.date_format)
        if key.lower() not in declared and (shaped := shape(values.collect().to_series(), key, date_format)):
            nested[name] = shaped.values
            faults.scatter(shaped.misfits, f'"{key}" has another shape than in most records')
    path = staged.folder / "nested.parquet"
    pl.DataFrame({**nested, "fault": faults}).write_parquet(path, compression="lz4")
    return pl.concat([rows.drop(*nested, "fault"), pl.scan_parquet(path, glob=False)], how="horizontal"), list(nested)
