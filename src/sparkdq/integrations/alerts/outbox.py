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
    """One address's states, by table. A fault of the folder is logged and never raised, as it must stop no alert."""

    def __init__(self, history: History, project: str, address: str) -> None:
        self._folder, self._key = history.folder, [project, address]
        self._unreadable: set[str] = set()

    def read(self, tables: Collection[str]) -> dict[str, State]:
        """The states of those tables that have one."""
        try:
            names = set(self._folder.names())
        except DataAccessError as error:
            self._unreadable.update(tables)
            self._warn("cannot read what was alerted before, so every failure is new", error)
            return {}
        stored = [table for table in tables if self._name(table) in names]
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            return dict(zip(stored, pool.map(self._read, stored), strict=True))

    def write(self, states: Mapping[str, State]) -> bool:
        """Returns whether all were stored. A file that could not be read may be sound, so it is left as it is."""

        def write(table: str) -> None:
            self._folder.write(self._name(table), states[table].model_dump_json().encode())

        try:
            with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
                list(pool.map(write, states.keys() - self._unreadable))
        except DataAccessError as error:
            self._warn("cannot record the alerts, so the next run may repeat them", error)
            return False
        return self._unreadable.isdisjoint(states)

    def _read(self, table: str) -> State:
        name = self._name(table)
        try:
            stored = json.loads(self._folder.read(name))
            if (version := stored["format_version"]) > FORMAT_VERSION:
                raise DataAccessError(f"it has format {version}, which takes a newer sparkdq")
            return State.model_validate(stored)
        except DataAccessError as error:
            self._unreadable.add(table)
            self._warn(f'cannot read {name}, so every failure of "{table}" is new', error)
        except (ValueError, LookupError, TypeError, RecursionError):
            self._warn(f'{name} is damaged, so every failure of "{table}" is new', "it will be replaced")
        return State()

    def _name(self, table: str) -> str:
        # Spark, reading the folder as a table, skips names that start with an underscore.
        return f"_alerts-{hashlib.sha256(json.dumps([*self._key, table]).encode()).hexdigest()[:24]}.json"

    def _warn(self, problem: str, cause: object) -> None:
        # The history's place is left out, as it may come from the environment.
        _LOG.warning("history: %s: %s.", problem, str(cause).rstrip("."))
