"""Cheap looks at a large input that make its one full pass cheaper. None can change a verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import polars as pl

from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.estimates import estimated_rows
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.plan.probes import looking_up_first, pattern_tests, split_terms
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, find, replace

# Below this many rows, a look costs more than it saves.
LARGE = 500_000
# The time that Polars takes to plan a filter grows with the square of its columns.
_COLUMNS_AT_ONCE = 16
_SAMPLE_ROWS = 2_000

Run = Callable[[Sequence[pl.LazyFrame]], list[pl.DataFrame]]


def _known_rows(data: PolarsStored) -> int | None:
    return data.rows.height if isinstance(data.rows, pl.DataFrame) else data.dataset.estimated_rows


def may_be_large(data: PolarsStored) -> bool:
    return (count := _known_rows(data)) is None or count >= LARGE


def shorten(conditions: Sequence[Expr], data: PolarsStored, compile: Compiler, run: Run) -> Sequence[Expr]:
    """Conditions that have the same values on these rows."""
    original, rows = data.rows.lazy(), data.frame
    if all(each.is_literal for each in conditions) or not may_be_large(data):
        return conditions
    if not data.snapshot.is_repeatable:
        return conditions
    if (source := original.explain(optimized=False).partition(" ")[0]) not in ("DF", "Parquet"):
        return conditions  # Any other lazy frame may be costly to run twice.
    if _known_rows(data) is None and (estimated_rows(original) or run([rows.select(pl.len())])[0].item()) < LARGE:
        return conditions
    if source == "Parquet":
        conditions = replace(conditions, _proven_false(conditions, rows, compile, run))
    return replace(conditions, _known_matches(conditions, rows, compile, run))


def _proven_false(conditions: Sequence[Expr], rows: pl.LazyFrame, compile: Compiler, run: Run) -> Mapping[Expr, Expr]:
    """Ask of each column whether any value offends. Push-down mostly answers without decoding one."""
    probes: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    probed, others = split_terms(conditions)
    for term, probe in probed.items():
        probes[find([probe], "column")[0]][term] = probe
    only_nulls = {column for column, terms in probes.items() if all(term.op == "isnull" for term in terms)}
    for column in find(others, "column"):
        # It is decoded whatever the answer, and then only tests of text cost more than a probe.
        if column.type.kind != "string" or column in only_nulls:
            probes.pop(column, None)

    def clean(groups: Sequence[Sequence[Expr]]) -> set[Expr]:
        filters = (logic.any_of(probe for column in group for probe in probes[column].values()) for group in groups)
        found = run([rows.filter(compile(each)).select(find([each], "column")[0].value).head(1) for each in filters])
        return {column for group, hits in zip(groups, found, strict=True) if hits.is_empty() for column in group}

    # Each query reads the files' footers again, so several columns are asked for NULLs at once, and singly only then.
    nulls = [column for column in probes if column in only_nulls]
    groups = [nulls[start : start + _COLUMNS_AT_ONCE] for start in range(0, len(nulls), _COLUMNS_AT_ONCE)]
    cleared = clean([*groups, *([column] for column in probes if column not in only_nulls)])
    cleared |= clean([[column] for group in groups if len(group) > 1 for column in group if column not in cleared])
    return {term: FALSE for column in cleared for term in probes[column]}


def _known_matches(conditions: Sequence[Expr], rows: pl.LazyFrame, compile: Compiler, run: Run) -> Mapping[Expr, Expr]:
    tests, head = pattern_tests(conditions), rows.head(_SAMPLE_ROWS)
    samples = run([head.filter(compile(test)).select(compile(test.args[0]).unique()) for test in tests])
    return looking_up_first({test: each.to_series().to_list() for test, each in zip(tests, samples, strict=True)})
