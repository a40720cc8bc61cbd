"""Give a finished file or folder its name, in one step."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path

_WORKING_FOLDER, _EXCHANGE = -100, 2


def place(draft: Path, target: Path) -> None:
    """Rename the draft to the target. Raises `FileExistsError` if the name is taken, even a moment ago."""
    if draft.is_dir():
        draft.rename(target)  # It fails on anything but an empty folder.
        return
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        # Some file systems have no hard links.
        if target.exists():
            raise FileExistsError from None
        draft.rename(target)


def replace(draft: Path, target: Path) -> None:
    """Rename the draft over the target. A folder that it replaces is left beside the draft, for the caller."""
    if not target.exists():
        draft.replace(target)
        return
    if draft.is_dir() == target.is_dir():
        draft.chmod(target.stat().st_mode)
    if draft.is_file() and target.is_file():
        draft.replace(target)
    elif not _exchange(draft, target):
        earlier = target.rename(draft.with_name("earlier"))
        try:
            draft.rename(target)
        except BaseException:
            earlier.rename(target)
            raise


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders atomically, and say whether that worked. Only Linux can."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return swap is not None and swap(_WORKING_FOLDER, bytes(one), _WORKING_FOLDER, bytes(other), _EXCHANGE) == 0
