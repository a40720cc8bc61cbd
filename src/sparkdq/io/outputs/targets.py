"""Where an output goes and in which format, and whether it may. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import Literal, TypeVar

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.files import real_path

Mode = Literal["new", "overwrite", "append"]
Key = TypeVar("Key")

FORMATS = ("parquet", "csv", "tsv", "jsonl", "excel", "delta")
_EXTENSIONS = {f".{name}": name for name in FORMATS if name != "excel"} | {
    "": "parquet",
    ".pq": "parquet",
    ".ndjson": "jsonl",
    ".xlsx": "excel",
}
# The modules that a format is written with. Their extra has the format's name.
_WRITERS = {"excel": ("xlsxwriter",), "delta": ("deltalake", "pyarrow")}


@dataclass(frozen=True)
class Target:
    name: str
    """As the user gave it."""
    format: str
    mode: Mode

    @property
    def is_url(self) -> bool:
        return "://" in self.name

    @property
    def path(self) -> Path:
        return real_path(self.name)

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def keeps_text(self) -> bool:
        return self.format in ("csv", "tsv")

    @property
    def is_parquet_folder(self) -> bool:
        if self.format != "parquet":
            return False
        is_named_so = self.name.endswith(("/", os.sep)) or not _extension(self.name)
        return is_named_so or self.mode == "append" or (not self.is_url and self.path.is_dir())

    def require_extra(self) -> None:
        if not all(map(find_spec, _WRITERS.get(self.format, ()))):
            raise DataAccessError(f"{self.name}: {needs_extra(f'writing {self.format.title()}', self.format)}")

    def refusal(self, problem: str) -> DataAccessError:
        return DataAccessError(f"{self.name}: cannot write it: {problem.rstrip('.')}.")


def find_targets(
    paths: Mapping[Key, str | os.PathLike[str] | None],
    inputs: Iterable[str],
    format: str | None = None,
    overwrite: bool = False,
    append: bool = False,
) -> dict[Key, Target]:
    """The targets of those paths that are given. Raises if one could not be written, or would change an input."""
    if overwrite and append:
        raise DataAccessError("give overwrite or append, not both.")
    mode: Mode = "overwrite" if overwrite else "append" if append else "new"
    targets = {key: target_at(os.fspath(path), format, mode) for key, path in paths.items() if path is not None}
    for one, other in combinations(targets.values(), 2):
        if overlap(one.name, other.name):
            raise other.refusal(f"it overlaps the other output, {one.name}")
    for target in targets.values():
        if any(overlap(target.name, each) for each in inputs):
            raise target.refusal("it would change an input of the run")
        try:
            problem = None if target.is_url else _local_problem(target)
        except OSError as error:
            problem = str(error.strerror).lower()
        if problem:
            raise target.refusal(problem)
        if not (target.is_url and target.format == "delta"):  # A cluster may write that by itself.
            target.require_extra()
    return targets


def require_apart(path: str, inputs: Iterable[str], outputs: Iterable[Target] = (), what: str = "report") -> None:
    """Raise if saving a file here would change what the run reads or writes."""
    if any(overlap(path, each) for each in inputs):
        raise DataAccessError(f"{path}: cannot write the {what}: it would replace an input of the run, or join one.")
    for output in outputs:
        if overlap(path, output.name):
            raise DataAccessError(f"{path}: cannot write the {what}: it overlaps the output {output.name}.")


def target_at(name: str, format: str | None, mode: Mode) -> Target:
    if name in ("-", "/dev/stdout", "/dev/stderr") or name.startswith("/dev/fd/"):
        raise DataAccessError("rows cannot be written to standard output. Give a path.")
    if "://" in name and ("?" in name or ":" in name.partition("://")[2].rpartition("@")[0]):
        raise DataAccessError("an output's URL may hold neither a password nor a query.")
    is_delta = "://" not in name and (real_path(name) / "_delta_log").is_dir()
    target = Target(name, (format or ("delta" if is_delta else _EXTENSIONS.get(_extension(name), ""))).lower(), mode)
    if target.format not in FORMATS:
        raise target.refusal(f"its format is unknown. Give the extension or the format: {', '.join(FORMATS)}")
    if is_delta and target.format != "delta":
        raise target.refusal("it is a Delta table")
    if mode == "append" and target.format not in ("parquet", "delta"):
        raise target.refusal("only a Parquet folder or a Delta table can be appended to")
    if target.is_gzipped and target.format not in ("csv", "tsv", "jsonl"):
        raise target.refusal("only CSV, TSV and JSON Lines can be gzipped")
    return target


def _local_problem(target: Target) -> str | None:
    path = target.path
    if not path.parent.is_dir():
        return "its folder does not exist"
    if not path.exists():
        return None
    if not path.is_dir():
        if not path.is_file():
            return "it is neither a regular file nor a folder"
        if target.is_parquet_folder or target.format == "delta":
            return "it is a file, and this output is a folder"
    elif target.format not in ("parquet", "delta"):
        return "it is a folder"
    elif not any(path.iterdir()):
        return None
    elif target.format == "delta" and not (path / "_delta_log").is_dir():
        return "it is a folder that is not a Delta table"
    elif target.format == "parquet" and (other := next(filter(_is_foreign, path.rglob("*")), None)):
        return f"it holds {other.relative_to(path)}, so it is not a plain folder of Parquet files"
    return "it exists. Give overwrite or append" if target.mode == "new" else None


def _is_foreign(entry: Path) -> bool:
    """Whether replacing its folder would delete something that is not an output."""
    if entry.is_dir():
        return not entry.name.startswith(".sparkdq-")
    return entry.suffix not in (".parquet", ".crc") and entry.name not in ("_SUCCESS", ".DS_Store")


def _extension(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def overlap(output: str, other: str) -> bool:
    """Whether one is the other or lies inside it. `other` may be a glob."""
    files = [real_path(name) for name in (output, other) if "://" not in name and real_path(name).exists()]
    if len(files) == 2 and files[0].samefile(files[1]):
        return True
    ours, theirs = (PurePosixPath(name).parts if "://" in name else real_path(name).parts for name in (output, other))
    for part, pattern in zip(ours, theirs, strict=False):
        if pattern == "**":
            return not _extension(output) or fnmatchcase(ours[-1], theirs[-1])
        if part != pattern and not fnmatchcase(part, pattern):
            return False
    return True
