"""Find the file that a user means, and write a small one whole or not at all."""

import os
from pathlib import Path


def real_path(path: str | os.PathLike[str]) -> Path:
    """With `~` and links resolved. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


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
