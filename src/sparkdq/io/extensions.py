"""The format that each file extension stands for."""

from __future__ import annotations

from os.path import splitext

_EXTENSIONS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "arrow"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
}


def format_by_extension(name: str) -> str | None:
    """The format of a file with this name, or None if its extension is unknown. A final `.gz` is ignored."""
    return _EXTENSIONS.get(splitext(name.lower().removesuffix(".gz"))[1])  # noqa: PTH122  A Path is slow.
