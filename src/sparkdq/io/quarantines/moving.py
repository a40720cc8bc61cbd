"""Move rows from a quarantine to their target, exactly once.

The journal is written first. The append to the target then decides: once it has landed, its rows must leave the
quarantine, whatever the checks would say of them by then. If it never landed, the journal is dropped.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import blaming, drafting, output_at
from sparkdq.io.outputs.loads import MovedError, Seen
from sparkdq.io.outputs.targets import Target
from sparkdq.io.quarantines.journal import Move
from sparkdq.io.quarantines.pieces import Contents, load_of
from sparkdq.io.quarantines.quarantine import Quarantine, Stock
from sparkdq.io.quarantines.rows import ROW, Verdicts
from sparkdq.plan.queries import ERRORS, VALIDATED_AT

_ATTEMPTS = 10


def move_rows(quarantine: Quarantine, stock: Stock, verdicts: Verdicts, target: Target, seen: Seen | None) -> None:
    """Append the rows that passed, take them out of the quarantine, and give the others their fresh errors.

    With `seen`, they land only on top of that version of the target.
    """
    journal, split = quarantine.journal, list(_split(stock, verdicts))
    leaving = {name: rows for name, rows, _ in split if rows.height}
    move = Move(os.urandom(16).hex(), target.name if target.is_url else str(target.path), target.format, [*leaving])
    if leaving:
        with drafting(target) as draft:
            with blaming(target):
                draft.seen = seen
                draft.begin_append(load_of(move.id))
                draft.sink(verdicts.passed.sort(ROW).drop(ROW).lazy(), {}, ",", {}).collect()
                draft.finish({})
            with quarantine.blaming():
                journal.begin(move, leaving)
            with blaming(target):
                draft.publish()
    with quarantine.blaming():
        for name, _, staying in split:
            try:
                quarantine.piece(name).replace(staying, journal.step(move, name))
            except MovedError:
                if name in leaving:
                    _take_out(quarantine, move, name)
        journal.end()


def finish_earlier_move(quarantine: Quarantine) -> int:
    """Finish or drop the move of a replay that was cut short. Gives the number of rows that it had appended."""
    journal, share = quarantine.journal, None
    with quarantine.blaming():
        if move := journal.unfinished():
            with blaming(target := Target(move.target, move.format, "append")):
                share = output_at(target).share_of(load_of(move.id))
            for name in move.pieces if share else ():
                _take_out(quarantine, move, name)
        journal.end()
    return share.rows if share else 0


def _split(stock: Stock, verdicts: Verdicts) -> Iterator[tuple[str, pl.DataFrame, Contents]]:
    """For each piece with a row that was checked: its name, the rows that leave, and what it is to hold instead."""
    numbers = pl.select(pl.int_range(stock.rows.height).alias(ROW))
    found = numbers.join(verdicts.failed, on=ROW, how="left", maintain_order="left")
    found, start = found.with_columns(leaves=pl.col(ROW).is_in(verdicts.passed[ROW].implode())), 0
    for name, (rows, version) in stock.pieces.items():
        own, start = found.slice(start, rows.height), start + rows.height
        if own["leaves"].any() or own[ERRORS].count():
            fresh = rows.with_columns(_refreshed(rows, own[column]) for column in (ERRORS, VALIDATED_AT))
            yield name, rows.filter(own["leaves"]), Contents(fresh.filter(~own["leaves"]), version)


def _refreshed(rows: pl.DataFrame, fresh: pl.Series) -> pl.Series:
    """A column's fresh values. Only rows that were not checked lack one, and keep their own."""
    if fresh.name not in rows.columns or rows[fresh.name].dtype == pl.String:  # A CSV file has no such rows.
        return fresh
    return fresh.fill_null(rows[fresh.name].cast(fresh.dtype))


def _take_out(quarantine: Quarantine, move: Move, name: str) -> None:
    """Remove the rows that reached the target from a piece that may have changed since they were checked."""
    piece, journal = quarantine.piece(name), quarantine.journal
    step, leaving = journal.step(move, name), journal.leaving(move, name)
    for _ in range(_ATTEMPTS):
        if piece.has_had(step):
            return None
        rest = None
        with suppress(FileNotFoundError):
            rows, version = piece.read()
            rest = _without(rows, leaving)
        if rest is None:
            raise DataAccessError(
                f"an unfinished replay has appended rows to {move.target}, and some of them have since been changed "
                f"or removed here. {journal.folder} has them as Parquet files. See that none of them is left in the "
                "quarantine, and then delete that folder"
            )
        with suppress(MovedError):
            return piece.replace(Contents(rest, version), step)
    raise DataAccessError("other runs keep changing it, so rows that reached the target are still here. Replay again")


def _without(rows: pl.DataFrame, leaving: pl.DataFrame) -> pl.DataFrame | None:
    """The rows, less one equal row for each that leaves. None if one has no equal."""
    if not set(leaving.columns) <= set(rows.columns):
        return None

    def keys(frame: pl.DataFrame) -> pl.DataFrame:
        whole = pl.struct(pl.all().name.prefix("_"))
        hashes = frame.select(low=whole.hash(1), high=whole.hash(2))
        return hashes.with_columns(nth=pl.int_range(pl.len()).over("low", "high"))

    # A table may have gained columns, which are NULL in its earlier rows.
    both = keys(pl.concat([rows.clear(), leaving], how="diagonal_relaxed").cast(rows.schema))
    found = keys(rows).join(both.with_columns(leaves=True), on=both.columns, how="left", maintain_order="left")
    stays = found["leaves"].is_null()
    return rows.filter(stays) if rows.height - stays.sum() == leaving.height else None
