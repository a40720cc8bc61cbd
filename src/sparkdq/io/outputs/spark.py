"""Bring Spark's rows into a draft on this machine, by way of Parquet."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from sparkdq.backends.spark.clients import is_local, spark_errors
from sparkdq.backends.spark.listing import escape_glob
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.parquet import read_parquet
from sparkdq.io.spark import address_on_cluster
from sparkdq.sql.syntax.tokens import quote_name

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_PARTS = "part-*.parquet"


def fill(draft: Draft, rows: DataFrame, sink: Callable[[Draft, pl.LazyFrame], pl.LazyFrame]) -> int:
    """Write the rows into the draft, and give their number. Polars writes all but a new Parquet folder."""
    target, session = draft.target, rows.sparkSession
    require_storable(rows)
    with in_plain_words():
        address = address_on_cluster(session, draft.folder)
        stays_a_folder = target.is_parquet_folder or (target.format == "parquet" and is_local(session))
        if address and stays_a_folder and target.mode != "append" and not target.is_url:
            folder = _write_here(_as_text(rows, {"void"}), address, draft)
            count = session.read.schema("_dq_any int").parquet(escape_glob(f"{address}/{folder.name}")).count()
            draft.adopt(folder)
            return count
        rows = _as_text(rows, {"void", "variant"})
        if address:
            folder = _write_here(rows, address, draft)
            here = read_parquet(folder, sorted(folder.glob(_PARTS))).frame
        elif hasattr(type(rows), "toArrow"):
            here = pl.DataFrame(rows.toArrow()).lazy()
        else:
            raise DataAccessError("the cluster cannot see this folder. Give one that it shares, or a URL")
    sink(draft, here).collect(engine="streaming")
    return int(here.select(pl.len()).collect().item())


def require_storable(rows: DataFrame) -> None:
    """Raise for a column that Parquet cannot store, which Spark's own error would not name."""
    for name, type in rows.dtypes:
        if "struct<>" in type:
            raise DataAccessError(f'the column "{name}" has a struct with no fields, which Parquet cannot store')


def _write_here(rows: DataFrame, address: str, draft: Draft) -> Path:
    rows.write.parquet(f"{address}/spark")
    if not any((draft.folder / "spark").glob(_PARTS)):
        raise DataAccessError("the cluster's nodes do not share this folder. Give one that they do, or a URL")
    return draft.folder / "spark"


def _as_text(rows: DataFrame, types: set[str]) -> DataFrame:
    """With columns of these types as text, which for a variant is its JSON. Polars reads neither from Parquet."""
    texts = {"void": "CAST({0} AS string) AS {0}", "variant": "to_json({0}) AS {0}"}
    if types.isdisjoint(type for _, type in rows.dtypes):
        return rows
    return rows.selectExpr(
        *((texts[type] if type in types else "{0}").format(quote_name(name)) for name, type in rows.dtypes)
    )


@contextmanager
def in_plain_words() -> Iterator[None]:
    """Replace a Spark error, whose text may quote rows and addresses, with its cause alone."""
    try:
        yield
    except spark_errors() as error:
        cause = re.search("No space left on device|Permission denied", str(error))
        cause = cause or re.search(r"\[[A-Z_.]+\]|\w+Exception", str(error))
        raise DataAccessError(f"Spark failed: {cause[0] if cause else type(error).__name__}") from None
