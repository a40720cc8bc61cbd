"""The files of a new project. They are all written, or none is, and none replaces another."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from sparkdq.exceptions import DataAccessError, system_cause
from sparkdq.io.discovery import RUN_FILE, is_hidden
from sparkdq.io.remote.store import is_in_bucket
from sparkdq.management.writing import as_yaml
from sparkdq.projects.init.drafting import Entry
from sparkdq.projects.init.found import unused
from sparkdq.projects.init.sources import Origin
from sparkdq.reports.wording import printable

SUITES = "suites"


def suite_file(name: str) -> str:
    return f"{SUITES}/{name}.yml"


def require_free(project: Path, names: Iterable[str] = ()) -> None:
    """Raise if the project file or one of these tables' suites exists."""
    for file in (project, *(project.parent / suite_file(name) for name in names)):
        if os.path.lexists(file):
            raise DataAccessError(
                f"{file} exists, and init replaces nothing. Move it, or give --project a file in another folder."
            )


def write_project(project: Path, origin: Origin, time_zone: str | None, entries: Mapping[str, Entry]) -> None:
    texts = {project.parent / suite_file(name): str(each.suite) for name, each in entries.items() if each.suite}
    # The project file comes last, so that one which exists has all its suites, even after a crash.
    texts[project] = "\n".join(_lines(origin, _history_in(project.parent), time_zone, entries))
    with ExitStack() as undo:
        for file, text in texts.items():
            try:
                for folder in reversed([each for each in file.parents if not each.exists()]):
                    folder.mkdir()
                    undo.callback(_remove_if_empty, folder)
                with file.open("x", encoding="utf-8", newline="\n") as stream:
                    undo.callback(file.unlink)
                    stream.write(f"{text}\n")
            except OSError as error:
                raise DataAccessError(f"{file}: {system_cause(error)}. Nothing was written.") from None
        undo.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _history_in(folder: Path) -> str:
    """`history`, unless something else has that name."""
    taken = (each for each in folder.glob("[hH]istory*") if each.is_file() or not _holds_only_runs(each))
    return unused("history", (each.name for each in taken))


def _holds_only_runs(folder: Path) -> bool:
    return all(each.is_dir() or is_hidden(each.name) or RUN_FILE.fullmatch(each.name) for each in folder.rglob("*"))


def _lines(origin: Origin, history: str, time_zone: str | None, entries: Mapping[str, Entry]) -> Iterator[str]:
    yield "# `sparkdq run` checks these tables. Their suites were suggested from the data, and are yours to edit."
    yield "sources:"
    yield f"  {as_yaml(origin.name)}: {as_yaml(origin.written)}"
    yield f"history: {history}"
    if time_zone:
        yield f"time-zone: {as_yaml(time_zone)}"
    yield "tables:"
    for name, entry in entries.items():
        found = entry.found
        # In a store, a dot is a name like any other.
        path = "/" if found.path == "." and is_in_bucket(origin.place) else found.path
        place = {"path": path} if path else {} if found.table == name else {"table": found.table}
        keys: dict[str, object] = {"source": origin.name, **place}
        if entry.suite:
            keys["suite"] = suite_file(name)
        elif found.sheet:
            keys["read"] = {"sheet": found.sheet}
        line = f"  {'' if entry.suite else '# '}{as_yaml(name)}: {as_yaml(keys)}"
        yield f"{line}  # {printable(entry.remark)}" if entry.problem else line
