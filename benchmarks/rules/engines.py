"""How each contender runs a case on an engine. Every run opens its files anew."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import yaml
from pyspark.sql import SparkSession

import sparkdq
from benchmarks.contenders.spark_tables import session
from benchmarks.rules.case import NOW, Case, Figures

SORTED = ["l_suppkey", "shipped_at"]  # The files are in the order of neither.


@dataclass(frozen=True)
class Engine:
    name: str
    library: str
    repeats: int
    read: Callable[[Path], Any]
    sort: Callable[[Any], object]


def read_on_spark(folder: Path) -> Any:
    return (SparkSession.getActiveSession() or session()).read.parquet(str(folder))


ENGINES = {
    "polars": Engine(
        "polars",
        "polars",
        repeats=3,
        read=lambda folder: pl.scan_parquet(folder / "*.parquet"),
        sort=lambda lines: lines.select(SORTED).sort(SORTED).collect(engine="streaming"),
    ),
    "spark": Engine(
        "spark",
        "pyspark",
        repeats=1,
        read=read_on_spark,
        sort=lambda lines: lines.select(SORTED).sort(SORTED).write.format("noop").mode("overwrite").save(),
    ),
}


class Contenders:
    def __init__(self, engine: Engine, case: Case) -> None:
        self._engine, self._query = engine, getattr(case, engine.name)
        self._check = {"check-id": case.id} | yaml.safe_load(case.check)
        self._references = [name] if (name := self._check.get("reference-dataset")) else []

    def ours(self, data: Path) -> Figures:
        read = self._engine.read
        references = {name: read(data / name) for name in self._references}
        result = sparkdq.validate(read(data / "lines"), [self._check], references=references, now=NOW)
        report = result.report(samples=0)
        [check] = report.checks
        if check.kind == "row":
            return {"rows": report.summary.total_records, "failed": check.failed_rows}
        return result.aggregate_results[0].metrics | ({"failed": check.failed_rows} if check.group_by else {})

    def by_hand(self, data: Path) -> Figures:
        return self._query(*(self._engine.read(data / name) for name in ["lines", *self._references]))
