"""Open many Parquet files without reading the footers that an earlier run has read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from sparkdq.io.addresses import Address, Paths
from sparkdq.io.parquet_file import ParquetFile, open_all

if TYPE_CHECKING:
    from sparkdq.io.data_files import Footers

Recall = Callable[[Mapping[str, str]], "Footers"]
"""From files' names and versions, to what is known of them."""

_RECALL: ContextVar[Recall | None] = ContextVar("footers", default=None)


@contextmanager
def recalling(recall: Recall) -> Iterator[None]:
    token = _RECALL.set(recall)
    try:
        yield
    finally:
        _RECALL.reset(token)


def open_files(paths: Mapping[str, Address], versions: Callable[[], Mapping[str, str]]) -> list[ParquetFile]:
    """As `open_all`. Of the known files that have the same schema, it opens only one."""
    known = recall(versions()) if len(paths) > 1 and (recall := _RECALL.get()) else {}
    examples = {kind: name for name, (kind, _) in known.items()}
    wanted = {name: path for name, path in paths.items() if name not in known or examples[known[name][0]] == name}
    opened = {file.name: file for file in open_all(Paths(wanted), are_several=len(paths) > 1)}
    for name, (kind, rows) in known.items():
        if name not in opened and (like := opened[examples[kind]]).kind is not None:
            opened[name] = like.at(paths[name], name, rows)
    return [opened[name] for name in paths] if len(opened) == len(paths) else list(open_all(Paths(paths)))
