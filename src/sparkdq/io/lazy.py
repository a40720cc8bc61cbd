"""Tie a call to a lazy frame, and so to every frame that is made from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    import polars as pl

    from sparkdq.io.scratch import Scratch
    from sparkdq.snapshot import Snapshot

Frame = TypeVar("Frame")


def for_later(frame: Frame, settled: Sequence[Snapshot], scratches: Iterable[Scratch | None]) -> Frame:
    """The frame, made safe to run later if it is lazy. The `settled` snapshots must hold until then."""

    def require_unchanged() -> None:
        for snapshot in settled:
            snapshot.require_unchanged()

    if type(frame).__name__ == "LazyFrame":
        require_unchanged()
        lazy: Any = frame
        return cast("Frame", on_each_run(lazy, require_unchanged)) if any(each.files for each in settled) else frame
    if type(frame).__module__.startswith("pyspark."):
        require_unchanged()
        for scratch in filter(None, scratches):
            scratch.keep_until_exit()
    return frame


def on_each_run(frame: pl.LazyFrame, call: Callable[[], object]) -> pl.LazyFrame:
    """The same rows, with `call` made whenever Polars plans a query of them. The frame keeps `call` alive."""

    def planned(rows: pl.LazyFrame, _: object) -> pl.LazyFrame:
        call()
        return rows

    return frame.pipe_with_schema(planned)
