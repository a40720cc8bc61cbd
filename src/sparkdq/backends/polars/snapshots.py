"""The snapshot of a user's LazyFrame, as far as its plan tells."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from sparkdq.locations import local_path
from sparkdq.snapshot import UNKNOWN, Snapshot

_SCAN = re.compile(r"(\w+) SCAN \[(.*?)(, \.\.\. \d+ other sources)?\]$", re.MULTILINE)
_IN_MEMORY = re.compile(r"\d+ in-mem bytes")


def rescanned(frame: pl.LazyFrame) -> pl.LazyFrame:
    """A frame over files, without the lists of files and the footers that Polars has kept from its earlier use."""
    plan = frame.explain(optimized=False)
    if not _SCAN.search(plan) or re.search(r"DF \[|(?i:python)|://|open-file|in-mem bytes", plan):
        return frame
    # A callback that the plan's text does not show must not be copied. Without cloudpickle, it cannot be.
    with suppress(pl.exceptions.ComputeError):
        if b"cloudpickle" not in (serialized := frame.serialize()):
            return pl.LazyFrame.deserialize(BytesIO(serialized))
    return frame


def snapshot_of(frame: pl.LazyFrame) -> Snapshot:
    plan = frame.explain(optimized=False)
    scans = [scan for scan in _SCAN.findall(plan) if not _IN_MEMORY.match(scan[1])]
    # Any step after the scan may sample, shuffle or call Python.
    is_bare = bool(re.match(r"DF \[|\w+ SCAN \[", plan))
    if not scans:
        return Snapshot(is_repeatable=is_bare)
    if any(kind == "PYTHON" or "open-file" in shown for kind, shown, _ in scans):
        return UNKNOWN
    if any(kind == "PythonDataset" or "://" in shown for kind, shown, _ in scans):
        return _from_plan_text(frame, scans)
    paths = [name for _, shown, _ in scans for name in shown.split(", ")]
    if any(more for _, _, more in scans) or not all(map(os.path.isfile, paths)):
        try:
            paths = list(_scanned_paths(frame))
        except NotImplementedError:  # Polars does not show the scans of some formats.
            return _from_plan_text(frame, scans)
    files = [str(Path(local_path(path) or path).absolute()) for path in paths]
    return Snapshot.of_local_files(files, files, is_bare)


def _scanned_paths(frame: pl.LazyFrame) -> Iterator[str]:
    """A plan's text names only the first file of a long list, so this walks the plan itself."""
    query: Any = frame._ldf
    plan = query.with_optimizations(pl.QueryOptFlags.none()._pyoptflags).visit()
    waiting = [plan.get_node()]
    while waiting:
        plan.set_node(waiting.pop())
        waiting += (inputs := plan.get_inputs())
        if not inputs:
            yield from getattr(plan.view_current_node(), "paths", ())


def _from_plan_text(frame: pl.LazyFrame, scans: list[tuple[str, str, str]]) -> Snapshot:
    """For a plan that cannot be walked. One that calls Python, to list files or get credentials, would deadlock."""
    addresses = []
    for kind, shown, more in scans:
        if kind != "PythonDataset":
            addresses += [_any_file_like(shown)] if more else shown.split(", ")
    if any(kind == "PythonDataset" for kind, _, _ in scans):
        # One file of a Delta or an Iceberg table stands for all: no output may lie inside such a table.
        addresses += [name for _, shown, _ in _SCAN.findall(frame.explain()) for name in shown.split(", ") if name]
    return Snapshot(addresses, is_repeatable=False)


def _any_file_like(address: str) -> str:
    store = re.match(r"\w+://[^/]*", address)
    return f"{store[0] if store else ''}/**/*{PurePosixPath(address).suffix}"
