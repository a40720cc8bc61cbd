"""Send an Arrow table to Spark through its client, with every value as it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sparkdq.backends.spark.clients import connect_frame, is_connect, is_spark_3, setting

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame, SparkSession

_BATCH_BYTES = 8 << 20
"""A batch travels in one task's message, whose size Spark limits."""


def upload(table: pa.Table, ddl: str, session: SparkSession) -> DataFrame:
    if not is_spark_3():
        return session.createDataFrame(table, ddl)
    # pyspark 3.5 takes only Python's or pandas' values, which lose NaN, far dates and large integers. These are the
    # steps that it takes once it has made a table of them.
    from pyspark.sql.pandas.types import to_arrow_schema

    empty = session.createDataFrame([], ddl)
    if not table.num_rows:
        return empty
    table = table.cast(to_arrow_schema(empty.schema))
    return (_over_connect if is_connect(session) else _over_py4j)(table, empty.schema.json(), session)


def _over_connect(table: pa.Table, schema: str, session: Any) -> DataFrame:
    from pyspark.sql.connect import plan

    plans: Any = plan
    rows = plans.LocalRelation(table, schema=schema)
    # Otherwise the rows are part of every request.
    if (limit := setting(session, "spark.sql.session.localRelationCacheThreshold")) and table.nbytes >= int(limit):
        rows = plans.CachedLocalRelation(session._cache_local_relation(rows))
    return connect_frame(rows, session)


def _over_py4j(table: pa.Table, schema: str, session: Any) -> DataFrame:
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.serializers import ArrowStreamSerializer

    jvm = session._jvm
    batches = session.sparkContext._serialize_to_jvm(
        table.to_batches(max(1, table.num_rows * _BATCH_BYTES // max(table.nbytes, 1))),
        ArrowStreamSerializer(),
        jvm.PythonSQLUtils.readArrowStreamFromFile,
        lambda: jvm.ArrowIteratorServer(),
    )
    return DataFrame(jvm.PythonSQLUtils.toDataFrame(batches, schema, session._jsparkSession), session)
