"""Data files by their addresses. For a table of very many, a `Path` for each costs more than listing them does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from sparkdq.io.remote.paths import DataPath

Address: TypeAlias = DataPath | str
"""Text is the path of a local file."""


def path_at(address: Address) -> DataPath:
    return Path(address) if isinstance(address, str) else address


@dataclass(frozen=True, eq=False)
class Paths(Mapping[str, DataPath]):
    """Files by their names. A path is made only when it is asked for."""

    addresses: Mapping[str, Address]

    def __getitem__(self, name: str) -> DataPath:
        return path_at(self.addresses[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.addresses)

    def __len__(self) -> int:
        return len(self.addresses)
