"""From columns of text to a source: each column's original text, and a lazy twin of its working type."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from sparkdq.backends.base import RECORD, TextColumn
from sparkdq.core.reading import ReadOptions, strptime_format
from sparkdq.exceptions import DataAccessError, did_you_mean
from sparkdq.io.source import Source
from sparkdq.io.text.inference import infer_types, measure, take_sample
from sparkdq.io.text.reading import nearly_all
from sparkdq.io.text.table import TextTable, with_nulls


def typed_source(table: TextTable, options: ReadOptions, nulls: Sequence[str], format: str, files: int = 1) -> Source:
    """Read the table through, so that whatever is wrong with it is known before any check runs."""
    names = {field: name for field, name in table.names.items() if field not in table.nested}
    meant = list(nulls)
    sample = take_sample(table.whole_records(nulls).select(list(names)), table.top)
    if options.null_values is None and "NA" in nulls and (codes := _columns_where_na_is_a_code(table, sample)):
        meant.remove("NA")
        sample = sample.drop(codes)
    date_format = options.date_format and strptime_format(options.date_format)
    as_text = set(map(str.lower, options.text_columns))
    named = _declared(options.types, table.names)
    declared = {field: "string" for field, name in names.items() if name.lower() in as_text} | named
    columns = infer_types(
        table.whole_records(meant), sample, declared, date_format, table.plain_types, table.stored_numbers
    )
    for field, column in columns.items():
        column.reading.require_settled(names[field])

    empty = [column.name for column in sample if not column.count() and column.name not in declared]
    types = dict.fromkeys(empty, "void") | {field: column.reading.type for field, column in columns.items()}
    schema = table.scan(()).collect_schema() if table.nested else {}
    types |= {field: "array" if schema[field] == pl.List else "struct" for field in table.nested}
    texts = {
        field: TextColumn(
            twin=f"_dq_typed_{n}" if field in columns else None,
            null_text=f"_dq_null_{n}",
            null_values=nulls,
            strays=field in columns and columns[field].strays,
            inexact=field in columns and columns[field].reading.inexact,
            iso=field in columns and columns[field].reading.iso and not columns[field].strays,
            empty=field in empty,
            declared=field in named,
        )
        for n, field in enumerate(names)
    }
    null_texts = {field: pl.when(pl.col(field).is_in(meant)).then(field) for field in names}
    twins = {field: column.reading.parse(pl.col(field)) for field, column in columns.items()}
    spelled = table.scan(()).with_columns(**{str(texts[field].null_text): value for field, value in null_texts.items()})
    return Source(
        with_nulls(spelled, list(names), meant).select(
            *(pl.col(field).alias(name) for field, name in table.names.items()),
            *(twins[field].alias(text.twin) for field, text in texts.items() if text.twin),
            *(text.null_text for text in texts.values()),
            *([RECORD] if table.broken else []),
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
            raise DataAccessError(f'`read.types` names "{name}", which it lacks.{offer}')
        declared[field] = type
    return declared


def _columns_where_na_is_a_code(table: TextTable, sample: pl.DataFrame) -> list[str]:
    """Among two-letter codes, `NA` is Namibia."""
    names = table.names

    def holding_na(fields: list[str]) -> list[str]:
        rows = table.whole_records(())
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
