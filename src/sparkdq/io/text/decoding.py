"""From a file's bytes to its text."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sparkdq.exceptions import DataAccessError

GZIP_START = b"\x1f\x8b"
_UNDECODED = "it is damaged, or in another encoding. Set `encoding` under `read`, or --encoding."


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == GZIP_START


def open_text(path: Path, encoding: str | None, newline: str | None = None) -> TextIO:
    if is_gzipped(path):
        return gzip.open(path, "rt", encoding=encoding or "utf-8", newline=newline)
    return path.open(encoding=encoding or "utf-8", newline=newline)


@contextmanager
def naming(path: Path, root: Path, files: int) -> Iterator[None]:
    """Say which of several files could not be read."""
    try:
        yield
    except (DataAccessError, UnicodeError, EOFError, zlib.error) as error:
        if files == 1:
            raise
        cause = str(error) if isinstance(error, DataAccessError) else _UNDECODED
        raise DataAccessError(f"{path.relative_to(root)}: {cause}") from None
