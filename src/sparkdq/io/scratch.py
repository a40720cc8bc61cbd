"""Temporary folders. Each belongs to a `Scratch`, and is removed when the last thing that reads it has gone."""

from __future__ import annotations

import atexit
import os
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from sparkdq.locations import Location

_OWNER: ContextVar[Scratch] = ContextVar("scratch")


class _Made(NamedTuple):
    process: int
    origins: Sequence[str]


_FOLDERS: dict[str, _Made] = {}
"""Every folder that is still there."""


class Scratch:
    """The owner of some temporary folders, which last as long as a reader keeps a reference to it."""

    def __init__(self, origins: Sequence[str]) -> None:
        self.origins = origins
        """The addresses of the data that it holds copies of."""
        self.folders: list[str] = []
        self._removal = weakref.finalize(self, _remove, self.folders)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Own the folders that `scratch_folder` makes in this block. If it fails, they go at once."""
        earlier, first = _OWNER.set(self), len(self.folders)
        try:
            yield
        except BaseException:
            _remove(self.folders[first:])
            raise
        finally:
            _OWNER.reset(earlier)

    def keep_until_exit(self) -> None:
        """Keep the folders until the process ends, for readers that Python cannot track, such as Spark's JVM."""
        self._removal.detach()


def scratch_folder() -> Path:
    """A new private folder. Outside `Scratch.collecting`, it lasts until the process ends."""
    owner = _OWNER.get(None)
    folder = _make(None, "sparkdq-", owner.origins if owner else ())
    if owner:
        owner.folders.append(folder)
    return Path(folder)


def origins_of(location: Location) -> list[Location]:
    """What a temporary file is a copy of. Any other location stands for itself."""
    for folder, made in list(_FOLDERS.items()):
        if made.origins and Path(folder).name in location.parts:
            return [Location.of(each) for each in made.origins]
    return [location]


@contextmanager
def hidden_folder(inside: Path | None) -> Iterator[Path]:
    """A private folder that readers of `inside` skip, for the length of the block. By default it is a temporary one."""
    folder = _make(inside, ".sparkdq-")
    try:
        yield Path(folder)
    except BaseException:
        # An interrupted engine may write a little longer, so the folder is removed again at exit.
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _remove([folder])


def _make(inside: Path | None, prefix: str, origins: Sequence[str] = ()) -> str:
    _handle_hangup()
    folder = tempfile.mkdtemp(prefix=prefix, dir=inside)
    _FOLDERS[folder] = _Made(os.getpid(), origins)
    return folder


def _remove(folders: list[str]) -> None:
    for folder in folders:
        # A forked child leaves its parent's alone.
        if (made := _FOLDERS.pop(folder, None)) and made.process == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)


@atexit.register
def _remove_all() -> None:
    _remove(list(_FOLDERS))


def _handle_hangup() -> None:
    """Clean up on SIGHUP, which by default skips exit handlers. A handler that the program set is left alone."""
    is_possible = hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread()
    if is_possible and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _clean_up_and_end)


def _clean_up_and_end(number: int, _: object) -> None:
    _remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
