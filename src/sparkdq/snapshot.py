"""Which rows a dataset is, so that a run can tell whether every pass has read the same ones."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.locations import Location


class FileId(NamedTuple):
    name: str
    size: int
    stamp: object
    """Changes whenever the file does."""


@dataclass(frozen=True)
class Snapshot:
    addresses: Sequence[str] | None = ()
    """The paths, globs and URLs that the rows are read from. None if they cannot all be listed."""
    is_repeatable: bool = True
    """Whether every pass gives the same rows for as long as the files stay as they are."""
    files: Sequence[FileId] = ()
    """Those that others could change under a run. A private copy and a table's version have none."""
    list_again: Callable[[], Sequence[FileId]] = field(default=tuple, compare=False, repr=False)
    why_unreadable: Callable[[BaseException], str | None] | None = field(default=None, compare=False, repr=False)
    """For files in a store, which their names do not suffice to read: the place and the cause of a failed pass."""
    inodes: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """Those of local files. Some file systems change them at will, so that fails no run."""

    @staticmethod
    def of_local_files(addresses: Sequence[str], files: Sequence[str], is_repeatable: bool = True) -> Snapshot:
        inodes: dict[str, int] = {}
        return Snapshot(addresses, is_repeatable, _stat(files, inodes), partial(_stat, files, {}), inodes=inodes)

    def versions(self) -> dict[str, str]:
        """For each local file, a text that changes with it, and when another takes its place."""
        return {name: f"{self.inodes[name]} {size} {stamp}" for name, size, stamp in self.files}

    def locations(self) -> list[Location]:
        """All that an output must stay clear of. A file that is a link may lie outside the addresses."""
        links = (each.name for each in self.files if os.path.islink(each.name))  # noqa: PTH114
        return [Location.of(each) for each in (*(self.addresses or ()), *links)]

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Raise if the files have changed by the end of the block. That also explains any error of its reads."""
        with self.explaining():
            yield
        self.require_unchanged()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """If the block fails and the files have changed, raise that instead."""
        try:
            yield
        except Exception:
            self.require_unchanged()
            raise

    def require_unchanged(self) -> None:
        if (now := self.list_again()) != self.files and (changed := set(self.files).symmetric_difference(now)):
            raise DataAccessError(
                f"{min(each.name for each in changed)}: it changed while it was being checked, so there is no verdict "
                "and nothing was saved. Run again."
            ) from None


UNKNOWN = Snapshot(addresses=None, is_repeatable=False)


def _stat(paths: Iterable[str], inodes: dict[str, int]) -> list[FileId]:
    files = []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError:
            continue
        inodes[path] = status.st_ino
        # A program can put a file's modification time back, but not the time of its last change of status.
        files.append(FileId(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns)))
    return files
