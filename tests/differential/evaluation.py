"""The values of expressions on each engine, and on plain Spark, which is the authority."""

import math
import tempfile
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from sparkdq.plan.staging import group, select
from tests.differential.frames import plain
from tests.support.engines import NOW

_PLAIN_SPARK = {
    "spark.sql.ansi.enabled": "true",
    # Each of these would evaluate a part outside the TryEval around it, or skip a part that raises or rounds.
    "spark.sql.subexpressionElimination.enabled": "false",
    "spark.sql.alwaysInlineCommonExpr": "true",
    "spark.sql.optimizer.excludedRules": ",".join(
        f"org.apache.spark.sql.catalyst.optimizer.{rule}"
        for rule in (
            "ConstantFolding",
            "UnwrapCastInBinaryComparison",
            "OptimizeIn",
            "NullPropagation",
            "SimplifyCasts",
        )
    ),
}


class Failure(str):
    """What was raised in place of values."""


def ours(engine, frame, texts, only_ours=True):
    """For each text, its type and its values in the order of `id`."""
    inputs = open_inputs(frame, None, Settings(), engine.time_zone, NOW)

    def run(batch):
        table = Table(inputs.catalog)
        values = [table.sql(text) for text in batch]
        table.raise_if_missing()
        assert not (only_ours and any("foreign" in value.ops for value in values)), (
            "it is not made of supported functions"
        )
        if all("aggregate" in value.ops for value in values):
            rows, columns = group(table.rows, [table.column("part")], values)
        else:
            rows, columns = table.rows, [table.column("id"), *values]
        found = _collect(inputs.backend.frame(select(rows, columns)))
        return [(str(value.type), each) for value, each in zip(values, found, strict=True)]

    return _in_batches(run, texts)


def plain_spark(engine, frame, texts, aggregates=False):
    """The text as written, in ANSI mode, with NULL for a row on which it raises."""
    from pyspark.sql import Column
    from pyspark.sql.functions import expr

    session = engine.session
    catalyst, parser = session._jvm.org.apache.spark.sql, session._jsparkSession.sessionState().sqlParser()

    # The parser takes the zone of a timestamp literal from the active session.
    catalyst.SparkSession.setActiveSession(session._jsparkSession)

    def guarded(text):
        if aggregates or " OVER " in text:
            return expr(text)
        return Column(
            catalyst.classic.ExpressionUtils.column(catalyst.catalyst.expressions.TryEval(parser.parseExpression(text)))
        )

    def run(batch):
        columns = [guarded(text).alias(f"c{index}") for index, text in enumerate(batch)]
        result = frame.groupBy("part").agg(*columns) if aggregates else frame.select("id", *columns)
        return list(zip([type for _, type in result.dtypes[1:]], _collect(result), strict=True))

    with settings(session, _PLAIN_SPARK):
        return _in_batches(run, texts)


@contextmanager
def settings(session, changes):
    before = {key: session.conf.get(key, None) for key in changes}
    for key, value in changes.items():
        session.conf.set(key, value)
    try:
        yield
    finally:
        for key, value in before.items():
            session.conf.unset(key) if value is None else session.conf.set(key, value)


def _in_batches(run, texts, size=40):
    """One query for many texts. One that fails is split until the guilty text stands alone."""
    if len(texts) > size:
        return [each for start in range(0, len(texts), size) for each in _in_batches(run, texts[start : start + size])]
    try:
        return run(texts) if texts else []
    except (Exception, pl.exceptions.PanicException) as error:
        if len(texts) == 1:
            return [Failure(f"{type(error).__name__}: {str(error).strip()[:300]}")]
        return _in_batches(run, texts, (len(texts) + 1) // 2)


def rows_of(frame):
    return list(zip(*_columns(frame), strict=True))


def _collect(frame):
    return _columns(frame)[1:]


def _columns(frame):
    """Spark's values come back as Parquet, because Python's types cannot hold them all."""
    if isinstance(frame, pl.LazyFrame | pl.DataFrame):
        frame = frame.lazy().collect()
    else:
        exactly = {
            "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
            "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
        }
        with tempfile.TemporaryDirectory() as folder, settings(frame.sparkSession, exactly):
            storable = (
                f"CAST({name} AS {type.replace('void', 'int')})" if "void" in type else name
                for name, type in frame.dtypes
            )
            frame.selectExpr(*storable).toDF(*frame.columns).write.mode("overwrite").parquet(folder)
            frame = pl.read_parquet(Path(folder) / "*.parquet")
    return [plain(series) for series in frame.sort(frame.columns[0])]


def same(one, two, rough):
    if rough and isinstance(one, float) and isinstance(two, float):
        return math.isclose(one, two, rel_tol=1e-9, abs_tol=1e-12)
    return one == two
