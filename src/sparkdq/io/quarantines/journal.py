"""What a replay notes before it appends, so that the next one can finish its work if it is killed."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.files import replace_file
from sparkdq.io.quarantines.pieces import Step

FORMAT_VERSION = 1


class Move(NamedTuple):
    """An append to a target, and the pieces of the quarantine that its rows are to leave."""

    id: str
    target: str
    format: str
    pieces: list[str]


@dataclass(frozen=True)
class Journal:
    """A folder with `move.json`, and for each piece `N.parquet`, the rows that leave it, and `N.next`, its marker."""

    folder: Path

    @staticmethod
    def beside(quarantine: Path) -> Journal:
        return Journal(quarantine.with_name(f".{quarantine.name}.replay"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder, and wait for any other replay that has it. A killed one's lock ends with it."""
        while (descriptor := self._lock()) is None:
            continue
        try:
            yield
        finally:
            with suppress(OSError):  # It stays if a move is unfinished.
                self.folder.rmdir()
            os.close(descriptor)

    def _lock(self) -> int | None:
        """None if the replay that had the folder has removed it meanwhile."""
        import fcntl

        self.folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError), ExitStack() as closing:
            closing.callback(os.close, descriptor := os.open(self.folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(descriptor), self.folder.stat()):
                closing.pop_all()
                return descriptor
        return None

    def unfinished(self) -> Move | None:
        if not self._move.exists():
            return None
        try:
            stored = json.loads(self._move.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise DataAccessError("a newer sparkdq has left a replay of it unfinished. Upgrade sparkdq")
            return Move(*(stored[name] for name in Move._fields))
        except (ValueError, KeyError, TypeError):
            raise DataAccessError(f"the journal of its last replay, {self._move}, is damaged") from None

    def begin(self, move: Move, leaving: Mapping[str, pl.DataFrame]) -> None:
        """`leaving` has each piece's rows, as it stores them. The journal counts only once all of it is written."""
        for name in move.pieces:
            with self._rows(move, name).open("wb") as file:
                leaving[name].write_parquet(file)
                file.flush()
                os.fsync(file.fileno())
            self.step(move, name).marker.touch()
        replace_file(self._move, json.dumps({"format_version": FORMAT_VERSION, **move._asdict()}).encode())

    def leaving(self, move: Move, piece: str) -> pl.DataFrame:
        return pl.read_parquet(self._rows(move, piece), glob=False, hive_partitioning=False)

    def step(self, move: Move, piece: str) -> Step:
        """A piece that no row leaves only gets fresh errors, and has no marker of its own."""
        moves_rows = piece in move.pieces
        return Step(move.id, self.folder / (f"{move.pieces.index(piece)}.next" if moves_rows else "next"), moves_rows)

    def end(self) -> None:
        self._move.unlink(missing_ok=True)  # First, as a missing marker says that its piece is done.
        for file in self.folder.iterdir():
            file.unlink()

    def _rows(self, move: Move, piece: str) -> Path:
        return self.folder / f"{move.pieces.index(piece)}.parquet"

    @property
    def _move(self) -> Path:
        return self.folder / "move.json"
