"""Cut a query of many measures into several, so that each keeps its generated code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sparkdq.backends.spark.stored import Datasets, is_cheap
from sparkdq.plan.relations import Aggregate, Named, Select, steps
from sparkdq.sql import Expr
from sparkdq.sql.expression import find

_MAX_FIELDS = 100
"""Spark generates whole-stage code for no more."""
_WORTH_CODE = 20
"""From so many fields, generated code saves more than a second read costs."""
_FIELDS = {
    **dict.fromkeys(("count_if", "min", "max"), 1),
    "avg": 2,
    **dict.fromkeys(("sum", "stddev_samp", "stddev_pop", "var_samp", "var_pop"), 3),
    "covar_pop": 4,
}


def in_slices(query: Select, datasets: Datasets) -> Sequence[Select]:
    """Queries that have its columns between them. Each reads only its own part of the files. Flags stay together."""
    totals = query.input
    if not isinstance(totals, Aggregate) or not all(is_cheap(step, datasets) for step in steps(totals.input)):
        return [query]
    fields = {name: _fields(measure) for name, measure in totals.measures}
    of_flags = {name for name, measure in totals.measures if "flagged" in measure.ops}
    is_held_back = not all(fields.values()) and sum(fields[name] for name in fields.keys() - of_flags) >= _WORTH_CODE
    if sum(fields.values()) <= _MAX_FIELDS and not is_held_back:
        return [query]

    def sliced(columns: Named) -> Select:
        names = _reads(columns)
        return Select(replace(totals, measures=tuple(each for each in totals.measures if each[0] in names)), columns)

    counts, generated, interpreted = (list[tuple[str, Expr]]() for _ in range(3))
    for column in query.columns:
        names = _reads([column])
        (counts if names & of_flags else generated if all(map(fields.get, names)) else interpreted).append(column)
    parts = [tuple(counts), *_packed(generated, fields), *_packed(interpreted, fields)]
    return [sliced(columns) for columns in parts if columns]


def _reads(columns: Sequence[tuple[str, Expr]]) -> set[str]:
    return {each.value for each in find([value for _, value in columns], "column")}


def _fields(measure: Expr) -> int:
    """The fields of its running state. 0 if that has no fixed size, which costs all beside it their generated code."""
    if measure.value in ("min", "max") and (measure.type.parts or measure.type.kind in ("string", "binary")):
        return 0
    return _FIELDS.get(measure.value, 0)


def _packed(columns: Sequence[tuple[str, Expr]], fields: Mapping[str, int]) -> Iterator[Named]:
    start, taken = 0, set[str]()
    for index, column in enumerate(columns):
        names = _reads([column])
        if sum(max(fields[name], 1) for name in taken | names) > _MAX_FIELDS:
            yield tuple(columns[start:index])
            start, taken = index, set()
        taken |= names
    yield tuple(columns[start:])
