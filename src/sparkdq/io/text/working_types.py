"""From columns of text to a source: each column's original text, and a lazy parsed column beside it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from sparkdq.backends.polars.types import from_polars
from sparkdq.backends.stored import INPUT_FILE, RECORD, Ambiguity, TextColumn
from sparkdq.core.read_options import ReadOptions, strptime_format
from sparkdq.exceptions import DataAccessError, did_you_mean
from sparkdq.io.source import Source
from sparkdq.io.text.inference import infer_types, take_sample
from sparkdq.io.text.measuring import measure
from sparkdq.io.text.table import TextTable, with_nulls
from sparkdq.io.text.type_readings import nearly_all


def typed_source(table: TextTable, options: ReadOptions, nulls: Sequence[str], format: str, files: int = 1) -> Source:
    """Read the table through, so that whatever is wrong with it is known before any check runs."""
    nested = set(table.nested)
    names = {field: name for field, name in table.names.items() if field not in nested}
    rows = table.whole_records(nulls)
    sample = take_sample(rows.select(list(names)), table.top)
    has_default_na = options.null_values is None and "NA" in nulls
    codes = _columns_where_na_is_a_code(table, sample) if has_default_na else {}
    sample = sample.drop(codes)
    date_format = options.date_format and strptime_format(options.date_format)
    as_text = set(map(str.lower, options.text_columns))
    named = _declared(options.types, table.names)
    declared = {field: "string" for field, name in names.items() if name.lower() in as_text} | named
    columns = infer_types(
        rows,
        sample,
        declared,
        date_format,
        table.plain_types,
        table.stored_numbers,
        options.decimal_mark,
        table.delimiters,
        options.first_year,
    )
    doubts = {field: Ambiguity(refusal) for field, refusal in codes.items() if refusal}
    for field in [field for field, column in columns.items() if column.reading.question]:
        reading = columns.pop(field).reading
        if field in named:
            reading.require_settled(names[field])
        doubts[field] = Ambiguity(str(reading.refusal(names[field])), reading.type)

    empty = {column.name for column in sample if not column.count() and column.name not in declared}
    types = dict.fromkeys(empty, "void") | {field: column.reading.type for field, column in columns.items()}
    schema = table.scan(()).collect_schema() if table.nested else {}
    types |= {field: from_polars(schema[field]).kind for field in table.nested}
    texts = {
        field: TextColumn(
            parsed_column=f"_dq_typed_{n}" if field in columns else None,
            null_text=f"_dq_null_{n}",
            null_values=nulls,
            strays=field in columns and columns[field].strays,
            inexact=field in columns and columns[field].reading.inexact and not columns[field].reading.nanoseconds,
            nanoseconds=field in columns and columns[field].reading.nanoseconds,
            ambiguity=doubts.get(field),
            iso=field in columns and columns[field].reading.iso and not columns[field].strays,
            empty=field in empty,
            declared=field in named,
        )
        for n, field in enumerate(table.names)
        if field in names
    }
    but_na = [each for each in nulls if each != "NA"]
    null_texts = {
        field: pl.when(pl.col(field).is_in(but_na if field in codes else nulls)).then(field) for field in names
    }
    twins = {field: column.reading.parse(pl.col(field)) for field, column in columns.items()}
    spelled = table.scan(()).with_columns(**{str(texts[field].null_text): value for field, value in null_texts.items()})
    values = with_nulls(with_nulls(spelled, [each for each in names if each not in codes], nulls), list(codes), but_na)
    return Source(
        values.select(
            *(pl.col(field).alias(name) for field, name in table.names.items()),
            *(twins[field].alias(text.parsed_column) for field, text in texts.items() if text.parsed_column),
            *(text.null_text for text in texts.values()),
            *([RECORD] if table.broken else []),
            *([INPUT_FILE] if table.names_files else []),
        ),
        texts={names[field]: text for field, text in texts.items()},
        has_broken_records=bool(table.broken),
        description={
            "format": format,
            "files": files,
            **table.details,
            "null_values": list(nulls),
            "types": {name: types.get(field, "string") for field, name in table.names.items()},
            "columns_with_strays": [names[field] for field, text in texts.items() if text.strays],
            **({"ambiguous_columns": [name for field, name in names.items() if field in doubts]} if doubts else {}),
            "empty_rows": table.empty_rows,
            "broken_records": table.broken,
        },
    )


def _declared(types: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    fields = {name.lower(): field for field, name in names.items()} | {name: field for field, name in names.items()}
    declared = {}
    for name, type in types.items():
        if not (field := fields.get(name) or fields.get(name.lower())):
            offer = did_you_mean(name, names.values())
            raise DataAccessError(f'`read.types`, or --type, names "{name}", which it lacks.{offer}')
        declared[field] = type
    return declared


def _columns_where_na_is_a_code(table: TextTable, sample: pl.DataFrame) -> dict[str, str | None]:
    """The columns of two-letter codes, where `NA` is Namibia, each with an error if that is in doubt."""

    def holding_na(fields: list[str]) -> list[str]:
        found = measure(table.whole_records(()), dict.fromkeys(fields, _has_na)) if fields else {}
        return [field for field in fields if found[field]["na"]]

    counts = measure(sample, dict.fromkeys(sample.columns, _count_codes))
    codes = dict.fromkeys(
        holding_na([f for f in sample.columns if nearly_all(counts[f]["codes"], counts[f]["values"])])
    )
    if not (codes and (others := holding_na([field for field in sample.columns if field not in codes]))):
        return codes
    return {
        field: f'NA may be a code in "{table.names[field]}", but seems to mean missing in "{table.names[others[0]]}". '
        "List the spellings of a missing value as `null-values` under `read`, or each with --null-value."
        for field in codes
    }


def _count_codes(text: pl.Expr) -> dict[str, pl.Expr]:
    return {"codes": text.str.contains("^[A-Z]{2}$").sum(), "values": text.count()}


def _has_na(text: pl.Expr) -> dict[str, pl.Expr]:
    return {"na": (text == "NA").any()}
