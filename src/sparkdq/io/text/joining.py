"""Join small files that start with the same header, since each file that is read by itself costs milliseconds."""

from __future__ import annotations

import codecs
import gzip
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import polars as pl

from sparkdq.io.partitions import partition_keys
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.text.decoding import GZIP_START, naming

_SMALL = 1 << 20


@dataclass(frozen=True)
class Joined:
    """A UTF-8 file with the header of the first of some files, and the records of all."""

    path: Path
    files: list[Path]
    lines_before: list[int]
    """For each file, how far down its lines have moved."""
    header_lines: int

    def place(self, root: Path, line: pl.Expr) -> pl.Expr:
        """The file and the line that a line of the joined file came from."""
        moved = pl.lit(pl.Series(self.lines_before)).gather(self._index(line))
        return pl.format("{}, line {}", self.file(str(root / "_")[:-1], line), line - moved)

    def file(self, folder: str, line: pl.Expr) -> pl.Expr:
        """The file that a line came from, by its path below the folder."""
        return pl.lit(pl.Series([str(file).removeprefix(folder) for file in self.files])).gather(self._index(line))

    def _index(self, line: pl.Expr) -> pl.Expr:
        return pl.lit(pl.Series(self.lines_before)).search_sorted(line - self.header_lines, side="left") - 1


def join_small_files(root: Path, paths: list[Path], encoding: str | None, has_header: bool) -> Iterator[Joined | Path]:
    """The files in order, with those joined that follow one another, and have one first line and one partition."""

    def read(path: Path) -> tuple[Path, bytes | None]:
        with naming(path, root, len(paths)):
            return path, _joinable_text(path, encoding)

    def header_of(file: tuple[Path, bytes | None]) -> bytes | None:
        text = file[1]
        return None if text is None else text[: text.index(b"\n") + 1 if has_header else 0]

    folders = (list(files) for _, files in groupby(paths, key=lambda path: path.parts[:-1]))
    for _, partition in groupby(folders, key=lambda files: partition_keys(files[0], root)):
        for header, files in groupby(map(read, chain.from_iterable(partition)), key=header_of):
            if header is None:
                yield from (path for path, _ in files)
            else:
                yield _join(header, files)


def _join(header: bytes, files: Iterable[tuple[Path, bytes | None]]) -> Joined:
    joined, lines = Joined(scratch_folder() / "text", [], [], header.count(b"\n")), 0
    with joined.path.open("wb") as target:
        target.write(header)
        for path, text in files:
            assert text is not None
            joined.files.append(path)
            joined.lines_before.append(lines)
            lines += text.count(b"\n", len(header))
            target.write(text[len(header) :])
    return joined


def _joinable_text(path: Path, encoding: str | None) -> bytes | None:
    """A small file as whole lines of UTF-8. None if it is large, or a record of it could run on into the next file."""
    with path.open("rb") as stream:
        text = stream.read(_SMALL)
    if text.startswith(GZIP_START):
        with gzip.open(path) as unzipped:
            text = unzipped.read(_SMALL)
    if len(text) == _SMALL:
        return None
    text = text.decode(encoding or "utf-8").encode().removeprefix(codecs.BOM_UTF8)
    if not text.strip() or text.count(b'"') % 2 or text.count(b"\r") != text.count(b"\r\n"):
        return None
    return text if text.endswith(b"\n") else text + b"\n"
