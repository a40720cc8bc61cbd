"""Relations as Spark DataFrames. They are built from SQL text, which is far quicker than Column objects."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import chain

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.spark import masks
from sparkdq.backends.spark.settings import SettingsGuard
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.backends.sql.spark import to_sql, type_sql
from sparkdq.plan import relations as plan
from sparkdq.sql import Expr, literal

_MANY_COUNTS = 80
"""With a few other measures, more would pass the 100 columns for which Spark generates whole-stage code."""


class Frames:
    """Each relation is built once, as Spark analyses a frame when it is made."""

    def __init__(self, datasets: Mapping[str | None, SparkStored], settings: SettingsGuard) -> None:
        self._datasets, self._settings = datasets, settings
        self._built: dict[plan.Relation, DataFrame] = {}

    def of(self, relation: plan.Relation) -> DataFrame:
        if relation not in self._built:
            self._built[relation] = self._build(relation)
        return self._built[relation]

    def _build(self, relation: plan.Relation) -> DataFrame:
        match relation:
            case plan.Scan(dataset):
                return self._datasets[dataset].frame
            case plan.OneRow():
                return self._datasets[None].frame.sparkSession.sql("VALUES (1)")
            case plan.Rows():
                return self._constants(relation)
        rows = self.of(relation.input)
        match relation:
            case plan.Filter(_, condition):
                return rows.filter(self._sql(condition))
            case plan.Limit(_, count):
                return rows.limit(count)
            case plan.Extend(_, columns):
                return rows.selectExpr("*", *self._aliased(columns))
            case plan.Select(_, columns):
                return rows.selectExpr(*self._aliased(columns))
            case plan.Aggregate(_, keys, measures, mostly_unique):
                # Already in place, the rows skip a partial aggregation that would merge next to none.
                if mostly_unique:
                    rows = rows.repartition(*(expr(to_sql(key)) for _, key in keys))
                if keys or sum("flagged" in measure.ops for _, measure in measures) <= _MANY_COUNTS:
                    return self._aggregate(rows, keys, measures)
                # Measures that are not counts take a scan of their own, which computes no flag.
                counts = {name: measure.args[0] for name, measure in measures if measure.value == "count_if"}
                self._settings.require_harmless(counts.values())
                rest = tuple(each for each in measures if each[0] not in counts)
                return masks.count_each(rows, counts, self._aggregate(rows, (), rest) if rest else None)
            case plan.Join(_, other, on, nulls_match, how, provided, is_small):
                tests = [(" <=> " if nulls_match else " = ").join(map(self._sql, pair)) for pair in on]
                match = " AND ".join(chain(tests, [] if provided is None else [self._sql(provided)]))
                theirs = self.of(other).hint("broadcast") if is_small else self.of(other)
                return rows.join(theirs, expr(match or "true"), how)
            case plan.Flag(_, conditions):
                self._settings.require_harmless(conditions)
                return masks.with_masks(rows, conditions)
            case plan.Custom(_, mark, name):
                marked: DataFrame = mark(rows, name)
                return marked

    def _sql(self, value: Expr) -> str:
        self._settings.require_harmless([value])
        return to_sql(value)

    def _aliased(self, columns: Sequence[tuple[str, Expr]]) -> list[str]:
        return [f"{self._sql(value)} AS {name}" for name, value in columns]

    def _constants(self, rows: plan.Rows) -> DataFrame:
        """As one JSON text, which parses far quicker than VALUES and, unlike a list, needs no Python on executors."""
        names = [each.value for each in rows.columns]
        text = to_sql(literal(json.dumps([dict(zip(names, row, strict=True)) for row in rows.values])))
        fields = ", ".join(f"{each.value}: {type_sql(each.type)}" for each in rows.columns)
        return self.of(plan.OneRow()).selectExpr(f"inline(from_json({text}, 'array<struct<{fields}>>'))")

    def _aggregate(self, rows: DataFrame, keys: plan.Named, measures: plan.Named) -> DataFrame:
        if not keys and not any("native" in measure.ops for _, measure in measures):
            return rows.selectExpr(*self._aliased(measures) or ["count(1)"])
        columns = [
            (each.args[0].value.column if "native" in each.ops else expr(self._sql(each))).alias(name)
            for name, each in measures
        ]
        grouped = rows.groupBy(*map(expr, self._aliased(keys)))
        return grouped.agg(*columns) if columns else rows.selectExpr(*self._aliased(keys)).distinct()
