"""Write one small file, whole or not at all."""

import os
from pathlib import Path


def replace_file(target: Path, content: bytes) -> None:
    """A file that exists keeps its permissions."""
    # Neither `*.parquet` nor Spark sees this name.
    draft = target.with_name(f".sparkdq-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
