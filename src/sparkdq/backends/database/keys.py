"""Send keys to a database, so that it gives back only the rows that may match them."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from sparkdq.backends.database.flags import columns_read
from sparkdq.backends.database.leaves import Fetch, Send
from sparkdq.backends.database.statements import Datasets, columns_of
from sparkdq.backends.database.stored import RemoteStored
from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.backends.sql.dialect import refuse
from sparkdq.plan.relations import Aggregate, Extend, Filter, Join, Relation, Scan, Select
from sparkdq.sql import DataType, Expr, logic, sql, types
from sparkdq.sql.expression import column

_KEY = "_dq_sent"
_UUID = r"\A[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\z"


def can_send(type: DataType) -> bool:
    return type.is_number or type.is_temporal or type.is_interval or type.kind in ("string", "boolean")


def constants(rows: pl.DataFrame, sent: Send, compile: Compile) -> str:
    """A SELECT of these rows. Each column is one constant, an array of its values' texts."""
    columns = []
    for name, type in sent.columns:
        texts = (rows[name].to_physical() if type.is_interval else rows[name]).cast(pl.String)
        if texts.str.contains("\0", literal=True).any():
            refuse("text with the character U+0000")
        own = type.names[0] if type.kind == "other" else compile.type(type)
        columns.append(f"unnest(CAST({compile.dialect.texts(texts.to_list())} AS {own}[])) AS {quoted(name)}")
    return f"SELECT {', '.join(columns)}"


def only_matching(join: Join, other: Fetch, datasets: Datasets) -> Fetch:
    """The other side of an embedded join, without the rows that no key of the input's can match."""
    rows = other.rows
    if join.how != "full" and not join.nulls_match:
        for ours, theirs in join.on:
            if can_send(ours.type):
                rows = _among(rows, theirs, _just_for(ours, join.input, datasets), ours, datasets)
    return replace(other, rows=rows)


def _just_for(key: Expr, rows: Relation, datasets: Datasets) -> Relation:
    """The rows without the lookups that the key does not read. Each of those would send its own keys again."""
    while isinstance(rows, Extend) or (isinstance(rows, Join) and rows.how == "left"):
        added = dict(rows.columns) if isinstance(rows, Extend) else columns_of(rows.other, datasets)
        if not columns_read([key]).isdisjoint(added):
            break
        rows = rows.input
    return rows


def _among(rows: Relation, key: Expr, wanted_by: Relation, wanted: Expr, datasets: Datasets) -> Relation:
    """The rows whose key is wanted. The test goes down to the table's own column if it can, where an index may be."""
    if key.op == "cast" and key.type.is_integer and key.args[0].type.is_integer:
        key = key.args[0]
    if key.op != "column":
        return rows
    match rows:
        case Select(_, columns) | Aggregate(_, columns) if key.value in dict(columns):
            return replace(rows, input=_among(rows.input, dict(columns)[key.value], wanted_by, wanted, datasets))
        case Filter():
            return replace(rows, input=_among(rows.input, key, wanted_by, wanted, datasets))
        case Send():
            return rows
        case Scan(name) if isinstance(stored := datasets[name], RemoteStored):
            key = stored.index_keys.get(key.value, key)
    is_valid = sql(":k RLIKE :uuid", k=wanted, uuid=_UUID) if key.type == types.other("uuid") else None
    keys = Aggregate(
        Filter(wanted_by, logic.is_not_null(wanted) if is_valid is None else is_valid), ((_KEY, wanted),), ()
    )
    type = key.type if key.type.kind == "other" else wanted.type
    return Join(rows, Send(rows=keys, columns=((_KEY, type),)), ((key, column(_KEY, type)),), how="semi")
