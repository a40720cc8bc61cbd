"""What incremental runs store of a suite: one ZIP archive of Parquet files, in the history's `_state` folder."""

from __future__ import annotations

import io
import json
import logging
import os
import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.history import History
from sparkdq.history.folders import BucketFolder, LocalFolder
from sparkdq.history.listing import stem_of
from sparkdq.incremental.fingerprints import file_ids, number_for
from sparkdq.io.data_files import Footers
from sparkdq.io.known_footers import recalling

FORMAT_VERSION = 1
FILES, ID, FOOTER = "files", "id", ("kind", "rows")
"""The table that has a row for each file, and its first columns. The others hold partial results."""
_MANIFEST = "manifest.json"
_LOG = logging.getLogger("sparkdq")


@dataclass
class State:
    context: str = ""
    """A hash of what every figure rests on, such as the engine and the time zone."""
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    sensitive: Sequence[str] = ()
    """The columns that were marked when it was made. It may have values of any other."""

    def encode(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            manifest = {"format_version": FORMAT_VERSION, "context": self.context, "sensitive": self.sensitive}
            archive.writestr(_MANIFEST, json.dumps(manifest))
            for name, table in self.tables.items():
                table.write_parquet(rows := io.BytesIO(), compression="lz4", statistics=False)
                archive.writestr(f"{name}.parquet", rows.getvalue())
        return content.getvalue()

    @staticmethod
    def decode(content: bytes) -> State:
        """Empty if it is of another version or is damaged, which the archive's checksums show."""
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
            manifest = json.loads(members.pop(_MANIFEST))
            if manifest["format_version"] != FORMAT_VERSION:
                return State()
            tables = {name.removesuffix(".parquet"): pl.read_parquet(rows) for name, rows in members.items()}
            return State(manifest["context"], tables, manifest.get("sensitive", ()))
        except Exception:  # Damage to an archive's headers raises errors of many kinds.
            _LOG.warning("The incremental state is damaged, so every file is read again.")
            return State()


def _folder_in(history: str | os.PathLike[str]) -> LocalFolder | BucketFolder:
    return History(f"{os.fspath(history).rstrip('/')}/_state").folder


def erase_unmarked(history: str | os.PathLike[str], suite: str, sensitive: Collection[str]) -> None:
    """Empty each state of the suite, under any tags, that was made before one of these columns was marked."""
    folder, stem = _folder_in(history), stem_of(suite)
    try:
        for name in folder.names():
            is_own = name.startswith(f"{stem}.") and name.endswith(".zip")
            if is_own and not _marked_in(folder.read(name)).issuperset(sensitive):
                folder.write(name, State(sensitive=sorted(sensitive)).encode())
    except DataAccessError as error:
        _LOG.warning("The history's _state folder was not cleared of sensitive columns: %s", error)


def _marked_in(content: bytes) -> set[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return set(json.loads(archive.read(_MANIFEST))["sensitive"])
    except Exception:  # A damaged archive may still have values.
        return set()


class StateFile:
    """Each run replaces it whole. Of runs that overlap, the last to end wins, and its state is true by itself."""

    def __init__(
        self, history: str | os.PathLike[str], suite: str, tags: Sequence[str], mask: Callable[[str], str]
    ) -> None:
        part = f".{number_for(repr(list(tags))):x}" if tags else ""
        self._folder, self._name = _folder_in(history), f"{stem_of(suite)}{part}.zip"
        self._mask = mask
        self._ids: list[tuple[Mapping[str, str], dict[str, int]]] = []
        self._is_read_only = isinstance(history, History) and history.read_only
        try:
            self.state = State.decode(self._folder.read(self._name))
        except DataAccessError:  # There is none yet. If the history itself cannot be read, the run says so.
            self.state = State()

    def save(self, state: State) -> None:
        self.state = state
        try:
            if not self._is_read_only:
                self._folder.write(self._name, state.encode())
        except DataAccessError as error:
            _LOG.warning("The incremental state was not saved, so the next run reads these files again: %s", error)

    def opening(self) -> AbstractContextManager[None]:
        """In this block, Parquet files are opened by what the state knows of their footers."""
        return recalling(self._footers)

    def ids_of(self, versions: Mapping[str, str], mask: Callable[[str], str]) -> dict[str, int]:
        """As `file_ids`. Those that were worked out to open the files are not worked out again."""
        known = next((ids for each, ids in self._ids if each is versions), None)
        listing = "\n".join(versions)
        return known if known and mask(listing) == self._mask(listing) else file_ids(versions, mask)

    def _footers(self, versions: Mapping[str, str]) -> Footers:
        if (files := self.state.tables.get(FILES)) is None:
            return {}
        ids, *footers = (each.to_list() for each in files.select(ID, *FOOTER).drop_nulls())
        known = dict(zip(ids, zip(*footers, strict=True), strict=True))
        self._ids.append((versions, found := file_ids(versions, self._mask)))
        return {name: known[id] for name, id in found.items() if id in known}
