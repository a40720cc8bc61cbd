"""The columns that `key=value` folder names hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from sparkdq.io.text.plain import PATTERNS

_NULL = "__HIVE_DEFAULT_PARTITION__"
_SHAPES: dict[str, pl.DataType] = {
    PATTERNS["bigint"]: pl.Int64(),
    PATTERNS["double"]: pl.Float64(),
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}": pl.Date(),
}


def partition_keys(file: Path, root: Path) -> dict[str, str | None]:
    """The keys and values in the folders between `root` and `file`."""
    pairs = (folder.split("=", 1) for folder in file.relative_to(root).parts[:-1] if "=" in folder)
    return {unquote(key): None if value in (_NULL, "") else unquote(value) for key, value in pairs}


def typed_partitions(keys: Sequence[dict[str, str | None]]) -> dict[str, pl.Series]:
    """Each key's value for every file. Codes with leading zeros stay text."""
    names = dict.fromkeys(name for of_file in keys for name in of_file)
    return {name: _typed(pl.Series([of_file.get(name) for of_file in keys], dtype=pl.String)) for name in names}


def _typed(texts: pl.Series) -> pl.Series:
    values = texts.drop_nulls().unique().to_list()
    for shape, dtype in _SHAPES.items():
        if values and all(re.fullmatch(shape, value) for value in values):
            typed = texts.str.to_date("%F", strict=False) if dtype == pl.Date else texts.cast(dtype)
            if typed.null_count() == texts.null_count():
                return typed
    return texts
