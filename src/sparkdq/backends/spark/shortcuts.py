"""Ask a large Parquet input which tests no row offends. Statistics mostly answer, and those tests leave the pass."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparkdq.backends.spark.render import render
from sparkdq.plan.probes import split_terms
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, find, replace

# Below this many bytes of files, a look costs more than it saves.
LARGE = 64 << 20
_MAX_TERMS, _MAX_ROUNDS, _OFFENDERS = 100, 4, 1000
# One test that Parquet cannot answer would make Spark read every row for all the others.
_ANSWERED = frozenset({"column", "literal", "not", "or", "isnull", "<", "<=", ">", ">="})


def shorten(conditions: Sequence[Expr], rows: DataFrame) -> Sequence[Expr]:
    """Conditions that have the same values on these rows."""
    probes, others = split_terms(conditions)
    if not probes or not (stored := _columns_in_large_files(rows)):
        return conditions
    decoded = set(find(others, "column"))
    worthwhile = ((term, probe) for term, probe in probes.items() if _is_worthwhile(probe, stored, decoded))
    return replace(conditions, dict.fromkeys(_proven_false(dict(islice(worthwhile, _MAX_TERMS)), rows), FALSE))


def _columns_in_large_files(rows: DataFrame) -> Collection[str]:
    """None unless the frame is a bare Parquet scan: any other may be costly to run twice, or differ each time."""
    if not isinstance(rows.sparkSession, SparkSession):
        return ()  # Connect does not show its plans as objects.
    plan: Any = rows._jdf.queryExecution().optimizedPlan()
    if plan.nodeName() != "LogicalRelation" or plan.relation().toString().lower() != "parquet":
        return ()
    files = plan.relation()
    return set(rows.columns) - set(files.partitionSchema().fieldNames()) if files.sizeInBytes() >= LARGE else ()


def _is_worthwhile(probe: Expr, stored: Collection[str], decoded: Collection[Expr]) -> bool:
    (column,) = find([probe], "column")
    if column.value not in stored or not probe.ops <= _ANSWERED:
        return False
    if probe.op == "isnull":
        # On a column that is decoded whatever the answer, this test is free.
        has_statistics = column.type.is_number or column.type.kind in ("date", "string", "boolean")
        return has_statistics and column not in decoded
    return column.type.is_exact or column.type.kind == "date"


def _proven_false(probes: Mapping[Expr, Expr], rows: DataFrame) -> Collection[Expr]:
    """Fetch a few offenders, drop the tests that they offend, and ask again, until a round has seen them all.

    Only that last round reads to the end, so files without statistics cost one read of these columns at most.
    """
    for _ in range(_MAX_ROUNDS):
        if not probes:
            break
        offenders = rows.filter(render(logic.any_of(probes.values()))).limit(_OFFENDERS)
        found = offenders.selectExpr(*map(render, probes.values())).collect()
        probes = {term: probes[term] for index, term in enumerate(probes) if not any(row[index] for row in found)}
        if len(found) < _OFFENDERS:
            return probes
    return ()
