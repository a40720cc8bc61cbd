"""Temporary folders. Each belongs to a `Scratch`, and is removed when the last thing that reads it has gone."""

from __future__ import annotations

import atexit
import os
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_OWNER: ContextVar[Scratch] = ContextVar("scratch")
_FOLDERS: dict[str, int] = {}
"""Every folder that is still there, and the process that made it."""


class Scratch:
    """Whatever reads its folders keeps a reference to it."""

    def __init__(self) -> None:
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
        """For readers that Python cannot follow, such as the frames that Spark's JVM holds."""
        self._removal.detach()


def scratch_folder() -> Path:
    """A new private folder. Outside `Scratch.collecting`, it lasts until the process ends."""
    folder = _make(None, "sparkdq-")
    if owner := _OWNER.get(None):
        owner.folders.append(folder)
    return Path(folder)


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


def _make(inside: Path | None, prefix: str) -> str:
    _handle_hangup()
    folder = tempfile.mkdtemp(prefix=prefix, dir=inside)
    _FOLDERS[folder] = os.getpid()
    return folder


def _remove(folders: list[str]) -> None:
    for folder in folders:
        if _FOLDERS.pop(folder, None) == os.getpid():  # A forked child leaves its parent's alone.
            shutil.rmtree(folder, ignore_errors=True)


@atexit.register
def _remove_all() -> None:
    _remove(list(_FOLDERS))


def _handle_hangup() -> None:
    """By default SIGHUP ends a process without its exit handlers. A program's own choice for it is left alone."""
    is_possible = hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread()
    if is_possible and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _clean_up_and_end)


def _clean_up_and_end(number: int, _: object) -> None:
    _remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
