"""JSON records as columns: text for plain values, and structs or arrays for nested ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TypeVar

import polars as pl

from sparkdq.backends.stored import INPUT_FILE, RECORD, NestedColumn
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.file_names import shared_folder
from sparkdq.io.json.records import SPACE, Block, split_records
from sparkdq.io.json.shapes import non_strings, shape
from sparkdq.io.json.spellings import case_variants, require_named_spelling
from sparkdq.io.json.staging import Parsed, Staged, parse
from sparkdq.io.json.syntax import NUMBER, TOO_DEEP
from sparkdq.io.partitions import partition_keys
from sparkdq.io.source import Source
from sparkdq.io.text.decoding import ESCAPE_CUT_END, naming, open_text
from sparkdq.io.text.table import TextTable, with_nulls
from sparkdq.io.text.working_types import typed_source
from sparkdq.management.contracts.implied_read_options import ContractReadOptions
from sparkdq.management.contracts.outline import Outline

_Item = TypeVar("_Item")


def read_json(root: Path, paths: list[Path], options: ReadOptions, format: str) -> Source:
    outlines = options.outlines if isinstance(options, ContractReadOptions) else {}
    strings = {key for key, outline in outlines.items() if outline.is_string}
    staged, blocks = Staged(strings), partial(_blocks, root, paths, options, format)
    empty_rows, sizes = _stage(blocks(), staged, root, len(paths))

    def label(path: Path) -> str:
        return f"{path.relative_to(root)}, " if len(paths) > 1 else ""

    if not staged.bare_kinds:
        raise DataAccessError(f"no record in it is a JSON object with a key{_first_fault(blocks(), staged, label)}")
    rows = staged.finish(_named_keys(options))
    if isinstance(options, ContractReadOptions):
        for keys in case_variants(staged.fields).values():
            nulls = rows.select(pl.col(staged.fields[key]).is_null() for key in keys).collect()
            require_named_spelling(dict(zip(keys, nulls, strict=True)), options.properties)
    rows, nested = _with_nested_values(rows, staged, options, outlines)
    record: pl.Expr = pl.when(pl.col(RECORD) != "").then(RECORD)
    if staged.faults:
        rows = _beside(rows, _broken_records(blocks(), staged.faults, label), staged.folder / "broken.parquet")
        record = pl.coalesce(pl.format("{}: {}: {}", "place", "fault", "text"), record)
    broken = rows.select(record.count()).collect().item()
    absent = {f"absent{n}": key for n, key in enumerate(_absent_keys(staged.fields, options))}
    strings |= {name.lower() for name, type in options.types.items() if type == "string"}
    plain = {name: key for key, name in staged.fields.items() if name not in nested and key.lower() not in strings}
    declared = set(map(str.lower, options.types))
    mixed = {
        name: f"_dq_json_{n}"
        for n, (key, name) in enumerate(staged.fields.items())
        if name in plain and name in staged.mixed and key.lower() not in declared
    }
    hidden = rows.select(
        *(name for column in nested.values() for name in (column.json, column.parsed_column) if name),
        *(_as_written(name, options).alias(json) for name, json in mixed.items()),
    )
    rows = rows.select(
        *staged.fields.values(),
        *(pl.lit(None, pl.String).alias(name) for name in absent),
        *([record.alias(RECORD)] if broken else []),
    )
    table = TextTable(
        lambda nulls: with_nulls(rows, [name for name in staged.fields.values() if name not in nested], nulls),
        {name: key for key, name in staged.fields.items()} | absent,
        {"encoding": options.encoding or "utf-8"},
        empty_rows=empty_rows,
        broken=broken,
        stored_numbers={name for name, kinds in staged.bare_kinds.items() if NUMBER in kinds},
        nested=nested,
    )
    source = typed_source(table, options, options.null_values or (), format, len(paths))
    if len(paths) > 1:
        source = replace(source, frame=source.frame.with_columns(_file_of_each_row(sizes, shared_folder(paths))))
    unquoted = {
        table.names[name]: f"^(?:{'|'.join(sorted(kinds))})$" if kinds else None
        for name, kinds in staged.bare_kinds.items()
        if name in plain
    }
    unquoted |= {plain[name]: "^" for name in mixed}
    if not (nested or mixed):
        return replace(source, unquoted=unquoted)
    return replace(
        source,
        frame=pl.concat([source.frame, hidden], how="horizontal"),
        unquoted=unquoted,
        json_texts={plain[name]: json for name, json in mixed.items()},
        nested={table.names[name]: column for name, column in nested.items()},
    )


def _stage(blocks: Iterator[tuple[Path, Block]], staged: Staged, root: Path, files: int) -> tuple[int, Counter[Path]]:
    """Add the records to `staged`, and count the empty lines and each file's records.

    Reading, parsing and storing go on side by side.
    """
    empty_lines, sizes = 0, Counter[Path]()

    def runs() -> Iterator[tuple[Path, list[Parsed]]]:
        nonlocal empty_lines
        for path, block in _ahead(blocks, pool):
            empty_lines += block.empty_lines
            sizes[path] += len(block.texts)
            with naming(path, root, files):
                yield from zip(repeat(path), parse(block))

    with ThreadPoolExecutor(2) as pool:
        for path, parts in _ahead(runs(), pool):
            with naming(path, root, files):
                staged.add(parts, partition_keys(path, root))
    return empty_lines, sizes


def _file_of_each_row(sizes: Mapping[Path, int], folder: str) -> pl.Expr:
    index = pl.lit(pl.Series(list(sizes.values())).cum_sum()).search_sorted(pl.int_range(pl.len()), side="right")
    return pl.lit(pl.Series([str(path).removeprefix(folder) for path in sizes])).gather(index).alias(INPUT_FILE)


def _ahead(items: Iterator[_Item], pool: Executor) -> Iterator[_Item]:
    """The items, each made in another thread while the one before it is in use."""
    coming = pool.submit(lambda: next(items, None))
    while (item := coming.result()) is not None:
        coming = pool.submit(lambda: next(items, None))
        yield item


def _blocks(root: Path, paths: list[Path], options: ReadOptions, format: str) -> Iterator[tuple[Path, Block]]:
    for path in paths:
        with naming(path, root, len(paths)), open_text(path, options.encoding, "\n", ESCAPE_CUT_END) as stream:
            for block in split_records(stream, format):
                yield path, block


def _named_keys(options: ReadOptions) -> Collection[str]:
    """The columns as the checks spell them. Only a contract means two columns by two spellings."""
    if isinstance(options, ContractReadOptions):
        return options.properties
    return {name.lower(): name for name in options.expected_columns}.values()


def _absent_keys(keys: Iterable[str], options: ReadOptions) -> list[str]:
    """A contract's optional properties that no record has. Empty if the file has none of its properties."""
    present = set(map(str.lower, keys))
    if not isinstance(options, ContractReadOptions) or present.isdisjoint(map(str.lower, options.properties)):
        return []
    optional = (name for name in dict.fromkeys(options.expected_columns) if options.properties.get(name) is False)
    return [name for name in optional if name.lower() not in present]


