"""What an input brings to its outputs: its columns, and its partitions."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from sparkdq.backends.polars.types import to_polars
from sparkdq.backends.runner import Runner
from sparkdq.io.inputs import Inputs
from sparkdq.io.outputs import Target
from sparkdq.io.outputs.draft import blaming, output_at
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.tables import with_partition
from sparkdq.io.partitions import cast_partition_values, partition_in_path
from sparkdq.plan import Table
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Scan
from sparkdq.plan.staging import group, select
from sparkdq.sql import Expr, logic
from sparkdq.sql.coercion import cast
from sparkdq.sql.types import STRING

MAX_PARTITIONS = 1_000
_TEXT = "_dq_text"


def no_rows(inputs: Inputs, target: Target) -> pl.LazyFrame:
    """With the columns that the target will have."""
    types = {name: value.type for name, value in inputs.catalog.schemas[None].columns.items()}
    schema = {name: pl.String() if type.holds("other") else to_polars(type) for name, type in types.items()}
    return with_partition(pl.LazyFrame(schema=schema), partition_in_path(inputs.address, target.name), {}).clear()


def partitions_of(inputs: Inputs, target: Target) -> Partitions:
    """Those that the input has, by the keys of its folders and the target's partition columns."""
    in_path = partition_in_path(inputs.address, target.name)
    in_folders = inputs.source.description.get("partitions", []) if inputs.source else []
    assert isinstance(in_folders, list)
    named = {key.lower() for key in (*in_path, *in_folders)}
    with blaming(target):
        in_rows = [key for key in output_at(target).partition_columns() if key.lower() not in named]
    if not (named or in_rows):
        raise target.refusal(
            "there are no partitions to overwrite: the input has no folder such as day=2024-06-01, and this is no "
            "partitioned table"
        )
    keys = [key for key in (*in_folders, *in_rows) if key not in in_path]
    found = _distinct(inputs, [*map(logic.typed, _columns(inputs, keys))]) if keys else [()]
    if len(found) > MAX_PARTITIONS:
        raise target.refusal(f"the input has more than {MAX_PARTITIONS:,} partitions. Load fewer at a time")
    rows, schema = [(*in_path.values(), *each) for each in found], dict.fromkeys([*in_path, *keys], pl.String)
    return Partitions(pl.DataFrame(rows, schema, orient="row"), are_named=not in_rows)


def with_spellings(inputs: Inputs, partitions: Partitions) -> Partitions:
    """Also as a text file spells them, such as `01.06.2024`, since its failed rows are saved as text."""
    texts = inputs.backend.datasets[None].dataset.texts
    parsed, values = {name.lower() for name, each in texts.items() if each.parsed_column}, partitions.values
    for key in (key for key in values.columns if key.lower() in parsed):
        (column,) = _columns(inputs, [key])
        pairs = pl.DataFrame(_distinct(inputs, [logic.typed(column), cast(column, STRING)]), [key, _TEXT], orient="row")
        dtype = to_polars(column.type)
        usual = values.with_columns(cast_partition_values(values[key], dtype).cast(pl.String))
        spelled = usual.join(pairs.cast(pl.String), on=key).drop(key).rename({_TEXT: key})
        values = pl.concat([values, spelled], how="diagonal")
    return replace(partitions, values=values)


def _columns(inputs: Inputs, names: list[str]) -> list[Expr]:
    table = Table(inputs.catalog)
    columns = [table.column(name) for name in names]
    table.raise_if_missing()
    return columns


def _distinct(inputs: Inputs, values: list[Expr]) -> list[tuple[str | None, ...]]:
    """As text."""
    rows, keys = group(Scan(), values)
    query = Query(select(rows, [cast(each, STRING) for each in keys]), reason="find the partitions to replace")
    found: list[tuple[str | None, ...]] = Runner(inputs.backend, True).answers(query)[0]
    return found
