"""Keep the states in the history's folder.

Each address and table has a small file of its own, so runs of different tables need no lock.
"""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor

from sparkdq.exceptions import DataAccessError
from sparkdq.history import History
from sparkdq.integrations.alerts.state import FORMAT_VERSION, State

_FILES_AT_ONCE = 16
_LOG = logging.getLogger("sparkdq")


class Outbox:
    """A project's states. A fault of the folder is logged and never raised, as it must stop no alert."""

    def __init__(self, history: History, project: str) -> None:
        self._folder, self._project = history.folder, project
        self._names: set[str] = set()
        # These may be sound, so they are not replaced.
        self._unreadable: set[str] = set()
        self._is_listed = True
        try:
            self._names.update(self._folder.names())
        except DataAccessError as error:
            self._is_listed = False
            _warn("cannot read what was alerted before, so every failure is new", error)

    def read(self, address: str, tables: Collection[str]) -> dict[str, State]:
        """The states of those tables that have one."""
        stored = {table: name for table in tables if (name := self._name(address, table)) in self._names}
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            return dict(zip(stored, pool.map(self._read, stored, stored.values()), strict=True))

    def write(self, address: str, states: Mapping[str, State]) -> bool:
        """Returns whether all were stored."""
        files = {self._name(address, table): state for table, state in states.items()}
        names = files.keys() - self._unreadable if self._is_listed else set()
        try:
            with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
                list(pool.map(self._write, names, map(files.__getitem__, names)))
        except DataAccessError as error:
            _warn("cannot record the alerts, so the next run may repeat them", error)
            return False
        return len(names) == len(files)

    def _read(self, table: str, name: str) -> State:
        try:
            stored = json.loads(self._folder.read(name))
            if (version := stored["format_version"]) > FORMAT_VERSION:
                raise DataAccessError(f"it has format {version}, which takes a newer sparkdq")
            return State.model_validate(stored)
        except DataAccessError as error:
            self._unreadable.add(name)
            _warn(f'cannot read {name}, so every failure of "{table}" is new', error)
        except (ValueError, LookupError, TypeError, RecursionError):
            _warn(f'{name} is damaged, so every failure of "{table}" is new', "the file is replaced")
        return State()

    def _write(self, name: str, state: State) -> None:
        self._folder.write(name, json.dumps(state.model_dump(), default=lambda time: time.isoformat()).encode())
        self._names.add(name)

    def _name(self, address: str, table: str) -> str:
        key = json.dumps([self._project, address, table])
        # Spark, reading the folder as a table, skips names that start with an underscore.
        return f"_alerts-{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


def _warn(problem: str, cause: object) -> None:
    # The history's place is left out, as it may come from the environment.
    _LOG.warning("history: %s: %s.", problem, str(cause).rstrip("."))