def _broken_records(
    blocks: Iterable[tuple[Path, Block]], faults: Mapping[int, str], label: Callable[[Path], str]
) -> pl.DataFrame:
    """Each row's `place`, `fault` and `text`, or NULLs. The files are read again, so that good records need no copy."""
    found, pending, start = [], sorted(faults, reverse=True), 0
    for path, block in blocks:
        while pending and (n := pending[-1] - start) < len(block.texts):
            row = pending.pop()
            found.append((row, f"{label(path)}line {block.lines[n]}", faults[row], block.texts[n].strip(SPACE)))
        start += len(block.texts)
    broken = pl.DataFrame(found, ["row", "place", "fault", "text"], orient="row")
    return pl.select(row=pl.int_range(start)).join(broken, on="row", how="left", maintain_order="left").drop("row")


def _first_fault(blocks: Iterable[tuple[Path, Block]], staged: Staged, label: Callable[[Path], str]) -> str:
    if not staged.faults:
        return ""
    first = min(staged.faults)
    place, cause, text = _broken_records(blocks, {first: staged.faults[first]}, label).row(first)
    if text.startswith(("```", "~~~")):
        cause = "a Markdown fence, which JSON does not allow"
    elif text.startswith(("//", "/*", "#", "--")):
        cause = "a comment, which JSON does not allow"
    return f": {place} is {cause}"


