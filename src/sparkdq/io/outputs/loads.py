"""What an output remembers of the inputs that were appended to it, so that none is appended twice."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.locations import Location

KEY = "sparkdq.load"
"""Names a load's record, in a Parquet file's footer and in a Delta commit."""
FORMAT_VERSION = 1


class Appended(NamedTuple):
    """A load that an output holds."""

    id: str
    count_rows: Callable[[], int]
    files: frozenset[str]

    @staticmethod
    def parse(record: str, count_rows: Callable[[], int]) -> Appended:
        try:
            stored = json.loads(record)
            if stored["format_version"] > FORMAT_VERSION:
                raise DataAccessError("a newer sparkdq has appended to it. Upgrade sparkdq")
            return Appended(stored["id"], count_rows, frozenset(stored["files"]))
        except (ValueError, KeyError, TypeError):
            raise DataAccessError(f"its record of an earlier append, {KEY}, is damaged") from None


@dataclass(frozen=True)
class Load:
    """One input, as an append knows it. It holds digests, and never a path or a value."""

    id: str
    files: Mapping[str, str]
    """The digest of each input file's address and bytes, and the file's name for messages."""

    @staticmethod
    def named(*words: str) -> Load:
        return Load(_digest(*words), {})

    @staticmethod
    def of_files(files: Mapping[str, Path], sheet: str) -> Load:
        digests = {}
        for address, path in files.items():
            with path.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
            digests[_digest(address if address == "-" else str(Location.of(address)), sheet, content)] = address
        return Load(_digest(*sorted(digests)), digests)

    @property
    def record(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, "id": self.id, "files": sorted(self.files)})

    def rows_among(self, earlier: Iterable[Appended]) -> int | None:
        """How many rows this load has put in an output, or None if it is new there. Raises if only part of it is."""
        loads = list(earlier)
        if same := [each for each in loads if each.id == self.id]:
            return same[0].count_rows()
        if known := [self.files[digest] for each in loads for digest in each.files & self.files.keys()]:
            raise DataAccessError(
                f"{min(known)} was appended before, as part of another input, and its rows would be there twice. "
                "Give only the new files, or name this load with --load-id"
            )
        return None


def _digest(*words: str) -> str:
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:32]
