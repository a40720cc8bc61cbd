"""Counts of several checks together, such as the failed rows. They do not follow from each check's own count."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from sparkdq.incremental.fingerprints import number_for
from sparkdq.incremental.partials import Partial, Partials, Tally
from sparkdq.sql import Expr, literal, logic
from sparkdq.sql.expression import FALSE, find

_FLAG_LOGIC = frozenset({"flagged", "and", "or", "not"})


def is_of_flags(measure: Expr) -> bool:
    """Whether it counts rows by their flags alone, and counts none that has no flag."""
    is_count = measure.op == "aggregate" and measure.value == "count_if"
    return is_count and "flagged" in measure.ops and measure.args[0].ops <= _FLAG_LOGIC and not counts_row(measure)


def counts_row(count: Expr, *flags: int) -> bool:
    """Whether a row that has just these flags is counted."""
    raised = {node: literal(any(n in node.value for n in flags)) for node in find([count], "flagged")}
    return logic.substitute([count.args[0]], raised)[0] is not FALSE


def count_together(
    partials: Partials, counts: Sequence[Expr], flags: Mapping[int, Partial], tallies: Sequence[Tally], label: str
) -> list[int]:
    """A file's count rests only on the checks that fail in it, and needs a read only where two or more do."""
    failing = {index: each for index, each in flags.items() if partials.values(each).sum()}
    if not failing:
        return [0] * len(counts)
    rows = pl.DataFrame({str(index): partials.values(each) for index, each in failing.items()})
    fails = rows.select(pl.all() > 0)
    simple = frozenset((fails.sum_horizontal() < 2).arg_true().to_list())
    names = [hex(number_for(f"{label} {n} {_shape(each.args[0])}")) for n, each in enumerate(counts)]
    stamps = [_stamps(partials, each, failing, fails) for each in counts]

    def store(found: Sequence[pl.Series], files: frozenset[int]) -> None:
        for name, values, stamp in zip(names, found, stamps, strict=True):
            partials.store(name, values, stamp, files)

    met = ([str(index) for index in failing if counts_row(each, index)] for each in counts)
    store([rows.select(pl.sum_horizontal(pl.first() * 0, *each)).to_series() for each in met], simple)
    for tally in tallies:
        others = (fails[str(index)].arg_true() for index, each in failing.items() if each not in tally.checks)
        store(tally.counts, tally.files.difference(*(each.to_list() for each in others)))
    if stale := frozenset[int]().union(*map(partials.stale, names, stamps)):
        live = {index: each for index, each in failing.items() if fails[str(index)].gather(list(stale)).any()}
        files = stale.union(*(partials.around(each, stale) for each in live.values()))
        store(partials.measure(files, (), counts, live), stale)
    return [int(partials.get(name, pl.Int64()).sum()) for name in names]


def _shape(condition: Expr) -> str:
    return f"{condition.op}({', '.join(map(_shape, condition.args))})"


def _places(condition: Expr, index: int) -> str:
    """Where in a condition a flag counts, whatever its number."""
    return (
        str(index in condition.value)
        if condition.op == "flagged"
        else "".join(_places(each, index) for each in condition.args)
    )


def _stamps(partials: Partials, count: Expr, failing: Mapping[int, Partial], fails: pl.DataFrame) -> pl.Series:
    """A hash of the checks that fail in each file, with their own stamps and their severities. It wraps around."""
    terms = {}
    for index, each in failing.items():
        check = pl.Series([number_for(f"{each.name} {_places(count.args[0], index)}") | 1], dtype=pl.UInt64)
        terms[str(index)] = (partials.stamps(each) + check) * check * fails[str(index)].cast(pl.UInt64)
    return pl.DataFrame(terms).fold(lambda left, right: left + right)