def _with_nested_values(
    rows: pl.LazyFrame, staged: Staged, options: ReadOptions, outlines: Mapping[str, Outline]
) -> tuple[pl.LazyFrame, dict[str, NestedColumn]]:
    """The rows, and their nested fields. A record whose value does not fit its column's shape joins the faults."""
    nested, declared = {}, {name.lower() for name in options.types}
    columns: dict[str, pl.Series] = {}
    for n, (key, name) in enumerate(staged.fields.items()):
        if name not in staged.with_nesting or key.lower() in declared:
            continue
        # A block with no nested value in this column has only its text, which is a plain value's.
        plain = pl.when(pl.col(f"{name} json").is_null()).then(name)
        written = pl.coalesce(f"{name} json", _in_quotes(plain))
        values = rows.select(
            pl.when(pl.col(name).is_not_null(), ~pl.col(name).is_in(options.null_values or ())).then(written)
        )
        deep = [row for row, cause in staged.faults.items() if cause == TOO_DEEP]
        texts, outline = values.collect().to_series().scatter(deep, None), outlines.get(key.lower())
        cause = f'"{key}" has another shape than {"the contract gives it" if outline else "in most records"}'
        if outline and outline.is_string:
            staged.faults = dict.fromkeys(non_strings(texts), cause) | staged.faults
        elif shaped := shape(texts, key, options, outline):
            twin = None if shaped.typed is None else f"_dq_typed_{n}"
            nested[name] = NestedColumn(f"_dq_json_{n}", twin, shaped.ambiguous)
            columns |= {name: shaped.values} | ({twin: shaped.checked} if twin else {})
            staged.faults = dict.fromkeys(shaped.misfits, cause) | staged.faults
    if nested:
        rows = _beside(rows.drop(*nested), pl.DataFrame(columns), staged.folder / "nested.parquet")
    jsons = {
        column.json: pl.when(pl.col(name).is_not_null()).then(_on_one_line(pl.col(f"{name} json")))
        for name, column in nested.items()
    }
    return rows.with_columns(**jsons), nested


def _as_written(field: str, options: ReadOptions) -> pl.Expr:
    """Each value as JSON, with quotes if it had them. JSON has no bare NaN or Infinity, so those get quotes too."""
    text = pl.col(field)
    is_quoted = pl.col(f"{field} quoted") | text.is_in(["NaN", "Infinity", "-Infinity"])
    written = pl.when(is_quoted).then(_in_quotes(text)).otherwise(_on_one_line(text))
    return pl.when(text.is_not_null(), ~text.is_in(options.null_values or ())).then(written)


def _in_quotes(text: pl.Expr) -> pl.Expr:
    return pl.struct(v=text).struct.json_encode().str.slice(5).str.head(-1)


def _on_one_line(json: pl.Expr) -> pl.Expr:
    """The JSON text on one line. Only indentation goes, as no string holds a bare line break."""
    return json.str.replace_all(r"[\r\n][ \t]*", "")


def _beside(rows: pl.LazyFrame, columns: pl.DataFrame, path: Path) -> pl.LazyFrame:
    """The rows with more columns, which are stored at the path."""
    columns.write_parquet(path, compression="lz4")
    return pl.concat([rows, pl.scan_parquet(path, glob=False)], how="horizontal")
