"""Read an output that is a Delta or an Iceberg table, as it was at one version."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.core.read_options import ReadOptions
from sparkdq.io.opening import open_source
from sparkdq.io.outputs.loads import Seen
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.source import Source


def read_version(address: str, format: str, seen: Seen, without: Partitions | None) -> Source:
    return leaving_out(without, open_source(address, ReadOptions(as_of=str(seen.version)), format=format))


def leaving_out(without: Partitions | None, source: Source) -> Source:
    if without is None:
        return source
    return replace(source, frame=source.frame.filter(~without.holds_row), spark_reader=None, data_files=None)
