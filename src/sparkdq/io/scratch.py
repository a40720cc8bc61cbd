"""Temporary folders that last as long as the process, since lazy frames read them at any time."""

import atexit
import shutil
import tempfile
from pathlib import Path


def scratch_folder() -> Path:
    """A new private folder, removed at exit."""
    folder = tempfile.mkdtemp(prefix="sparkdq-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
