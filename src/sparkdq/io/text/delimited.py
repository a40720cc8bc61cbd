"""CSV and TSV: each column's original text, and a lazy twin of its working type."""

from __future__ import annotations

import gzip
import shutil
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from sparkdq.backends.base import TextColumn
from sparkdq.core.reading import ReadOptions, strptime_format
from sparkdq.exceptions import DataAccessError, did_you_mean
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.source import Source
from sparkdq.io.text.inference import infer_types, measure, take_sample
from sparkdq.io.text.layout import find_layout
from sparkdq.io.text.reading import nearly_all
from sparkdq.io.text.records import Records, read_records
from sparkdq.io.text.splitting import RECORD

NULL_VALUES = ("", "NA", "N/A", "NULL", r"\N")


def read_delimited(path: Path, options: ReadOptions, format: str) -> Source:
    """Read the file through once, so that whatever is wrong with it is known before any check runs."""
    path = _as_plain_utf8(path, options.encoding)
    layout = find_layout(path, options.delimiter, usual="\t" if format == "tsv" else ",")
    nulls = NULL_VALUES if options.null_values is None else options.null_values
    records = read_records(path, layout, nulls)
    names = _column_names(records)

    frame, meant = records.scan(nulls), list(nulls)
    sample = take_sample(_whole_records(frame, records).select(list(names)))
    if options.null_values is None and (codes := _columns_where_na_is_a_code(records, sample, names)):
        meant = [spelling for spelling in nulls if spelling != "NA"]
        frame = records.scan(meant)
        sample = sample.drop(codes)
    date_format = options.date_format and strptime_format(options.date_format)
    declared = _declared(options.types, names)
    columns = infer_types(_whole_records(frame, records), sample, declared, date_format, records.plain_numbers)
    for field, column in columns.items():
        if column.reading.question:
            raise DataAccessError(f'column "{names[field]}" is ambiguous: {column.reading.question}')

    empty = [column.name for column in sample if not column.count() and column.name not in declared]
    types = dict.fromkeys(empty, "void") | {field: column.reading.type for field, column in columns.items()}
    texts = {
        field: TextColumn(
            twin=f"_dq_typed_{n}" if field in columns else None,
            null_text=f"_dq_null_{n}",
            strays=field in columns and columns[field].strays,
            inexact=field in columns and columns[field].reading.inexact,
            empty=field in empty,
            declared=field in declared,
        )
        for n, field in enumerate(names)
    }
    values = {field: pl.when(~pl.col(field).is_in(meant)).then(field) for field in names}
    null_texts = {field: pl.when(pl.col(field).is_in(meant), pl.col(field) != "").then(field) for field in names}
    twins = {field: column.reading.parse(pl.col(field)) for field, column in columns.items()}
    return Source(
        records.scan(())
        .with_columns(**values, **{str(texts[field].null_text): value for field, value in null_texts.items()})
        .select(
            *(pl.col(field).alias(name) for field, name in names.items()),
            *(twins[field].alias(text.twin) for field, text in texts.items() if text.twin),
            *(text.null_text for text in texts.values()),
            *([RECORD] if records.ragged else []),
        ),
        texts={names[field]: text for field, text in texts.items()},
        has_broken_records=bool(records.ragged),
        description={
            "format": format,
            "encoding": options.encoding or "utf-8",
            "delimiter": layout.delimiter,
            "header_line": layout.header_line,
            "null_values": list(nulls),
            "types": {name: types.get(field, "string") for field, name in names.items()},
            "empty_rows": records.empty_rows,
            "ragged_records": records.ragged,
        },
    )


def _as_plain_utf8(path: Path, encoding: str | None) -> Path:
    with path.open("rb") as stream:
        zipped = stream.read(2) == b"\x1f\x8b"
    if not zipped and encoding is None:
        return path
    copy = scratch_folder() / "text"
    with (
        (gzip.open if zipped else open)(path, "rt", encoding=encoding or "utf-8", newline="") as text,
        copy.open("w", encoding="utf-8", newline="") as target,
    ):
        shutil.copyfileobj(text, target)
    return copy


def _whole_records(frame: pl.LazyFrame, records: Records) -> pl.LazyFrame:
    # A ragged record's values may stand in the wrong columns, so they have no say in the types.
    return frame.filter(pl.col(RECORD).is_null()) if records.ragged else frame


def _column_names(records: Records) -> dict[str, str]:
    """A name for each field, leaving out those with neither name nor values, and an earlier run's."""
    header = dict(zip(records.fields, records.layout.header, strict=True))
    unnamed = {field: {"used": (pl.col(field) != "").any()} for field, name in header.items() if not name}
    unused = [field for field, found in measure(records.scan(()), unnamed).items() if not found["used"]]
    names: dict[str, str] = {}
    for n, (field, name) in enumerate(header.items()):
        if field in unused or name.startswith("_dq_"):
            continue
        unique = name or f"_c{n}"
        while unique in names.values() or (unique != name and unique in header.values()):
            unique += f"_{n}"
        names[field] = unique
    if not names:
        raise DataAccessError("its header names no column")
    return names


def _declared(types: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    fields = {name.lower(): field for field, name in names.items()} | {name: field for field, name in names.items()}
    declared = {}
    for name, type in types.items():
        if not (field := fields.get(name) or fields.get(name.lower())):
            offer = did_you_mean(name, names.values())
            raise DataAccessError(f'`read.types` names "{name}", which it lacks.{offer}')
        declared[field] = type
    return declared


def _columns_where_na_is_a_code(records: Records, sample: pl.DataFrame, names: Mapping[str, str]) -> list[str]:
    """Among two-letter codes, `NA` is Namibia."""

    def holding_na(fields: list[str]) -> list[str]:
        rows = _whole_records(records.scan(()), records)
        found = measure(rows, {field: {"na": (pl.col(field) == "NA").any()} for field in fields})
        return [field for field in fields if found[field]["na"]]

    codes = holding_na(
        [column.name for column in sample if nearly_all(int(column.str.contains("^[A-Z]{2}$").sum()), column.count())]
    )
    if codes and (others := holding_na([field for field in names if field not in codes])):
        raise DataAccessError(
            f'NA may be a code in "{names[codes[0]]}", but seems to mean missing in "{names[others[0]]}". '
            "List the spellings of a missing value as `null-values` under `read`."
        )
    return codes
