"""A delimited file's records as columns of text. A ragged record stays a row.

Polars' CSV scan is fast, but pads a short record in silence and stops at a long one. So it gets
only the files whose every record is whole. Any other is split into a temporary folder.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import polars as pl

from sparkdq.backends.stored import INPUT_FILE, RECORD
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.text.inference import SAMPLE_ROWS
from sparkdq.io.text.layout import Layout
from sparkdq.io.text.quoting import holds_records, require_real_header, require_real_quotes
from sparkdq.io.text.regularity import prove_regular
from sparkdq.io.text.splitting import is_empty, split_fields, split_records
from sparkdq.io.text.table import with_nulls
from sparkdq.io.text.type_readings import Transform


@dataclass(frozen=True)
class Records:
    """Fields are named by position, `c0` onwards, so that no header can be taken for a pattern."""

    path: Path
    layout: Layout
    split: pl.LazyFrame | None = None
    empty_rows: int = 0
    ragged: int = 0
    plain_types: Mapping[str, str] = field(default_factory=dict)
    has_line_breaks: bool = False
    file_of: Transform | None = None
    """For files that were joined: a line's file. `split` then has the files already."""

    @cached_property
    def fields(self) -> list[str]:
        return [f"c{n}" for n in range(len(self.layout.header))]

    def scan(self, nulls: Sequence[str]) -> pl.LazyFrame:
        """The fields, with these spellings as NULL; then `_dq_record`, if any record is ragged."""
        fields = pl.col(self.fields)
        if self.split is not None:
            frame = self.split if self.ragged else self.split.drop(RECORD)
        elif self.empty_rows:
            frame = self._with_files(self._scan_csv(self.path, ())).filter(pl.any_horizontal(fields != ""))
        else:
            return self._with_files(self._scan_csv(self.path, nulls))
        return with_nulls(frame, self.fields, nulls)

    def _with_files(self, records: pl.LazyFrame) -> pl.LazyFrame:
        if self.file_of is None:
            return records
        last_line = pl.int_range(pl.len()) + self.layout.lines_before_data + 1
        if self.has_line_breaks:
            breaks = pl.sum_horizontal(pl.col(self.fields).str.count_matches("\n", literal=True))
            last_line += breaks.cast(pl.Int64).cum_sum()
        return records.with_columns(self.file_of(last_line).alias(INPUT_FILE))

    def top(self, nulls: Sequence[str]) -> pl.LazyFrame | None:
        """The first records, if each line is one. For the head of a scan, Polars would parse megabytes."""
        if self.split is not None or self.empty_rows or self.has_line_breaks:
            return None
        with self.path.open("rb") as stream:
            return self._scan_csv(b"".join(islice(stream, self.layout.lines_before_data + SAMPLE_ROWS)), nulls)

    def _scan_csv(self, source: Path | bytes, nulls: Sequence[str]) -> pl.LazyFrame:
        return pl.scan_csv(
            source,
            glob=False,
            has_header=False,
            skip_lines=self.layout.lines_before_data,
            separator=self.layout.delimiter,
            quote_char=None if self.layout.quoting is False else '"',
            schema=dict.fromkeys(self.fields, pl.String),
            missing_columns="insert",  # An empty line may come first.
            null_values=list(nulls) or None,
            empty_string_is_null="" in nulls,
        )


def read_records(
    path: Path, layout: Layout, nulls: Sequence[str], place: Transform, file_of: Transform | None = None
) -> Records:
    """Scan the file where that is safe; otherwise split it into a temporary folder. `place` names a line."""
    require_real_header(layout, place)
    if regular := prove_regular(path, layout, nulls):
        types = {f"c{n}": type for n, type in regular.plain_types.items()}
        records = Records(
            path,
            layout,
            empty_rows=regular.empty_rows,
            plain_types=types,
            has_line_breaks=regular.has_line_breaks,
            file_of=file_of,
        )
        if regular.may_hold_records and holds_records(records.scan(()).select(records.fields), layout):
            for block in split_records(path, layout):
                require_real_quotes(block, layout, place)
        return records
    folder, parts, empty_rows, ragged = scratch_folder(), [], 0, 0
    for n, block in enumerate(split_records(path, layout)):
        require_real_quotes(block, layout, place)
        kept = block.filter(~is_empty(pl.col("text"), layout))
        rows = split_fields(kept.with_columns(place=place(pl.col("line"))), layout)
        if file_of:
            rows = rows.hstack(kept.select(file_of(pl.col("line")).alias(INPUT_FILE)))
        empty_rows += block.height - kept.height
        ragged += rows[RECORD].count()
        parts.append(folder / f"{n}.parquet")
        rows.write_parquet(parts[-1], compression="lz4", statistics=False)
    return Records(path, layout, pl.scan_parquet(parts, glob=False), empty_rows, ragged, file_of=file_of)
