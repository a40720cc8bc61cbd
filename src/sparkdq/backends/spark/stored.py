"""A Spark frame as a dataset, under names that SQL text can tell apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from pyspark.sql import DataFrame

from sparkdq.backends.spark.snapshots import addresses_of, snapshot_of
from sparkdq.backends.spark.types import from_spark
from sparkdq.backends.stored import Dataset, Stored
from sparkdq.locations import Location
from sparkdq.plan.queries import Layout
from sparkdq.snapshot import UNKNOWN, Snapshot
from sparkdq.sql import Expr
from sparkdq.sql.expression import column
from sparkdq.sql.schema import RESERVED_PREFIX
from sparkdq.sql.syntax.tokens import quote_name


class SparkStored(Stored):
    frame: DataFrame

    def __init__(self, dataset: Dataset) -> None:
        frame: DataFrame = dataset.frame
        self._fields = frame.schema.fields
        super().__init__(dataset, [field.name for field in self._fields])
        spellings = Counter(name.lower() for name in self.names)
        # SQL text cannot tell `a` from `A` or hold `${`, and our own `_dq_` names must stay free.
        self.aliases = [
            f"_dq_column_{index}"
            if spellings[name.lower()] > 1 or "${" in name or name.lower().startswith(RESERVED_PREFIX)
            else name
            for index, name in enumerate(self.names)
        ]
        self.frame = frame if self.aliases == self.names else frame.toDF(*self.aliases)

    def column(self, index: int) -> Expr:
        value = column(self.aliases[index], from_spark(self._fields[index].dataType))
        if self.dataset.path and (rest := f"_dq_rest_{index}") in self.names:
            return Expr("precise", [value, self.column_named(rest)], value.type)
        return value

    def _take_snapshot(self) -> Snapshot:
        return UNKNOWN if self.frame.isStreaming else snapshot_of(self.frame)

    def locations(self) -> list[Location] | None:
        if self.dataset.snapshot:
            return super().locations()
        addresses = addresses_of(self.dataset.frame)
        return None if addresses is None else [Location.of(each) for each in addresses]

    def restore(self, frame: DataFrame, layout: Layout, added: Mapping[str, str]) -> DataFrame:
        """The input's columns under their own names, and then the added ones."""
        shown = [(quote_name(self.aliases[index]), name) for index, name in layout]
        shown += [(text, name) for name, text in added.items()]
        frame = frame.selectExpr(*(text for text, _ in shown))
        has_names = all(text == quote_name(name) for text, name in shown)
        return frame if has_names else frame.toDF(*(name for _, name in shown))
