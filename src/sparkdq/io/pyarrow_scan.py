"""Scan through pyarrow the files whose types Polars cannot open, or would take for their storage."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from sparkdq.exceptions import DataAccessError, needs_extra

_OFFSET_ZONE = re.compile(rb":(?<=[+-]\d\d:)(?!00)\d\d\x00")
# The text "Z" right after the offset that points to it, which is where a zone lies and a column's name does not.
_ZULU_ZONE = b"\x04\x00\x00\x00\x01\x00\x00\x00Z\x00"


def has_pyarrow() -> bool:
    return find_spec("pyarrow") is not None


def require_pyarrow(subject: str) -> None:
    if not has_pyarrow():
        raise DataAccessError(needs_extra(subject, "pandas"))


def has_offset_zone(arrow_schema: bytes) -> bool:
    """Whether a serialized schema names a zone such as +05:30 or Z, at which Polars panics."""
    return _ZULU_ZONE in arrow_schema or bool(_OFFSET_ZONE.search(arrow_schema))


def register_pandas_types(arrow_schema: bytes) -> bool:
    """Have pyarrow know the periods and intervals of a serialized schema. False if it has none, or pandas is absent."""
    if b"pandas.period" in arrow_schema or b"pandas.interval" in arrow_schema:
        with suppress(ImportError):
            import_module("pandas.core.arrays.arrow.extension_types")
            return True
    return False


def scan_batches(name: str, schema: Any, read: Callable[[list[str]], Iterable[Any]]) -> pl.LazyFrame:
    """A lazy frame over `read`, which gives Arrow batches of the columns asked for. `name` is for errors."""
    import pyarrow as pa

    if len(set(schema.names)) < len(schema):
        raise DataAccessError(f"{name} has two columns of one name")
    dtypes = {field.name: _series(pa.nulls(0, field.type), field).dtype for field in schema}

    def batches(
        names: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        names = schema.names if names is None else names
        try:
            for batch in read(names):
                columns = [_series(batch[each], schema.field(each)) for each in names]
                rows = pl.DataFrame(columns or None, height=batch.num_rows).slice(0, limit)
                yield rows if predicate is None else rows.filter(predicate)
                if limit is not None and not (limit := limit - rows.height):
                    return
        except (pa.ArrowException, OSError) as error:
            raise DataAccessError(f"{name}: its rows cannot be decoded ({type(error).__name__})") from None

    return register_io_source(batches, schema=dtypes, is_pure=True)


def _series(array: Any, field: Any) -> pl.Series:
    from sparkdq.backends.polars.arrow_values import to_series

    values, about = to_series(array).alias(field.name), field.metadata or {}
    if (extension := about.get(b"ARROW:extension:name")) and not isinstance(values.dtype, pl.BaseExtension):
        settings = about.get(b"ARROW:extension:metadata", b"").decode(errors="replace")
        return values.ext.to(pl.Extension(extension.decode(), values.dtype, settings))
    return values
