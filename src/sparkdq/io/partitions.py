"""The columns that `key=value` folder names hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import polars as pl

from sparkdq.backends.stored import is_ours
from sparkdq.io.extensions import format_by_extension
from sparkdq.locations import before_glob, local_path

_NULL = "__HIVE_DEFAULT_PARTITION__"
_SHAPES: dict[str, pl.DataType] = {
    r"-?[0-9]+": pl.Int64(),
    r"-?[0-9]+\.[0-9]+": pl.Float64(),
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}": pl.Date(),
}


Partition = dict[str, str | None]


def partition_keys(file: Path, root: Path) -> Partition:
    """The keys and values in the folders between `root` and `file`."""
    return _keys(file.relative_to(root).parts[:-1])


def partition_in_path(address: str | None, target: str) -> Partition:
    """The keys and values in the folders that lead to an input, less those that the target's path has."""
    names = PurePosixPath(address or "").parts
    path = local_path(address or "")
    if path and Path(path).exists():
        folders = names[:-1] if Path(path).is_file() else names
    else:
        folders = tuple(name for name in before_glob(names) if format_by_extension(name) is None)
    theirs = _keys(PurePosixPath(target).parts)
    return {key: text for key, text in _keys(folders).items() if key and key not in theirs and not is_ours(key)}


def is_date(text: str | None) -> bool:
    return _typed(pl.Series([text], dtype=pl.String)).dtype == pl.Date


def _keys(folders: Sequence[str]) -> Partition:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unescaped(key): None if value == _NULL else unescaped(value) for key, value in pairs}


def unescaped(text: str) -> str:
    """A key or a value without its `%` escapes. If they are not UTF-8, their meaning is unknown, and they stay."""
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:
        return text


def typed_partitions(keys: Sequence[Partition]) -> dict[str, pl.Series]:
    """Each key's value for every file, in a type that keeps their spelling. So `007` and `1.10` stay text."""
    names = dict.fromkeys(name for of_file in keys for name in of_file)
    return {name: _typed(pl.Series([of_file.get(name) for of_file in keys], dtype=pl.String)) for name in names}


def _typed(texts: pl.Series) -> pl.Series:
    values = texts.drop_nulls().unique().to_list()
    for shape, dtype in _SHAPES.items():
        if values and all(re.fullmatch(shape, value) for value in values):
            typed = cast_partition_values(texts, dtype)
            if typed.cast(pl.String).equals(texts):
                return typed
    return texts


def cast_partition_values(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Partition values in a given type. One that does not fit is NULL."""
    if dtype == pl.Boolean:
        return text.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    if dtype == pl.Date:
        return text.str.to_date("%F", strict=False)
    if isinstance(dtype, pl.Datetime):
        times = text.str.replace("T", " ").str.to_datetime("%F %T%.f", time_unit=dtype.time_unit, strict=False)
        return times.dt.replace_time_zone(dtype.time_zone)
    return text.cast(dtype, strict=False)
