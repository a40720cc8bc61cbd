"""Cheap looks at a large Parquet input that make its passes cheaper. None can change a verdict."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from pyspark.sql import DataFrame
from pyspark.sql.types import StringType

from sparkdq.backends.spark.literals import to_sql
from sparkdq.backends.spark.parquet import Files, head
from sparkdq.plan.probes import looking_up_first, pattern_tests, split_terms
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, find

_MAX_TERMS, _MAX_ROUNDS, _OFFENDERS = 100, 4, 1000
_LONGEST_KNOWN = 200
# One test that Parquet cannot answer would make Spark read every row for all the others.
_ANSWERED = frozenset({"column", "literal", "not", "or", "isnull", "<", "<=", ">", ">="})


def clean_tests(conditions: Sequence[Expr], rows: DataFrame, files: Files) -> Mapping[Expr, Expr]:
    """Ask which tests no row offends. Statistics mostly answer, and those tests leave the pass."""
    probes, others = split_terms(conditions)
    decoded = set(find(others, "column"))
    worthwhile = ((term, probe) for term, probe in probes.items() if _is_worthwhile(probe, files.columns, decoded))
    return dict.fromkeys(_proven_false(dict(islice(worthwhile, _MAX_TERMS)), rows), FALSE)


def known_matches(conditions: Sequence[Expr], rows: DataFrame) -> Mapping[Expr, Expr]:
    """Quicker forms of the patterns, from the values that match among the first rows. They hold for any rows."""
    # Under a collation, a value may be equal to one that matches and not match.
    plain = {field.name for field in rows.schema.fields if field.dataType == StringType()}
    if not (tests := [test for test in pattern_tests(conditions) if test.args[0].value in plain][:_MAX_TERMS]):
        return {}
    kept = "IF(octet_length({0}) <= {2} AND {1}, {0}, NULL)"
    first = head(rows, [kept.format(to_sql(test.args[0]), to_sql(test), _LONGEST_KNOWN) for test in tests])
    return looking_up_first({test: {row[index] for row in first} - {None} for index, test in enumerate(tests)})


def _is_worthwhile(probe: Expr, stored: Collection[str], decoded: Collection[Expr]) -> bool:
    (column,) = find([probe], "column")
    # On a column that is decoded whatever the answer, these tests are next to free.
    if column.value not in stored or column in decoded or not probe.ops <= _ANSWERED:
        return False
    if probe.op == "isnull":
        return column.type.is_number or column.type.kind in ("date", "string", "boolean")
    return column.type.is_exact or column.type.kind == "date"


def _proven_false(probes: Mapping[Expr, Expr], rows: DataFrame) -> Collection[Expr]:
    """Fetch a few offenders, drop the tests that they offend, and ask again, until a round has seen them all.

    Only that last round reads to the end, so files without statistics cost one read of these columns at most.
    """
    for _ in range(_MAX_ROUNDS):
        if not probes:
            break
        offenders = rows.filter(to_sql(logic.any_of(probes.values()))).limit(_OFFENDERS)
        found = offenders.selectExpr(*map(to_sql, probes.values())).collect()
        probes = {term: probes[term] for index, term in enumerate(probes) if not any(row[index] for row in found)}
        if len(found) < _OFFENDERS:
            return probes
    return ()
