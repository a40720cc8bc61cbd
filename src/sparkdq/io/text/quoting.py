"""Notice stray quotes in a file that is not quoted. Two of them make one value of all the records between."""

from __future__ import annotations

from collections.abc import Iterable

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.layout import Layout
from sparkdq.io.text.reading import Transform


def is_quoting_in_doubt(layout: Layout) -> bool:
    """Whether neither the `quoting` option nor a value among the first records settles it."""
    if layout.quoting is not None:
        return False
    texts = (layout.delimiter.join(record) for record in layout.first_records)
    return all(_is_whole_records(text, layout) for text in texts if "\n" in text)


def with_line_breaks(records: pl.DataFrame) -> pl.DataFrame:
    return records.filter(pl.col("text").str.contains(r"[\r\n]"))


def require_real_quotes(blocks: Iterable[pl.DataFrame], layout: Layout, place: Transform) -> None:
    """Refuse the file if every record of several lines could as well be a record a line."""
    first = None
    for records in map(with_line_breaks, blocks):
        if not all(_is_whole_records(text, layout) for text in records["text"]):
            return
        if first is None and records.height:
            first = records.head(1).select(place(pl.col("line"))).item()
    if first:
        raise DataAccessError(
            f"the quote on {first} runs over lines that each look like a whole record. Set `quoting` under `read`, "
            "or --quoting: to false if quotes are plain text, or to true if values hold line breaks."
        )


def _is_whole_records(text: str, layout: Layout) -> bool:
    lines = text.replace("\r", "\n").split("\n")
    return all(line.count(layout.delimiter) == len(layout.header) - 1 for line in lines if line)
