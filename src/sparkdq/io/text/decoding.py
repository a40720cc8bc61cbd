"""From a file's bytes to its text."""

from __future__ import annotations

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sparkdq.exceptions import DataAccessError

GZIP_START = b"\x1f\x8b"
ESCAPE_CUT_END = "sparkdq-cut-end"
"""The decoding error handler that keeps half a character at a file's end, as an escape such as `\\xc3`."""
_CUT_SHORT = ("unexpected end of data", "truncated data", "incomplete multibyte sequence")
_UNDECODED = "it is damaged, or in another encoding. Set `encoding` under `read`, or --encoding."


def _escape_cut_end(error: UnicodeError) -> tuple[str | bytes, int]:
    if isinstance(error, UnicodeDecodeError) and error.reason in _CUT_SHORT:
        return codecs.backslashreplace_errors(error)
    raise error


codecs.register_error(ESCAPE_CUT_END, _escape_cut_end)


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == GZIP_START


def open_text(path: Path, encoding: str | None, newline: str, errors: str = "strict") -> TextIO:
    if is_gzipped(path):
        return gzip.open(path, "rt", encoding=encoding or "utf-8", errors=errors, newline=newline)
    return path.open(encoding=encoding or "utf-8", errors=errors, newline=newline)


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
