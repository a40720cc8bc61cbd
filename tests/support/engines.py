"""One face for every engine, so that a test of a behaviour is written once."""

import datetime as dt
import itertools
import os
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal
from unittest import mock

import polars as pl

import sparkdq
from sparkdq.backends.polars.types import from_polars, to_polars
from sparkdq.backends.spark.clients import is_connect
from sparkdq.backends.sql.spark import type_sql
from sparkdq.sql.syntax.type_names import parse_type

NOW = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)


def polars_frame(ddl, rows):
    """Rows may spell times, decimals and NaN as text, as JSON does."""
    schema = parse_type(f"struct<{ddl}>")
    return pl.DataFrame(
        pl.Series(name, [_value(row[index], type) for row in rows], dtype=to_polars(type))
        for index, (name, type) in enumerate(zip(schema.names, schema.parts, strict=True))
    )


def _value(value, type):
    if value is None:
        return None
    match type.kind:
        case "float" | "double":
            return float(value)
        case "decimal":
            return Decimal(str(value))
        case "date" if isinstance(value, str):
            return dt.date.fromisoformat(value)
        case "timestamp" | "timestamp_ntz" if isinstance(value, str):
            time = dt.datetime.fromisoformat(value)
            return time.astimezone(dt.UTC) if time.tzinfo else time
        case "array":
            return [_value(item, type.parts[0]) for item in value]
        case "struct":
            return {name: _value(value[name], part) for name, part in zip(type.names, type.parts, strict=True)}
    return value


class Engine:
    """Embedded. `SparkEngine` overrides what differs."""

    name = label = "polars"
    time_zone = "UTC"

    @contextmanager
    def active(self):
        yield self

    def frame(self, ddl, rows):
        return self.load(polars_frame(ddl, rows))

    def load(self, frame):
        return frame

    def rows(self, frame):
        return frame.lazy().collect().to_dicts()

    def columns(self, frame):
        return list(frame.collect_schema().items())

    def open(self, path, checks, **options):
        return self.validate(path, checks, **options)

    @contextmanager
    def in_zone(self, zone):
        self.time_zone = zone
        try:
            yield
        finally:
            self.time_zone = "UTC"

    def validate(self, frame, checks, **options):
        return sparkdq.validate(frame, checks, **{"now": NOW, "time_zone": self.time_zone} | options)

    def errors(self, frame, checks, **options):
        """The ids of each row's errors, by the row's `id`. The summary must agree with the rows."""
        result = self.validate(frame, checks, **options)
        rows = self.rows(result.df.select("id", "_dq_passed", "_dq_errors"))
        errors = {row["id"]: [error["check-id"] for error in row["_dq_errors"]] for row in rows}
        report = result.report(samples=0)
        assert len(errors) == len(rows) == report.summary.total_records
        assert Counter(row["_dq_passed"] for row in rows) == Counter(
            {True: report.summary.passed_records, False: report.summary.failed_records}
        )
        carried = Counter(itertools.chain(*errors.values()))
        assert carried == Counter({check.check_id: check.failed_rows for check in report.checks})
        return {id: ids for id, ids in errors.items() if ids}

    def failing(self, ddl, values, references=None, **checks):
        """For each check, the positions of the rows that fail it. A keyword is a check's id."""
        rows = [(id, *(value if isinstance(value, tuple) else [value])) for id, value in enumerate(values)]
        suite = [check | {"check-id": id} for id, check in checks.items()]
        errors = self.errors(self.frame(f"id int, {ddl}", rows), suite, references=references)
        return {id: sorted(row for row, ids in errors.items() if id in ids) for id in checks}


class SparkEngine(Engine):
    """Frames reach Spark as Parquet, so that its generated code runs and not its constant folding."""

    name = "spark"

    def __init__(self, session, folder, label, is_authority):
        self.label, self.is_authority = label, is_authority
        self.session, self._folder, self._serials = session, folder, itertools.count()

    @contextmanager
    def active(self):
        """pyspark's functions learn from the environment which kind of Column to make."""
        with mock.patch.dict(os.environ, {"SPARK_CONNECT_MODE_ENABLED": "1"} if is_connect(self.session) else {}):
            yield self

    def load(self, frame):
        path = self._folder / f"{next(self._serials)}.parquet"
        numbered = frame.rename({name: f"c{index}" for index, name in enumerate(frame.columns)})
        numbered.write_parquet(path)
        ddl = ", ".join(f"{name} {type_sql(from_polars(dtype))}" for name, dtype in numbered.schema.items())
        return self.session.read.schema(ddl).parquet(str(path), datetimeRebaseMode="CORRECTED").toDF(*frame.columns)

    def rows(self, frame):
        return [row.asDict(recursive=True) for row in frame.collect()]

    def columns(self, frame):
        return frame.dtypes

    def open(self, path, checks, **options):
        return self.validate(path, checks, spark=self.session, **options)

    @contextmanager
    def in_zone(self, zone):
        self.session.conf.set("spark.sql.session.timeZone", zone)
        try:
            with super().in_zone(zone):
                yield
        finally:
            self.session.conf.set("spark.sql.session.timeZone", "UTC")


def check(name, **parameters):
    """A suite entry that still needs its id."""
    return {"check": f"{name}-check", **parameters}


def results(engine, frame, references=None, **checks):
    """For each aggregate check, whether it passed and its metrics. A keyword is a check's id."""
    suite = [entry | {"check-id": id} for id, entry in checks.items()]
    found = engine.validate(frame, suite, references=references).aggregate_results
    return {each.check_id: (each.passed, each.metrics) for each in found}
