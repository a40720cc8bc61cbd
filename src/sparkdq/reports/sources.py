"""How the data was read, in one line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sparkdq.core.read_options import NULL_VALUES
from sparkdq.reports.wording import counted, show_value

_NAMED_COLUMNS = 5


def how_it_was_read(source: Mapping[str, Any]) -> str:
    """A line on how the file was read. Empty if all was as its format's default."""
    notes = "; ".join(_notes(source))
    return notes and f"Read as {source['format']}: {notes}."


def _notes(source: Mapping[str, Any]) -> Iterator[str]:
    format = source.get("format")
    if "files_read" in source:
        yield f"{source['files_read']:,} of {source['files']:,} files, incrementally"
    elif source.get("files", 1) > 1:
        yield f"{source['files']:,} files"
    if "sheet" in source:
        yield f"sheet {show_value(source['sheet'])}"
    if source.get("encoding", "utf-8") != "utf-8":
        yield f"encoding {source['encoding']}"
    if source.get("delimiter") not in (None, "\t" if format == "tsv" else ","):
        yield f"separator {show_value(source['delimiter'])}"
    if source.get("header_line") == 0:
        yield "no header"
    if source.get("header_line", 1) > 1:
        yield f"header on line {source['header_line']}"
    usual_nulls = () if format in ("json", "jsonl") else NULL_VALUES
    if set(nulls := source.get("null_values", usual_nulls)) != set(usual_nulls):
        yield f"NULL is {', '.join(map(show_value, nulls)) or 'no text'}"
    if empty := source.get("empty_rows"):
        yield f"{counted(empty, 'empty row')} skipped"
    if strays := source.get("columns_with_strays"):
        yield "stray values in " + _listed([f"{name} ({source['types'][name]})" for name in strays])
    if ambiguous := source.get("ambiguous_columns"):
        yield f"ambiguous values kept as text in {_listed(ambiguous)}"


def _listed(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - _NAMED_COLUMNS} more" if len(columns) > _NAMED_COLUMNS else ""
    return ", ".join(columns[:_NAMED_COLUMNS]) + more
