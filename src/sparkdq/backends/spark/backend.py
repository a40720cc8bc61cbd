"""The distributed engine: Spark, classic or over Connect."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame

from sparkdq.backends.base import Backend
from sparkdq.backends.spark import estimates
from sparkdq.backends.spark.annotation import Views
from sparkdq.backends.spark.clients import setting
from sparkdq.backends.spark.derived import derived_on_spark
from sparkdq.backends.spark.groups import group_verdicts
from sparkdq.backends.spark.relations import Frames
from sparkdq.backends.spark.settings import SettingsGuard
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.backends.spark.threads import side_by_side
from sparkdq.backends.spark.top_values import top_values
from sparkdq.backends.spark.types import from_spark
from sparkdq.backends.sql.spark import to_sql
from sparkdq.backends.stored import INPUT_FILE, Dataset
from sparkdq.backends.zones import same_zone
from sparkdq.exceptions import InvalidSQLExpressionError, MissingColumnError, RuntimeCheckConfigurationError
from sparkdq.optimize.order import ON_SPARK
from sparkdq.optimize.rewrite import TableInfo
from sparkdq.plan import queries as plan
from sparkdq.plan.derivation import Derivation
from sparkdq.plan.relations import Flag, Relation
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import column, find, null, replace
from sparkdq.sql.types import VOID


def open_on_spark(datasets: Mapping[str | None, Dataset], time_zone: str | None) -> SparkBackend:
    zone = datasets[None].frame.sparkSession.conf.get("spark.sql.session.timeZone") or "UTC"
    if time_zone is not None and not same_zone(time_zone, zone):
        raise RuntimeCheckConfigurationError(
            f'the time zone is "{time_zone}", but the Spark session\'s is "{zone}". '
            "Set spark.sql.session.timeZone, or leave the time zone out."
        )
    return SparkBackend({name: SparkStored(each) for name, each in datasets.items()}, zone)


class SparkBackend(Backend):
    name, shares_scans = "spark", False
    datasets: Mapping[str | None, SparkStored]

    def __init__(self, datasets: Mapping[str | None, SparkStored], time_zone: str) -> None:
        super().__init__(datasets, time_zone)
        self.session, self.infer_native_type = datasets[None].frame.sparkSession, self._infer_type
        self._settings = SettingsGuard(self.session)
        self.require_supported([column(name, VOID) for stored in datasets.values() for name in stored.aliases])
        self._frames = Frames(datasets, self._settings)
        self._views: dict[tuple[Relation, plan.RowAnnotation], Views] = {}
        # Without adaptive plans, a broadcast's time limit would cover the whole search for the few keys.
        is_adaptive = str(setting(self.session, "spark.sql.adaptive.enabled")).lower() != "false"
        self.rewrites = [each for each in ON_SPARK if is_adaptive or each.name != "few-keys"]

    def _infer_type(self, dataset: str | None, value: Expr) -> DataType:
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

    def _derived(self, derivation: Derivation) -> SparkStored:
        return derived_on_spark(derivation, [self._frames.of(each.rows) for each in derivation.sources])

    def describe(self, dataset: str | None) -> TableInfo:
        stored = self.datasets[dataset]
        return estimates.describe(stored.frame, stored.snapshot.is_repeatable, INPUT_FILE in stored.positions)

    def require_supported(self, expressions: Sequence[Expr]) -> None:
        """Spark runs whatever has been bound, unless a setting would change its meaning."""
        self._settings.require_harmless(expressions)

    def frame(self, what: Relation | plan.Annotated | plan.WithColumn) -> DataFrame:
        data = self.datasets[None]
        if isinstance(what, plan.WithColumn):
            layout = data.outputs("all", replaced=[what.name])
            return data.restore(self._frames.of(what.input), layout, {what.name: to_sql(what.value)})
        if isinstance(what, plan.Annotated):
            if (key := (what.input, what.annotation)) not in self._views:
                self._views[key] = self._views_of(*key, {view: data.outputs(view) for view in plan.VIEW_COLUMNS})
            return self._views[key](what.view)
        return self._frames.of(what)

    def _views_of(
        self, rows: Relation, annotation: plan.RowAnnotation, layouts: Mapping[plan.View, plan.Layout]
    ) -> Views:
        assert isinstance(rows, Flag)
        return Views(self._frames.of(rows), rows.conditions, annotation, self.datasets[None], layouts)

    def run(self, queries: Sequence[plan.Query]) -> list[Any]:
        return side_by_side(self.session, [partial(self._answer, query) for query in queries])

    def _answer(self, query: plan.Query) -> Any:
        rows = self._frames.of(query.input)
        match query:
            case plan.FailedGroups(_, keys, limit):
                return group_verdicts(rows, keys, limit)
            case plan.TopValues(_, selections, limit):
                return top_values(rows, selections, limit)
            case plan.Write(flagged, annotation, layouts, sink):
                views = self._views_of(flagged, annotation, layouts)
                return sink({view: views(view) for view in layouts})
            case plan.Digest():
                # As JSON, a map can be hashed, and a NULL keeps its place among the columns.
                formats = "'timestampFormat', 'y D H m s SSSSSS XXX', 'timestampNTZFormat', 'y D H m s SSSSSS'"
                rows = rows.selectExpr(f"to_json(struct(*), map({formats}, 'ignoreNullFields', 'false')) AS json")
                return str(
                    tuple(rows.selectExpr("count(1)", "sum(CAST(xxhash64(json) AS decimal(20,0)))").collect()[0])
                )
        return list(map(tuple, rows.collect()))
