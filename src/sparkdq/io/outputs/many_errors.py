"""Write the failed rows of a large suite in bounded memory.

Polars works on 100,000 rows at a time, and each error of each row takes about 50 bytes. So the rows are first saved
with the numbers of their errors, and get the errors themselves in batches that fit how many there are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext

import polars as pl

from sparkdq.backends.polars.annotation import PendingWrite, spelled_out
from sparkdq.io.outputs.draft import Draft
from sparkdq.plan.queries import ERRORS, View

FEW_CHECKS = 24
_USUAL_BATCH, _CELLS_AT_ONCE, _ERRORS_AT_ONCE = 100_000, 1_500_000, 200_000


def write_in_two_steps(
    drafts: Mapping[View, Draft], write: PendingWrite, sink: Callable[[Draft, pl.LazyFrame], pl.LazyFrame]
) -> dict[View, int]:
    failed, path, frames = drafts["failed"], drafts["failed"].folder / "numbered.arrow", write.frames
    with _in_batches(drafts.values(), max(_CELLS_AT_ONCE // len(frames["failed"].collect_schema()), 5_000)):
        jobs = [frames["failed"].sink_ipc(path, compression="lz4", record_batch_size=10_000, lazy=True)]
        counts = write.run(jobs + [sink(draft, frames[view]) for view, draft in drafts.items() if draft is not failed])
    rows, errors = pl.scan_ipc(path, glob=False, hive_partitioning=False), pl.col(ERRORS).list.len().cast(pl.Int64)
    total, most = rows.select(total=errors.sum(), most=errors.max()).collect(engine="streaming").row(0)
    with _in_batches([failed], _ERRORS_AT_ONCE // most if total > 10 * _ERRORS_AT_ONCE else _USUAL_BATCH):
        sink(failed, rows.with_columns(spelled_out(pl.col(ERRORS), write.errors))).collect(engine="streaming")
    return counts


def _in_batches(drafts: Iterable[Draft], rows: int) -> AbstractContextManager[object]:
    if rows >= _USUAL_BATCH:
        return nullcontext()
    for draft in drafts:
        draft.rows_at_once = rows
    return pl.Config(streaming_chunk_size=rows)
