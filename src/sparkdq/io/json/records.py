"""Cut a JSON file into records, each with the line that it starts on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TextIO

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.json.syntax import DEEPEST, VALUE

_BLOCK = 1 << 22
_BLOCK_RECORDS = 20_000
_SPACE = " \t\r\n"


def split_records(stream: TextIO, format: str) -> Iterator[pl.DataFrame]:
    """Blocks of `line` and `text`."""
    head = (stream.read(_BLOCK) + stream.readline()).removeprefix("\ufeff")
    if not head.strip():
        raise DataAccessError("the file is empty")
    if "\0" in head[:4]:
        raise UnicodeError
    # An array, or objects that are spread over lines. A first line that is merely broken is neither.
    opening = r"\s*(?:\[\s*[{\]]|\{\s*\n\s*\")" if format == "jsonl" else r"\s*(?:\[|\{.*\n\s*\")"
    if re.match(opening, head) and not re.match(r"\s*\[.*\]\s*\n\s*\{", head):
        yield from _split_document(head + stream.read()).iter_slices(_BLOCK_RECORDS)
        return
    line = 1
    while head:
        lines = pl.Series("text", [head.removesuffix("\n")]).str.split("\n").explode().str.strip_chars(_SPACE)
        yield lines.to_frame().with_row_index("line", line)
        line += len(lines)
        head = stream.read(_BLOCK) + stream.readline()


def _split_document(document: str) -> pl.DataFrame:
    document = document.rstrip()
    if document.lstrip().startswith("["):
        if not document.endswith("]"):
            raise DataAccessError("its JSON array does not end with ], so it may be cut short")
        document = document[:-1].replace("[", " ", 1)
    piece, text = pl.col("piece"), pl.col("text")
    # Past an unmatched bracket or quote nothing says where a record starts, so the rest is one piece.
    pieces = pl.Series("piece", [document]).str.extract_all(rf"[ \t\r\n,]*(?:{VALUE}|[^ \t\r\n,](?s:.*))")
    records = pieces.explode().drop_nulls().to_frame().with_columns(text=piece.str.strip_chars_start(_SPACE + ","))
    line = 1 + piece.str.count_matches("\n", literal=True).cum_sum() - text.str.count_matches("\n", literal=True)
    records = records.select(line.alias("line"), text)
    if records.is_empty():
        raise DataAccessError("its JSON array is empty, so it names no column")
    if not records["text"].tail(1).str.contains(f"^(?:{VALUE})$").item():
        raise DataAccessError(
            f"from line {records['line'][-1]}, its brackets or quotes do not match, or nest over {DEEPEST} deep"
        )
    return records
