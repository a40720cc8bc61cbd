"""Write the failed rows of a large suite in bounded memory.

Polars works on 100,000 rows at a time, and each error of each row takes about 50 bytes. So the rows are first saved
with the numbers of their errors, and get the errors themselves in batches that fit how many there are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext

import polars as pl

from sparkdq.backends.base import ERRORS, Marks, View
from sparkdq.backends.polars.annotation import errors_of, possible_errors
from sparkdq.io.outputs.draft import Draft

_FEW_CHECKS = 24
_USUAL_BATCH, _CELLS_AT_ONCE, _ERRORS_AT_ONCE = 100_000, 1_500_000, 200_000

Counts = dict[View, int]


def may_have_many_errors(marks: Marks) -> bool:
    return len(possible_errors(marks)) > _FEW_CHECKS


def write_in_two_steps(
    drafts: Mapping[View, Draft],
    frames: Mapping[View, pl.LazyFrame],
    marks: Marks,
    sink: Callable[[Draft, pl.LazyFrame], pl.LazyFrame],
    run: Callable[[list[pl.LazyFrame]], Counts],
) -> Counts:
    """In the failed frame, `_dq_errors` has numbers. `run` takes the queries of the one pass over the input."""
    failed, path = drafts["failed"], drafts["failed"].folder / "numbered.arrow"
    with _in_batches(drafts.values(), max(_CELLS_AT_ONCE // len(frames["failed"].collect_schema()), 5_000)):
        jobs = [frames["failed"].sink_ipc(path, compression="lz4", record_batch_size=10_000, lazy=True)]
        counts = run(jobs + [sink(draft, frames[view]) for view, draft in drafts.items() if draft is not failed])
    rows, errors = pl.scan_ipc(path, glob=False, hive_partitioning=False), pl.col(ERRORS).list.len().cast(pl.Int64)
    total, most = rows.select(total=errors.sum(), most=errors.max()).collect(engine="streaming").row(0)
    with _in_batches([failed], _ERRORS_AT_ONCE // most if total > 10 * _ERRORS_AT_ONCE else _USUAL_BATCH):
        sink(failed, rows.with_columns(errors_of(pl.col(ERRORS), marks))).collect(engine="streaming")
    return counts


def _in_batches(drafts: Iterable[Draft], rows: int) -> AbstractContextManager[object]:
    if rows >= _USUAL_BATCH:
        return nullcontext()
    for draft in drafts:
        draft.rows_at_once = rows
    return pl.Config(streaming_chunk_size=rows)
