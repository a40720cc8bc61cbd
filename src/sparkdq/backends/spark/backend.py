"""Run relations as Spark DataFrames. Plans are built from SQL text, which is far quicker than Column objects."""

from __future__ import annotations

import json
import re
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.base import (
    VIEW_COLUMNS,
    Backend,
    Commonest,
    Dataset,
    Layout,
    Marks,
    Selection,
    Tally,
    View,
)
from sparkdq.backends.spark import annotation, bitmaps, examples, groups, masks, shortcuts
from sparkdq.backends.spark.clients import setting
from sparkdq.backends.spark.comparisons import quickened
from sparkdq.backends.spark.literals import to_sql
from sparkdq.backends.spark.parquet import fits_a_broadcast
from sparkdq.backends.spark.percentiles import merge_far_values
from sparkdq.backends.spark.render import type_sql
from sparkdq.backends.spark.settings import SettingsGuard
from sparkdq.backends.spark.slices import in_slices
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.backends.spark.suspects import with_suspects_only
from sparkdq.backends.spark.threads import side_by_side
from sparkdq.backends.spark.types import from_spark
from sparkdq.backends.zones import same_zone
from sparkdq.exceptions import InvalidSQLExpressionError, MissingColumnError, RuntimeCheckConfigurationError
from sparkdq.plan.relations import (
    Aggregate,
    Custom,
    Extend,
    Filter,
    Flag,
    Join,
    Named,
    OneRow,
    Relation,
    Rows,
    Scan,
    Select,
)
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import FALSE, column, find, literal, null, replace
from sparkdq.sql.types import VOID

_MANY_COUNTS = 80
"""With a few other measures, more would pass the 100 columns for which Spark generates whole-stage code."""


