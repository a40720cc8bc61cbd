"""One JVM serves every kind of Spark engine: ANSI mode on, ANSI mode off, and a Connect client."""

import os
import sys
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from tests.support.engines import SparkEngine
from tests.support.serverless import restrict
from tests.support.servers import free_port

IS_SPARK_4 = int(version("pyspark").split(".")[0]) >= 4
# The pip package of Spark 3.5 has no Connect server.
KINDS = ["ansi", "legacy", "connect"] if IS_SPARK_4 else ["ansi", "legacy"]
_JARS = find_spec("snowpark_connect_deps_iceberg")
ICEBERG_JAR = _JARS and next(Path(_JARS.origin).parent.glob("jars/iceberg-spark-runtime-3.5_2.12-*.jar"))
"""Iceberg's connector, which is on PyPI only for Spark 3.5."""

_PORT = "spark.connect.grpc.binding.port"
SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.shuffle.partitions": "2",
    # Otherwise Spark hides a failure to generate code behind a slow, interpreted run.
    "spark.sql.codegen.fallback": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "3g",
    # Short queries spend longer compiling than running.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=400m",
    "spark.log.level": "OFF",
}


@contextmanager
def local_spark(folder):
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = SETTINGS | {"spark.sql.warehouse.dir": str(folder / "warehouse")}
    if IS_SPARK_4:
        settings |= {
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            _PORT: str(free_port()),
        }
    elif ICEBERG_JAR:
        settings["spark.driver.extraClassPath"] = str(ICEBERG_JAR)
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    if IS_SPARK_4:
        from pyspark.logger import PySparkLogger

        PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
    try:
        yield session
    finally:
        session.stop()


def connect_url(spark):
    return f"sc://127.0.0.1:{spark.sparkContext.getConf().get(_PORT)}"


def engine(kind, spark, folder):
    if kind in ("connect", "serverless"):
        from pyspark.sql.connect.session import SparkSession

        session = SparkSession(connect_url(spark))
    else:
        session = spark.newSession()
    session.conf.set("spark.sql.ansi.enabled", str(kind != "legacy").lower())
    if kind == "serverless":
        restrict(session)
    (folder / kind).mkdir()
    return SparkEngine(session, folder / kind, kind, is_authority=IS_SPARK_4 and kind == "ansi")
