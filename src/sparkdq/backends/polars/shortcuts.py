"""Cheap looks at a large input that make its one full pass cheaper. None can change a verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import polars as pl

from sparkdq.backends.polars.compiler import Compiler
from sparkdq.plan.probes import split_terms
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, TRUE, find, literal, replace
from sparkdq.sql.functions.comparison import is_in

# Below this many rows, a look costs more than it saves.
LARGE = 500_000
_SAMPLE_ROWS, _FEW_VALUES = 2_000, 64

Run = Callable[[Sequence[pl.LazyFrame]], list[pl.DataFrame]]


def shorten(
    conditions: Sequence[Expr], original: pl.DataFrame | pl.LazyFrame, rows: pl.LazyFrame, compile: Compiler, run: Run
) -> Sequence[Expr]:
    """Conditions that have the same values on these rows."""
    if all(each.is_literal for each in conditions):
        return conditions
    if isinstance(original, pl.DataFrame):
        source, count = "DF", original.height
    else:
        source = original.explain(optimized=False).partition(" ")[0]
        # Any other lazy frame may be costly to run twice.
        count = run([rows.select(pl.len())])[0].item() if source in ("DF", "Parquet") else 0
    if count < LARGE:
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
    for column in find(others, "column"):
        # It is decoded whatever the answer, and then only tests of text cost more than a probe.
        if column.type.kind != "string" or all(term.op == "isnull" for term in probes[column]):
            probes.pop(column, None)
    found = run(
        [
            rows.filter(compile(logic.any_of(terms.values()))).select(column.value).head(1)
            for column, terms in probes.items()
        ]
    )
    return {
        term: FALSE
        for terms, offenders in zip(probes.values(), found, strict=True)
        if offenders.is_empty()
        for term in terms
    }


def _known_matches(conditions: Sequence[Expr], rows: pl.LazyFrame, compile: Compiler, run: Run) -> Mapping[Expr, Expr]:
    """Where a column has few values, looking up those that are known to match is quicker than the pattern."""
    tests = [test for test in find(conditions, "rlike") if test.args[0].op == "column"]
    samples = run(
        [rows.head(_SAMPLE_ROWS).filter(compile(test)).select(compile(test.args[0]).unique()) for test in tests]
    )
    return {
        test: logic.when(is_in(test.args[0], *map(literal, sample.to_series())), TRUE, test)
        for test, sample in zip(tests, samples, strict=True)
        if 0 < sample.height <= _FEW_VALUES
    }