class SparkBackend(Backend):
    name = "spark"
    datasets: Mapping[str | None, SparkStored]

    def __init__(self, datasets: Mapping[str | None, Dataset], time_zone: str | None) -> None:
        self.datasets = {name: SparkStored(dataset) for name, dataset in datasets.items()}
        self._session = self.datasets[None].frame.sparkSession
        self._settings = SettingsGuard(self._session)
        self.admit([column(name, VOID) for stored in self.datasets.values() for name in stored.aliases])
        self.time_zone = self._session.conf.get("spark.sql.session.timeZone") or "UTC"
        if time_zone is not None and not same_zone(time_zone, self.time_zone):
            raise RuntimeCheckConfigurationError(
                f'the time zone is "{time_zone}", but the Spark session\'s is "{self.time_zone}". '
                "Set spark.sql.session.timeZone, or leave the time zone out."
            )
        self.judge = self._judge
        self._frames: dict[Relation, DataFrame] = {}
        self._quicker: dict[Expr, Expr] = {}
        """Forms that counting has found. They hold for any rows, so the lazy views take them too."""

    def _judge(self, dataset: str | None, value: Expr) -> DataType:
        stored = self.datasets[dataset]
        # Only the types matter here, and these nodes have no SQL until they are planned.
        stand_ins = {
            node: null(node.type) for op in ("lookup", "window", "variable", "matched") for node in find([value], op)
        }
        try:
            (field,) = stored.frame.selectExpr(to_sql(replace([value], stand_ins)[0])).schema.fields
        except (AnalysisException, ParseException) as error:
            message = str(error).split("\n\n")[0].strip().split(" SQLSTATE")[0].split(";\n")[0]
            if unresolved := re.match(r"\[UNRESOLVED_COLUMN\S*\][^`]*(\S+)", message):
                raise MissingColumnError(unresolved[1].replace("`", ""), stored.schema.paths()) from None
            raise InvalidSQLExpressionError(f"Spark refuses it: {message}") from None
        return from_spark(field.dataType)

    def admit(self, expressions: Sequence[Expr]) -> None:
        """Spark is the authority: whatever has been bound, it runs, unless a setting would change its meaning."""
        self._settings.require_harmless(expressions)

    def shorten(self, conditions: Sequence[Expr]) -> Sequence[Expr]:
        data = self.datasets[None]
        # A check's own `validate(df)` may have changed the values that the files hold.
        if not (data.files and data.files.is_large) or any(isinstance(each, Custom) for each in self._frames):
            return conditions
        untried = replace(conditions, dict.fromkeys(self._quicker, FALSE))
        looks = [
            partial(shortcuts.clean_tests, conditions, data.frame, data.files),
            partial(shortcuts.known_matches, untried, data.frame),
        ]
        clean, matches = side_by_side(data.frame.sparkSession, looks)
        self._quicker |= matches
        return replace(conditions, clean)

    def has_large_lookups(self, condition: Expr) -> bool:
        if str(setting(self._session, "spark.sql.adaptive.enabled")).lower() == "false":
            return False  # A broadcast's time limit would then cover the whole search for the few keys.
        return not all(fits_a_broadcast(self.frame(node.value[0].rows)) for node in find([condition], "lookup"))

    def frame(self, relation: Relation) -> DataFrame:
        if relation not in self._frames:
            self.admit(_expressions(relation))
            self._frames[relation] = self._build(relation)
        return self._frames[relation]

    def forget_frames(self) -> None:
        self._frames.clear()

    def _build(self, relation: Relation) -> DataFrame:
        if isinstance(relation, Scan):
            return self.datasets[relation.dataset].frame
        if isinstance(relation, OneRow):
            return self._session.sql("VALUES (1)")
        if isinstance(relation, Rows):
            return self._given(relation)
        if isinstance(relation, Aggregate) and (counted := bitmaps.count_distinct(relation, self.frame)):
            return counted
        rows = self.frame(relation.input)
        match relation:
            case Filter(_, condition):
                return rows.filter(to_sql(condition))
            case Extend(_, columns):
                return rows.selectExpr("*", *_aliased(columns))
            case Select(_, columns):
                return rows.selectExpr(*_aliased(columns))
            case Aggregate(_, keys, measures, mostly_unique):
                if mostly_unique:
                    # Already in place, the rows skip a partial aggregation that would merge next to none.
                    rows = rows.repartition(*(expr(to_sql(key)) for _, key in keys))
                if not keys and sum("flagged" in measure.ops for _, measure in measures) > _MANY_COUNTS:
                    return _count_many(rows, measures)
                if not keys:
                    rows, measures = merge_far_values(rows, measures)
                return _aggregate(rows, keys, measures)
            case Join(_, other, on, nulls_match, how, provided, is_small):
                equal = " <=> " if nulls_match else " = "
                match = " AND ".join(equal.join(map(to_sql, pair)) for pair in on)
                match += "" if provided is None else f" AND {to_sql(provided)}"
                theirs = self.frame(other)
                return rows.join(theirs.hint("broadcast") if is_small else theirs, expr(match or "true"), how)
            case Flag(_, conditions):
                return masks.with_masks(rows, quickened(replace(conditions, self._quicker)))
            case Custom(_, mark, name):
                marked: DataFrame = mark(rows, name)
                return marked

    def _given(self, rows: Rows) -> DataFrame:
        """As one JSON text, which parses far quicker than VALUES and, unlike a list, needs no Python on executors."""
        names = [each.value for each in rows.columns]
        text = to_sql(literal(json.dumps([dict(zip(names, row, strict=True)) for row in rows.values])))
        fields = ", ".join(f"{each.value}: {type_sql(each.type)}" for each in rows.columns)
        return self.frame(OneRow()).selectExpr(f"inline(from_json({text}, 'array<struct<{fields}>>'))")

    def tally(self, verdicts: Select, keys: int, limit: int) -> Tally:
        return groups.tally(self.frame(verdicts), keys, limit)

    def collect(self, queries: Sequence[Select]) -> list[Sequence[Any]]:
        slices = [in_slices(query, self.datasets) for query in queries]
        jobs = [partial(self._row, part) for part in chain(*slices)]
        found = iter(side_by_side(self._session, jobs))
        merged = [ChainMap(*islice(found, len(own))) for own in slices]
        return [[row[name] for name, _ in query.columns] for query, row in zip(queries, merged, strict=True)]

    def _row(self, query: Select) -> dict[str, Any]:
        return self._frame_for_now(query).collect()[0].asDict()

    def _frame_for_now(self, relation: Relation) -> DataFrame:
        return self.frame(with_suspects_only(relation, self.datasets, self.frame))

    def commonest(self, rows: Relation, selections: Sequence[Selection], limit: int) -> list[Commonest]:
        return examples.commonest(self._frame_for_now(rows), selections, limit)

    def annotate(self, marks: Marks) -> Callable[[View], DataFrame]:
        stored = self.datasets[None]
        layouts = {view: stored.outputs(view) for view in VIEW_COLUMNS}
        return annotation.Views(self.frame(marks.rows), marks, stored, layouts)

    def export(self, marks: Marks, layouts: Mapping[View, Layout]) -> Mapping[View, DataFrame]:
        views = annotation.Views(self._frame_for_now(marks.rows), marks, self.datasets[None], layouts)
        return {view: views(view) for view in layouts}

    def with_column(self, rows: Relation, name: str, value: Expr) -> DataFrame:
        stored = self.datasets[None]
        return stored.restore(self.frame(rows), stored.outputs("all", replaced=[name]), {name: to_sql(value)})


def _expressions(relation: Relation) -> Sequence[Expr]:
    """Those of this step alone."""
    match relation:
        case Filter(_, condition):
            return [condition]
        case Extend(_, columns) | Select(_, columns):
            return [value for _, value in columns]
        case Aggregate(_, keys, measures):
            return [value for _, value in keys + measures]
        case Join(on=on, provided=provided):
            return [*chain(*on), FALSE if provided is None else provided]
        case Flag(_, conditions):
            return conditions
    return ()


def _aliased(columns: Named) -> list[str]:
    return [f"{to_sql(value)} AS {name}" for name, value in columns]


def _count_many(rows: DataFrame, measures: Named) -> DataFrame:
    """Measures that are not counts take a scan of their own, which computes no flag."""
    counts = {name: measure.args[0] for name, measure in measures if measure.value == "count_if"}
    others = None
    if rest := tuple((name, measure) for name, measure in measures if name not in counts):
        merged, rest = merge_far_values(rows, rest)
        others = _aggregate(merged, (), rest)
    return masks.count_each(rows, counts, others)


def _aggregate(rows: DataFrame, keys: Named, measures: Named) -> DataFrame:
    if not keys and not any("native" in measure.ops for _, measure in measures):
        return rows.selectExpr(*_aliased(measures) or ["count(1)"])
    columns = [
        measure.args[0].value.column.alias(name) if "native" in measure.ops else expr(f"{to_sql(measure)} AS {name}")
        for name, measure in measures
    ]
    grouped = rows.groupBy(*map(expr, _aliased(keys)))
    return grouped.agg(*columns) if columns else rows.selectExpr(*_aliased(keys)).distinct()
