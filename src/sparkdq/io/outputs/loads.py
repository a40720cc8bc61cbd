"""What an output remembers of the inputs that were appended to it, so that none is appended twice."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.paths import DataPath, size_of
from sparkdq.locations import Location

KEY = "sparkdq.load"
"""Names a load's record, in a Parquet file's footer and in a Delta commit."""
ROWS = "sparkdq.rows"
"""In the footer of a file that rows have been taken out of: how many the load had put there."""
REPLAY = "replay"
"""In place of a suite's digest, in the record of a commit by which a replay has moved rows."""
FORMAT_VERSION = 1


class Share(NamedTuple):
    """What one output received of a load."""

    rows: int
    suite: str


class Seen(NamedTuple):
    """The version of an output that a run's checks saw. A commit that names it lands only on top of that one."""

    version: object
    """A Delta table's version, an Iceberg table's snapshot id, or a folder's files. None if there was none yet."""


class MovedError(DataAccessError):
    """An output is no longer at the version that was seen."""

    def __init__(self, message: str = "another run has changed it since this one read it. Run again") -> None:
        super().__init__(message)


class Part(NamedTuple):
    """One of a load's files, identified by digests of its address and its content."""

    address: str
    size: int
    content: str


class Record(NamedTuple):
    """A load as an output stores it. It holds digests, and never a path or a value."""

    id: str
    suite: str
    parts: list[Part]
    position: int = 0
    """In a folder, a number above those of the loads before it. A table's log has their order."""
    replaces: Sequence[str] = ()
    """A digest of each partition that it took the place of."""

    @staticmethod
    def parse(text: str) -> Record:
        try:
            stored = json.loads(text)
            if stored["format_version"] > FORMAT_VERSION:
                raise DataAccessError("a newer sparkdq has appended to it. Upgrade sparkdq")
            parts = [Part(*each) for each in stored["parts"]]
            return Record(stored["id"], stored["suite"], parts, stored.get("position", 0), stored.get("replaces", ()))
        except (ValueError, KeyError, TypeError):
            raise DataAccessError(f"its record of an earlier append, {KEY}, is damaged") from None


@dataclass(frozen=True)
class Load:
    """One input, as an append knows it."""

    id: str
    suite: str
    """A digest of the checks that split its rows into passed and failed."""
    files: Mapping[Part, tuple[str, DataPath]] = field(default_factory=dict)
    """Each file's address, and where its bytes are."""
    address: str = ""
    """A digest that stays the same when the input is fixed and given again. Empty if it has no address."""
    is_named: bool = False
    """Whether the user gave its id."""
    position: int = 0
    replaces: Sequence[str] = ()

    @property
    def held_mark(self) -> str:
        """The `_dq_held` of its failed rows. A named load leaves out its address, which others may share."""
        return self.id if self.is_named else self.address + self.id

    @property
    def record(self) -> str:
        stored = Record(self.id, self.suite, sorted(self.files), self.position, self.replaces)
        return json.dumps({"format_version": FORMAT_VERSION, **stored._asdict()})

    def require_new_files(self, earlier: Iterable[Record]) -> None:
        """Raise if another load had one of these files, or the start of one."""
        ours = {part.address: part for part in self.files}
        for theirs in (part for record in earlier for part in record.parts if part.address in ours):
            address, path = self.files[ours[theirs.address]]
            if theirs == ours[theirs.address] or _has_grown_from(path, theirs):
                raise DataAccessError(
                    f"rows of {address} were appended before, with another input, and would be there twice. "
                    "Give only what is new, or name this load with --load-id"
                )


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:32]


def partition_digest(partition: Mapping[str, object]) -> str:
    return digest({key.lower(): partition[key] for key in sorted(partition, key=str.lower)})


def describe_files(files: Mapping[str, DataPath], sheet: str, by_content: bool) -> dict[Part, tuple[str, DataPath]]:
    """A `Part` for each file. Without `by_content`, as for a table's files that never change, none is read."""
    parts = {}
    for address, path in files.items():
        size = size_of(path) if by_content else 0
        place = digest(address if address == "-" else str(Location.of(address)), sheet)
        parts[Part(place, size, _content(path, size))] = address, path
    return parts


def _has_grown_from(path: DataPath, earlier: Part) -> bool:
    if not 0 < earlier.size < size_of(path):
        return False
    with path.open("rb") as stream:
        had_rows = len(stream.readline(earlier.size)) < earlier.size or path.suffix in (".jsonl", ".ndjson")
    return had_rows and _content(path, earlier.size) == earlier.content


def _content(path: DataPath, size: int) -> str:
    """The digest of a file's first bytes."""
    if not size:
        return ""
    found = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(min(size - stream.tell(), 8 << 20)):
            found.update(block)
    return found.hexdigest()[:32]
